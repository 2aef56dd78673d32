"""pandas to R and back, through rpy2. R starts at the first call, not on import."""

from r_bridge.session import from_r, to_igraph, to_r

__all__ = ["from_r", "to_igraph", "to_r"]
