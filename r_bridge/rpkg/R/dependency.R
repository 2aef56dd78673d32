#' Learn a dependency network
#'
#' `dependency_network()` regresses every gene on the others; given a fit, it takes the selected
#' genes and the outcome. From its result, `network()` gives the edges at a false discovery rate,
#' `ranking()` all directed edges in order, and `sample_network()` or `simulate()` new samples.
#' `rank_edges()` gives the ranking straight from the data, several times sooner.
#'
#' @inheritParams bmss
#' @param object A `gnet_dependency_network`.
#' @param nsim,seed The number of draws and the seed, as usual for [stats::simulate()].
#' @return A `gnet_dependency_network`; a `gnet_network`; and data frames.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 100)
#' learned <- dependency_network(data$X)
#' network(learned, fdr = 0.05)
#' ranking(learned, top = 5)
#' sample_network(learned, 3)[, 1:4]
#' @export
dependency_network <- function(X, ..., genes_in = NULL, assay = NULL) {
  name <- if (inherits(X, "gnet_fit")) ".dependency_network" else "dependency_network"
  call_on_data(name, X, genes_in, assay, list(...))
}

#' @rdname dependency_network
#' @export
network <- function(object, ...) call_gnet(".network", list(object), list(...))

#' @rdname dependency_network
#' @export
ranking <- function(object, ...) call_gnet(".ranking", list(object), list(...))

#' @rdname dependency_network
#' @export
rank_edges <- function(X, ..., genes_in = NULL, assay = NULL) {
  call_on_data("rank_edges", X, genes_in, assay, list(...))
}

#' @rdname dependency_network
#' @export
sample_network <- function(object, ...) {
  arguments <- list(...)
  if (!is.null(arguments$given)) arguments$given <- as.list(arguments$given)
  genes_in_columns(call_gnet(".sample", list(object), arguments))
}

#' @rdname dependency_network
#' @importFrom stats simulate
#' @export
simulate.gnet_dependency_network <- function(object, nsim = 1, seed = NULL, ...) {
  sample_network(object, nsim, seed = if (is.null(seed)) sample.int(1e9, 1) else seed, ...)
}

#' Association networks
#'
#' The pairs whose association differs from zero, or changes with the variable `given`.
#'
#' @inheritParams bmss
#' @param X As in [bmss()], or a `gnet_dependency_network`.
#' @param given A value for each sample, or the name of a gene or of a column of the sample data.
#' @return A `gnet_network`.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 100)
#' association_network(data$X, method = "spearman")
#' liquid_association_network(data$X, given = "G1")
#' @export
association_network <- function(X, ..., genes_in = NULL, assay = NULL) {
  call_on_data("association_network", X, genes_in, assay, list(...))
}

#' @rdname association_network
#' @export
liquid_association_network <- function(X, given, ..., genes_in = NULL, assay = NULL) {
  after <- list(given = given)
  call_on_data("liquid_association_network", X, genes_in, assay, list(...), after = after)
}
