"""Compiled kernels. They know arrays and numbers, never names."""
