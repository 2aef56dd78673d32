#' Find the genes that predict an outcome
#'
#' `bmss()` is Bayesian variable selection by bounded mode stochastic search. `sss()` and `mc3()`
#' are two other searches of the same posterior. `log_marginal_likelihood()` scores the one model
#' that has all the genes of `X`.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param y Numbers, classes, a right-censored `Surv`, or the name of a column of the sample data.
#'   Named vectors are matched to the samples by name.
#' @param ... Arguments of the Python function of the same name, such as `covariates`, `seed` and
#'   `threads`. Those that hold a value for each sample may name columns of the sample data.
#' @param genes_in `"rows"` or `"columns"`. A matrix or data frame needs it.
#' @param assay The assay of a container that has several. By default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_fit`: a list with `inclusion`, `selected`, `models`, `credible_sets` and more.
#'   See [gnet_result] for its methods.
#' @examplesIf python_available()
#' leukaemia <- golub()
#' fit <- bmss(leukaemia$X, leukaemia$y)
#' head(sort(fit$inclusion, decreasing = TRUE))
#' @export
bmss <- function(X, y, ..., genes_in = NULL, assay = NULL) {
  call_on_data("bmss", X, genes_in, assay, list(...), after = list(y = y))
}

#' @rdname bmss
#' @export
sss <- function(X, y, ..., genes_in = NULL, assay = NULL) {
  call_on_data("sss", X, genes_in, assay, list(...), after = list(y = y))
}

#' @rdname bmss
#' @export
mc3 <- function(X, y, ..., genes_in = NULL, assay = NULL) {
  call_on_data("mc3", X, genes_in, assay, list(...), after = list(y = y))
}

#' @rdname bmss
#' @export
log_marginal_likelihood <- function(X, y, ..., genes_in = NULL, assay = NULL) {
  call_on_data("log_marginal_likelihood", X, genes_in, assay, list(...), after = list(y = y))
}

#' Validate a selection
#'
#' `cross_validate()` repeats the whole selection inside each fold. `choose_max_size()` does so for
#' several model sizes. `optimistic_cross_validate()` is the paper's scheme, which flatters.
#'
#' @inheritParams bmss
#' @return A `gnet_cross_validation` with `predictions` and `metrics`; from `choose_max_size()`, a
#'   data frame with a row for each size.
#' @examplesIf python_available()
#' leukaemia <- golub()
#' cross_validate(leukaemia$X, leukaemia$y, folds = 3)$metrics
#' @export
cross_validate <- function(X, y, ..., genes_in = NULL, assay = NULL) {
  call_on_data("cross_validate", X, genes_in, assay, list(...), after = list(y = y))
}

#' @rdname cross_validate
#' @export
optimistic_cross_validate <- function(X, y, ..., genes_in = NULL, assay = NULL) {
  call_on_data("optimistic_cross_validate", X, genes_in, assay, list(...), after = list(y = y))
}

#' @rdname cross_validate
#' @export
choose_max_size <- function(X, y, ..., genes_in = NULL, assay = NULL) {
  table <- call_on_data("choose_max_size", X, genes_in, assay, list(...), after = list(y = y))
  cbind(max_size = as.integer(rownames(table)), table, row.names = NULL)
}

#' Predict new samples
#'
#' Averages over the models. Genes are matched by name, and a container's sample data supply the
#' covariates.
#'
#' @inheritParams bmss
#' @param object A `gnet_fit`.
#' @param newdata As `X` in [bmss()].
#' @param ... Such as `interval = 0.95`.
#' @return A vector of means or probabilities; a data frame for intervals or for several classes.
#' @examplesIf python_available()
#' leukaemia <- golub()
#' fit <- bmss(leukaemia$X[-(1:3), ], leukaemia$y[-(1:3)], genes_in = "columns")
#' predict(fit, leukaemia$X[1:3, ], genes_in = "columns", interval = 0.95)
#' @importFrom stats predict
#' @export
predict.gnet_fit <- function(object, newdata, ..., genes_in = NULL, assay = NULL) {
  in_sheet <- names(unpack(newdata, assay)$sheet)
  defaults <- list(
    covariates = intersect(object$covariates, in_sheet),
    candidates = setdiff(intersect(names(object$inclusion), in_sheet), rownames(newdata))
  )
  arguments <- c(list(...), defaults[setdiff(names(Filter(length, defaults)), ...names())])
  call_on_data(".predict", newdata, genes_in, assay, arguments, before = list(object))
}
