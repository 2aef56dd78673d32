"""Networks of pairwise association."""
