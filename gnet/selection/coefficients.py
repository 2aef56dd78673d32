"""Model-averaged coefficients, in the units of the data."""

from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.layout import columns_of
from gnet.inputs.design import Design
from gnet.selection.averaging import Average, quantiles

INTERCEPT = "(intercept)"


def _terms(design: Design) -> tuple[list[Any], Array]:
    """The terms' names, and the matrix from (intercept, covariate basis, columns) to them.

    A category's terms compare each level with its first.
    """
    encoding, adjustment = design.encoding, design.adjustment
    fixed = 1 + design.basis.shape[1]
    identity = np.eye(fixed + len(encoding.scale))
    per_unit = identity[fixed:] / encoding.scale[:, None]
    intercept = identity[0]
    names: list[Any] = []
    rows: list[Array] = []

    def add(name: Any, levels: tuple[Any, ...], effects: Array) -> Array:
        names.extend(f"{name}[{level}]" for level in levels[1:])
        rows.extend(effects[1:] - effects[0])
        return np.asarray(effects[0])

    if adjustment is not None:
        slopes = adjustment.whitening @ (identity[1:fixed] - encoding.slopes.T @ per_unit)
        intercept = intercept - adjustment.centre @ slopes
        for name in adjustment.names:
            levels = adjustment.levels.get(name, ())
            if levels:
                intercept = intercept + add(name, levels, slopes[: len(levels)])
            else:
                names.append(name)
                rows.append(slopes[0])
            slopes = slopes[max(1, len(levels)) :]
    for variable, name in enumerate(encoding.names):
        if variable in encoding.contrasts:
            effects = encoding.contrasts[variable] @ per_unit[columns_of(encoding.extra, variable)]
            intercept = intercept + add(name, encoding.levels[name], effects)
        else:
            intercept = intercept - encoding.centre[variable] * per_unit[variable]
            names.append(name)
            rows.append(per_unit[variable])
    return [INTERCEPT, *names], np.array([intercept, *rows])


def averaged_coefficients(average: Average) -> pd.DataFrame:
    names, mapping = _terms(average.design)
    fixed = np.arange(1 + average.design.basis.shape[1])
    first: Any = 0.0
    second: Any = 0.0
    inclusion = np.zeros(len(names))
    for weight, model in zip(average.weights, average.draws, strict=True):
        used = mapping[:, np.append(fixed, len(fixed) + model.columns)]
        mean = model.coefficients.mean(axis=0)
        spread = model.coefficients - mean
        covariance = np.einsum("dac,dbc->cab", spread, spread) / len(spread)
        first = first + weight * (used @ mean)
        variance = ((used @ covariance) * used).sum(axis=2).T
        second = second + weight * (variance + (used @ mean) ** 2)
        inclusion += weight * used.any(axis=1)
    classes = first.shape[1]
    table = pd.DataFrame(
        {"mean": first.ravel(), "sd": np.sqrt(np.maximum(second - first**2, 0)).ravel()},
        pd.Index(names, name="term").repeat(classes),
    )
    if classes > 1:
        table.insert(0, "class", list(average.outcome.levels) * len(names))
    order = np.argsort(-inclusion.repeat(classes).round(9), kind="stable")
    table = table.iloc[order[inclusion.repeat(classes)[order] > 0]]
    return table if average.outcome.has_intercept else table.drop(INTERCEPT)


def effect_sizes(average: Average, genes: pd.Index, level: float) -> pd.DataFrame:
    """Of the covariates and these genes, each over the models that have it."""
    design, outcome = average.design, average.outcome
    (names, mapping), known = _terms(design), 1 + design.basis.shape[1]
    adjustment, wanted = design.adjustment, np.zeros(mapping.shape[1], bool)
    wanted[known + columns_of(design.encoding.extra, design.names.get_indexer(genes))] = True
    covariate = mapping[:, :known].any(axis=1)
    shown = np.where(covariate, np.arange(len(names)) > 0, mapping[:, wanted].any(axis=1))
    if adjustment is not None and adjustment.strata is not None:
        shown &= ~pd.Index(names).astype(str).str.startswith(f"{adjustment.strata}[")
    values, present, mapping = [], [], mapping[shown]
    for model in average.draws:
        used = mapping[:, np.append(np.arange(known), known + model.columns)]
        values.append(outcome.effect_size(used @ model.coefficients))
        present.append(np.tile(used.any(axis=1), (len(model.coefficients), 1)))
    drawn, weights = np.concatenate(values), np.vstack(present).T * average.draw_weights
    rows = []
    for term, (place, own) in enumerate(zip(np.flatnonzero(shown), weights, strict=True)):
        if inclusion := own.sum():
            levels = [0.5, (1 - level) / 2, (1 + level) / 2]
            found = quantiles(drawn[own > 0, term].T, own[own > 0] / inclusion, levels)
            for number, bounds in enumerate(np.transpose(found), 1):
                label = outcome.levels[number] if outcome.levels else None
                rows.append((names[place], label, *bounds, min(round(inclusion, 9), 1.0)))
    columns = ["term", "class", outcome.effect_name, "lower", "upper", "inclusion"]
    table = pd.DataFrame(rows, columns=columns).set_index("term")
    table = table.sort_values("inclusion", ascending=False, kind="stable")
    return table if len(outcome.levels) > 2 else table.drop(columns="class")
