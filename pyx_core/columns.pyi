from typing import Any

from numpy.typing import NDArray

STATISTICS: tuple[str, ...]

def describe(values: NDArray[Any], probe: NDArray[Any]) -> NDArray[Any]: ...
def standardise(
    values: NDArray[Any],
    rows: NDArray[Any],
    centre: NDArray[Any],
    scale: NDArray[Any],
    out: NDArray[Any],
    first: int,
    last: int,
) -> None: ...
