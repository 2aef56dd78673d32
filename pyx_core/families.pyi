from typing import Any

from numpy.typing import NDArray

class Family:
    classes: int
    samples: int
    def at(self, eta: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]: ...

class Logistic(Family):
    def __init__(self, y: NDArray[Any], used: NDArray[Any]) -> None: ...

class Multinomial(Family):
    def __init__(self, y: NDArray[Any], used: NDArray[Any], classes: int) -> None: ...

class Cox(Family):
    def __init__(
        self, time: NDArray[Any], event: NDArray[Any], strata: NDArray[Any] | None = ...
    ) -> None: ...
