"""Files that appear whole, and the format in which results are saved."""
