gnet_condition <- function(message, classes) {
  structure(class = c(classes, "condition"), list(message = message, call = NULL))
}

input_error <- function(...) {
  stop(gnet_condition(paste0(...), c("gnet_input_error", "gnet_error", "error")))
}

quoted <- function(names) {
  paste0("'", utils::head(names, 12), "'", collapse = ", ")
}
