"""Variable selection: BMSS, SSS and MC3, model averaging and cross-validation."""
