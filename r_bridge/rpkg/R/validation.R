#' Draw a cross-validation
#'
#' @param x A `gnet_cross_validation`.
#' @param type `"predictions"`; for classes `"roc"` or `"calibration"`; for survival
#'   `"kaplan_meier"`, cut at the median risk; or `"signatures"`, for accuracy by number of genes.
#' @param ... Passed to [plot()].
#' @return `x`, invisibly.
#' @examplesIf python_available()
#' X <- simulate_network(genes = 20, samples = 100)$X
#' validation <- cross_validate(X, X$G1 + X$G2 + rnorm(100) > 0, signatures = 1:3)
#' plot(validation, type = "roc")
#' plot(validation, type = "signatures")
#' @export
plot.gnet_cross_validation <- function(x, type = "predictions", ...) {
  kinds <- c(
    list(predictions = draw_predictions),
    if (is.factor(x$observed)) list(roc = draw_roc, calibration = draw_calibration),
    if (!is.null(x$event)) list(kaplan_meier = draw_kaplan_meier),
    if (!is.null(x$signatures)) list(signatures = draw_signatures)
  )
  if (isTRUE(type %in% c("p", "b", "l", "o", "h", "n"))) { # a type of plot() itself
    draw_predictions(x, type = type, ...)
  } else {
    kinds[[one_of(type, names(kinds), "type")]](x, ...)
  }
  invisible(x)
}

draw_predictions <- function(x, ...) {
  predicted <- x$predictions
  shown <- if (is.null(x$event)) "Predicted" else "Log hazard ratio"
  if (is.factor(x$observed)) shown <- paste("Probability of", levels(x$observed)[2])
  if (is.data.frame(predicted)) {
    predicted <- as.matrix(predicted)[cbind(seq_along(x$observed), as.integer(x$observed))]
    shown <- "Probability of the observed class"
  }
  draw(graphics::plot, list(
    x = x$observed, y = predicted, xlab = "Observed", ylab = paste0(shown, ", out of fold")
  ), ...)
}

# `curve` takes a class's probabilities and whether each sample is of it, and gives x and y.
draw_by_class <- function(x, curve, type, titles, ...) {
  chances <- as.data.frame(x$predictions)
  classes <- utils::tail(levels(x$observed), ncol(chances))
  shades <- rep_len(grDevices::palette.colors()[c(6, 7, 4, 8, 2, 3, 1)], length(classes))
  draw(graphics::plot, c(list(x = 0:1, y = 0:1, type = "l", lty = 3), titles), ...)
  for (i in seq_along(classes)) {
    graphics::lines(curve(chances[[i]], x$observed == classes[i]), type = type, col = shades[i])
  }
  graphics::legend("bottomright", classes, col = shades, lty = 1, bty = "n")
}

draw_roc <- function(x, ...) {
  curve <- function(chance, is) {
    above <- function(own) c(0, cumsum(rev(tapply(own, chance, sum)))) / sum(own)
    list(x = above(!is), y = above(is))
  }
  draw_by_class(x, curve, "l", list(xlab = "False positive rate", ylab = "Sensitivity"), ...)
}

draw_calibration <- function(x, ...) {
  curve <- function(chance, is) {
    fifth <- ceiling(5 * rank(chance) / length(chance))
    list(x = tapply(chance, fifth, mean), y = tapply(is, fifth, mean))
  }
  draw_by_class(x, curve, "b", list(xlab = "Predicted probability", ylab = "Share observed"), ...)
}

draw_kaplan_meier <- function(x, ...) {
  if (!requireNamespace("survival", quietly = TRUE)) {
    input_error("This needs the survival package. Run install.packages(\"survival\").")
  }
  followed <- data.frame(risk = x$predictions > stats::median(x$predictions))
  followed$y <- survival::Surv(x$observed, x$event)
  draw(plot, list(
    x = survival::survfit(y ~ risk, followed), col = colours[1:2], mark.time = TRUE,
    xlab = "Time", ylab = "Share without an event"
  ), ...)
  graphics::legend("topright", c("Low risk", "High risk"), col = colours[1:2], lty = 1, bty = "n")
}

draw_signatures <- function(x, ...) {
  titles <- c(auc = "AUC", r2 = "R squared", concordance = "concordance")
  metric <- intersect(names(titles), names(x$metrics))[1]
  table <- x$signatures[x$signatures$metric == metric, ]
  draw(graphics::plot, list(
    x = table$genes, y = table$value, type = "b", col = colours[[1]],
    ylim = range(table$lower, table$upper, x$metrics[[metric]], finite = TRUE),
    xlab = "Genes in the signature", ylab = paste("Cross-validated", titles[[metric]])
  ), ...)
  graphics::segments(table$genes, table$lower, y1 = table$upper, col = colours[[1]])
  graphics::abline(h = x$metrics[[metric]], col = colours[[2]], lty = 2)
  graphics::legend("bottomright", c("Signature", "All genes"), col = colours, lty = 1:2, bty = "n")
}
