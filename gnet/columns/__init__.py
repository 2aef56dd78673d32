"""Standardised columns, in memory or streamed."""
