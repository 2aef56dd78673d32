simulated <- simulate_network(genes = 12, samples = 80, seed = 3)
values <- as.matrix(simulated$X)
outcome <- values[, "G1"] - values[, "G2"] + sin(seq_len(80))
classes <- factor(ifelse(outcome > 0, "high", "low"), c("low", "high"))

# Runs `code` in Python on its own copy of the same data, and returns the numbers that it gives.
in_python <- function(code) {
  script <- paste0(
    "import gnet, numpy as np, warnings\n",
    "warnings.simplefilter('ignore', gnet.GnetWarning)\n",
    "X = gnet.simulate(12, 80, seed=3).X\n",
    "y = X.G1 - X.G2 + np.sin(np.arange(1, 81))\n",
    "answer = [float(v) for v in np.ravel(", code, ")]"
  )
  unlist(reticulate::py_run_string(script)$answer)
}

in_fresh_r <- function(code) {
  script <- tempfile(fileext = ".R")
  writeLines(c(paste0(".libPaths(", deparse1(.libPaths()), ")"), "library(gnet)", code), script)
  system2(file.path(R.home("bin"), "Rscript"), shQuote(script), stdout = TRUE, stderr = TRUE)
}
