from enum import IntEnum
from typing import Any

from numpy.typing import NDArray

from pyx_core.independence import SubsetTest

class Rule(IntEnum):
    COMMON = 0
    WEIGHTED = 1
    EITHER = 2

class Verdict(IntEnum):
    UNTESTED = 0
    KEPT = 1
    REMOVED = 2
    UNDECIDED = 3

class Adjacency:
    starts: NDArray[Any]
    neighbours: NDArray[Any]
    weights: NDArray[Any]
    rank: NDArray[Any]
    largest_degree: int
    def __init__(
        self, nodes: int, low: NDArray[Any], high: NDArray[Any], correlation: NDArray[Any]
    ) -> None: ...

class EdgeJudge:
    def __init__(self, graph: Adjacency, test: SubsetTest, rule: Rule, in_place: bool) -> None: ...
    def judge(
        self,
        edges: NDArray[Any],
        limit: int,
        verdict: NDArray[Any],
        correlation: NDArray[Any],
        separators: NDArray[Any],
    ) -> tuple[float, float, int]: ...
