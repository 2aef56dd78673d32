from typing import Any

from numpy.typing import NDArray

class ModelList:
    count: int
    def export(
        self, width: int
    ) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]]: ...
    def lacks(self, models: NDArray[Any]) -> NDArray[Any]: ...
