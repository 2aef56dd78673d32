from typing import Any

from numpy.typing import NDArray

from pyx_core.stop import Stop

class GibbsSampler:
    def __init__(self, variables: int) -> None: ...
    def add_linear(
        self,
        variable: int,
        weights: NDArray[Any],
        columns: NDArray[Any],
        mean: NDArray[Any],
        root: NDArray[Any],
        shape: NDArray[Any],
        scale: NDArray[Any],
    ) -> None: ...
    def add_discrete(
        self,
        variable: int,
        weights: NDArray[Any],
        columns: NDArray[Any],
        pool: NDArray[Any],
        own_columns: NDArray[Any],
        coding: NDArray[Any],
    ) -> None: ...
    def run(
        self,
        states: NDArray[Any],
        fixed: NDArray[Any],
        offsets: NDArray[Any],
        burn_in: int,
        thin: int,
        draws: int,
        bound: float,
        seed: int,
        first: int,
        stop: Stop,
    ) -> tuple[NDArray[Any], int]: ...
