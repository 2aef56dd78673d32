from typing import Any

from numpy.typing import NDArray

def small_count_quantiles(
    counts: NDArray[Any],
    mean: NDArray[Any],
    dispersion: NDArray[Any],
    depth: NDArray[Any],
    keys: NDArray[Any],
    samples: NDArray[Any],
    randomised: NDArray[Any],
) -> NDArray[Any]: ...
