from typing import Any

from numpy.typing import NDArray

from pyx_core.mit import Mit
from pyx_core.skeleton import Adjacency
from pyx_core.stop import Stop

class Reverser:
    def __init__(
        self, mit: Mit, graph: Adjacency, low: NDArray[Any], high: NDArray[Any], stop: Stop
    ) -> None: ...
    def climb(self, seed: int, number: int) -> tuple[float, NDArray[Any]]: ...
