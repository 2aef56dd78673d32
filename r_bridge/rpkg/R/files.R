#' Read and write files
#'
#' `write_network()` writes a file for Cytoscape (`.cx2`) or another format, by the extension, and
#' `to_cytoscape()` opens a network in a running Cytoscape. `save_result()` and `load_result()` use
#' the format of Python's `save` and `gnet.load`; within R, [saveRDS()] works too.
#'
#' @param x A result.
#' @param path A file name; for `read_matrix()`, also a 10x folder.
#' @param ... Arguments of the Python function.
#' @return `read_matrix()` gives a data frame with genes in columns, or for a sparse file a sparse
#'   Matrix. The writers give `path`, invisibly.
#' @examplesIf python_available()
#' path <- tempfile(fileext = ".cx2")
#' write_network(pc(simulate_network(genes = 20)$X), path)
#' read_network(path)
#' @name files
NULL

#' @rdname files
#' @export
read_matrix <- function(path, ...) genes_in_columns(call_gnet("read_matrix", list(path), list(...)))

#' @rdname files
#' @export
read_samples <- function(path, ...) call_gnet("read_samples", list(path), list(...))

#' @rdname files
#' @export
read_annotation <- function(path, ...) call_gnet("read_annotation", list(path), list(...))

#' @rdname files
#' @export
read_genes <- function(path, ...) call_gnet("read_genes", list(path), list(...))

#' @rdname files
#' @export
read_network <- function(path, ...) call_gnet("read_network", list(path), list(...))

#' @rdname files
#' @export
write_network <- function(x, path, ...) {
  call_gnet(".write", list(as_network(x), path), list(...))
  invisible(path)
}

#' @rdname files
#' @export
to_cytoscape <- function(x, ...) call_gnet(".to_cytoscape", list(as_network(x)), list(...))

#' @rdname files
#' @export
save_result <- function(x, path) {
  call_gnet(".save", list(x, path))
  invisible(path)
}

#' @rdname files
#' @export
load_result <- function(path) call_gnet("load", list(path))

#' Example data
#'
#' `golub()` is the leukaemia study of Golub et al. (1999). `simulate_network()` is Python's
#' `gnet.simulate`: expression from a known network.
#'
#' @param ... Such as `genes`, `samples` and `seed`.
#' @return A list with `X`, a data frame with genes in columns; and `y` and `genes`, or `truth`.
#' @examplesIf python_available()
#' dim(golub()$X)
#' head(simulate_network(genes = 10)$truth)
#' @export
golub <- function() {
  data <- call_gnet("golub")
  data$X <- genes_in_columns(data$X)
  data
}

#' @rdname golub
#' @export
simulate_network <- function(...) {
  data <- call_gnet("simulate", list(), list(...))
  data$X <- genes_in_columns(data$X)
  data
}
