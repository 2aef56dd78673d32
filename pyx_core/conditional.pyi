from typing import Any

from numpy.typing import NDArray

from pyx_core.families import Family

class Conditional(Family):
    def __init__(self, y: NDArray[Any], levels: int, strata: NDArray[Any]) -> None: ...
