from typing import Any

from numpy.typing import NDArray

class Gram:
    count: int
    width: int
    square: float
    def __init__(
        self,
        columns: NDArray[Any],
        square: float,
        stored: NDArray[Any] | None = ...,
        rough_rows: bool = ...,
    ) -> None: ...
