from typing import Any

from numpy.typing import NDArray

from pyx_core.families import Family
from pyx_core.scorer import Scorer
from pyx_core.stop import Stop

def tiles(columns: NDArray[Any], samples: int) -> NDArray[Any]: ...

class LaplaceScorer(Scorer):
    def __init__(
        self,
        family: Family,
        columns: NDArray[Any],
        tiles: NDArray[Any],
        fixed: NDArray[Any],
        extra: NDArray[Any],
        max_size: int,
        stop: Stop,
        paper: bool = ...,
    ) -> None: ...
    def draw(
        self, members: NDArray[Any], count: int, seed: int, number: int
    ) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], int]: ...
