#' Draw results
#'
#' A fit shows its likeliest genes, and a network its connected genes, with regulators as squares.
#' For a network to explore, give [write_network()] an `.html`.
#'
#' @param x A result.
#' @param top How many genes to draw or, in a network, to label.
#' @param colour The node column that colours a network.
#' @param ... Passed to the plotting function.
#' @return `x`, invisibly.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' plot(bmss(data$X, "G1"))
#' plot(annotate_nodes(pc(data$X), fold_change = colMeans(data$X)), colour = "fold_change")
#' @name plots
NULL

colours <- c(positive = "#0072B2", negative = "#D55E00", node = "#BFD9EA")

draw <- function(fun, defaults, ...) {
  do.call(fun, utils::modifyList(defaults, list(...)), quote = TRUE)
}

#' @rdname plots
#' @export
plot.gnet_fit <- function(x, top = 20, ...) {
  genes <- utils::head(as.data.frame(x), top)
  labels <- if (is.null(genes$label)) genes$gene else genes$label
  margins <- graphics::par(mar = c(4, 1 + min(20, max(nchar(labels)) * 0.55), 1, 1))
  on.exit(graphics::par(margins))
  draw(graphics::barplot, list(
    height = rev(genes$inclusion), names.arg = rev(labels), horiz = TRUE, las = 1, border = NA,
    xlim = c(0, 1), col = colours[["positive"]], xlab = "Posterior inclusion probability"
  ), ...)
  invisible(x)
}

# In order of priority, each above its point unless it would cover an earlier label.
label_points <- function(x, y, labels, size = 0.7) {
  width <- graphics::strwidth(labels, cex = size)
  height <- 1.3 * graphics::strheight("X", cex = size)
  kept <- logical(length(x))
  for (i in seq_along(x)) {
    kept[i] <- !any(kept & abs(x - x[i]) < (width + width[i]) / 2 & abs(y - y[i]) < height)
  }
  if (any(kept)) graphics::text(x[kept], y[kept], labels[kept], adj = c(0.5, -0.2), cex = size)
}

# Each node's colour, and the key.
node_colours <- function(values, continuous) {
  if (!continuous) {
    values <- factor(values)
    key <- stats::setNames(grDevices::hcl.colors(nlevels(values), "Set 3"), levels(values))
    return(list(fill = unname(key[values]), key = utils::head(key, 12)))
  }
  ends <- range(values, finite = TRUE)
  signed <- prod(ends) < 0
  if (signed) ends <- c(-1, 1) * max(abs(ends))
  shades <- grDevices::hcl.colors(101, if (signed) "Blue-Red" else "Mint", rev = !signed)
  fill <- shades[1 + round(100 * (values - ends[1]) / max(diff(ends), 1e-300))]
  list(fill = fill, key = stats::setNames(shades[c(101, 1)], signif(rev(ends), 2)))
}

#' @rdname plots
#' @export
plot.gnet_network <- function(x, colour = NULL, top = 60, ...) {
  if (nrow(x$edges) == 0) {
    graphics::plot.new()
    graphics::text(0.5, 0.5, "No edges")
    return(invisible(x))
  }
  graph <- as.igraph.gnet_network(x)
  nodes <- x$nodes[igraph::degree(graph) > 0, , drop = FALSE]
  labels <- if (length(x$labels) == nrow(x$nodes)) x$labels else x$nodes$name
  labels <- labels[igraph::degree(graph) > 0]
  graph <- igraph::delete_vertices(graph, which(igraph::degree(graph) == 0))
  shading <- list(fill = colours[["node"]])
  if (!is.null(colour)) {
    values <- nodes[[one_of(colour, names(nodes), "colour")]]
    shading <- node_colours(values, is.numeric(values) && colour != "module")
    names(shading$key) <- paste(colour, names(shading$key))
  }
  layout <- igraph::norm_coords(igraph::layout_with_fr(graph, weights = NA))
  clipping <- graphics::par(xpd = TRUE)
  on.exit(graphics::par(clipping))
  own_layout <- !any(c("layout", "vertex.label") %in% ...names())
  size <- min(8, 45 / sqrt(nrow(nodes)))
  draw(igraph::plot.igraph, list(
    x = graph, layout = layout, vertex.size = size, vertex.color = shading$fill,
    vertex.shape = ifelse(nodes$name %in% x$edges$source[x$edges$directed], "square", "circle"),
    vertex.frame.color = "grey50", vertex.label = if (own_layout) NA else labels,
    edge.color = colours[ifelse(igraph::E(graph)$sign < 0, "negative", "positive")],
    edge.arrow.mode = 2 * igraph::E(graph)$directed, edge.arrow.size = 0.3
  ), ...)
  hubs <- utils::head(order(-igraph::degree(graph)), top)
  if (own_layout) label_points(layout[hubs, 1], layout[hubs, 2] + size / 200, labels[hubs])
  key <- c(colours[1:2], shading$key)
  graphics::legend(
    "bottomleft", names(key),
    col = key, lty = c(1, 1, rep(0, length(key) - 2)), pch = c(NA, NA, rep(19, length(key) - 2)),
    bty = "n", cex = 0.7
  )
  invisible(x)
}

#' @rdname plots
#' @export
plot.gnet_dependency_network <- function(x, ...) {
  parts <- unclass(with_field(x, "nodes"))[c("edges", "nodes", "labels")]
  plot.gnet_network(c(parts, list(attributes = list())), ...)
  invisible(x)
}
