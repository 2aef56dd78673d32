"""Files and containers become one validated, labelled table, and that a design for the kernels."""
