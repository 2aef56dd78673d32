"""Draws from a dependency network: builds the sampler, runs its chains, and checks the draws."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.layout import columns_of
from gnet.dependency.regressions import Regressions
from gnet.errors import DivergenceError, InputError, ReliabilityWarning, listing, whole
from gnet.families.diagnostics import effective_sample_size, r_hat
from gnet.inputs.design import Design
from gnet.notes import Note, announce
from gnet.regression.engine import Job
from gnet.running.batches import Execution, ranges, run_batches, span
from gnet.running.resources import require_memory
from pyx_core.gibbs import GibbsSampler
from pyx_core.stop import Stop

WRONG_LEVEL = 1e6  # counts as this far from a clamp
POOL = 256  # coefficient draws for each model of a discrete variable
LEAST_WEIGHT = 1e-4  # of a model that the sampler uses
BOUND = 25.0  # standard deviations that no single value may pass
MOST_SPREAD, MOST_MEDIAN_SPREAD = 5.0, 2.0  # of a variable's draws, relative to the data


@dataclass(frozen=True)
class Schedule:
    draws: int
    chains: int
    burn_in: int
    thin: int
    long: bool

    @classmethod
    def of(
        cls, draws: int, burn_in: int | None, thin: int | None, chains: int | None, sweeps: int
    ) -> "Schedule":
        draws = whole("draws", draws, 1, 10**8)
        if burn_in is None and thin is None and chains is None:
            return cls(draws, draws, 0, whole("sweeps", sweeps, 1, 10**9), False)
        return cls(
            draws,
            1 if chains is None else whole("chains", chains, 1, draws),
            2500 if burn_in is None else whole("burn_in", burn_in, 0, 10**9),
            100 if thin is None else whole("thin", thin, 1, 10**9),
            True,
        )

    @property
    def each(self) -> int:
        return -(-self.draws // self.chains)


def _conditionals(
    design: Design, job: Job, found: Regressions, batch: range, stop: Stop
) -> list[Any]:
    """For each target, the name of the sampler's method that takes it, and its arguments."""
    column_of = np.append(columns_of(design.encoding.extra, np.flatnonzero(job.prior.own >= 0)), -1)
    # Hidden factors follow the regulators among the predictors, and all columns in a chain's state.
    regulators = np.count_nonzero(job.prior.own >= 0)
    factors = design.columns.count + np.arange(job.predictors.variables - regulators)
    column_of = np.insert(column_of, regulators, factors)
    linear, targets, rows = (
        job.linear_scorer(stop),
        job.responses.variables[span(batch)],
        found.model_rows,
    )
    made: list[Any] = []
    for row, target, cross in zip(
        batch, targets.tolist(), job.shared().crosses(targets), strict=True
    ):
        weights = found.model_weight[rows[row]]
        weights = weights[weights >= min(LEAST_WEIGHT, weights[0])]
        members = found.members[rows[row]][: len(weights)]
        if target not in design.discrete:
            unit = job.turn_to(linear, target, cross)
            columns, mean, root, shape, scale = linear.posteriors(members)
            parameters = column_of[columns], unit * mean, root, shape, unit**2 * scale
            made.append(("add_linear", target, weights, *parameters))
            continue
        outcome, pairs = job.outcome(target), [POOL // 2] * len(members)
        drawn = outcome.draws(job.predictors.dense(), members, pairs, design.seed)
        width = max(1, *(len(model.columns) for model in drawn))
        columns, classes = np.full((len(drawn), width), -1), drawn[0].coefficients.shape[2]
        pool = np.zeros((len(drawn), POOL, 1 + design.basis.shape[1] + width, classes))
        for i, model in enumerate(drawn):
            columns[i, : len(model.columns)] = column_of[model.columns]
            pool[i, :, : model.coefficients.shape[1]] = model.coefficients
        own = columns_of(design.encoding.extra, target)
        coding = design.coding(target) / design.encoding.scale[own]
        made.append(("add_discrete", target, weights, columns, pool, own, coding))
    return made


def _sampler(
    design: Design, job: Job, found: Regressions, clamped: Any, execution: Execution
) -> GibbsSampler:
    job = replace(job, table_bytes=0).fitted_to(Execution(1))
    job.shared(execution)
    parts = run_batches(
        lambda batch, stop: _conditionals(design, job, found, batch, stop),
        ranges(len(job.responses.variables), 64),
        execution,
        "Posteriors",
    )
    sampler = GibbsSampler(len(job.responses.variables))
    for method, target, *arguments in (conditional for part in parts for conditional in part):
        if target not in clamped:
            getattr(sampler, method)(target, *arguments)
    return sampler


def _clamp(design: Design, variable: int, value: Any, rows: Array) -> Array:
    """Own columns x rows: the centred values that mean `value` in the data."""
    name = design.names[variable]
    if variable in design.discrete:
        levels = design.discrete[variable].levels
        matches = [i for i, level in enumerate(levels) if value in (level, str(level))]
        if not matches:
            raise InputError(f"'{name}' cannot be {value!r}. Choose from {listing(levels, 12)}.")
        return np.tile(design.coding(variable)[matches[0]][:, None], len(rows))
    number = pd.to_numeric(value, errors="coerce") if isinstance(value, str) else value
    if not isinstance(number, Real) or not np.isfinite(float(number)):
        raise InputError(f"'{name}' is a number, so it cannot be given as {value!r}.")
    values = np.full((1, len(rows)), float(number))
    values = design.transform.apply(values, design.names[[variable]], design.depth[rows])
    return np.asarray(values - design.encoding.centre[variable])


def _starts(design: Design, clamps: dict[int, Any], count: int, seed: int) -> Array:
    """Measured samples to start from: any, or those nearest to the clamps."""
    everyone = np.arange(len(design.samples))
    distance = np.zeros(len(everyone))
    for variable, value in clamps.items():
        own = design.take(np.array([variable]))
        measured = own.encoding.unadjusted(own.matrix, design.basis)
        gap = (measured - _clamp(design, variable, value, everyone)) / own.encoding.scale[:, None]
        distance += (
            WRONG_LEVEL * (abs(gap) > 1e-6).any(axis=0)
            if variable in design.discrete
            else gap[0] ** 2
        )
    nearest_fifth = distance <= np.quantile(distance, 0.2, method="higher")
    near = np.flatnonzero(nearest_fifth & (distance < distance.min() + WRONG_LEVEL / 2))
    rng = np.random.default_rng(seed)
    return np.concatenate([rng.permutation(near) for _ in range(-(-count // len(near)))])[:count]


def _diverged(design: Design, size: Array, what: str, schedule: Schedule) -> DivergenceError:
    worst = np.argsort(-np.nan_to_num(size[: len(design.names)], nan=np.inf))[:5]
    shorter = "Leave out burn_in, thin and chains" if schedule.long else "Lower sweeps"
    return DivergenceError(
        f"The Gibbs sampler diverged: {listing(design.names[worst])} {what}. The regressions do "
        f"not fit together into one distribution. {shorter}, so that each draw is a short run from "
        "a measured sample; or learn the network with prior='sparse' and a smaller max_size."
    )


def sample(
    design: Design,
    job: Job,
    found: Regressions,
    schedule: Schedule,
    given: Any,
    seed: int,
    execution: Execution,
    raw: bool = False,
) -> pd.DataFrame:
    """`raw` leaves the draws on the scale of `Design.adjusted_frame`."""
    encoding = design.encoding
    if given is not None and not hasattr(given, "items"):
        raise InputError("given must map variables to values, such as {'LN': 1}.")
    given = {} if given is None else dict(given.items())
    clamps = {design.locate(name, "given variable"): value for name, value in given.items()}
    require_memory(48 * schedule.draws * len(encoding.scale), None, "Sampling", "Take fewer draws.")
    rows = _starts(design, clamps, schedule.chains, seed)
    offsets = design.basis[rows] @ (encoding.slopes / encoding.scale[:, None]).T
    states = np.ascontiguousarray(design.columns.block(rows).T)
    for variable, value in clamps.items():
        own = columns_of(encoding.extra, variable)
        states[:, own] = (
            _clamp(design, variable, value, rows).T / encoding.scale[own] - offsets[:, own]
        )
    extended = job.responses.columns
    factors = extended.rows(np.arange(len(design.names), extended.variables))[:, rows].T
    allowance = max([1.0, *(np.abs(states[:, list(clamps)]).max(axis=0))])
    states, offsets = (
        np.ascontiguousarray(np.hstack(p)) for p in ([states, factors], [offsets, 0 * factors])
    )
    fixed = np.ascontiguousarray(design.columns.fixed[:, rows].T)
    bound = max(BOUND, 4 * float(np.abs(states).max()))
    sampler = _sampler(design, job, found, clamps, execution)

    def run(chains: range, stop: Stop) -> Array:
        own, steps = span(chains), (schedule.burn_in, schedule.thin, schedule.each)
        draws, failed = sampler.run(
            states[own], fixed[own], offsets[own], *steps, bound, seed, chains.start, stop
        )
        if failed >= 0:
            what = f"ran off towards {bound:.0f} standard deviations"
            raise _diverged(design, np.abs(states[own][failed]), what, schedule)
        return draws[..., : design.columns.count]

    batches = ranges(schedule.chains, 1 if schedule.long else 16)
    by_chain = np.concatenate(run_batches(run, batches, execution, "Chains"))
    draws = by_chain.reshape(-1, by_chain.shape[2])[: schedule.draws]
    spread = np.sqrt(np.mean(draws**2, axis=0)) / allowance
    if len(draws) >= 20 and (spread.max() > MOST_SPREAD or np.median(spread) > MOST_MEDIAN_SPREAD):
        raise _diverged(
            design, spread, f"spread up to {spread.max():.1f} times as far as the data", schedule
        )

    rows = rows.repeat(schedule.each)[: len(draws)]
    frame = (design.adjusted_frame if raw else design.decode)(draws.T, rows).reset_index(drop=True)
    for variable, value in clamps.items():
        if variable not in design.discrete:
            frame[design.names[variable]] = float(value)
    order = np.argsort(design.places)
    frame = frame[design.names[order]]
    if design.constants and not raw:
        frame = pd.concat([frame, pd.DataFrame(design.constants, frame.index)], axis=1)
        frame = frame[design.all_names[design.all_names.isin(frame.columns)]]
    frame.attrs["measured_samples"] = design.effective_samples
    if schedule.long:
        frame.attrs |= _diagnostics(by_chain[:, :, order], design.names[order])
    return frame


def _diagnostics(by_chain: Array, names: pd.Index) -> dict[str, Any]:
    mixing = r_hat(by_chain)
    if by_chain.shape[1] >= 50 and len(stuck := names[mixing > 1.2]):
        text = f"The chains have not mixed for {listing(stuck)} (R-hat above 1.2). Raise thin."
        announce(Note(text, ReliabilityWarning))
    return {
        "chains": len(by_chain),
        "r_hat": dict(zip(names, mixing.tolist(), strict=True)),
        "effective_sample_size": dict(
            zip(names, effective_sample_size(by_chain).tolist(), strict=True)
        ),
    }
