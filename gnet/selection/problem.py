"""A selection problem, checked once. Fits, folds and estimators all solve it through here."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.calibration.ranks import departure, moments, normal_response
from gnet.columns.protocol import DENSE_BYTES
from gnet.declaration.methods import group
from gnet.errors import (
    InputError,
    TransformWarning,
)
from gnet.families.outcome import Outcome
from gnet.inputs.covariates import as_labels, covariate_table
from gnet.inputs.design import Design
from gnet.inputs.gaps import Gaps
from gnet.inputs.joining import join
from gnet.inputs.names import checked_weights
from gnet.inputs.prepare import Preparation, prepare
from gnet.inputs.response import as_outcome
from gnet.inputs.table import Table
from gnet.notes import Note, Notes
from gnet.regression.search import Findings, Searcher
from gnet.regression.settings import Effort, SearchSettings, selection_effort
from gnet.running.resources import require_memory
from gnet.selection.averaging import Average
from gnet.selection.blend import Blend
from gnet.selection.dense import FOLDS
from gnet.selection.folds import given_folds, joined_groups
from gnet.selection.projection import log_spreads
from pyx_core.stop import Stop

MAX_UNLISTED = 400  # sampled models from outside the list that predictions average over
MATCHED_SET = 6  # samples; strata up to this size are left out whole
KEPT_GENES = 50  # a fit keeps the data of at least this many leading genes
REFERENCE_GENES = 20  # the steadiest, against which a signature can measure depth
POOL = 200  # genes that a signature chooses from, by their share of the signal

NORMAL_SCORES = Note(
    "The response is far from normal, and its genes do not explain that, so the models were scored "
    "on its normal scores. Coefficients and predictions are in its own units.",
    TransformWarning,
)


def _far_from_normal(rest: Array) -> bool:
    """Normal noise passes once in a hundred times, and loses next to nothing by it."""
    return bool(departure(moments(rest[None]), len(rest))[0] > 8)


@dataclass(frozen=True)
class Problem:
    table: Table
    outcome: Outcome
    covariates: Table | None
    groups: Array | None
    folds: Array | None  # each sample's, if the user chose them
    settings: SearchSettings
    preparation: Preparation
    prior_weights: pd.Series | None
    dense: bool
    positive: Any

    def take(self, rows: Array) -> "Problem":
        return replace(
            self,
            table=self.table.take_samples(rows),
            outcome=self.outcome.take(rows),
            covariates=None if self.covariates is None else self.covariates.take_samples(rows),
            groups=None if self.groups is None else self.groups[rows],
            folds=None,
        )

    def identity(self) -> Any:
        """All that a result depends on."""
        how = self.preparation
        return vars(self) | {"preparation": (how.transform, how.top_variable, how.seed, how.strata)}

    def design(self) -> Design:
        responses, kinds = self.outcome.as_numbers(), self.outcome.balanced_by()
        how = replace(self.preparation, responses=responses, kinds=kinds)
        return prepare(self.table, self.covariates, how).dense()

    def with_roles_of(self, design: Design) -> tuple["Problem", Array | None]:
        """With the covariates read as the design read them, and every sample's stratum."""
        if self.covariates is None or design.adjustment is None:
            return self, None
        covariates, name = (
            as_labels(self.covariates, design.adjustment.numbered),
            design.adjustment.strata,
        )
        problem = replace(
            self, covariates=covariates, preparation=replace(self.preparation, strata=name)
        )
        return problem, None if name is None else pd.factorize(covariates.column(name))[0]

    def outcome_in(self, design: Design) -> Outcome:
        """For the samples that the design kept."""
        return replace(
            self.outcome.take(design.rows), paper=self.settings.paper, strata=design.strata
        )

    def is_brief(self, design: Design) -> bool:
        """Whether the search ends in a moment, and so needs no thread that Ctrl-C could stop."""
        plain = self.outcome.conjugate and not design.encoding.contrasts
        return (
            plain
            and self.settings == SearchSettings()
            and design.columns.dense().padded.size <= 2**20
        )

    def _weights(self, design: Design) -> Array | None:
        if self.prior_weights is None:
            return None
        weights: Array = self.prior_weights.reindex(design.names, fill_value=1.0).to_numpy(float)
        if not weights.any():
            raise InputError("prior_weights is 0 for every usable gene. Allow at least one.")
        return weights

    def solve(self, design: Design, stop: Stop) -> tuple[Findings, Effort, Notes]:
        weights = self._weights(design)
        columns, outcome = design.columns.dense(), self.outcome_in(design)
        outcome.check(columns)
        samples, candidates = design.effective_samples, len(design.names)
        effort = selection_effort(self.settings, samples, candidates, outcome.conjugate)

        def search(outcome: Outcome) -> Findings:
            scorer = outcome.scorer(columns, effort.max_size, stop)
            return Searcher(scorer, self.settings, effort).run(design.seed, weights=weights)

        # The other likelihoods hold whatever the genes' distributions. This one needs normal noise.
        if outcome.conjugate and not outcome.paper:
            rest = columns.adjusted(outcome.values)[1]
            if _far_from_normal(rest):
                found = search(replace(outcome, values=normal_response(rest)))
                best = columns.matrix[found.members[0][found.members[0] >= 0]].T
                if _far_from_normal(rest - best @ np.linalg.lstsq(best, rest, rcond=None)[0]):
                    return found, effort, (NORMAL_SCORES,)
        return search(outcome), effort, ()

    def predictors(
        self, design: Design, findings: Findings, also: Array, stop: Stop
    ) -> tuple[Average, Blend | None]:
        """The average keeps the data of the genes in `also`, and of a signature's pool."""
        if not self.dense:
            return self._average(design, findings, also), None
        labellings = [np.arange(len(design.rows))]
        if self.groups is not None:
            labellings.append(self.groups[design.rows])
        if design.strata is not None and np.median(np.bincount(design.strata)) <= MATCHED_SET:
            labellings.append(design.strata)
        units = joined_groups(labellings) if len(labellings) > 1 else labellings[0]
        units = units if units.max() + 1 >= FOLDS else labellings[0]
        weights = self._weights(design)
        prior = np.ones(len(design.names)) if weights is None else weights
        blend = Blend.learn(design, self._average(design, findings), units, prior, stop)
        pool = np.argsort(-blend.by_variable(blend.signal), kind="stable")[:POOL]
        also = np.append(also, pool)
        if (spreads := log_spreads(design)) is not None:
            also = np.append(also, np.argsort(spreads, kind="stable")[:REFERENCE_GENES])
        return self._average(design, findings, also[prior[also] > 0]), blend

    def _average(self, design: Design, findings: Findings, also: Array | None = None) -> Average:
        """The list keeps its exact weights, and the sweeps stand in for all other models.

        Setting `window` or `max_models` asks for the paper's average, over the list alone.
        """
        members, weights = findings.members, findings.weights
        outside = findings.states[findings.unlisted]
        if len(outside) and self.settings.window is None and self.settings.max_models is None:
            share = min(len(outside) / len(findings.states), 1 - 1 / len(findings.states))
            thinned = outside[:: -(-len(outside) // MAX_UNLISTED)]
            visits = Counter(map(tuple, thinned.tolist()))
            members = np.vstack([members, list(visits)])
            shares = [share * count / len(thinned) for count in visits.values()]
            weights = np.append(weights * (1 - share), shares)
        return Average.of(design, self.outcome_in(design), members, weights, also)


def pose(arguments: Mapping[str, Any]) -> Problem:
    """From the arguments of a public function."""
    given, settings = arguments.get, group(SearchSettings, arguments)
    preparation = group(Preparation, arguments, gaps=Gaps.MEAN, network=False, strata=None)
    top_variable, prior_weights = preparation.top_variable, given("prior_weights")
    if given("y") is None:
        raise InputError("The response y is missing. Give one value for each sample.")
    by_sample: Any = {
        role: given(role) for role in ("covariates", "strata", "candidates", "groups")
    }
    joined = join(given("X"), response=given("y"), **by_sample, folds=given_folds(given("folds")))
    table, sheets = joined.table, joined.sheets
    if "response" not in sheets:
        raise InputError("The response y is empty. Give one value for each sample.")
    outcome, said = as_outcome(sheets["response"], given("family"), given("positive"))
    table = table.noting(*said)
    columns = min(len(table.names), top_variable if isinstance(top_variable, int) else 2**62)
    require_memory(
        DENSE_BYTES * columns * len(table.samples),
        given("memory"),
        "This search",
        "Set top_variable= lower.",
    )
    if prior_weights is not None:
        prior_weights, notes = checked_weights(
            prior_weights, table.names, table.samples, table.naming
        )
        table = table.noting(*notes)
    covariates = covariate_table(sheets.get("covariates"), sheets.get("strata"))
    if covariates is not None and "strata" in sheets:
        preparation = replace(preparation, strata=covariates.names[-1])
    as_published = settings.paper or settings.window is not None or settings.max_models is not None
    return Problem(
        table,
        outcome,
        covariates,
        None if "groups" not in sheets else pd.factorize(sheets["groups"].iloc[:, 0])[0],
        None if "folds" not in sheets else pd.factorize(sheets["folds"].iloc[:, 0], sort=True)[0],
        settings,
        preparation,
        prior_weights,
        not as_published if given("dense") is None else bool(given("dense")),
        given("positive"),
    )
