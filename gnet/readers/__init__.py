"""Files become data frames."""
