"""Bayesian variable selection for one response, and for many."""
