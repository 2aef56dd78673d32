library(testthat)
library(gnet)

if (python_available()) test_check("gnet")
