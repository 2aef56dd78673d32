#' Methods for results
#'
#' Results are plain lists of vectors and data frames. They survive [saveRDS()], and these methods
#' need no Python.
#'
#' @param x,object A result.
#' @param row.names,optional Not used.
#' @param ... Not used.
#' @return `coef()` gives the coefficients, and `effects()` odds or hazard ratios with intervals.
#'   `as.data.frame()` gives a fit's genes, a network's edges or a cross-validation's predictions.
#' @examplesIf python_available()
#' leukaemia <- golub()
#' fit <- bmss(leukaemia$X, leukaemia$y)
#' summary(fit)
#' head(coef(fit))
#' effects(fit)
#' @name gnet_result
NULL

#' @rdname gnet_result
#' @export
summary.gnet_result <- function(object, ...) {
  structure(attr(object, "summary"), class = "gnet_summary")
}

#' @rdname gnet_result
#' @export
print.gnet_summary <- function(x, ...) {
  writeLines(unclass(x))
  invisible(x)
}

#' @rdname gnet_result
#' @export
print.gnet_result <- function(x, ...) {
  print(summary(x))
  invisible(x)
}

#' @rdname gnet_result
#' @importFrom stats coef
#' @export
coef.gnet_fit <- function(object, ...) {
  table <- object$coefficients
  if (is.null(table$class)) {
    return(stats::setNames(table$mean, table$term))
  }
  classes <- unique(table$class)
  t(matrix(table$mean, length(classes), dimnames = list(classes, unique(table$term))))
}

#' @rdname gnet_result
#' @export
coef.gnet_signature <- function(object, ...) {
  table <- object$coefficients
  values <- as.matrix(table[vapply(table, is.numeric, TRUE)])
  rownames(values) <- table$term
  if (ncol(values) == 1) values[, 1] else values
}

#' @rdname gnet_result
#' @importFrom stats effects
#' @export
effects.gnet_result <- function(object, ...) {
  object <- with_field(object, "effects")
  if (is.null(object$effects)) input_error("Only a fit, and a screen's network, have effects.")
  object$effects
}

# nolint start: object_name_linter.

#' @rdname gnet_result
#' @export
as.data.frame.gnet_fit <- function(x, row.names = NULL, optional = FALSE, ...) {
  genes <- if (is.null(names(x$inclusion))) seq_along(x$inclusion) else names(x$inclusion)
  order <- order(-x$inclusion)
  table <- data.frame(
    gene = genes[order], inclusion = unname(x$inclusion[order]),
    window_inclusion = unname(x$window_inclusion[order])
  )
  if (any(x$labels != genes)) table$label <- x$labels[order]
  table
}

#' @rdname gnet_result
#' @export
as.data.frame.gnet_signature <- function(x, row.names = NULL, optional = FALSE, ...) x$coefficients

#' @rdname gnet_result
#' @export
as.data.frame.gnet_network <- function(x, row.names = NULL, optional = FALSE, ...) x$edges

#' @rdname gnet_result
#' @export
as.data.frame.gnet_dependency_network <- as.data.frame.gnet_network

#' @rdname gnet_result
#' @export
as.data.frame.gnet_cross_validation <- function(x, row.names = NULL, optional = FALSE, ...) {
  data.frame(observed = x$observed, predicted = x$predictions, check.names = FALSE)
}

# nolint end
