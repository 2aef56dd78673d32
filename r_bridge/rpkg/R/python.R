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

# R puts the system's libraries first, which hands a Python of another build the wrong libpython.
run_python <- function(python, arguments) {
  folders <- strsplit(Sys.getenv("LD_LIBRARY_PATH"), ":", fixed = TRUE)[[1]]
  own <- paste(folders[!startsWith(folders, "/usr/lib")], collapse = ":")
  system2(python, arguments, env = paste0("LD_LIBRARY_PATH=", shQuote(own)))
}

install_from <- function(source) {
  home <- file.path(tools::R_user_dir("gnet", "data"), "venv")
  python <- file.path(home, "bin", "python")
  wanted <- paste0(source, "[plot]") # the network page needs it
  if (startsWith(source, "git+")) wanted <- paste("gnet-bayes[plot] @", source)
  failed <- run_python(Sys.which("python3"), c("-m", "venv", shQuote(home))) != 0 ||
    run_python(python, c("-m", "pip", "install", "--", shQuote(wanted))) != 0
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
  if (run_python(python, c("-I", "-c", shQuote("import gnet.r"))) != 0) {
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
