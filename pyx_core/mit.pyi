from typing import Any

from numpy.typing import NDArray

class Mit:
    def __init__(
        self,
        codes: NDArray[Any],
        levels: NDArray[Any],
        quantiles: NDArray[Any],
        normal_quantile: float,
    ) -> None: ...
    def family_score(self, child: Any, parents: NDArray[Any]) -> float: ...
