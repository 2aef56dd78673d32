"""Dependency networks, their Gibbs sampler and edge ranking, and association networks."""
