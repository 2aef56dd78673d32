"""One response's search, then its inclusion probabilities. Arrays in, arrays out."""

from dataclasses import dataclass

import numpy as np

from gnet._types import Array
from gnet.regression.settings import MAX_SWEEPS, Effort, SearchSettings
from pyx_core import search
from pyx_core.explorer import Explorer
from pyx_core.inclusion import InclusionSampler
from pyx_core.scorer import Scorer

SPARE_RESTARTS = 24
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
    restart_bests: Array
    trace: Array
    evaluations: int  # of the search, without the sweeps

    @property
    def weights(self) -> Array:
        weights: Array = np.exp(self.log_posterior - self.log_posterior[0])
        return weights / float(weights.sum())

    @property
    def full_chance(self) -> float:
        """How probable it is that the model has max_size predictors."""
        return float((self.states[:, -1] >= 0).mean())


def size_prior(max_size: int) -> Array:
    """Logs, up to a constant. The empty model has four fifths of the mass, so that noise selects
    nothing. Each further predictor halves it, so that a perfect fit gains no idle members."""
    return np.asarray(np.append(2, -np.arange(1, max_size + 1)) * np.log(2))


class Searcher:
    """Holds the kernels' memory, so that many responses can reuse it."""

    def __init__(
        self, scorer: Scorer, settings: SearchSettings, effort: Effort, by_size: bool = True
    ) -> None:
        """Unless `by_size`, a run's weights are independent prior odds."""
        self.settings, self.effort = settings, effort
        self.sizes = None if settings.paper or not by_size else size_prior(effort.max_size)
        self.explorer = Explorer(scorer, effort.max_models, effort.window)
        sweeps = min(MAX_SWEEPS, 2 * max(effort.min_sweeps, effort.max_steps))
        self.sampler = InclusionSampler(self.explorer, sweeps)

    def run(
        self, seed: int, number: int = 0, barred: int = -1, weights: Array | None = None
    ) -> Findings:
        explorer, settings, effort = self.explorer, self.settings, self.effort
        explorer.start(seed, number, self.sizes, barred, weights)
        budget = settings.evaluations or DEFAULT_EVALUATIONS.get(settings.method)
        bests = np.empty(0)
        if budget is not None:
            explorer.budget = budget
        if settings.method == "bmss":
            restarts = effort.restarts if budget is None else settings.restarts or 100_000
            spare = SPARE_RESTARTS * (
                restarts > 1 and not (budget or settings.restarts or settings.paper)
            )
            steps = effort.stage1, effort.stage2, effort.patience
            allowed = min(effort.max_steps, 2**30) * explorer.scorer.variables  # as for the sampler
            bests = search.bmss(explorer, restarts, *steps, spare, allowed)
        else:
            getattr(search, settings.method)(explorer)
        evaluations = explorer.evaluations
        one_mode = len(bests) > 1 and np.ptp(bests) < 1e-4 and explorer.models.count < 50
        # Under a budget the sweeps may not add to the list, or searches could not be compared.
        inclusion, effect, error, states = self.sampler.run(
            effort.chains,
            effort.min_sweeps,
            effort.max_steps,
            effort.tolerance,
            effort.threshold,
            effort.decisive_tolerance,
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
            bests,
            explorer.trace,
            evaluations,
        )
