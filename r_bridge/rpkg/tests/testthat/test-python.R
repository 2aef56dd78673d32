test_that("each method gives Python's numbers", {
  x <- simulated$X
  learned <- dependency_network(x, seed = 37)
  discrete <- discretize(x, bins = 3)
  pairs <- list(
    "gnet.bmss(X, y, seed=37).inclusion" = bmss(x, outcome, seed = 37)$inclusion,
    "gnet.bmss(X, y > 0).predict(X)" = predict(bmss(x, classes), x),
    "gnet.bmss(X, y > 0, strata=np.arange(80) % 8).inclusion" =
      bmss(x, classes, strata = 0:79 %% 8)$inclusion,
    "gnet.bmss(X, y).signature(2).predict(X)" = predict(signature(bmss(x, outcome), 2), x),
    "gnet.bmss(X, y).score(X, y)" = score(bmss(x, outcome), x, outcome),
    "gnet.sss(X, y, 900).models.weight" = sss(x, outcome, evaluations = 900)$models$weight,
    "gnet.mc3(X, y, 900).models.weight" = mc3(x, outcome, evaluations = 900)$models$weight,
    "gnet.log_marginal_likelihood(X, y)" = log_marginal_likelihood(x, outcome),
    "gnet.cross_validate(X, y, 3).metrics" = cross_validate(x, outcome, folds = 3)$metrics,
    "gnet.optimistic_cross_validate(X, y).metrics" =
      suppressWarnings(optimistic_cross_validate(x, outcome))$metrics,
    "gnet.choose_max_size(X, y, [1, 2]).r2" = choose_max_size(x, outcome, sizes = 1:2)$r2,
    "gnet.dependency_network(X, seed=37).network().edges.weight" = network(learned)$edges$weight,
    "gnet.dependency_network(X, seed=37).ranking().score" = ranking(learned)$score,
    "gnet.rank_edges(X, seed=37).score" = rank_edges(x, seed = 37)$score,
    "gnet.dependency_network(X, seed=37).sample(5).G4" = sample_network(learned, 5)$G4,
    "gnet.association_network(X).edges.q_value" = association_network(x)$edges$q_value,
    "gnet.liquid_association_network(X, y, fdr=1).edges.p_value" =
      liquid_association_network(x, outcome, fdr = 1)$edges$p_value,
    "gnet.cmi(X, 'G1', 'G2', ['G3'])" = cmi(x, "G1", "G2", "G3"),
    "gnet.pca_cmi(X, 0.05).edges.weight" = pca_cmi(x, threshold = 0.05)$edges$weight,
    "gnet.ipca_cmi(X, 0.05).edges.weight" = ipca_cmi(x, threshold = 0.05)$edges$weight,
    "gnet.pc(X, 0.01).edges.weight" = pc(x, alpha = 0.01)$edges$weight,
    "gnet.hill_climb(gnet.discretize(X, 3), 0.99).edges.weight" =
      hill_climb(discrete, alpha = 0.99)$edges$weight,
    "gnet.mit_score(gnet.discretize(X, 3), [('G1', 'G2')])" =
      mit_score(discrete, cbind("G1", "G2")),
    "gnet.bootstrap(gnet.pc, X, 5).edges.weight" = bootstrap(pc, x, replicates = 5)$edges$weight,
    "gnet.evaluate(gnet.pc(X), gnet.simulate(12, 80, seed=3).truth)" =
      evaluate(pc(x), simulated$truth)
  )
  for (code in names(pairs)) {
    expect_gt(length(pairs[[code]]), 0)
    expect_equal(unname(pairs[[code]]), in_python(code), tolerance = 1e-9, label = code)
  }
})

test_that("errors and warnings are plain conditions", {
  error <- tryCatch(bmss(simulated$X, outcome, prior = "flat"), error = identity)
  expect_s3_class(error, "gnet_input_error")
  expect_match(conditionMessage(error), "^prior must be one of")
  flat <- cbind(values, flat = 1)
  expect_warning(bmss(flat, outcome, genes_in = "columns"), class = "gnet_left_out_warning")
  expect_error(bmss(simulated$X, outcome, typo = 1), "unused argument \\(typo")
  expect_error(bmss(simulated$X), "argument \"y\" is missing")
  expect_error(hubs(dependency_network(simulated$X)), "network\\(\\) gives its edges")
  expect_error(bmss(simulated$X, outcome, dense = "yes"), "TRUE or FALSE")
  expect_error(pc(simulated$X, alpha = list(1, "a")), "^[^{}]*$", class = "gnet_error")
})

test_that("an interrupt stops long work, and progress shows", {
  output <- in_fresh_r(c(
    "x <- simulate_network(genes = 1500, samples = 100)$X",
    "reticulate::py_run_string('",
    "import itertools, os, signal",
    "from gnet.running.batches import _Progress",
    "advance, looks = _Progress.advance, itertools.count()",
    "def interrupting(self, count):",
    "    advance(self, count)",
    "    if self.label == \"Genes\" and next(looks) == 3: os.kill(os.getpid(), signal.SIGINT)",
    "_Progress.advance = interrupting')",
    "how <- tryCatch(",
    "  dependency_network(x, sweeps = 30000, progress = TRUE),",
    "  interrupt = function(condition) 'interrupted'",
    ")",
    "cat('\\n', how, ncol(simulate_network(genes = 5)$X), '\\n')"
  ))
  expect_match(output, "interrupted 5", all = FALSE)
  expect_match(output, "Genes", all = FALSE)
})

test_that("a Python without gnet gets the remedy", {
  expect_error(setup_python("/no/such/python"), "does not exist", class = "gnet_input_error")
})
