"""Who may regulate whom: the part of a dependency network that the user sets."""

from dataclasses import dataclass

import numpy as np

from gnet._types import Array
from gnet.inputs.design import Design
from gnet.regression.engine import Job, Prior, Responses
from gnet.regression.settings import SearchSettings, network_effort
from gnet.storage.schema import stored


@stored
@dataclass(frozen=True, eq=False)
class Roles:
    regulators: Array  # variables of the design, ascending; regressions number them from 0
    targets: Array
    knockouts: dict[int, Array]  # each knocked-out variable's samples
    prior_edges: dict[int, tuple[Array, Array]]  # a target's favoured regulators, and their odds
    prior_weights: Array | None  # a regulator each

    def own_places(self, variables: int) -> Array:
        """Each variable's number among the regulators, or -1."""
        places = np.full(variables, -1)
        places[self.regulators] = np.arange(len(self.regulators))
        return places

    def regressions_on(self, design: Design, settings: SearchSettings) -> Job:
        """Each target on the other regulators."""
        columns, count = design.columns, len(self.regulators)
        own = self.own_places(columns.variables)
        candidates = count - int((own[self.targets] >= 0).all())
        return Job(
            Responses(columns, self.targets, design.discrete, self.knockouts),
            columns if count == columns.variables else columns.take(self.regulators),
            Prior(np.arange(count), own, self.prior_weights, self.prior_edges),
            settings,
            network_effort(settings, design.effective_samples, candidates),
            design.seed,
        )
