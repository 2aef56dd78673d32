#' @importFrom igraph as.igraph
#' @export
igraph::as.igraph

as_network <- function(x) if (inherits(x, "gnet_dependency_network")) network(x) else x

#' Networks for other R packages
#'
#' `as.igraph()` and `as_graphNEL()` keep every attribute. `link_list()` and `weight_matrix()` have
#' the shapes of GENIE3's results, with regulators in the matrix's rows; of a dependency network
#' they hold the ranking, and otherwise the edges, an undirected one both ways.
#'
#' @param x A `gnet_network` or `gnet_dependency_network`.
#' @param ... Not used.
#' @return An igraph, a graphNEL, a data frame or a matrix.
#' @examplesIf python_available()
#' learned <- dependency_network(simulate_network(genes = 10, samples = 100)$X)
#' as.igraph(learned)
#' head(link_list(learned))
#' @name conversions
NULL

#' @rdname conversions
#' @method as.igraph gnet_network
#' @export
as.igraph.gnet_network <- function(x, ...) {
  igraph_from_parts(list(
    edges = x$edges[setdiff(names(x$edges), c("source", "target"))],
    nodes = x$nodes,
    source = match(x$edges$source, x$nodes$name),
    target = match(x$edges$target, x$nodes$name),
    about = x$attributes
  ))
}

#' @rdname conversions
#' @method as.igraph gnet_dependency_network
#' @export
as.igraph.gnet_dependency_network <- function(x, ...) as.igraph(network(x))

#' @rdname conversions
#' @export
as_graphNEL <- function(x) { # nolint: object_name_linter.
  if (!requireNamespace("graph", quietly = TRUE)) {
    input_error("This needs Bioconductor's graph package. Run BiocManager::install(\"graph\").")
  }
  igraph::as_graphnel(as.igraph(x))
}

#' @rdname conversions
#' @export
link_list <- function(x) {
  if (inherits(x, "gnet_dependency_network")) {
    links <- ranking(x)[c("source", "target", "score")]
  } else {
    links <- x$edges[c("source", "target", "weight")]
    links <- rbind(links, stats::setNames(links[!x$edges$directed, c(2, 1, 3)], names(links)))
  }
  names(links) <- c("regulatoryGene", "targetGene", "weight")
  links <- links[order(-links$weight), ]
  rownames(links) <- NULL
  links
}

#' @rdname conversions
#' @export
weight_matrix <- function(x) {
  links <- link_list(x)
  others <- if (inherits(x, "gnet_network")) x$nodes$name
  genes <- lapply(links[1:2], function(names) sort(unique(c(names, others))))
  weights <- matrix(0, length(genes[[1]]), length(genes[[2]]))
  dimnames(weights) <- unname(lapply(genes, as.character))
  weights[cbind(match(links[[1]], genes[[1]]), match(links[[2]], genes[[2]]))] <- links$weight
  weights
}
