"""Model-averaged coefficients, in the units of the data."""

from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.layout import columns_of
from gnet.inputs.design import Design
from gnet.selection.averaging import Average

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
