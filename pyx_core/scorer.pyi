from typing import Any

from numpy.typing import NDArray

LARGEST_MODEL: int

class Scorer:
    variables: int
    max_size: int
    def scores(self, models: NDArray[Any]) -> NDArray[Any]: ...
    def extensions(self, members: NDArray[Any]) -> NDArray[Any]: ...
