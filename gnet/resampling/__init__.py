"""Any network method on subsets of the samples."""
