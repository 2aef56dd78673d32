#' Networks from conditional independence
#'
#' PCA-CMI, IPCA-CMI and PC-stable. `cmi()` is the conditional mutual information that they test.
#'
#' @inheritParams bmss
#' @param a,b Gene names.
#' @param given The genes to condition on.
#' @return A `gnet_network`; from `cmi()`, a number.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 20, samples = 200)
#' pc(data$X)
#' cmi(data$X, "G1", "G2", given = "G3")
#' @export
pca_cmi <- function(X, ..., genes_in = NULL, assay = NULL) {
  call_on_data("pca_cmi", X, genes_in, assay, list(...))
}

#' @rdname pca_cmi
#' @export
ipca_cmi <- function(X, ..., genes_in = NULL, assay = NULL) {
  call_on_data("ipca_cmi", X, genes_in, assay, list(...))
}

#' @rdname pca_cmi
#' @export
pc <- function(X, ..., genes_in = NULL, assay = NULL) {
  call_on_data("pc", X, genes_in, assay, list(...))
}

#' @rdname pca_cmi
#' @export
cmi <- function(X, a, b, given = NULL, ..., genes_in = NULL, assay = NULL) {
  call_on_data("cmi", X, genes_in, assay, list(...), after = list(a, b, given))
}

#' Bayesian networks on discrete data
#'
#' `discretize()` bins each gene, `hill_climb()` searches for a directed acyclic graph, and
#' `mit_score()` scores one.
#'
#' @inheritParams bmss
#' @param arcs A data frame or matrix of parents and children, or a `gnet_network`.
#' @return A data frame with genes in columns; a `gnet_network`; a number.
#' @examplesIf python_available()
#' discrete <- discretize(simulate_network(genes = 10, samples = 300)$X, bins = 3)
#' graph <- hill_climb(discrete)
#' mit_score(discrete, graph)
#' @export
discretize <- function(X, ..., genes_in = NULL, assay = NULL) {
  genes_in_columns(call_on_data("discretize", X, genes_in, assay, list(...)))
}

#' @rdname discretize
#' @export
hill_climb <- function(X, ..., genes_in = NULL, assay = NULL) {
  call_on_data("hill_climb", X, genes_in, assay, list(...))
}

#' @rdname discretize
#' @export
mit_score <- function(X, arcs, ..., genes_in = NULL, assay = NULL) {
  call_on_data("mit_score", X, genes_in, assay, list(...), after = list(arcs))
}
