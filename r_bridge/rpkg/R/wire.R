# The R end of r_bridge/wire.py. Only lists, strings and raw bytes cross to Python.

# Ten times as fast as writeBin. The values, without attributes, follow a header of 22 bytes.
write_numbers <- function(values) {
  write <- function(part) serialize(as.vector(part), NULL, xdr = FALSE, version = 2)
  piece <- 2^27 # a long vector would have a longer header
  if (length(values) <= piece) {
    return(list(write(values)))
  }
  lapply(seq(1, length(values), by = piece), function(start) {
    write(values[start:min(start + piece - 1, length(values))])
  })
}

read_numbers <- function(pieces, type) {
  size <- if (type == "double") 8 else 4
  parts <- lapply(pieces, function(bytes) readBin(as.raw(bytes), type, length(bytes) / size))
  if (length(parts) == 1) parts[[1]] else unlist(parts)
}

write_text <- function(strings) {
  list(count = length(strings), bytes = writeBin(enc2utf8(strings), raw(), useBytes = TRUE))
}

read_text <- function(text) {
  strings <- readBin(as.raw(text$bytes), "character", text$count)
  Encoding(strings) <- "UTF-8"
  strings
}

vector_to_wire <- function(x) {
  if (is.list(x) || !is.null(dim(x))) {
    x <- vapply(seq_len(NROW(x)), function(i) toString(if (is.list(x)) x[[i]] else x[i, ]), "")
  }
  if (is.factor(x)) {
    x <- factor(x, levels(x), ordered = is.ordered(x)) # an NA level is a missing value
    codes <- write_numbers(as.integer(x) - 1L)
    text <- write_text(levels(x))
    return(list(kind = "factor", data = codes, text = text, ordered = is.ordered(x)))
  }
  if (is.character(x) || inherits(x, c("Date", "POSIXt"))) {
    x <- as.character(x)
    distinct <- unique(x[!is.na(x)])
    codes <- write_numbers(match(x, distinct) - 1L)
    return(list(kind = "character", data = codes, text = write_text(distinct)))
  }
  if (is.logical(x) || is.integer(x)) {
    return(list(kind = typeof(x), data = write_numbers(as.integer(x))))
  }
  list(kind = "double", data = write_numbers(as.double(x)))
}

names_to_wire <- function(names) {
  if (!is.null(names)) vector_to_wire(as.character(names))
}

survival_columns <- function(x) {
  if (!identical(attr(x, "type"), "right")) {
    input_error(
      "gnet fits right-censored times, and this Surv is of the type '", attr(x, "type"),
      "'. Give Surv(time, event)."
    )
  }
  as.data.frame(unclass(x))
}

frame_to_wire <- function(x) {
  named_rows <- .row_names_info(x) > 0 && is.character(attr(x, "row.names"))
  for (name in names(x)[vapply(x, inherits, TRUE, "Surv")]) {
    times <- survival_columns(x[[name]])
    x[[name]] <- times[[1]]
    x[[paste0(name, "_event")]] <- times[[2]]
  }
  list(
    kind = "frame", items = unname(lapply(x, vector_to_wire)), count = nrow(x),
    names = names_to_wire(names(x)), rows = if (named_rows) names_to_wire(rownames(x))
  )
}

matrix_to_wire <- function(x, transpose = FALSE) {
  wire <- list(
    kind = "matrix", count = nrow(x), width = ncol(x), transpose = transpose,
    rows = names_to_wire(rownames(x)), names = names_to_wire(colnames(x))
  )
  if (!inherits(x, "sparseMatrix")) {
    return(c(wire, list(data = write_numbers(as.double(x)))))
  }
  x <- methods::as(methods::as(methods::as(x, "dMatrix"), "generalMatrix"), "CsparseMatrix")
  wire$kind <- "sparse"
  c(wire, lapply(list(data = x@x, indices = x@i, starts = x@p), write_numbers))
}

to_wire <- function(x) {
  if (is.null(x) || inherits(x, "gnet_wire")) {
    unclass(x)
  } else if (inherits(x, "gnet_result")) {
    tables <- if (inherits(x, "gnet_network")) lapply(x[c("edges", "nodes")], frame_to_wire)
    c(list(kind = "result", saved = attr(x, "saved")), tables)
  } else if (inherits(x, "Surv")) {
    frame_to_wire(survival_columns(x))
  } else if (is.matrix(x) || inherits(x, c("data.frame", "DataFrame"))) {
    frame_to_wire(as.data.frame(x, optional = !is.null(colnames(x))))
  } else if (is.list(x)) {
    list(kind = "list", items = unname(lapply(x, to_wire)), names = names_to_wire(names(x)))
  } else if (is.atomic(x)) {
    c(vector_to_wire(x), list(names = names_to_wire(names(x))))
  } else {
    input_error("gnet cannot take an object of class ", quoted(class(x)), " here.")
  }
}

as_wire <- function(wire) structure(wire, class = "gnet_wire")

doubles_from_wire <- function(wire) {
  values <- read_numbers(wire$data, "double")
  values[is.na(values)] <- NA
  values
}

codes_from_wire <- function(wire) {
  codes <- read_numbers(wire$data, "integer") + 1L
  codes[codes == 0L] <- NA
  codes
}

frame_from_wire <- function(wire, columns) {
  rows <- if (is.null(wire$rows)) .set_row_names(as.integer(wire$count)) else from_wire(wire$rows)
  structure(columns, row.names = rows, class = "data.frame")
}

from_wire <- function(wire) {
  if (is.null(wire)) {
    return(NULL)
  }
  value <- switch(wire$kind,
    double = doubles_from_wire(wire),
    integer = read_numbers(wire$data, "integer"),
    logical = as.logical(read_numbers(wire$data, "integer")),
    character = read_text(wire$text)[codes_from_wire(wire)],
    factor = structure(
      codes_from_wire(wire),
      levels = read_text(wire$text), class = c(if (wire$ordered) "ordered", "factor")
    ),
    groups = {
      sizes <- from_wire(wire$sizes)
      owner <- factor(rep(seq_along(sizes), sizes), seq_along(sizes))
      unname(split(from_wire(wire$values), owner))
    },
    list = lapply(wire$items, from_wire),
    frame = frame_from_wire(wire, lapply(wire$items, from_wire)),
    matrix = frame_from_wire(wire, as.data.frame(matrix(doubles_from_wire(wire), wire$count))),
    sparse = Matrix::sparseMatrix(
      read_numbers(wire$indices, "integer"),
      p = read_numbers(wire$starts, "integer"), x = doubles_from_wire(wire), index1 = FALSE,
      dims = c(wire$count, length(from_wire(wire$columns))),
      dimnames = list(from_wire(wire$rows), from_wire(wire$columns))
    ),
    result = structure(
      from_wire(wire$fields),
      summary = enc2utf8(wire$summary), saved = wire$saved, class = c(wire$class, "gnet_result")
    )
  )
  if (!is.null(wire$names)) names(value) <- from_wire(wire$names)
  value
}
