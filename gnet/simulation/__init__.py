"""Simulated expression data with a known network."""
