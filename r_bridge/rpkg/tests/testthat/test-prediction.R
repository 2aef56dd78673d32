test_that("predict takes newdata, type and interval as other models do", {
  fit <- bmss(simulated$X, classes)
  chance <- predict(fit, newdata = t(values))
  expect_equal(predict(fit, values, type = "response"), chance)
  expect_equal(unname(predict(fit)), unname(chance), tolerance = 1e-5)
  expect_equal(predict(fit, values, type = "link"), stats::qlogis(chance))
  called <- predict(fit, values, type = "class")
  expect_identical(levels(called), levels(classes))
  expect_identical(unname(called == "high"), unname(chance > 0.5))
  expect_error(predict(fit, values, type = "risk"), "'class'", class = "gnet_input_error")
  three <- cut(outcome, 3, labels = c("a", "b", "c"))
  expect_gt(mean(predict(bmss(simulated$X, three), values, type = "class") == three), 0.7)
  linear <- bmss(simulated$X, outcome)
  narrow <- predict(linear, values, interval = "confidence", level = 0.9)
  expect_equal(narrow, predict(linear, values, 0.9))
  expect_true(all(predict(linear, values, interval = "prediction")$upper > narrow$upper))
})

test_that("a signature needs only its genes, and leaves S4's signature alone", {
  fit <- bmss(simulated$X, outcome)
  short <- signature(fit, k = 2)
  expect_setequal(short$genes, c("G1", "G2"))
  by_hand <- drop(cbind(1, values[, names(coef(short))[-1]]) %*% coef(short))
  expect_equal(unname(predict(short, values[, short$genes])), unname(by_hand))
  expect_gt(score(short, values, outcome)[["r2"]], 0.6)
  expect_identical(signature(x = "matrix", "ANY"), methods::signature(x = "matrix", "ANY"))
  expect_identical(signature(object = "matrix"), methods::signature(object = "matrix"))
  expect_match(methods_paragraph(fit), "80 samples")
  expect_true(all(c("G1", "G2") %in% effects(fit)$term))
})

if (requireNamespace("survival", quietly = TRUE)) {
  test_that("survival curves are those of the survival package, in strata too", {
    lung <- survival::lung[c("time", "status", "age", "sex")]
    genes <- simulate_network(genes = 5, samples = nrow(lung), arcs_per_gene = 0)$X
    rownames(lung) <- rownames(genes)
    genes$G1 <- genes$G1 - log(lung$time)
    lung$y <- survival::Surv(lung$time, lung$status)
    strata <- survival::strata
    for (sex in list(NULL, lung$sex)) {
      fit <- bmss(genes, lung$y, strata = sex, dense = FALSE) # its baseline is in sample
      lung$risk <- predict(fit, genes, strata = sex)
      fixed <- survival::coxph(
        if (is.null(sex)) y ~ risk else y ~ risk + strata(sex), lung,
        init = 1, iter.max = 0, ties = "breslow", model = TRUE
      )
      times <- c(100, 300, 600)
      theirs <- summary(survival::survfit(fixed, lung[1, ]), times = times)$surv
      ours <- survival(fit, genes[1, ], times, strata = sex[1])
      expect_equal(unlist(ours, use.names = FALSE), theirs, tolerance = 1e-5)
      ridge <- y ~ survival::ridge(genes$G1, theta = var(genes$G1), scale = FALSE)
      own <- survival::coxph(if (is.null(sex)) ridge else update(ridge, ~ . + strata(sex)), lung)
      expect_equal(coef(fit)[["G1"]], coef(own)[[1]], tolerance = 0.03)
      groups <- risk_groups(fit, genes, strata = sex)
      expect_lt(survival::survdiff(lung$y ~ groups)$pvalue, 1e-6)
    }
    expect_equal(predict(fit, genes, type = "risk"), exp(predict(fit, genes)))
  })
}

test_that("time courses, screens and rewiring work", {
  course <- simulate_network(genes = 10, samples = 300, series = 10)
  timed <- dependency_network(course$X, time = course$samples$time, series = course$samples$series)
  expect_true(all(timed$edges$directed))
  expect_gt(evaluate(network(timed), course$truth)[["PPV"]], 0.7)
  screen <- simulate_network(genes = 20, samples = 1000, guides = 4)
  found <- suppressWarnings(
    dependency_network(screen$X, knockouts = screen$knockouts, controls = "control")
  )
  expect_lt(min(effects(found)$q_value, na.rm = TRUE), 1e-6)
  groups <- rep(c("a", "b", "c"), 100)
  x <- simulate_network(genes = 6, samples = 300, arcs_per_gene = 0)$X
  x$G2 <- x$G2 + 2 * x$G1 * (groups == "c")
  rewired <- liquid_association_network(x, groups, regulators = c("G1", "G3"))
  expect_identical(rewired$rewiring$regulator[1], "G1")
})

test_that("functions show their arguments", {
  expect_identical(formals(bmss)$prior, "sparse")
  expect_identical(formals(network)$fdr, 0.05)
  expect_false("..." %in% names(formals(dependency_network)))
})

test_that("one sample is a vector, and logical classes keep R's spelling", {
  fit <- bmss(simulated$X, outcome > 0, covariates = seq_len(80) / 7)
  one <- predict(fit, values[3, ], covariates = 3 / 7)
  expect_equal(unname(one), predict(fit, values, covariates = seq_len(80) / 7)[[3]])
  expect_identical(levels(predict(fit, type = "class")), c("FALSE", "TRUE"))
  expect_identical(levels(cross_validate(simulated$X, outcome > 0)$observed), c("FALSE", "TRUE"))
})

if (requireNamespace("BiocGenerics", quietly = TRUE)) {
  test_that("score works when Bioconductor masks it", {
    fit <- bmss(simulated$X, outcome)
    expect_identical(BiocGenerics::score(fit, values, outcome), score(fit, values, outcome))
  })
}

if (requireNamespace("survival", quietly = TRUE)) {
  test_that("a validation draws the plots that suit its outcome", {
    grDevices::pdf(NULL)
    on.exit(grDevices::dev.off())
    two <- cross_validate(simulated$X, classes, signatures = 1:2)
    for (kind in c("roc", "calibration", "signatures")) expect_identical(plot(two, kind), two)
    expect_error(plot(two, type = "kaplan_meier"), "'roc'", class = "gnet_input_error")
    followed <- cross_validate(simulated$X, survival::Surv(exp(-outcome), seq_len(80) %% 4 > 0))
    expect_identical(plot(followed, type = "kaplan_meier"), followed)
  })
}
