from typing import Any

from numpy.typing import NDArray

from pyx_core.explorer import Explorer

def bmss(
    explorer: Explorer,
    restarts: int,
    stage1: int,
    stage2: int,
    patience: int,
    spare: int = ...,
    spare_evaluations: int = ...,
) -> NDArray[Any]: ...
def polish(explorer: Explorer, steps: int, patience: int) -> None: ...
def sss(explorer: Explorer) -> None: ...
def mc3(explorer: Explorer) -> None: ...
