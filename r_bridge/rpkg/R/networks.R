network_methods <- c(
  "pca_cmi", "ipca_cmi", "pc", "hill_climb", "dependency_network", "association_network",
  "liquid_association_network"
)

#' Stability and accuracy of a network
#'
#' `bootstrap()` gives each edge's frequency over subsets of the samples. `evaluate()` scores a
#' network or a ranking against a known truth.
#'
#' @inheritParams bmss
#' @param FUN One of gnet's network functions, such as [pc], or its name.
#' @param network A `gnet_network`, or a data frame of source, target and score.
#' @param truth The same, with 1 or 0 as any third column.
#' @return A `gnet_network`; a named vector of metrics.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' stable <- bootstrap(pc, data$X, replicates = 10)
#' evaluate(stable, data$truth)
#' @export
bootstrap <- function(FUN, X, ..., genes_in = NULL, assay = NULL) {
  name <- Filter(function(name) identical(FUN, name) || identical(FUN, get(name)), network_methods)
  if (length(name) != 1) input_error("FUN must be one of ", quoted(network_methods), ".")
  method <- as_wire(list(kind = "function", name = name))
  call_on_data("bootstrap", X, genes_in, assay, list(...), before = list(method))
}

#' @rdname bootstrap
#' @export
evaluate <- function(network, truth, ...) call_gnet("evaluate", list(network, truth), list(...))

#' Parts of a network
#'
#' `top()` keeps the strongest edges, and `around()` the neighbourhood of some genes.
#' `annotate_nodes()` adds node columns; you can also assign to `network$nodes`.
#'
#' @param network A `gnet_network`.
#' @param ... For `top()`, the count; for `around()`, the genes and `steps`; for
#'   `annotate_nodes()`, a fit, a data frame with genes as row names, or named vectors.
#' @return A `gnet_network`.
#' @examplesIf python_available()
#' found <- pc(simulate_network(genes = 20, samples = 200)$X)
#' top(found, 5)$edges
#' around(found, "G1")$nodes
#' @export
top <- function(network, ...) call_gnet(".top", list(network), list(...))

#' @rdname top
#' @export
around <- function(network, ...) call_gnet(".around", list(network), list(...))

#' @rdname top
#' @export
annotate_nodes <- function(network, ...) call_gnet(".annotate", list(network), list(...))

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
  genes <- lapply(links[1:2], function(names) sort(unique(c(names, x$nodes$name))))
  weights <- matrix(0, length(genes[[1]]), length(genes[[2]]))
  dimnames(weights) <- unname(lapply(genes, as.character))
  weights[cbind(match(links[[1]], genes[[1]]), match(links[[2]], genes[[2]]))] <- links$weight
  weights
}
