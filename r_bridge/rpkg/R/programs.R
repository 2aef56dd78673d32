#' Modules, regulons and activities
#'
#' `modules()` finds groups of co-expressed genes. `regulons()` gives a network's signed targets of
#' each regulator, and `hubs()` its best connected genes. `activities()` gives each sample's
#' activity of each regulator; its transpose suits `SingleCellExperiment::altExp()`.
#'
#' @inheritParams bmss
#' @param regulons A data frame or file of source, target and sign or weight; or a network.
#' @param network A `gnet_network` or, for `regulons()`, a `gnet_dependency_network`.
#' @return A `gnet_modules`, and data frames.
#' @examplesIf python_available()
#' data <- simulate_network(genes = 100, samples = 200)
#' learned <- dependency_network(data$X, regulators = data$regulators)
#' activities(data$X, regulons(learned))[1:3, 1:2]
#' hubs(network(learned), 3)
#' modules(data$X)
#' @export
modules <- function(X, ..., genes_in = NULL, assay = NULL) {
  call_on_data("modules", X, genes_in, assay, list(...))
}

#' @rdname modules
#' @export
activities <- function(X, regulons, ..., genes_in = NULL, assay = NULL) {
  after <- list(regulons = regulons)
  genes_in_columns(call_on_data("activities", X, genes_in, assay, list(...), after = after))
}

#' @rdname modules
#' @export
regulons <- function(network, ...) call_gnet(".regulons", list(network), list(...))

#' @rdname modules
#' @export
hubs <- function(network, ...) call_gnet(".hubs", list(network), list(...))
