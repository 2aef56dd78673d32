state <- new.env()

remembered_file <- function() file.path(tools::R_user_dir("gnet", "config"), "python")

choose_python <- function() {
  remembered <- if (file.exists(remembered_file())) readLines(remembered_file(), n = 1)
  found <- c(state$python, Sys.getenv("RETICULATE_PYTHON"), remembered, Sys.which("python3"))
  unname(found[nzchar(found)][1])
}

bridge <- function() {
  if (is.null(state$module)) {
    state$module <- tryCatch(
      {
        # Naming a Python also keeps reticulate from fetching one.
        if (!reticulate::py_available()) reticulate::use_python(choose_python(), required = TRUE)
        reticulate::import("gnet.r")
      },
      error = function(error) {
        stop(gnet_condition(paste0(
          "gnet's Python side was not found. Restart R and run ",
          "gnet::setup_python(\"path/to/gnet\"), once. (", conditionMessage(error), ")"
        ), c("gnet_error", "error")))
      }
    )
  }
  state$module
}

install_from <- function(source) {
  home <- file.path(tools::R_user_dir("gnet", "data"), "venv")
  python <- file.path(home, "bin", "python")
  failed <- system2(Sys.which("python3"), c("-m", "venv", shQuote(home))) != 0 ||
    system2(python, c("-m", "pip", "install", "--", shQuote(source))) != 0
  if (failed) input_error("Could not install gnet from '", source, "'; see the output above.")
  python
}

#' Set up the Python side
#'
#' Run this once. The choice is remembered for later sessions, unless the environment variable
#' `RETICULATE_PYTHON` names another Python. Without either, the `python3` on the path is used.
#'
#' @param from A Python that has gnet installed; or gnet's source folder or `git+` URL, from which
#'   it is installed into a private environment.
#' @return `setup_python()` gives the Python's path, invisibly. `python_available()` says whether
#'   gnet's Python side can be loaded.
#' @examples
#' python_available()
#' \dontrun{
#' setup_python("~/gnet")
#' }
#' @export
setup_python <- function(from) {
  from <- path.expand(from)
  if (dir.exists(from)) {
    python <- install_from(normalizePath(from))
  } else if (startsWith(from, "git+")) {
    python <- install_from(from)
  } else if (file.exists(from)) {
    # Not normalizePath(from): it would follow a virtual environment's link out of it.
    python <- file.path(normalizePath(dirname(from)), basename(from))
  } else {
    input_error("'", from, "' does not exist. Give a Python, gnet's folder, or a git+ URL.")
  }
  if (system2(python, c("-I", "-c", shQuote("import gnet.r"))) != 0) {
    input_error("'", python, "' does not have gnet. Give gnet's source folder to install it.")
  }
  dir.create(dirname(remembered_file()), recursive = TRUE, showWarnings = FALSE)
  writeLines(python, remembered_file())
  state$python <- python
  if (reticulate::py_available()) message("Python is running already. Restart R to use this one.")
  invisible(python)
}

#' @rdname setup_python
#' @export
python_available <- function() {
  !inherits(try(bridge(), silent = TRUE), "try-error")
}

error_classes <- c(InputError = "gnet_input_error", DivergenceError = "gnet_divergence_error")

# Call gnet.<name>, or with ".name" a method of the first argument.
call_gnet <- function(name, positional = list(), arguments = list()) {
  named <- nzchar(methods::allNames(arguments))
  positional <- to_wire(unname(c(positional, arguments[!named])))
  reply <- bridge()$call(name, positional, to_wire(arguments[named]), interactive())
  texts <- from_wire(reply$warnings)
  classes <- from_wire(reply$classes)
  for (i in seq_along(texts)) {
    warning(gnet_condition(texts[[i]], unique(c(classes[[i]], "gnet_warning", "warning"))))
  }
  if (isTRUE(reply$interrupted)) {
    signalCondition(gnet_condition("Interrupted.", "interrupt"))
    invokeRestart("abort")
  }
  if (!is.null(reply$error)) {
    known <- error_classes[names(error_classes) == reply$type]
    stop(gnet_condition(reply$error, c(unname(known), "gnet_error", "error")))
  }
  value <- from_wire(reply$value)
  extra <- from_wire(reply$attributes)
  for (name in names(extra)) attr(value, name) <- extra[[name]]
  value
}

by_sample <- function() {
  if (is.null(state$by_sample)) state$by_sample <- unlist(call_gnet("by_sample"))
  state$by_sample
}

sheet_columns <- function(value, role, study) {
  if (all(value %in% names(study$sheet))) {
    columns <- study$sheet[value]
    knocked <- stats::setNames(as.character(columns[[1]]), rownames(columns))
    return(if (role == "knockouts") knocked else columns)
  }
  if (length(value) < nrow(study$sheet) && !all(value %in% study$genes)) {
    input_error(
      "The sample data have no column ", quoted(setdiff(value, names(study$sheet))),
      ". They have ", quoted(names(study$sheet)), "."
    )
  }
  value
}

# Arguments that name columns of the sample data become those columns.
from_sheet <- function(arguments, study) {
  for (role in intersect(by_sample(), names(arguments))) {
    value <- arguments[[role]]
    if (is.character(value) && is.null(names(value)) && !is.null(study$sheet)) {
      arguments[[role]] <- sheet_columns(value, role, study)
    }
  }
  arguments
}

# Call a function whose first argument, after any in `before`, is the data.
call_on_data <- function(name, x, genes_in, assay, arguments, before = list(), after = list()) {
  if (inherits(x, "gnet_result")) {
    return(call_gnet(name, c(before, list(x), after), arguments))
  }
  study <- as_study(x, genes_in, assay)
  measured <- attr(x, "measured_samples")
  data <- study$matrix
  if (!is.null(measured)) data <- list(kind = "draws", table = data, measured = measured)
  after <- from_sheet(after, study)
  call_gnet(name, c(before, list(as_wire(data)), after), from_sheet(arguments, study))
}

genes_in_columns <- function(table) {
  attr(table, "genes_in") <- "columns"
  table
}
