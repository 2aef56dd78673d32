from typing import Any

from numpy.typing import NDArray

from pyx_core.model_list import ModelList
from pyx_core.scorer import Scorer

class Explorer:
    scorer: Scorer
    models: ModelList
    evaluations: int
    budget: int
    trace: NDArray[Any]
    def __init__(self, scorer: Scorer, max_models: int, window: float) -> None: ...
    def start(
        self,
        seed: int,
        number: int,
        sizes: NDArray[Any] | None,
        barred: int = ...,
        weights: NDArray[Any] | None = ...,
    ) -> None: ...
