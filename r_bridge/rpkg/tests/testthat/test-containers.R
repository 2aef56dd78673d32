test_that("a bare matrix needs genes_in, and both ways agree", {
  expect_error(bmss(values, outcome), "genes_in", class = "gnet_input_error")
  expected <- bmss(values, outcome, genes_in = "columns")$inclusion
  expect_identical(bmss(t(values), outcome, genes_in = "rows")$inclusion, expected)
  expect_identical(bmss(as.data.frame(t(values)), outcome, genes_in = "rows")$inclusion, expected)
  sparse <- Matrix::Matrix(t(values), sparse = TRUE)
  expect_equal(bmss(sparse, outcome, genes_in = "rows")$inclusion, expected, tolerance = 1e-6)
})

test_that("a named response is matched by name", {
  expect_identical(bmss(simulated$X, rev(outcome))$inclusion, bmss(simulated$X, outcome)$inclusion)
})

test_that("NA stays missing, whatever its type", {
  for (response in list(classes, as.character(classes), classes == "high", as.integer(classes))) {
    expected <- bmss(values[-3, ], unname(response)[-3], genes_in = "columns")
    response[3] <- NA
    expect_warning(fit <- bmss(simulated$X, unname(response)), "missing")
    expect_identical(fit$inclusion, expected$inclusion)
  }
  counts <- matrix(c(NA, 1:23 %% 7L), 8)
  expect_identical(which(is.na(discretize(counts, genes_in = "columns"))), 1L)
})

test_that("a factor's second level is predicted", {
  predicted <- predict(bmss(simulated$X, classes), simulated$X)
  expect_gt(mean(predicted[classes == "high"]), mean(predicted[classes == "low"]))
})

test_that("gene names stay text", {
  odd <- c("NA", "HLA-DRB1", "1007_s_at", "stop('ran')", "a b", "\u03b2-actin", "TRUE", "`x`")
  colnames(values)[seq_along(odd)] <- odd
  found <- association_network(values, genes_in = "columns", fdr = 1)
  expect_identical(found$nodes$name, colnames(values))
  expect_identical(igraph::V(as.igraph(found))$name, colnames(values))
  expect_named(bmss(values, outcome, genes_in = "columns")$inclusion, colnames(values))
  path <- write_network(found, tempfile(fileext = ".cx2"))
  expect_identical(read_network(path)$edges$source, found$edges$source)
})

test_that("genes without names are numbered from 1", {
  fit <- bmss(unname(values), unname(outcome), genes_in = "columns")
  expect_true(all(c("V1", "V2") %in% fit$selected))
})

# conda-forge has no Bioconductor; Debian's R runs these.
if (requireNamespace("SingleCellExperiment", quietly = TRUE)) {
  sheet <- data.frame(class = classes, "my batch" = rep(c("a", "b"), 40), check.names = FALSE)
  expected <- bmss(simulated$X, classes, covariates = sheet["my batch"])

  test_that("containers supply the matrix and the sample data", {
    containers <- list(
      Biobase::ExpressionSet(t(values), Biobase::AnnotatedDataFrame(sheet)),
      SummarizedExperiment::SummarizedExperiment(t(values), colData = sheet),
      SingleCellExperiment::SingleCellExperiment(
        list(counts = 0 * t(values), logcounts = t(values)),
        colData = sheet
      )
    )
    for (container in containers) {
      fit <- bmss(container, "class", covariates = "my batch")
      expect_identical(fit$inclusion, expected$inclusion)
      expect_equal(
        predict(fit, container), predict(expected, simulated$X, covariates = sheet["my batch"])
      )
    }
    expect_error(bmss(container, "klass"), "'class'", class = "gnet_input_error")
    expect_error(bmss(container, "class", assay = "tpm"), "logcounts", class = "gnet_input_error")
  })

  test_that("a network becomes a graphNEL", {
    found <- pca_cmi(simulated$X)
    expect_equal(graph::numEdges(as_graphNEL(found)), nrow(found$edges))
  })
}

counts <- t(round(exp(values / 2)))
sparse_counts <- Matrix::Matrix(counts, sparse = TRUE)
on_counts <- function(x, y, ...) suppressWarnings(bmss(x, y, ...))$inclusion

test_that("Seurat objects, DGELists and DelayedArrays give the matrix's fit, and stay sparse", {
  expected <- on_counts(counts, outcome, genes_in = "rows")
  expect_length(expected, 12)
  if (requireNamespace("SeuratObject", quietly = TRUE)) {
    cells <- SeuratObject::CreateSeuratObject(sparse_counts, meta.data = data.frame(y = outcome))
    expect_equal(on_counts(cells, "y"), expected)
    expect_equal(on_counts(cells, "y", assay = "RNA"), expected)
    expect_equal(on_counts(cells, "y", assay = "counts"), expected)
    expect_identical(gnet:::as_study(cells)$matrix$kind, "sparse")
    expect_error(bmss(cells, "y", assay = "ADT"), "'ADT'", class = "gnet_input_error")
  }
  if (requireNamespace("edgeR", quietly = TRUE)) {
    genes <- data.frame(Symbol = letters[1:12])
    study <- edgeR::DGEList(counts, samples = data.frame(y = outcome), genes = genes)
    expect_equal(on_counts(study, "y"), expected)
    learned <- suppressWarnings(dependency_network(study, regulators = c("a", "b")))
    expect_setequal(ranking(learned)$source, c("G1", "G2"))
  }
  if (requireNamespace("DelayedArray", quietly = TRUE)) {
    delayed <- DelayedArray::DelayedArray(sparse_counts)
    expect_equal(on_counts(delayed, outcome, genes_in = "rows"), expected)
    expect_identical(gnet:::as_study(delayed, "rows")$matrix$kind, "sparse")
  }
})

test_that("a Surv is a Cox response wherever it is, if it is right-censored", {
  time <- unname(exp(-outcome))
  event <- seq_len(80) %% 4 > 0
  expected <- bmss(simulated$X, data.frame(time, event))
  expect_identical(expected$family, "cox")
  if (requireNamespace("survival", quietly = TRUE)) {
    left <- survival::Surv(time, event, type = "left")
    expect_error(bmss(simulated$X, left), "'left'", class = "gnet_input_error")
    if (requireNamespace("SummarizedExperiment", quietly = TRUE)) {
      study <- SummarizedExperiment::SummarizedExperiment(t(values))
      study$os <- survival::Surv(time, event)
      study$left <- left
      expect_equal(bmss(study, "os")$inclusion, expected$inclusion)
      expect_equal(bmss(study, study$os)$inclusion, expected$inclusion)
      expect_error(bmss(study, "left"), "'left'", class = "gnet_input_error")
    }
  }
})

test_that("a 10x folder is read as a sparse matrix that keeps its symbols", {
  dir.create(folder <- tempfile())
  Matrix::writeMM(sparse_counts, file.path(folder, "matrix.mtx"))
  writeLines(paste0(rownames(counts), "\t", letters[1:12]), file.path(folder, "genes.tsv"))
  writeLines(colnames(counts), file.path(folder, "barcodes.tsv"))
  cells <- read_matrix(folder)
  expect_s4_class(cells, "dgCMatrix")
  expect_equal(as.matrix(cells), t(counts))
  learned <- suppressWarnings(dependency_network(cells, regulators = c("a", "b")))
  expect_setequal(ranking(learned)$source, c("G1", "G2"))
  expect_equal(on_counts(Matrix::t(cells), outcome, genes_in = "rows"), on_counts(cells, outcome))
})
