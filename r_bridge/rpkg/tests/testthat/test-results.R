test_that("results survive saveRDS and a restart", {
  fit <- bmss(simulated$X, outcome)
  path <- tempfile(fileext = ".rds")
  saveRDS(list(fit = fit, x = simulated$X, learned = dependency_network(simulated$X)), path)
  output <- in_fresh_r(c(
    paste0("kept <- readRDS(", deparse(path), ")"),
    "print(kept$fit)",
    "cat('python', reticulate::py_available(), length(coef(kept$fit)), '\\n')",
    "cat('predicted', format(predict(kept$fit, kept$x)[[1]], digits = 10), '\\n')",
    "cat('ranked', nrow(ranking(kept$learned)), '\\n')"
  ))
  expect_match(output, "BMSS variable selection", all = FALSE)
  expect_match(output, paste("python FALSE", length(coef(fit))), all = FALSE)
  expect_match(output, format(predict(fit, simulated$X)[[1]], digits = 10), all = FALSE)
  expect_match(output, "ranked 132", all = FALSE)
})

test_that("a fit has the usual methods", {
  fit <- bmss(simulated$X, outcome)
  expect_equal(coef(fit)[c("G1", "G2")], c(G1 = 1, G2 = -1), tolerance = 0.25)
  expect_setequal(as.data.frame(fit)$gene[1:2], c("G1", "G2"))
  expect_named(predict(fit, simulated$X, interval = 0.9), c("mean", "lower", "upper"))
  three <- cut(outcome, 3, labels = c("a", "b", "c"))
  expect_identical(colnames(coef(bmss(simulated$X, three))), c("a", "b", "c"))
  path <- save_result(fit, tempfile())
  expect_identical(load_result(path)$inclusion, fit$inclusion)
})

test_that("every result plots and becomes a data frame", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  for (result in list(
    bmss(simulated$X, classes), cross_validate(simulated$X, classes, folds = 2),
    dependency_network(simulated$X), pc(simulated$X)
  )) {
    expect_identical(plot(result), result)
    expect_gt(nrow(as.data.frame(result)), 0)
  }
})

test_that("a network keeps its attributes and the user's columns", {
  found <- pc(simulated$X)
  found$nodes$fold_change <- c(NA, 2:12 / 2)
  graph <- as.igraph(found)
  expect_identical(igraph::E(graph)$sign, found$edges$sign)
  expect_identical(igraph::graph_attr(graph, "method"), "pc")
  again <- read_network(write_network(found, tempfile(fileext = ".graphml")))
  expect_identical(again$nodes$fold_change, found$nodes$fold_change)
  expect_equal(nrow(top(found, 2)$edges), 2)
})

test_that("GENIE3's shapes hold the ranking", {
  learned <- dependency_network(simulated$X, regulators = c("G1", "G2", "G3"))
  links <- link_list(learned)
  expect_named(links, c("regulatoryGene", "targetGene", "weight"))
  weights <- weight_matrix(learned)
  expect_identical(dim(weights), c(3L, 12L))
  expect_identical(weights[links$regulatoryGene[1], links$targetGene[1]], max(weights))
})

test_that("a network with no edges works everywhere", {
  empty <- pca_cmi(simulated$X, threshold = 99)
  expect_type(empty$edges$source, "character")
  expect_equal(c(igraph::vcount(as.igraph(empty)), igraph::ecount(as.igraph(empty))), c(12, 0))
  expect_equal(sum(weight_matrix(empty)), 0)
  expect_equal(nrow(read_network(write_network(empty, tempfile(fileext = ".cx2")))$nodes), 12)
  expect_output(print(empty), "No edge passed")
})

test_that("draws remember how many samples were measured", {
  draws <- sample_network(dependency_network(simulated$X), 2000)
  expect_match(association_network(draws)$attributes$parameters, "\"observations\": 80")
})

test_that("a result kept by an older gnet gains the newer fields", {
  fit <- old <- bmss(simulated$X, classes)
  old[c("fitted", "levels", "effects", "labels")] <- NULL
  expect_identical(predict(old, type = "class"), predict(fit, type = "class"))
  expect_identical(effects(old), effects(fit))
  expect_identical(as.data.frame(old), as.data.frame(fit))
})
