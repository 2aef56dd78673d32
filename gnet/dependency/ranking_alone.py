"""The ranking alone, without the regressions that a network's probabilities need."""

from typing import Any

import pandas as pd

from gnet._types import FilePath
from gnet.declaration.methods import group, public
from gnet.dependency.problem import Problem
from gnet.dependency.ranking.arcs import as_table, shown
from gnet.dependency.ranking.scores import ranked
from gnet.notes import announce
from gnet.running.batches import Execution


@public
def rank_edges(
    X: Any,
    regulators: Any = None,
    targets: Any = None,
    covariates: Any = None,
    knockouts: Any = None,
    *,
    top: int | None = None,
    time: Any = None,
    series: Any = None,
    controls: Any = None,
    known_edges: Any = None,
    prior_edges: Any = None,
    prior_weights: Any = None,
    candidates: Any = None,
    transform: str = "auto",
    top_variable: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    memory: Any = None,
    client: Any = None,
    checkpoint: FilePath | None = None,
) -> pd.DataFrame:
    """Directed edges, best first: source, target, score and sign. It takes GRNBoost2's place.

    The table is that of `dependency_network(...).ranking(top)`, and comes several times sooner.

    The other arguments are those of `dependency_network`.

    Args:
        top: How many edges. By default all.

    Example:
        >>> data = gnet.simulate(genes=30, samples=300)
        >>> bool(gnet.evaluate(gnet.rank_edges(data.X), data.truth)["AUPR"] > 0.7)
        True
    """
    arguments, rows = locals(), shown(top)
    execution, problem = group(Execution, arguments), Problem.of(arguments, literal=False)
    announce(*problem.design.notes, *problem.notes)
    arcs = ranked(problem.design, problem.roles, problem.counts, execution)
    announce(*arcs.notes)
    return problem.design.naming.labelled(
        as_table(arcs, problem.roles.known, rows), "source", "target"
    )
