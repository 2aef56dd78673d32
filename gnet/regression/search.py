"""One response's search, then its inclusion probabilities. Arrays in, arrays out."""

from dataclasses import dataclass

import numpy as np

from gnet._types import Array
from gnet.notes import Notes
from gnet.regression.settings import MAX_SWEEPS, Effort, SearchSettings
from pyx_core import search
from pyx_core.explorer import Explorer
from pyx_core.inclusion import InclusionSampler
from pyx_core.scorer import Scorer

DEFAULT_EVALUATIONS = {"sss": 5_000_000, "mc3": 300_000}


@dataclass(frozen=True)
class Findings:
    members: Array  # the list, best first: a row a model, filled up with -1
    log_marginal: Array
    log_posterior: Array
    visits: Array
    inclusion: Array
    effect: Array  # the posterior mean of a signed strength
    error: float  # the largest Monte Carlo standard error of `inclusion`
    states: Array  # the model after each Gibbs sweep
    unlisted: Array  # which of those are not in the list
    empty_log_posterior: float
    restart_bests: Array
    trace: Array
    evaluations: int  # of the search, without the sweeps
    notes: Notes = ()

    @property
    def weights(self) -> Array:
        weights: Array = np.exp(self.log_posterior - self.log_posterior[0])
        return weights / float(weights.sum())

    @property
    def empty_chance(self) -> float:
        listed = max(1 - self.unlisted.mean(), 1 / len(self.states))
        odds = np.exp(self.empty_log_posterior - self.log_posterior[0])
        return float(min(1, odds * self.weights[0] * listed))

    @property
    def full_chance(self) -> float:
        """How probable it is that the model has max_size predictors."""
        return float((self.states[:, -1] >= 0).mean())


class Searcher:
    """Holds the kernels' memory, so that many responses can reuse it."""

    def __init__(self, scorer: Scorer, settings: SearchSettings, effort: Effort) -> None:
        self.settings, self.effort = settings, effort
        self.explorer = Explorer(scorer, effort.max_models, effort.window)
        sweeps = min(MAX_SWEEPS, 2 * max(effort.min_sweeps, effort.max_steps))
        self.sampler = InclusionSampler(self.explorer, sweeps)

    def run(
        self, seed: int, number: int = 0, barred: int = -1, weights: Array | None = None
    ) -> Findings:
        explorer, settings, effort = self.explorer, self.settings, self.effort
        explorer.start(seed, number, settings.prior == "sparse", barred, weights)
        budget = settings.evaluations or DEFAULT_EVALUATIONS.get(settings.method)
        bests = np.empty(0)
        if budget is not None:
            explorer.budget = budget
        if settings.method == "bmss":
            restarts = effort.restarts if budget is None else settings.restarts or 100_000
            bests = search.bmss(explorer, restarts, effort.stage1, effort.stage2, effort.patience)
        else:
            getattr(search, settings.method)(explorer)
        evaluations = explorer.evaluations
        one_mode = len(bests) > 1 and np.ptp(bests) < 1e-4 and explorer.models.count < 50
        # Under a budget the sweeps may not add to the list, or searches could not be compared.
        inclusion, effect, error, empty, states = self.sampler.run(
            effort.chains,
            effort.min_sweeps,
            effort.max_steps,
            effort.tolerance,
            not one_mode,
            budget is None,
        )
        if budget is None and settings.stage2 is None:
            search.polish(explorer, effort.stage2, 0)
        return Findings(
            *explorer.models.export(effort.max_size),
            inclusion,
            effect,
            error,
            states,
            explorer.models.lacks(states),
            empty,
            bests,
            explorer.trace,
            evaluations,
        )
