from typing import Any

from numpy.typing import NDArray

from pyx_core.gram import Gram
from pyx_core.scorer import Scorer
from pyx_core.stop import Stop

class LinearScorer(Scorer):
    def __init__(
        self,
        gram: Gram,
        extra: NDArray[Any],
        max_size: int,
        stop: Stop,
        spare_rows: int = ...,
        ridge: float = ...,
        paper: bool = ...,
    ) -> None: ...
    def respond(
        self, cross: NDArray[Any], samples: float, removed: NDArray[Any] | None = ...
    ) -> None: ...
    def posteriors(
        self, models: NDArray[Any]
    ) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]]: ...
