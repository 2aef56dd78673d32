from typing import Any

from numpy.typing import NDArray

from pyx_core.mit import Mit
from pyx_core.stop import Stop

class Climber:
    def __init__(self, mit: Mit, max_parents: int, stop: Stop) -> None: ...
    def run(self, restarts: int, seed: int) -> tuple[NDArray[Any], NDArray[Any], float]: ...
