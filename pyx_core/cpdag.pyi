from typing import Any

from numpy.typing import NDArray

from pyx_core.skeleton import Adjacency

class Orientation:
    heads: NDArray[Any]
    def __init__(self, graph: Adjacency, pairs: NDArray[Any]) -> None: ...
    def mark_colliders(
        self, separated: NDArray[Any], separators: NDArray[Any], forbidden: NDArray[Any]
    ) -> None: ...
    def propagate(self) -> None: ...
