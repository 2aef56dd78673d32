# Matrices, data frames and Bioconductor containers become a matrix and a sample sheet.

choose_assay <- function(available, assay, count) {
  if (is.null(assay)) {
    if (count > 1 && !"logcounts" %in% available) {
      input_error("The object has the assays ", quoted(available), ". Choose one with assay=.")
    }
    return(if (count > 1) "logcounts" else 1)
  }
  if (length(assay) != 1 || !assay %in% if (is.numeric(assay)) seq_len(count) else available) {
    input_error("There is no assay '", toString(assay), "'. Choose from ", quoted(available), ".")
  }
  assay
}

# as.data.frame would flatten a Surv column.
plain_sheet <- function(data) {
  survival <- vapply(as.list(data), inherits, TRUE, "Surv")
  sheet <- as.data.frame(data[, !survival, drop = FALSE], optional = TRUE)
  for (name in names(data)[survival]) sheet[[name]] <- data[[name]]
  sheet
}

symbols_in <- function(genes) {
  headers <- tolower(gsub("[^[:alnum:]]", "", colnames(genes)))
  known <- stats::na.omit(match(c("symbol", "genesymbol", "featurename", "genename"), headers))
  if (length(known)) as.character(genes[[known[1]]])
}

# `assay` is one of the object's assays, or a layer of its default one.
unpack_seurat <- function(x, assay) {
  is_assay <- !is.null(assay) && assay %in% SeuratObject::Assays(x)
  layers <- if (is.null(assay) || is_assay) c("counts", "data") else assay
  chosen <- x[[if (is_assay) assay else SeuratObject::DefaultAssay(x)]]
  for (layer in layers) {
    values <- tryCatch(
      suppressWarnings(SeuratObject::GetAssayData(chosen, layer)), # version 5, of an empty layer
      error = function(error) NULL
    )
    if (length(values)) {
      return(list(values = values, sheet = x[[]][colnames(values), , drop = FALSE]))
    }
  }
  input_error(
    "The Seurat object has no single layer ", quoted(layers), ". Choose an assay or a layer ",
    "with assay=; if the layers are split, run JoinLayers() first."
  )
}

# Those that read_matrix found in a container.
carried_symbols <- function(x) {
  symbols <- attr(x, "gnet_symbols")
  if (!is.null(symbols) && any(colnames(x) %in% names(symbols))) unname(symbols[colnames(x)])
}

unpack <- function(x, assay) {
  if (inherits(x, "SummarizedExperiment")) {
    available <- SummarizedExperiment::assayNames(x)
    assay <- choose_assay(available, assay, length(SummarizedExperiment::assays(x)))
    list(
      values = SummarizedExperiment::assay(x, assay),
      sheet = plain_sheet(SummarizedExperiment::colData(x)),
      symbols = symbols_in(SummarizedExperiment::rowData(x))
    )
  } else if (inherits(x, "ExpressionSet")) {
    values <- Biobase::assayDataElement(x, if (is.null(assay)) "exprs" else assay)
    if (is.null(values)) {
      choose_assay(Biobase::assayDataElementNames(x), assay, 0)
    }
    list(values = values, sheet = Biobase::pData(x), symbols = symbols_in(Biobase::fData(x)))
  } else if (inherits(x, "Seurat")) {
    unpack_seurat(x, assay)
  } else if (inherits(x, "DGEList")) {
    list(values = x$counts, sheet = x$samples, symbols = symbols_in(x$genes))
  } else if (length(dim(x)) == 2) {
    list(values = x, symbols = carried_symbols(x))
  } else {
    input_error(
      "X must be a matrix, a data frame, or a Bioconductor or Seurat object, not ",
      quoted(class(x)), "."
    )
  }
}

orientation <- function(study, genes_in) {
  values <- study$values
  if (!is.null(study$sheet)) {
    if (!is.null(genes_in) && !identical(genes_in, "rows")) {
      input_error("Bioconductor and Seurat objects have genes in rows. Leave genes_in out.")
    }
    return("rows")
  }
  # t() keeps a plain matrix's attributes, so gnet's own mark does not count there.
  marked <- inherits(values, "data.frame") | inherits(values, "sparseMatrix")
  if (is.null(genes_in) && marked) genes_in <- attr(values, "genes_in")
  if (!identical(genes_in, "rows") && !identical(genes_in, "columns")) {
    some <- function(names) if (!is.null(names)) paste0(" (", quoted(utils::head(names, 3)), ")")
    input_error(
      "Say where the genes are, with genes_in = \"rows\" or \"columns\". X has ", nrow(values),
      " rows", some(rownames(values)), " and ", ncol(values), " columns",
      some(colnames(values)), "."
    )
  }
  genes_in
}

values_to_wire <- function(values, transpose) {
  if (is.data.frame(values)) {
    numeric <- vapply(values, is.numeric, TRUE)
    if (!all(numeric) && !transpose) {
      return(frame_to_wire(values))
    }
    if (!all(numeric)) {
      input_error(
        "With genes in rows every column is a sample, but ", quoted(names(values)[!numeric]),
        " is not numeric. Make gene names the row names, and leave annotation out."
      )
    }
  }
  if (inherits(values, "DelayedArray") && DelayedArray::is_sparse(values)) {
    values <- methods::as(values, "dgCMatrix")
  }
  if (!inherits(values, "sparseMatrix")) {
    values <- as.matrix(values)
    if (!is.numeric(values) && !is.logical(values)) {
      input_error("The matrix holds ", typeof(values), " values. Give numbers, or a data frame.")
    }
  }
  matrix_to_wire(values, transpose)
}

# The samples x genes matrix, ready to send, and any sample sheet.
as_study <- function(x, genes_in = NULL, assay = NULL) {
  study <- unpack(x, assay)
  transpose <- orientation(study, genes_in) == "rows"
  matrix <- values_to_wire(study$values, transpose)
  matrix$symbols <- names_to_wire(study$symbols)
  axis <- if (transpose) "rows" else "names"
  if (is.null(matrix[[axis]])) { # Python would number the genes from 0
    matrix[[axis]] <- names_to_wire(paste0("V", seq_len(dim(study$values)[2 - transpose])))
  }
  list(matrix = matrix, sheet = study$sheet, genes = dimnames(study$values)[[2 - transpose]])
}

# For rpy2, which would print an R error before raising it.
study_or_error <- function(x, genes_in, assay) {
  tryCatch(
    {
      study <- as_study(x, genes_in, assay)
      list(matrix = study$matrix, sheet = to_wire(study$sheet))
    },
    error = function(error) list(error = conditionMessage(error))
  )
}
