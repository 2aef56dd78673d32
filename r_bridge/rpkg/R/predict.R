#' Predict new samples
#'
#' Genes are matched by name, and a container's sample data supply the covariates. Genes may be
#' absent, unless they carried most of the signal.
#'
#' @inheritParams score
#' @param newdata The new samples, as `X` in [bmss()]. Without it, a fit gives its fitted values.
#' @param interval `"confidence"` for the mean, `"prediction"` for a new observation of a linear
#'   outcome, or a level such as 0.95.
#' @param type `"response"` for means, probabilities (also `"prob"`) or relative hazards (also
#'   `"risk"`); `"link"` for log odds or log hazards (also `"lp"`); `"class"` for the likeliest
#'   class. By default `"response"`, and `"link"` for survival.
#' @param level The level of a named `interval`.
#' @param noise Whether a linear model's interval covers a new observation.
#' @param ... Not used.
#' @return A vector or a factor; a data frame for intervals or for several classes.
#' @examplesIf python_available()
#' leukaemia <- golub()
#' fit <- bmss(leukaemia$X[-(1:3), ], leukaemia$y[-(1:3)], genes_in = "columns")
#' predict(fit, leukaemia$X[1:3, ], type = "class")
#' predict(fit, leukaemia$X[1:3, ], interval = "confidence")
#' @importFrom stats predict
#' @export
predict.gnet_fit <- function(object, newdata, interval = NULL, type = NULL, level = 0.95,
                             covariates = NULL, strata = NULL, candidates = NULL, noise = FALSE,
                             rescale = NULL, using = "all", genes_in = NULL, assay = NULL, ...) {
  object <- with_field(object, "fitted")
  if (missing(newdata) || is.null(newdata)) {
    if (!is.null(interval) || using != "all") input_error("Give newdata for `interval` or `using`.")
    return(as_type(object$fitted, type, object))
  }
  if (identical(interval, "prediction")) noise <- TRUE
  if (is.character(interval)) {
    named <- one_of(interval, c("none", "confidence", "prediction"), "interval")
    interval <- if (named != "none") level
  }
  arguments <- supplied()
  arguments[c("type", "level")] <- NULL
  as_type(call_declared(".predict", arguments), type, object, !is.null(interval))
}

#' @rdname predict.gnet_fit
#' @export
predict.gnet_signature <- function(object, newdata, type = NULL, covariates = NULL, rescale = NULL,
                                   genes_in = NULL, assay = NULL, ...) {
  arguments <- supplied()
  arguments$type <- NULL
  as_type(call_declared(".predict", arguments), type, object)
}

one_of <- function(value, choices, name) {
  if (length(value) != 1 || !value %in% choices) {
    input_error("`", name, "` must be one of ", quoted(choices), " here.")
  }
  value
}

likeliest <- function(predicted, levels) {
  chances <- if (is.data.frame(predicted)) as.matrix(predicted) else cbind(1 - predicted, predicted)
  stats::setNames(factor(levels[max.col(chances, "first")], levels), rownames(chances))
}

as_type <- function(predicted, type, object, bounded = FALSE) {
  if (is.null(type)) {
    return(predicted)
  }
  classes <- list(response = identity, prob = identity)
  if (!bounded) classes$class <- function(chances) likeliest(chances, object$levels)
  types <- switch(object$family,
    linear = list(response = identity, link = identity),
    logistic = c(classes, link = function(chances) log(chances / (1 - chances))),
    multinomial = c(classes, if (!bounded) list(link = function(p) log(p) - rowMeans(log(p)))),
    cox = list(link = identity, lp = identity, response = exp, risk = exp)
  )
  types[[one_of(type, names(types), "type")]](predicted)
}

#' Simulate from a dependency network
#'
#' [sample_network()] under the usual name.
#'
#' @param object A `gnet_dependency_network`.
#' @param nsim,seed The number of draws and the seed, as usual for [stats::simulate()].
#' @param ... Arguments of [sample_network()].
#' @return A data frame with genes in columns.
#' @examplesIf python_available()
#' simulate(dependency_network(simulate_network(genes = 5)$X), 3)
#' @importFrom stats simulate
#' @export
simulate.gnet_dependency_network <- function(object, nsim = 1, seed = NULL, ...) {
  sample_network(object, nsim, seed = if (is.null(seed)) sample.int(1e9, 1) else seed, ...)
}
