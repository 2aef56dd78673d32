# From a generated function's arguments to a call of the Python side.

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

# The caller's arguments that have no default or were given. The first may need a class.
supplied <- function(classes = NULL) {
  frame <- parent.frame()
  defaults <- formals(sys.function(sys.parent()))
  wanted <- Filter(function(name) {
    !nzchar(deparse1(defaults[[name]])) || !eval(call("missing", as.name(name)), frame)
  }, setdiff(names(defaults), "..."))
  arguments <- lapply(stats::setNames(nm = wanted), get, envir = frame)
  if (!is.null(classes) && !inherits(arguments[[1]], classes)) {
    input_error(
      "`", wanted[1], "` must be a ", paste(classes, collapse = " or a "), ", not ",
      quoted(class(arguments[[1]])[1]), ".",
      if (inherits(arguments[[1]], "gnet_dependency_network")) " network() gives its edges."
    )
  }
  c(arguments, if ("..." %in% names(defaults)) eval(quote(list(...)), frame))
}

# Hand the caller's call to the function that it masks.
call_masked <- function(name) {
  others <- setdiff(utils::find(name, mode = "function"), c(".GlobalEnv", "package:gnet"))
  if (!length(others)) input_error("`object` must be a result of bmss().")
  call <- sys.call(sys.parent())
  call[[1]] <- get(name, others[1])
  eval(call, parent.frame(2))
}

network_method <- function(method) {
  known <- c(
    "pca_cmi", "ipca_cmi", "pc", "hill_climb", "dependency_network", "association_network",
    "liquid_association_network"
  )
  name <- Filter(function(name) identical(method, name) || identical(method, get(name)), known)
  if (length(name) != 1) input_error("FUN must be one of ", quoted(known), ".")
  as_wire(list(kind = "function", name = name))
}

# One sample may be a vector. Its covariate would pass for the name of a column.
for_one_sample <- function(arguments) {
  if (is.vector(arguments$newdata, "numeric")) arguments$newdata <- t(arguments$newdata)
  for (role in intersect(c("covariates", "strata", "candidates"), names(arguments))) {
    value <- arguments[[role]]
    if (length(value) == 1 && mode(value) == "numeric") arguments[[role]] <- list(value)
  }
  arguments
}

# New samples need no genes_in, and their sample data supply the covariates.
for_cohort <- function(arguments) {
  object <- arguments[["object"]]
  genes <- if (inherits(object, "gnet_fit")) names(object$inclusion) else object$genes
  study <- unpack(arguments[["newdata"]], arguments[["assay"]])
  found <- c(rows = any(genes %in% rownames(study$values)))
  found["columns"] <- any(genes %in% colnames(study$values))
  defaults <- Filter(length, list(
    genes_in = if (sum(found) == 1 && is.null(study$sheet)) names(which(found)),
    covariates = intersect(object$covariates, names(study$sheet)),
    candidates = setdiff(intersect(genes, names(study$sheet)), rownames(study$values))
  ))
  given <- Filter(Negate(is.null), arguments)
  c(given, defaults[setdiff(names(defaults), names(given))])
}

# The data, and whatever comes before them, go by position.
call_declared <- function(name, arguments) {
  if ("newdata" %in% names(arguments)) arguments <- for_cohort(for_one_sample(arguments))
  if ("FUN" %in% names(arguments)) arguments$FUN <- network_method(arguments$FUN)
  place <- match(TRUE, names(arguments) %in% c("X", "newdata"), 0)
  data <- if (place > 0) arguments[[place]]
  if (inherits(data, "gnet_fit") && name == "dependency_network") name <- ".dependency_network"
  if (place > 0 && !inherits(data, "gnet_result")) {
    study <- as_study(data, arguments[["genes_in"]], arguments[["assay"]])
    arguments <- from_sheet(arguments[!names(arguments) %in% c("genes_in", "assay")], study)
    arguments[[place]] <- study_to_wire(study, attr(data, "measured_samples"))
  }
  leading <- seq_along(arguments) <= max(place, startsWith(name, "."))
  call_gnet(name, arguments[leading], arguments[!leading])
}

study_to_wire <- function(study, measured) {
  draws <- list(kind = "draws", table = study$matrix, measured = measured)
  as_wire(if (is.null(measured)) study$matrix else draws)
}

genes_in_columns <- function(table) {
  attr(table, "genes_in") <- "columns"
  table
}

# A result from an older gnet's saveRDS lacks the newer fields.
with_field <- function(result, field) {
  if (is.null(result[[field]])) call_gnet("reopened", list(result)) else result
}
