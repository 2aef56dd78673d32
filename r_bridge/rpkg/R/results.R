#' Methods for results
#'
#' Results are plain lists of vectors and data frames. They survive [saveRDS()], and these methods
#' need no Python.
#'
#' @param x,object A result.
#' @param row.names,optional Not used.
#' @param top How many genes to draw.
#' @param ... Passed to the plotting function.
#' @return `coef()` gives the model-averaged coefficients. `as.data.frame()` gives a fit's genes, a
#'   network's edges or a cross-validation's predictions.
#' @examplesIf python_available()
#' leukaemia <- golub()
#' fit <- bmss(leukaemia$X, leukaemia$y)
#' summary(fit)
#' head(coef(fit))
#' plot(fit)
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

# nolint start: object_name_linter.

#' @rdname gnet_result
#' @export
as.data.frame.gnet_fit <- function(x, row.names = NULL, optional = FALSE, ...) {
  genes <- if (is.null(names(x$inclusion))) seq_along(x$inclusion) else names(x$inclusion)
  order <- order(-x$inclusion)
  data.frame(
    gene = genes[order], inclusion = unname(x$inclusion[order]),
    window_inclusion = unname(x$window_inclusion[order])
  )
}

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

colours <- c(positive = "#0072B2", negative = "#D55E00", node = "#BFD9EA")

draw <- function(fun, defaults, ...) {
  do.call(fun, utils::modifyList(defaults, list(...)), quote = TRUE)
}

#' @rdname gnet_result
#' @export
plot.gnet_fit <- function(x, top = 20, ...) {
  genes <- utils::head(as.data.frame(x), top)
  margins <- graphics::par(mar = c(4, 1 + min(20, max(nchar(genes$gene)) * 0.55), 1, 1))
  on.exit(graphics::par(margins))
  draw(graphics::barplot, list(
    height = rev(genes$inclusion), names.arg = rev(genes$gene), horiz = TRUE, las = 1, border = NA,
    xlim = c(0, 1), col = colours[["positive"]], xlab = "Posterior inclusion probability"
  ), ...)
  invisible(x)
}

#' @rdname gnet_result
#' @export
plot.gnet_network <- function(x, ...) {
  if (nrow(x$edges) == 0) {
    graphics::plot.new()
    graphics::text(0.5, 0.5, "No edges")
    return(invisible(x))
  }
  graph <- as.igraph.gnet_network(x)
  graph <- igraph::delete_vertices(graph, which(igraph::degree(graph) == 0))
  genes <- igraph::vcount(graph)
  draw(igraph::plot.igraph, list(
    x = graph, layout = igraph::layout_with_fr(graph, weights = NA),
    vertex.size = min(10, 60 / sqrt(genes)), vertex.color = colours[["node"]],
    vertex.frame.color = NA, vertex.label = if (genes > 100) NA else igraph::V(graph)$name,
    vertex.label.color = "black", vertex.label.cex = 0.7, vertex.label.family = "sans",
    edge.color = colours[ifelse(igraph::E(graph)$sign < 0, "negative", "positive")],
    edge.arrow.mode = 2 * igraph::E(graph)$directed, edge.arrow.size = 0.3
  ), ...)
  invisible(x)
}

#' @rdname gnet_result
#' @export
plot.gnet_dependency_network <- function(x, ...) {
  genes <- data.frame(name = unique(c(x$edges$source, x$edges$target)))
  plot.gnet_network(list(edges = x$edges, nodes = genes, attributes = list()), ...)
  invisible(x)
}

#' @rdname gnet_result
#' @export
plot.gnet_cross_validation <- function(x, ...) {
  predicted <- x$predictions
  if (is.data.frame(predicted)) { # the probability of each sample's own class
    predicted <- as.matrix(predicted)[cbind(seq_along(x$observed), as.integer(x$observed))]
  }
  draw(graphics::plot, list(
    x = x$observed, y = predicted, xlab = "Observed", ylab = "Predicted out of fold"
  ), ...)
  invisible(x)
}
