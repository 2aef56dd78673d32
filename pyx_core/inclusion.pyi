from typing import Any

from numpy.typing import NDArray

from pyx_core.explorer import Explorer

class InclusionSampler:
    def __init__(self, explorer: Explorer, max_sweeps: int) -> None: ...
    def run(
        self,
        chains: int,
        min_sweeps: int,
        max_steps: int,
        tolerance: float,
        threshold: float,
        decisive_tolerance: float,
        apart: bool,
        listing: bool,
    ) -> tuple[NDArray[Any], NDArray[Any], float, NDArray[Any]]: ...
