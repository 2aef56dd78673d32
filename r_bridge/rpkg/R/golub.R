#' The leukaemia study of Golub et al. (1999)
#'
#' @return A list with `X`, a data frame with genes in columns; `y`, the diagnoses; and `genes`.
#' @examplesIf python_available()
#' dim(golub()$X)
#' @export
golub <- function() {
  data <- call_gnet("golub")
  data$X <- genes_in_columns(data$X)
  data
}
