"""Who may regulate whom: the part of a dependency network that the user sets."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.calibration.null import Null
from gnet.calibration.ranks import normalised
from gnet.columns.protocol import Columns
from gnet.dependency.course import Course
from gnet.dependency.drift import LaggedNull
from gnet.dependency.screen import Screen
from gnet.inputs.design import Design
from gnet.regression.engine import Job, Prior, Responses
from gnet.regression.settings import SearchSettings, network_effort
from gnet.storage.schema import stored


@stored
@dataclass(frozen=True, eq=False)
class KnownEdges:
    names: pd.Index  # the design's variables, then the regulators that are not measured
    regulators: Array  # of the table, among the names
    source: Array  # each edge's place among those regulators
    target: Array  # a variable
    sign: Array  # 0 if unknown

    def lists(self, source: Array, target: Array) -> Array:
        """Whether these arcs, between places among the names, are in the table."""
        count = np.int64(len(self.names))
        return np.isin(source * count + target, self.regulators[self.source] * count + self.target)


@stored
@dataclass(frozen=True, eq=False)
class Roles:
    regulators: Array  # variables of the design, ascending; regressions number them from 0
    targets: Array
    knockouts: dict[int, Array]  # each knocked-out variable's samples
    prior_edges: dict[int, tuple[Array, Array]]  # a target's favoured regulators, and their odds
    prior_weights: Array | None  # a regulator each
    known: KnownEdges | None = None
    course: Course | None = None
    screen: Screen | None = None

    @property
    def pairs(self) -> int:
        both = len(np.intersect1d(self.regulators, self.targets))
        return len(self.regulators) * len(self.targets) - (
            both if self.course else both * (both + 1) // 2
        )

    def own_places(self, variables: int) -> Array:
        """Each variable's number among the regulators, or -1."""
        places = np.full(variables, -1)
        places[self.regulators] = np.arange(len(self.regulators))
        return places

    def tested_columns(self, design: Design, settings: SearchSettings) -> Columns:
        """Normal scores would erase a knockout's extreme values, and bend a course in time."""
        as_measured = self.knockouts or self.course or settings.paper
        return design.columns if as_measured else normalised(design)

    def null(self, columns: Columns) -> Null:
        if self.course is None:
            return Null.of(columns).trusting(list(self.knockouts))
        return LaggedNull.over(self.course.lagged(columns))

    def discount(self, null: Null, target: int, correlations: Array) -> Array:
        """For `Prior`. Hidden factors, which follow the regulators, keep their odds."""
        count = len(self.regulators)
        found = null.discount(correlations[:count], target, self.regulators)
        return np.append(found, np.ones(len(correlations) - count))

    def predictors(self, genes: int, factors: int) -> Array:
        """The regulators and then the factors, among the variables that have both."""
        return np.append(self.regulators, genes + np.arange(factors))

    def sides(self, columns: Columns, discrete: Any, **lagging: Any) -> tuple[Columns, Responses]:
        """The columns to predict from, and the responses. `lagging` is for `Course.lagged`."""
        if self.course is None:
            return columns, Responses(columns, self.targets, discrete, self.knockouts)
        lags = self.course.lagged(columns, **lagging)
        return lags.last, Responses(lags.change, self.targets, given=lags.own)

    def regressions_on(
        self, design: Design, columns: Columns, factors: Array, settings: SearchSettings
    ) -> Job:
        """Each target on the other regulators, and on the hidden factors."""
        own, chosen = (
            self.own_places(columns.variables),
            self.predictors(columns.variables, len(factors)),
        )
        columns = columns.extended(factors) if len(factors) else columns
        candidates = len(chosen) - int((own[self.targets] >= 0).all())
        weights = self.prior_weights
        weights = None if weights is None else np.append(weights, np.ones(len(factors)))
        columns, responses = self.sides(columns, design.discrete)
        return Job(
            responses,
            columns if len(chosen) == columns.variables else columns.take(chosen),
            Prior(np.arange(len(chosen)), own, weights, self.prior_edges),
            settings,
            network_effort(settings, columns.effective_samples, candidates, len(factors)),
            design.seed,
        )
