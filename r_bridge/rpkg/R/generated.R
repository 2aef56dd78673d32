# Written by scripts/r_functions.py. Do not edit.

#' Find the genes that predict an outcome
#'
#' Find the few columns of X that predict y, by bounded mode stochastic search.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param y Numbers, classes, a right-censored `Surv`, or the name of a column of the sample data.
#'   Named vectors are matched to the samples by name.
#' @param max_size The most predictors in a model. By default a quarter of the samples, up to 50.
#' @param prior "sparse" favours small models, and the empty one most. "uniform" is the paper's: the
#'   same prior for each model, and its prior on a linear model's variance.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param strata Each sample's pair, matched set or centre. Genes are compared within these, by
#'   conditional logistic regression, stratified Cox regression or fixed effects. A covariate with
#'   many small levels is treated so by default.
#' @param family "linear", "logistic", "multinomial" or "cox". By default it follows from y.
#' @param positive The class to predict. Of three or more, it is set against the rest. For survival,
#'   the value that means the event.
#' @param candidates More columns to choose from, such as tumour size. They are never transformed.
#' @param prior_weights A vector, named by gene, of relative prior odds. Other genes have 1.
#' @param dense Predict with a dense part, over all genes, beside the sparse models. By default on,
#'   except with the paper's `prior`, `window` or `max_models`.
#' @param window The list keeps models with at least this share of the best one's posterior.
#' @param max_models The list's greatest length. With this or `window` given, predictions average
#'   over the list alone, as in the paper.
#' @param stage1 (stage1, stage2) The number of steps in each stage.
#' @param stage2 (stage1, stage2) The number of steps in each stage.
#' @param restarts The number of independent searches.
#' @param evaluations Restart until this many models are scored.
#' @param sweeps Gibbs sweeps for `inclusion`. By default they run until it is settled.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param top_variable Keep only this many of the most variable genes.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_fit`: a list with `inclusion`, `selected`, `effects` and more. See [gnet_result].
#' @examplesIf python_available()
#' leukaemia <- golub()
#' X <- leukaemia$X[, 801:900]
#' y <- leukaemia$y
#' bmss(X, y, genes_in = "columns")
#' @export
bmss <- function(X, y, max_size = NULL, prior = "sparse", covariates = NULL, strata = NULL,
                 family = NULL, positive = NULL, candidates = NULL, prior_weights = NULL,
                 dense = NULL, window = NULL, max_models = NULL, stage1 = NULL, stage2 = NULL,
                 restarts = NULL, evaluations = NULL, sweeps = NULL, transform = "auto",
                 top_variable = NULL, seed = 0, threads = NULL, progress = NULL, memory = NULL,
                 genes_in = NULL, assay = NULL) {
  call_declared("bmss", supplied())
}

#' Select genes by shotgun stochastic search
#'
#' Shotgun stochastic search, until `evaluations` models are scored.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param y Numbers, classes, a right-censored `Surv`, or the name of a column of the sample data.
#'   Named vectors are matched to the samples by name.
#' @param evaluations Restart until this many models are scored.
#' @param max_size The most predictors in a model. By default a quarter of the samples, up to 50.
#' @param prior "sparse" favours small models, and the empty one most. "uniform" is the paper's: the
#'   same prior for each model, and its prior on a linear model's variance.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param strata Each sample's pair, matched set or centre. Genes are compared within these, by
#'   conditional logistic regression, stratified Cox regression or fixed effects. A covariate with
#'   many small levels is treated so by default.
#' @param family "linear", "logistic", "multinomial" or "cox". By default it follows from y.
#' @param positive The class to predict. Of three or more, it is set against the rest. For survival,
#'   the value that means the event.
#' @param candidates More columns to choose from, such as tumour size. They are never transformed.
#' @param prior_weights A vector, named by gene, of relative prior odds. Other genes have 1.
#' @param dense Predict with a dense part, over all genes, beside the sparse models. By default on,
#'   except with the paper's `prior`, `window` or `max_models`.
#' @param window The list keeps models with at least this share of the best one's posterior.
#' @param max_models The list's greatest length. With this or `window` given, predictions average
#'   over the list alone, as in the paper.
#' @param stage1 (stage1, stage2) The number of steps in each stage.
#' @param stage2 (stage1, stage2) The number of steps in each stage.
#' @param restarts The number of independent searches.
#' @param sweeps Gibbs sweeps for `inclusion`. By default they run until it is settled.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param top_variable Keep only this many of the most variable genes.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_fit`.
#' @examplesIf python_available()
#' leukaemia <- golub()
#' X <- leukaemia$X[, 801:900]
#' y <- leukaemia$y
#' sss(X, y, evaluations = 2000, genes_in = "columns")
#' @export
sss <- function(X, y, evaluations = NULL, max_size = NULL, prior = "sparse", covariates = NULL,
                strata = NULL, family = NULL, positive = NULL, candidates = NULL,
                prior_weights = NULL, dense = NULL, window = NULL, max_models = NULL, stage1 = NULL,
                stage2 = NULL, restarts = NULL, sweeps = NULL, transform = "auto",
                top_variable = NULL, seed = 0, threads = NULL, progress = NULL, memory = NULL,
                genes_in = NULL, assay = NULL) {
  call_declared("sss", supplied())
}

#' Select genes by MCMC model composition
#'
#' MCMC model composition, for `evaluations` steps.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param y Numbers, classes, a right-censored `Surv`, or the name of a column of the sample data.
#'   Named vectors are matched to the samples by name.
#' @param evaluations Restart until this many models are scored.
#' @param max_size The most predictors in a model. By default a quarter of the samples, up to 50.
#' @param prior "sparse" favours small models, and the empty one most. "uniform" is the paper's: the
#'   same prior for each model, and its prior on a linear model's variance.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param strata Each sample's pair, matched set or centre. Genes are compared within these, by
#'   conditional logistic regression, stratified Cox regression or fixed effects. A covariate with
#'   many small levels is treated so by default.
#' @param family "linear", "logistic", "multinomial" or "cox". By default it follows from y.
#' @param positive The class to predict. Of three or more, it is set against the rest. For survival,
#'   the value that means the event.
#' @param candidates More columns to choose from, such as tumour size. They are never transformed.
#' @param prior_weights A vector, named by gene, of relative prior odds. Other genes have 1.
#' @param dense Predict with a dense part, over all genes, beside the sparse models. By default on,
#'   except with the paper's `prior`, `window` or `max_models`.
#' @param window The list keeps models with at least this share of the best one's posterior.
#' @param max_models The list's greatest length. With this or `window` given, predictions average
#'   over the list alone, as in the paper.
#' @param stage1 (stage1, stage2) The number of steps in each stage.
#' @param stage2 (stage1, stage2) The number of steps in each stage.
#' @param restarts The number of independent searches.
#' @param sweeps Gibbs sweeps for `inclusion`. By default they run until it is settled.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param top_variable Keep only this many of the most variable genes.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_fit`.
#' @examplesIf python_available()
#' leukaemia <- golub()
#' X <- leukaemia$X[, 801:900]
#' y <- leukaemia$y
#' mc3(X, y, evaluations = 2000, genes_in = "columns")
#' @export
mc3 <- function(X, y, evaluations = NULL, max_size = NULL, prior = "sparse", covariates = NULL,
                strata = NULL, family = NULL, positive = NULL, candidates = NULL,
                prior_weights = NULL, dense = NULL, window = NULL, max_models = NULL, stage1 = NULL,
                stage2 = NULL, restarts = NULL, sweeps = NULL, transform = "auto",
                top_variable = NULL, seed = 0, threads = NULL, progress = NULL, memory = NULL,
                genes_in = NULL, assay = NULL) {
  call_declared("mc3", supplied())
}

#' Score one model
#'
#' The log marginal likelihood of the model with all of X's columns, which may be none.
#'
#' It has the paper's priors. It is exact if linear, and otherwise the Laplace approximation.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param y Numbers, classes, a right-censored `Surv`, or the name of a column of the sample data.
#'   Named vectors are matched to the samples by name.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param strata Each sample's pair, matched set or centre. Genes are compared within these, by
#'   conditional logistic regression, stratified Cox regression or fixed effects. A covariate with
#'   many small levels is treated so by default.
#' @param family "linear", "logistic", "multinomial" or "cox". By default it follows from y.
#' @param positive The class to predict. Of three or more, it is set against the rest. For survival,
#'   the value that means the event.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A number.
#' @examplesIf python_available()
#' leukaemia <- golub()
#' X <- leukaemia$X[, 801:900]
#' y <- leukaemia$y
#' log_marginal_likelihood(X[1:2], y, genes_in = "columns")
#' @export
log_marginal_likelihood <- function(X, y, covariates = NULL, strata = NULL, family = NULL,
                                    positive = NULL, transform = "none", genes_in = NULL,
                                    assay = NULL) {
  call_declared("log_marginal_likelihood", supplied())
}

#' Validate a selection
#'
#' How well the whole procedure predicts samples that it has not seen.
#'
#' Each fold repeats the transform, filtering, imputation, scaling and search.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param y Numbers, classes, a right-censored `Surv`, or the name of a column of the sample data.
#'   Named vectors are matched to the samples by name.
#' @param folds A number of stratified folds, "loo" for leave-one-out, or each sample's fold (or the
#'   column that holds it).
#' @param groups Samples of one group, such as a patient, stay in one fold. So do those of a
#'   stratum, and exact repeats.
#' @param repeats Average over this many random splits.
#' @param signatures Also validate [signature()] for these numbers of genes, such as `c(1, 3, 10)`.
#' @param method The search: "bmss", "sss" or "mc3".
#' @param max_size The most predictors in a model. By default a quarter of the samples, up to 50.
#' @param prior "sparse" favours small models, and the empty one most. "uniform" is the paper's: the
#'   same prior for each model, and its prior on a linear model's variance.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param strata Each sample's pair, matched set or centre. Genes are compared within these, by
#'   conditional logistic regression, stratified Cox regression or fixed effects. A covariate with
#'   many small levels is treated so by default.
#' @param family "linear", "logistic", "multinomial" or "cox". By default it follows from y.
#' @param positive The class to predict. Of three or more, it is set against the rest. For survival,
#'   the value that means the event.
#' @param candidates More variables, such as an outcome. They are never transformed.
#' @param prior_weights A vector, named by gene, of relative prior odds. Other genes have 1.
#' @param dense Predict with a dense part, over all genes, beside the sparse models. By default on,
#'   except with the paper's `prior`, `window` or `max_models`.
#' @param window The list keeps models with at least this share of the best one's posterior.
#' @param max_models The list's greatest length. With this or `window` given, predictions average
#'   over the list alone, as in the paper.
#' @param stage1 (stage1, stage2) The number of steps in each stage.
#' @param stage2 (stage1, stage2) The number of steps in each stage.
#' @param restarts The number of independent searches.
#' @param evaluations Restart until this many models are scored.
#' @param sweeps Gibbs sweeps for `inclusion`. By default they run until it is settled.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param top_variable Keep only this many of the most variable genes.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused before it starts.
#' @param checkpoint A file in which finished work is kept. Run again to resume.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_cross_validation` with `predictions`, `metrics` and `intervals`.
#' @examplesIf python_available()
#' leukaemia <- golub()
#' X <- leukaemia$X[, 801:900]
#' y <- leukaemia$y
#' cross_validate(X, y, signatures = c(1, 5), genes_in = "columns")
#' @export
cross_validate <- function(X, y, folds = 5, groups = NULL, repeats = 1, signatures = NULL,
                           method = "bmss", max_size = NULL, prior = "sparse", covariates = NULL,
                           strata = NULL, family = NULL, positive = NULL, candidates = NULL,
                           prior_weights = NULL, dense = NULL, window = NULL, max_models = NULL,
                           stage1 = NULL, stage2 = NULL, restarts = NULL, evaluations = NULL,
                           sweeps = NULL, transform = "auto", top_variable = NULL, seed = 0,
                           threads = NULL, progress = NULL, memory = NULL, checkpoint = NULL,
                           genes_in = NULL, assay = NULL) {
  call_declared("cross_validate", supplied())
}

#' The paper's validation, which flatters
#'
#' The paper's scheme: search once on all samples, and only reweight the models in each fold.
#'
#' It reports high accuracy on pure noise. Use it to compare with the paper, not as evidence.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param y Numbers, classes, a right-censored `Surv`, or the name of a column of the sample data.
#'   Named vectors are matched to the samples by name.
#' @param folds A number of stratified folds, "loo" for leave-one-out, or each sample's fold (or the
#'   column that holds it).
#' @param groups Samples of one group, such as a patient, stay in one fold. So do those of a
#'   stratum, and exact repeats.
#' @param method The search: "bmss", "sss" or "mc3".
#' @param max_size The most predictors in a model. By default a quarter of the samples, up to 50.
#' @param prior "sparse" favours small models, and the empty one most. "uniform" is the paper's: the
#'   same prior for each model, and its prior on a linear model's variance.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param strata Each sample's pair, matched set or centre. Genes are compared within these, by
#'   conditional logistic regression, stratified Cox regression or fixed effects. A covariate with
#'   many small levels is treated so by default.
#' @param family "linear", "logistic", "multinomial" or "cox". By default it follows from y.
#' @param positive The class to predict. Of three or more, it is set against the rest. For survival,
#'   the value that means the event.
#' @param candidates More variables, such as an outcome. They are never transformed.
#' @param prior_weights A vector, named by gene, of relative prior odds. Other genes have 1.
#' @param window The list keeps models with at least this share of the best one's posterior.
#' @param max_models The list's greatest length. With this or `window` given, predictions average
#'   over the list alone, as in the paper.
#' @param stage1 (stage1, stage2) The number of steps in each stage.
#' @param stage2 (stage1, stage2) The number of steps in each stage.
#' @param restarts The number of independent searches.
#' @param evaluations Restart until this many models are scored.
#' @param sweeps Gibbs sweeps for `inclusion`. By default they run until it is settled.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param top_variable Keep only this many of the most variable genes.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused before it starts.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_cross_validation`.
#' @examplesIf python_available()
#' leukaemia <- golub()
#' X <- leukaemia$X[, 801:900]
#' y <- leukaemia$y
#' optimistic_cross_validate(X, y, genes_in = "columns")$metrics
#' @export
optimistic_cross_validate <- function(X, y, folds = 5, groups = NULL, method = "bmss",
                                      max_size = NULL, prior = "sparse", covariates = NULL,
                                      strata = NULL, family = NULL, positive = NULL,
                                      candidates = NULL, prior_weights = NULL, window = NULL,
                                      max_models = NULL, stage1 = NULL, stage2 = NULL,
                                      restarts = NULL, evaluations = NULL, sweeps = NULL,
                                      transform = "auto", top_variable = NULL, seed = 0,
                                      threads = NULL, progress = NULL, memory = NULL,
                                      genes_in = NULL, assay = NULL) {
  call_declared("optimistic_cross_validate", supplied())
}

#' Compare model sizes
#'
#' For each `max_size`, the length of the list, its genes, and the sparse models' metrics.
#'
#' `chosen` marks the smallest size within 2% of the best error. That row's metrics are a little
#' optimistic, because they took part in the choice.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param y Numbers, classes, a right-censored `Surv`, or the name of a column of the sample data.
#'   Named vectors are matched to the samples by name.
#' @param sizes The values of `max_size` to try.
#' @param folds A number of stratified folds, "loo" for leave-one-out, or each sample's fold (or the
#'   column that holds it).
#' @param repeats Average over this many random splits.
#' @param groups Samples of one group, such as a patient, stay in one fold. So do those of a
#'   stratum, and exact repeats.
#' @param method The search: "bmss", "sss" or "mc3".
#' @param prior "sparse" favours small models, and the empty one most. "uniform" is the paper's: the
#'   same prior for each model, and its prior on a linear model's variance.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param strata Each sample's pair, matched set or centre. Genes are compared within these, by
#'   conditional logistic regression, stratified Cox regression or fixed effects. A covariate with
#'   many small levels is treated so by default.
#' @param family "linear", "logistic", "multinomial" or "cox". By default it follows from y.
#' @param positive The class to predict. Of three or more, it is set against the rest. For survival,
#'   the value that means the event.
#' @param candidates More variables, such as an outcome. They are never transformed.
#' @param prior_weights A vector, named by gene, of relative prior odds. Other genes have 1.
#' @param window The list keeps models with at least this share of the best one's posterior.
#' @param max_models The list's greatest length. With this or `window` given, predictions average
#'   over the list alone, as in the paper.
#' @param stage1 (stage1, stage2) The number of steps in each stage.
#' @param stage2 (stage1, stage2) The number of steps in each stage.
#' @param restarts The number of independent searches.
#' @param evaluations Restart until this many models are scored.
#' @param sweeps Gibbs sweeps for `inclusion`. By default they run until it is settled.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param top_variable Keep only this many of the most variable genes.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused before it starts.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A data frame with a row for each size.
#' @examplesIf python_available()
#' leukaemia <- golub()
#' X <- leukaemia$X[, 801:900]
#' y <- leukaemia$y
#' choose_max_size(X, y, sizes = 1:3, genes_in = "columns")
#' @export
choose_max_size <- function(X, y, sizes = 1:15, folds = 5, repeats = 1, groups = NULL,
                            method = "bmss", prior = "sparse", covariates = NULL, strata = NULL,
                            family = NULL, positive = NULL, candidates = NULL, prior_weights = NULL,
                            window = NULL, max_models = NULL, stage1 = NULL, stage2 = NULL,
                            restarts = NULL, evaluations = NULL, sweeps = NULL, transform = "auto",
                            top_variable = NULL, seed = 0, threads = NULL, progress = NULL,
                            memory = NULL, genes_in = NULL, assay = NULL) {
  table <- call_declared("choose_max_size", supplied())
  cbind(max_size = as.integer(rownames(table)), table, row.names = NULL)
}

#' A signature of a few genes
#'
#' The formula in a few genes, and the covariates, that best reproduces the prediction.
#'
#' @param object A `gnet_fit`.
#' @param k The number of genes.
#' @param ... Calls without a fit go on to [methods::signature()].
#' @return A `gnet_signature`. It holds no patient data, and works with [predict()] and [score()].
#' @examplesIf python_available()
#' leukaemia <- golub()
#' X <- leukaemia$X[, 801:900]
#' y <- leukaemia$y
#' signature(bmss(X, y, genes_in = "columns"), k = 3)
#' @export
signature <- function(object, k = 10, ...) {
  if (missing(object) || !inherits(object, "gnet_result")) {
    return(call_masked("signature"))
  }
  call_declared(".signature", supplied("gnet_fit"))
}

#' Measure a fit or a signature on another cohort
#'
#' The metrics of [cross_validate()], on another cohort.
#'
#' @param object A `gnet_fit` or a `gnet_signature`.
#' @param newdata The new samples, as `X` in [bmss()]. Genes are matched by name.
#' @param y Numbers, classes, a right-censored `Surv`, or the name of a column of the sample data.
#'   Named vectors are matched to the samples by name.
#' @param interval A level such as 0.95 gives a table of value, lower and upper.
#' @param covariates As in the fit. By default, X's columns of those names.
#' @param strata As in the fit, but optional. A stratum that the fit has not seen counts as average.
#' @param candidates As in the fit. By default, X's columns of those names.
#' @param rescale Give each gene its fitted mean and spread, for a cohort from another platform with
#'   a similar mix of patients. By default, data on another scale are refused.
#' @param using "all", "sparse" for the average of the sparse models alone, or "covariates" for a
#'   model without genes.
#' @param ... Calls without a fit go on to Bioconductor's function of this name.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A named vector of metrics; with `interval`, a data frame.
#' @examplesIf python_available()
#' leukaemia <- golub()
#' X <- leukaemia$X[, 801:900]
#' y <- leukaemia$y
#' odd <- c(TRUE, FALSE)
#' score(bmss(X[odd, ], y[odd], genes_in = "columns"), X[!odd, ], y[!odd])
#' @export
score <- function(object, newdata, y, interval = NULL, covariates = NULL, strata = NULL,
                  candidates = NULL, rescale = NULL, using = "all", ..., genes_in = NULL,
                  assay = NULL) {
  if (missing(object) || !inherits(object, "gnet_result")) {
    return(call_masked("score"))
  }
  call_declared(".score", supplied(c("gnet_fit", "gnet_signature")))
}

#' Predict survival curves
#'
#' Samples x times: the chance of no event by then.
#'
#' @param object A `gnet_fit`.
#' @param newdata The new samples, as `X` in [bmss()]. Genes are matched by name.
#' @param times In the units of the fit. By default, those of its events.
#' @param covariates As in the fit. By default, X's columns of those names.
#' @param strata As in the fit, but optional. A stratum that the fit has not seen counts as average.
#' @param candidates As in the fit. By default, X's columns of those names.
#' @param rescale Give each gene its fitted mean and spread, for a cohort from another platform with
#'   a similar mix of patients. By default, data on another scale are refused.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A data frame with a row for each sample and a column for each time.
#' @examplesIf python_available()
#' X <- simulate_network(genes = 20, samples = 100)$X
#' fit <- bmss(X, data.frame(time = rexp(100, exp(X$G1)), event = rbinom(100, 1, 0.8)))
#' survival(fit, X[1:3, ], times = c(0.5, 1))
#' @export
survival <- function(object, newdata, times = NULL, covariates = NULL, strata = NULL,
                     candidates = NULL, rescale = NULL, genes_in = NULL, assay = NULL) {
  call_declared(".survival", supplied("gnet_fit"))
}

#' Sort samples into risk groups
#'
#' Each sample's risk group, such as low or high.
#'
#' @param object A `gnet_fit`.
#' @param newdata The new samples, as `X` in [bmss()]. Genes are matched by name.
#' @param groups How many. The cuts divide the fitted samples evenly, whatever the new ones are.
#' @param covariates As in the fit. By default, X's columns of those names.
#' @param strata As in the fit, but optional. A stratum that the fit has not seen counts as average.
#' @param candidates As in the fit. By default, X's columns of those names.
#' @param rescale Give each gene its fitted mean and spread, for a cohort from another platform with
#'   a similar mix of patients. By default, data on another scale are refused.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A factor.
#' @examplesIf python_available()
#' X <- simulate_network(genes = 20, samples = 100)$X
#' fit <- bmss(X, data.frame(time = rexp(100, exp(X$G1)), event = rbinom(100, 1, 0.8)))
#' table(risk_groups(fit, X, groups = 3))
#' @export
risk_groups <- function(object, newdata, groups = 2, covariates = NULL, strata = NULL,
                        candidates = NULL, rescale = NULL, genes_in = NULL, assay = NULL) {
  call_declared(".risk_groups", supplied("gnet_fit"))
}

#' Write the methods for a paper
#'
#' A methods paragraph, written from the settings that were used, and its references.
#'
#' @param object A `gnet_fit`.
#' @param validation A result of [cross_validate()], to describe too.
#' @return A string.
#' @examplesIf python_available()
#' leukaemia <- golub()
#' X <- leukaemia$X[, 801:900]
#' y <- leukaemia$y
#' cat(methods_paragraph(bmss(X, y, genes_in = "columns")))
#' @export
methods_paragraph <- function(object, validation = NULL) {
  call_declared(".methods", supplied("gnet_fit"))
}

#' Learn a dependency network
#'
#' Regress every variable on the others with BMSS: linear, logistic or multinomial by its type.
#'
#' @param X As in [bmss()]; or a `gnet_fit`, for the network of its genes and outcome.
#' @param regulators The only genes that may predict others, or a file of them. By default all.
#' @param targets The only genes to predict. By default all.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param knockouts Each sample's knocked-out gene or genes, or the column that holds them. A gene's
#'   own knockouts are left out of its regression, and give direction to its edges.
#' @param time Each sample's time or pseudotime, or its column; missing for a steady state. Each
#'   gene's change is then regressed on the others, and the edges are directed.
#' @param series Which culture, patient or lineage each sample follows, or its column.
#' @param controls The label of a screen's non-targeting guides. Each perturbation in `knockouts` is
#'   then tested against those cells, and its effects become directed edges.
#' @param factors How many hidden factors compete with the regulators. By default those that the
#'   data show, and 0 for none.
#' @param known_edges Curated regulons, as a table or file, from which to learn new targets.
#' @param prior_edges A table or file of source, target and, as `weight`, relative prior odds. Other
#'   pairs have 1, and 0 forbids an edge. Without odds, listed edges have 10.
#' @param prior_weights A vector, named by gene, of relative prior odds. Other genes have 1.
#' @param candidates More variables, such as an outcome. They are never transformed.
#' @param max_size The most predictors in a model. By default a quarter of the samples, up to 50.
#' @param prior "sparse" favours small models, and the empty one most. "uniform" is the paper's: the
#'   same prior for each model, and its prior on a linear model's variance.
#' @param window The list keeps models with at least this share of the best one's posterior.
#' @param max_models The list's greatest length. With this or `window` given, predictions average
#'   over the list alone, as in the paper.
#' @param stage1 (stage1, stage2) The number of steps in each stage.
#' @param stage2 (stage1, stage2) The number of steps in each stage.
#' @param restarts The number of independent searches.
#' @param sweeps Gibbs sweeps for `inclusion`. By default they run until it is settled.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param top_variable Keep only this many of the most variable genes.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused before it starts.
#' @param checkpoint A file in which finished work is kept. Run again to resume.
#' @param genes With a fit, its genes to use. By default those in its models.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_dependency_network`, for [network()], [ranking()] and [sample_network()].
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' learned <- dependency_network(data$X, regulators = data$regulators)
#' learned
#' course <- simulate_network(genes = 10, samples = 100, series = 5)
#' dependency_network(course$X, time = course$samples$time, series = course$samples$series)
#' @export
dependency_network <- function(X, regulators = NULL, targets = NULL, covariates = NULL,
                               knockouts = NULL, time = NULL, series = NULL, controls = NULL,
                               factors = "auto", known_edges = NULL, prior_edges = NULL,
                               prior_weights = NULL, candidates = NULL, max_size = NULL,
                               prior = "sparse", window = NULL, max_models = NULL, stage1 = NULL,
                               stage2 = NULL, restarts = NULL, sweeps = NULL, transform = "auto",
                               top_variable = NULL, seed = 0, threads = NULL, progress = NULL,
                               memory = NULL, checkpoint = NULL, genes = NULL, genes_in = NULL,
                               assay = NULL) {
  call_declared("dependency_network", supplied())
}

#' Rank directed edges
#'
#' Directed edges, best first: source, target, score and sign. It takes GRNBoost2's place.
#'
#' The table is that of `ranking(dependency_network(...), top)`, and comes several times sooner.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param regulators The only genes that may predict others, or a file of them. By default all.
#' @param targets The only genes to predict. By default all.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param knockouts Each sample's knocked-out gene or genes, or the column that holds them. A gene's
#'   own knockouts are left out of its regression, and give direction to its edges.
#' @param top How many edges. By default all.
#' @param time Each sample's time or pseudotime, or its column; missing for a steady state. Each
#'   gene's change is then regressed on the others, and the edges are directed.
#' @param series Which culture, patient or lineage each sample follows, or its column.
#' @param controls The label of a screen's non-targeting guides. Each perturbation in `knockouts` is
#'   then tested against those cells, and its effects become directed edges.
#' @param known_edges Curated regulons, as a table or file, from which to learn new targets.
#' @param prior_edges A table or file of source, target and, as `weight`, relative prior odds. Other
#'   pairs have 1, and 0 forbids an edge. Without odds, listed edges have 10.
#' @param prior_weights A vector, named by gene, of relative prior odds. Other genes have 1.
#' @param candidates More variables, such as an outcome. They are never transformed.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param top_variable Keep only this many of the most variable genes.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused before it starts.
#' @param checkpoint A file in which finished work is kept. Run again to resume.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A data frame.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' rank_edges(data$X, regulators = data$regulators, top = 5)
#' @export
rank_edges <- function(X, regulators = NULL, targets = NULL, covariates = NULL, knockouts = NULL,
                       top = NULL, time = NULL, series = NULL, controls = NULL, known_edges = NULL,
                       prior_edges = NULL, prior_weights = NULL, candidates = NULL,
                       transform = "auto", top_variable = NULL, seed = 0, threads = NULL,
                       progress = NULL, memory = NULL, checkpoint = NULL, genes_in = NULL,
                       assay = NULL) {
  call_declared("rank_edges", supplied())
}

#' The edges of a dependency network
#'
#' The edges at a Bayesian false discovery rate; weight is an edge's posterior probability.
#'
#' An edge is directed where the regulator list, time or knockouts give a direction. A screen's
#' effects come first, and their weight is 1 less the q-value.
#'
#' @param object A `gnet_dependency_network`.
#' @param fdr The share of the edges that may be false.
#' @param outcome A variable of the network. The nodes gain their inclusion in its regression.
#' @return A `gnet_network`, with the data frames `edges` and `nodes`.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' learned <- dependency_network(data$X, regulators = data$regulators)
#' network(learned, fdr = 0.1)
#' @export
network <- function(object, fdr = 0.05, outcome = NULL) {
  call_declared(".network", supplied("gnet_dependency_network"))
}

#' The ranking of a dependency network
#'
#' Directed edges, best first: source, target, score and sign.
#'
#' The score orders the edges and is not a probability; for those, use [network()]. It is worked out
#' on the first call. [rank_edges()] gives the same table without the network.
#'
#' @param object A `gnet_dependency_network`.
#' @param top How many edges. By default all.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param checkpoint A file in which finished work is kept. Run again to resume.
#' @return A data frame.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' learned <- dependency_network(data$X, regulators = data$regulators)
#' ranking(learned, top = 5)
#' @export
ranking <- function(object, top = NULL, threads = NULL, progress = NULL, checkpoint = NULL) {
  call_declared(".ranking", supplied("gnet_dependency_network"))
}

#' Simulate samples from a dependency network
#'
#' Simulate samples by ordered Gibbs sampling, in the data's units and levels.
#'
#' By default each draw is `sweeps` sweeps from a measured sample. Stops with a
#' `gnet_divergence_error` if the values leave the range of the data.
#'
#' @param object A `gnet_dependency_network`.
#' @param draws How many samples.
#' @param given The values of any variables to hold fixed, by their names.
#' @param burn_in (burn_in, thin, chains) Any of these asks for the paper's long chain: by default
#'   2,500, 100 and 1. Its attributes then hold `r_hat` and `effective_sample_size` by variable.
#' @param thin (burn_in, thin, chains) Any of these asks for the paper's long chain: by default
#'   2,500, 100 and 1. Its attributes then hold `r_hat` and `effective_sample_size` by variable.
#' @param chains (burn_in, thin, chains) Any of these asks for the paper's long chain: by default
#'   2,500, 100 and 1. Its attributes then hold `r_hat` and `effective_sample_size` by variable.
#' @param sweeps From a measured sample to a draw.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @return A data frame with genes in columns.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' sample_network(dependency_network(data$X), 3, given = c(G1 = 2))[1:4]
#' @export
sample_network <- function(object, draws = 250, given = NULL, burn_in = NULL, thin = NULL,
                           chains = NULL, sweeps = 10, seed = 0, threads = NULL, progress = NULL) {
  if (!is.null(given)) given <- as.list(given)
  genes_in_columns(call_declared(".sample", supplied("gnet_dependency_network")))
}

#' Find associated pairs of genes
#'
#' The pairs whose association differs from zero, at a false discovery rate.
#'
#' Edges have `association`, `p_value` and `q_value`; `weight` is the absolute association.
#'
#' @param X As in [bmss()], or a `gnet_dependency_network`.
#' @param method "kendall" (tau-b), "spearman" or "pearson".
#' @param fdr The share of the edges that may be false.
#' @param draws How many to take from a `gnet_dependency_network`.
#' @param outcome A variable of that network; the nodes gain their inclusion in its regression.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param top_variable Keep only this many of the most variable genes.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_network`.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' association_network(data$X, method = "spearman")
#' @export
association_network <- function(X, method = "kendall", fdr = 0.05, draws = NULL, outcome = NULL,
                                covariates = NULL, transform = "auto", top_variable = NULL,
                                seed = 0, threads = NULL, progress = NULL, memory = NULL,
                                genes_in = NULL, assay = NULL) {
  call_declared("association_network", supplied())
}

#' Find pairs that are rewired between conditions
#'
#' The pairs whose association changes with `given`, at a false discovery rate.
#'
#' Between groups, `weight` is the largest difference of their associations; along a number, the
#' absolute value of Li's statistic. `sign` is +1 if the association rises with it. `association_0`,
#' `association_1` and so on are those in each group, or in its lower and upper half. `rewiring`
#' ranks the regulators by how much their targets change.
#'
#' @param X As in [bmss()], or a `gnet_dependency_network`.
#' @param given Each sample's group or value, or the name of their column. Three or more groups need
#'   labels, not numbers.
#' @param method "kendall", "spearman" or "pearson".
#' @param fdr The share of the edges that may be false.
#' @param on For a `gnet_dependency_network`, its measured "data" or, as in the paper, its "draws".
#' @param regulators Test only the pairs with one of these genes, or with one in this file.
#' @param permutations How many. By default enough for one pair alone to pass.
#' @param draws How many to take from a `gnet_dependency_network`.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param top_variable Keep only this many of the most variable genes.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_network`, with `rewiring`.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' liquid_association_network(data$X, given = rep(c("a", "b"), 100))
#' @export
liquid_association_network <- function(X, given, method = "kendall", fdr = 0.05, on = "data",
                                       regulators = NULL, permutations = NULL, draws = NULL,
                                       covariates = NULL, transform = "auto", top_variable = NULL,
                                       seed = 0, threads = NULL, progress = NULL, memory = NULL,
                                       genes_in = NULL, assay = NULL) {
  call_declared("liquid_association_network", supplied())
}

#' Find modules of co-expressed genes
#'
#' Find groups of genes that rise and fall together, or in opposition. Noise has none.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param traits Values of the samples to relate the modules to. They may have gaps.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param fdr The false discovery rate of the correlations that modules are built from.
#' @param min_size The fewest genes in a module.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param top_variable Keep only this many of the most variable genes.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused before it starts.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_modules`.
#' @examplesIf python_available()
#' modules(simulate_network(genes = 100, samples = 200)$X)
#' @export
modules <- function(X, traits = NULL, covariates = NULL, fdr = 0.05, min_size = 10,
                    transform = "auto", top_variable = NULL, seed = 0, threads = NULL,
                    progress = NULL, memory = NULL, genes_in = NULL, assay = NULL) {
  call_declared("modules", supplied())
}

#' Score each sample's activity of each regulator
#'
#' Samples x regulators: the t statistic of a sample's values on a regulon's weights.
#'
#' This is the univariate linear model of decoupler, over the genes that are ever detected.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param regulons A table or file of source, target and sign or weight; or a network.
#' @param min_targets Regulators with fewer targets in the data are left out.
#' @param transform "auto" normalises counts and takes logs of unlogged values, and "none" does not.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A data frame. Its transpose suits `SingleCellExperiment::altExp()`.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' learned <- dependency_network(data$X, regulators = data$regulators)
#' head(activities(data$X, regulons(learned), min_targets = 3))
#' @export
activities <- function(X, regulons, min_targets = 5, transform = "auto", threads = NULL,
                       progress = NULL, genes_in = NULL, assay = NULL) {
  genes_in_columns(call_declared("activities", supplied()))
}

#' Each regulator's signed targets
#'
#' The regulators' edges in `network(fdr)`: source, target, and probability times sign.
#'
#' @param network A `gnet_dependency_network` or a `gnet_network`.
#' @param fdr For a `gnet_dependency_network`, the share of the edges that may be false.
#' @return A data frame of source, target and weight.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' learned <- dependency_network(data$X, regulators = data$regulators)
#' head(regulons(learned))
#' @export
regulons <- function(network, fdr = 0.05) {
  call_declared(".regulons", supplied(c("gnet_dependency_network", "gnet_network")))
}

#' The best connected genes
#'
#' The genes with the most edges. [annotate_nodes()] makes node columns of the table.
#'
#' @param network A `gnet_network`.
#' @param count How many.
#' @return A data frame.
#' @examplesIf python_available()
#' found <- pc(simulate_network(genes = 20, samples = 200)$X)
#' hubs(found, 3)
#' @export
hubs <- function(network, count = 20) {
  call_declared(".hubs", supplied("gnet_network"))
}

#' The strongest edges
#'
#' The strongest edges, and the genes that they touch.
#'
#' @param network A `gnet_network`.
#' @param count How many.
#' @return A `gnet_network`.
#' @examplesIf python_available()
#' found <- pc(simulate_network(genes = 20, samples = 200)$X)
#' top(found, 5)$edges
#' @export
top <- function(network, count = 100) {
  call_declared(".top", supplied("gnet_network"))
}

#' The neighbourhood of some genes
#'
#' One or more genes, all within `steps` edges of them, and the edges among these.
#'
#' @param network A `gnet_network`.
#' @param genes Their names or symbols.
#' @param steps How far to go.
#' @return A `gnet_network`.
#' @examplesIf python_available()
#' found <- pc(simulate_network(genes = 20, samples = 200)$X)
#' around(found, "G1")$nodes
#' @export
around <- function(network, genes, steps = 1) {
  call_declared(".around", supplied("gnet_network"))
}

#' Add columns to a network's nodes
#'
#' With more node columns, by gene: a table, a fit, modules, or named vectors.
#'
#' @param network A `gnet_network`.
#' @param table A table with the genes as its row names, a fit, or modules.
#' @param ... More columns, each with its genes' names.
#' @return A `gnet_network`. You can also assign to `network$nodes`.
#' @examplesIf python_available()
#' found <- pc(simulate_network(genes = 20, samples = 200)$X)
#' head(annotate_nodes(found, fold_change = c(G1 = 2, G2 = -1))$nodes)
#' @export
annotate_nodes <- function(network, table = NULL, ...) {
  call_declared(".annotate", supplied("gnet_network"))
}

#' PCA-CMI
#'
#' The path consistency algorithm with conditional mutual information (Zhang et al. 2012).
#'
#' Order i removes an edge if its ends are independent given every i of their common neighbours. An
#' edge's `weight` and `cmi` are the least CMI of the tests that kept it; `mi` is its plain mutual
#' information. `orders` counts the edges after each order.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param threshold Test by this CMI, as the paper does.
#' @param alpha Test by Fisher's z at this level. With neither, the test is the exact t test at
#'   0.05, Bonferroni-corrected for the number of pairs.
#' @param max_order The largest conditioning set. By default, go on while the samples support it and
#'   the cost is moderate.
#' @param stable Remove edges after each order. FALSE removes them at once and in column order, as
#'   the published code does.
#' @param test "t", "fisher", "entropy" or "threshold".
#' @param forbidden Edges that may not appear. Give pairs of genes, a table or a file.
#' @param required Edges that must appear.
#' @param max_tests The most tests that one order may take.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param top_variable Keep only this many of the most variable genes.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_network`.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' pca_cmi(data$X)
#' @export
pca_cmi <- function(X, threshold = NULL, alpha = NULL, max_order = NULL, stable = TRUE, test = NULL,
                    forbidden = NULL, required = NULL, max_tests = NULL, covariates = NULL,
                    transform = "auto", top_variable = NULL, seed = 0, threads = NULL,
                    progress = NULL, memory = NULL, genes_in = NULL, assay = NULL) {
  call_declared("pca_cmi", supplied())
}

#' IPCA-CMI
#'
#' PCA-CMI with conditioning sets chosen from a MIT orientation (Aghdam et al. 2014).
#'
#' The network is undirected. Its `orientation` column is "forward" where that acyclic orientation
#' points from source to target, else "backward"; it is no evidence of regulation.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param threshold Test by this CMI, as the paper does.
#' @param alpha Test by Fisher's z at this level. With neither, the test is the exact t test at
#'   0.05, Bonferroni-corrected for the number of pairs.
#' @param max_order The largest conditioning set. By default, go on while the samples support it and
#'   the cost is moderate.
#' @param stable Remove edges after each order. FALSE removes them at once and in column order, as
#'   the published code does.
#' @param runs Repeat the random search. `weight` and `frequency` are then the share of the runs
#'   that kept an edge, and `orders` holds mean counts.
#' @param bins The number of bins for the MIT score.
#' @param binning Bins of equal "width" or "frequency".
#' @param mit_alpha The MIT score's confidence level.
#' @param restarts Random starts of each orientation: by default 50, and fewer past 10,000 edges.
#' @param test "t", "fisher", "entropy" or "threshold".
#' @param forbidden Edges that may not appear. Give pairs of genes, a table or a file.
#' @param required Edges that must appear.
#' @param max_tests The most tests that one order may take.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param top_variable Keep only this many of the most variable genes.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_network`.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' ipca_cmi(data$X)
#' @export
ipca_cmi <- function(X, threshold = NULL, alpha = NULL, max_order = NULL, stable = TRUE, runs = 1,
                     bins = 10, binning = "width", mit_alpha = 0.95, restarts = NULL, test = NULL,
                     forbidden = NULL, required = NULL, max_tests = NULL, covariates = NULL,
                     transform = "auto", top_variable = NULL, seed = 0, threads = NULL,
                     progress = NULL, memory = NULL, genes_in = NULL, assay = NULL) {
  call_declared("ipca_cmi", supplied())
}

#' The PC algorithm
#'
#' PC-stable: remove an edge if any subset of either end's neighbours separates it.
#'
#' Colliders and Meek's rules then direct what they can.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param alpha Test by Fisher's z at this level. With neither, the test is the exact t test at
#'   0.05, Bonferroni-corrected for the number of pairs.
#' @param max_order The largest conditioning set. By default, go on while the samples support it and
#'   the cost is moderate.
#' @param threshold Test by this CMI, as the paper does.
#' @param stable Remove edges after each order. FALSE removes them at once and in column order, as
#'   the published code does.
#' @param test "t", "fisher", "entropy" or "threshold".
#' @param forbidden Edges that may not appear. Give pairs of genes, a table or a file.
#' @param required Edges that must appear.
#' @param max_tests The most tests that one order may take.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param top_variable Keep only this many of the most variable genes.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_network`.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' pc(data$X)
#' @export
pc <- function(X, alpha = NULL, max_order = 3, threshold = NULL, stable = TRUE, test = NULL,
               forbidden = NULL, required = NULL, max_tests = NULL, covariates = NULL,
               transform = "auto", top_variable = NULL, seed = 0, threads = NULL, progress = NULL,
               memory = NULL, genes_in = NULL, assay = NULL) {
  call_declared("pc", supplied())
}

#' Conditional mutual information
#'
#' The Gaussian mutual information of two columns given others, in nats.
#'
#' It is -log(1 - r^2) / 2 for their partial correlation r, so it sees linear dependence only.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param a (a, b) The names of two genes.
#' @param b (a, b) The names of two genes.
#' @param given The genes to condition on.
#' @param covariates Numeric or categorical columns that are in every model.
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A number.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' cmi(data$X, "G1", "G2", given = "G3")
#' @export
cmi <- function(X, a, b, given = NULL, covariates = NULL, transform = "auto", genes_in = NULL,
                assay = NULL) {
  call_declared("cmi", supplied())
}

#' Cut each gene into bins
#'
#' Cut each column into bins of equal "width" or equal "frequency", numbered from 0.
#'
#' Tied values share a bin. Missing values stay missing, and categories keep one code each.
#' `transform` comes first, as in [bmss()], so that the bins do not follow depth.
#'
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param bins How many.
#' @param method "width" or "frequency".
#' @param transform "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
#' @param seed The same data and seed give the same result.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A data frame with genes in columns.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' head(discretize(data$X, bins = 3))
#' @export
discretize <- function(X, bins = 10, method = "width", transform = "auto", seed = 0,
                       genes_in = NULL, assay = NULL) {
  genes_in_columns(call_declared("discretize", supplied()))
}

#' Find a Bayesian network
#'
#' Find a directed acyclic graph with a high MIT score, by adding, deleting and reversing arcs.
#'
#' An arc's weight is what it adds to the score. Many directions are arbitrary, because equivalent
#' graphs score alike.
#'
#' @param X The result of [discretize()].
#' @param alpha The confidence level of the score's tests, such as the paper's 0.95. By default it
#'   is corrected for the number of pairs, so that noise gains no arcs.
#' @param restarts More climbs, each from the best graph with its arcs pointed at random. By default
#'   20, and fewer past 50 variables.
#' @param max_parents The most arcs into one variable.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param memory A budget such as "4GB". A job that cannot fit is refused.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_network`.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' hill_climb(discretize(data$X, bins = 3))
#' @export
hill_climb <- function(X, alpha = NULL, restarts = NULL, max_parents = 16, seed = 0, threads = NULL,
                       progress = NULL, memory = NULL, genes_in = NULL, assay = NULL) {
  call_declared("hill_climb", supplied())
}

#' Score a Bayesian network
#'
#' The MIT score (de Campos 2006) of the graph with these (parent, child) arcs.
#'
#' @param X The result of [discretize()].
#' @param arcs Pairs of genes, a table of them, or a network.
#' @param alpha The confidence level of the score's tests.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A number.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' mit_score(discretize(data$X, bins = 3), cbind("G1", "G2"))
#' @export
mit_score <- function(X, arcs, alpha = 0.95, genes_in = NULL, assay = NULL) {
  call_declared("mit_score", supplied())
}

#' How stable each edge is
#'
#' Run a network method on many random subsets of the samples; weight is an edge's frequency.
#'
#' Subsets are drawn without replacement. Repeated samples would count as new evidence in every
#' test, and fill a network of pure noise with edges.
#'
#' @param FUN One of gnet's network functions, such as [pc], or its name.
#' @param X A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList,
#'   SummarizedExperiment, SingleCellExperiment or Seurat object.
#' @param replicates How many subsets.
#' @param share The share of the samples in each subset.
#' @param seed The same data and seed give the same result.
#' @param threads By default all allowed cores. One search gains from them on large matrices.
#' @param progress By default on, for long work in an interactive session.
#' @param checkpoint A file in which finished work is kept. Run again to resume.
#' @param ... Arguments for `FUN`; for [dependency_network] also `fdr`.
#' @param genes_in `"rows"` or `"columns"`, for a matrix or a data frame.
#' @param assay The assay of a container that has several; by default `"logcounts"`. Of a Seurat
#'   object, an assay or a layer; by default the counts of its default assay.
#' @return A `gnet_network`.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' bootstrap(pc, data$X, replicates = 10)
#' @export
bootstrap <- function(FUN, X, replicates = 100, share = 0.8, seed = 0, threads = NULL,
                      progress = NULL, checkpoint = NULL, ..., genes_in = NULL, assay = NULL) {
  call_declared("bootstrap", supplied())
}

#' Score edges against a known truth
#'
#' Compare a network or a ranking with the truth.
#'
#' Gives TP, FP, TN, FN, ACC, FPR, FDR, PPV, F, MCC, TPR and `probability` (of exactly TP hits by
#' chance), which count every listed edge; and AUPR, AUROC and `early_precision` (among as many top
#' edges as are true), which use their order.
#'
#' @param network A `gnet_network`, a table of source, target and score, or a file.
#' @param truth The same, with 1 or 0 as any third column. If it lists non-edges, only the pairs
#'   that it lists are judged.
#' @param directed By default, only if all edges of both are directed.
#' @return A named vector of metrics.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' evaluate(pc(data$X), data$truth)
#' @export
evaluate <- function(network, truth, directed = NULL) {
  call_declared("evaluate", supplied())
}

#' Simulate expression from a known network
#'
#' Simulate a directed acyclic network in which a few hubs regulate many genes.
#'
#' @param genes (genes, samples) How many.
#' @param samples (genes, samples) How many.
#' @param arcs_per_gene The mean number of regulators of a gene; 0 gives pure noise.
#' @param regulators The share of the genes that may regulate.
#' @param regulation "linear", "saturating", or "nonmonotone", in which half the arcs are bumps.
#' @param noise A gene's own standard deviation. Each regulator adds 0.4 to 0.9 of its own.
#' @param knockouts Add a sample for each gene, in which it is knocked out.
#' @param series Make the samples this many time courses, in which arcs act on the next time.
#' @param guides Make the samples a screen's cells: a tenth "control", and each of the others with
#'   one of this many genes knocked out, regulators first.
#' @param efficiency The share of a screen's cells in which the guide works.
#' @param batches (batches, batch_effect) Each gene shifts between batches, by about this many
#'   deviations.
#' @param batch_effect (batches, batch_effect) Each gene shifts between batches, by about this many
#'   deviations.
#' @param counts Give sequencing counts of varying depth, around this mean for a typical gene: 500
#'   is like bulk RNA-seq, and 1 like single cells.
#' @param seed The same data and seed give the same result.
#' @return A list with `X`, a data frame with genes in columns, `truth` and `samples`.
#' @examplesIf python_available()
#' head(simulate_network(genes = 10)$truth)
#' @export
simulate_network <- function(genes = 100, samples = 100, arcs_per_gene = 2.0, regulators = 0.3,
                             regulation = "linear", noise = 1.0, knockouts = FALSE, series = NULL,
                             guides = NULL, efficiency = 0.8, batches = 1, batch_effect = 1.0,
                             counts = NULL, seed = 0) {
  data <- call_declared("simulate", supplied())
  data$X <- genes_in_columns(data$X)
  data
}

#' Read an expression matrix
#'
#' Read an expression matrix as samples x genes.
#'
#' Takes CSV and TSV (compressed too), Excel, Parquet, GCT, GEO series matrices, featureCounts, 10x
#' folders and .h5, Matrix Market, loom and .h5ad. Sparse data give sparse columns, and a
#' container's gene symbols go with them as labels.
#'
#' @param path The name of the file.
#' @param genes_in "rows" or "columns" of the file. It is never guessed: without it, the format or
#'   `samples` must settle the question.
#' @param samples A sample sheet, which settles what is in doubt; or a list of the samples to read.
#' @param names The column that names the rows.
#' @param layer A layer of a loom or .h5ad file, "raw" for the latter's raw, or a 10x feature type
#'   or genome.
#' @param sheet A sheet of a workbook that has several.
#' @param row_names Whether the first column names the rows, if its whole numbers leave that open.
#' @param header Likewise, whether the first row names the columns.
#' @return A data frame with genes in columns, or for a sparse file a sparse Matrix.
#' @examplesIf python_available()
#' path <- tempfile(fileext = ".csv")
#' write.csv(t(mtcars), path)
#' head(read_matrix(path, genes_in = "rows"))
#' @export
read_matrix <- function(path, genes_in = NULL, samples = NULL, names = NULL, layer = NULL,
                        sheet = NULL, row_names = NULL, header = NULL) {
  genes_in_columns(call_declared("read_matrix", supplied()))
}

#' Read a sample sheet
#'
#' Read a sample sheet, with rows named by sample name. Names stay text, so 01005 stays 01005.
#'
#' Also reads the sample annotations of a GEO series matrix, or a GCT, loom or .h5ad file.
#'
#' @param path The name of the file.
#' @param names The column of sample names. By default the one called 'sample', or else the first.
#' @param sheet A sheet of a workbook that has several.
#' @return A data frame with the samples as row names.
#' @examplesIf python_available()
#' path <- tempfile(fileext = ".csv")
#' write.csv(mtcars, path)
#' head(read_samples(path))
#' @export
read_samples <- function(path, names = NULL, sheet = NULL) {
  call_declared("read_samples", supplied())
}

#' Read a table about genes
#'
#' Read a table about genes, such as their symbols, with rows named by its first column.
#'
#' Of a GCT or featureCounts file, it reads the columns that are not samples; of a single-cell
#' container, its table of genes.
#'
#' @param path The name of the file.
#' @param sheet A sheet of a workbook that has several.
#' @return A data frame with the genes as row names.
#' @examplesIf python_available()
#' path <- tempfile(fileext = ".csv")
#' write.csv(golub()$genes, path)
#' head(read_annotation(path))
#' @export
read_annotation <- function(path, sheet = NULL) {
  call_declared("read_annotation", supplied())
}

#' Read a list of genes
#'
#' Read a list of genes, such as regulators: one a line, one line of them, or a table's column.
#'
#' @param path The name of the file.
#' @param column The header of the column to take.
#' @param among The data's genes. The column that matches them is taken.
#' @return Their names.
#' @examplesIf python_available()
#' path <- tempfile(fileext = ".csv")
#' writeLines(c("TP53", "MYC"), path)
#' read_genes(path)
#' @export
read_genes <- function(path, column = NULL, among = NULL) {
  call_declared("read_genes", supplied())
}

#' Read a network
#'
#' Read CX2, GraphML, GMT or an edge table.
#'
#' The tables of gnet, pySCENIC, BEELINE, DREAM, ARACNe, DoRothEA, CollecTRI, TRRUST and RegulonDB
#' are read as they are. Edges of a table without a `directed` column are directed.
#'
#' @param path The name of the file.
#' @param source (source, target, weight, sign) The columns of a table whose headers are not known.
#' @param target (source, target, weight, sign) The columns of a table whose headers are not known.
#' @param weight (source, target, weight, sign) The columns of a table whose headers are not known.
#' @param sign (source, target, weight, sign) The columns of a table whose headers are not known.
#' @return A `gnet_network`.
#' @examplesIf python_available()
#' found <- pc(simulate_network(genes = 20, samples = 200)$X)
#' read_network(write_network(found, tempfile(fileext = ".cx2")))
#' @export
read_network <- function(path, source = NULL, target = NULL, weight = NULL, sign = NULL) {
  call_declared("read_network", supplied())
}

#' Write a network for Cytoscape, a browser or a spreadsheet
#'
#' Write .cx2, .graphml, .sif, .cyjs, .html, .gmt, .tsv, .csv or .xlsx, by the extension.
#'
#' @param x A `gnet_network`.
#' @param path The file.
#' @param format "pyscenic", "beeline" or "dream", for those tools' edge tables.
#' @param colour The node column that colours a .cx2 or .html. By default any modules.
#' @param unconnected Whether to keep genes without an edge. By default the drawings, which are
#'   .cx2, .cyjs and .html, leave them out.
#' @return `path`, invisibly.
#' @examplesIf python_available()
#' found <- pc(simulate_network(genes = 20, samples = 200)$X)
#' write_network(found, tempfile(fileext = ".html"))
#' @export
write_network <- function(x, path, format = NULL, colour = NULL, unconnected = NULL) {
  x <- as_network(x)
  call_declared(".write", supplied("gnet_network"))
  invisible(path)
}

#' Open a network in Cytoscape
#'
#' Open the network, styled, in a running Cytoscape, and return its ID there.
#'
#' @param x A `gnet_network`.
#' @param base_url Its address, if that is not the usual one.
#' @param colour The node column that colours a .cx2 or .html. By default any modules.
#' @param unconnected Whether to keep genes without an edge. By default the drawings, which are
#'   .cx2, .cyjs and .html, leave them out.
#' @return Its ID there.
#' @examplesIf python_available()
#' found <- pc(simulate_network(genes = 20, samples = 200)$X)
#' if (interactive()) to_cytoscape(found) # Cytoscape must be running
#' @export
to_cytoscape <- function(x, base_url = NULL, colour = NULL, unconnected = FALSE) {
  x <- as_network(x)
  call_declared(".to_cytoscape", supplied("gnet_network"))
}

#' Save a result for R, Python and the shell
#'
#' Write the whole result to one file, which [load_result()] reads.
#'
#' @param x A `gnet_result`.
#' @param path The name of the file.
#' @return `path`, invisibly. Within R, [saveRDS()] works too.
#' @examplesIf python_available()
#' found <- pc(simulate_network(genes = 20, samples = 200)$X)
#' save_result(found, tempfile())
#' @export
save_result <- function(x, path) {
  call_declared(".save", supplied("gnet_result"))
  invisible(path)
}

#' Load a saved result
#'
#' Read any result that [save_result()] wrote, with this or an earlier gnet. It runs no code.
#'
#' @param path The name of the file.
#' @return The result.
#' @examplesIf python_available()
#' found <- pc(simulate_network(genes = 20, samples = 200)$X)
#' load_result(save_result(found, tempfile()))
#' @export
load_result <- function(path) {
  call_declared("load", supplied())
}
