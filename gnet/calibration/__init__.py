"""Turns any method's scores into p-values, probabilities and false discovery rates that hold."""
