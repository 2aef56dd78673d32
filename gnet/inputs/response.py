"""Reads the response, and chooses its family. Nothing else looks at a family's name."""

from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import InputError, listing, one_of
from gnet.families.classes import Classes, Logistic, Multinomial
from gnet.families.linear import Linear
from gnet.families.outcome import Outcome
from gnet.families.survival import Cox
from gnet.inputs.containers import MAX_LEVELS, code_column

FAMILIES = ("linear", "logistic", "multinomial", "cox")
_ALIASES = {"gaussian": "linear", "binomial": "logistic"}


def as_classes(name: Any, codes: Array, levels: tuple[Any, ...]) -> Classes:
    return (Logistic if len(levels) == 2 else Multinomial)(name, codes, levels)


def as_outcome(frame: pd.DataFrame, family: str | None, positive: Any) -> Outcome:
    if family is not None:
        family = one_of("family", _ALIASES.get(family, family), FAMILIES)
    if frame.shape[1] == 2 and family in (None, "cox"):
        outcome = _survival(frame)
    elif frame.shape[1] == 1 and family != "cox":
        outcome = _single(frame.iloc[:, 0], family)
    else:
        raise InputError(
            f"The response has {frame.shape[1]} column(s). Give one, or for survival "
            "(family='cox') two: the time, and whether the event was seen."
        )
    return outcome if positive is None else _predicting(outcome, positive)


def _single(column: pd.Series, family: str | None) -> Outcome:
    name = column.name
    values, levels = code_column(column)
    if np.isinf(values).any():
        row = column.index[np.isinf(values)][0]
        raise InputError(f"The response is infinite in row '{row}'. Correct it or mark it missing.")
    distinct, codes = np.unique(values, return_inverse=True)
    if len(distinct) < 2:
        raise InputError(
            f"The response '{name}' is constant: it has only one class or value, "
            f"'{column.iloc[0]}'. Include samples that differ in it."
        )
    if column.dtype != "category" and len({str(v).lower().strip() for v in levels}) < len(levels):
        raise InputError(
            f"Classes of '{name}' differ only in letter case or spaces: {listing(levels, 12)}. "
            "Spell each one way, or make the column categorical if they do differ."
        )
    if family is None:
        family = "logistic" if len(distinct) == 2 else "multinomial" if levels else "linear"
    if family == "linear":
        if len(levels) > 2:
            raise InputError(f"A linear model needs numbers, and '{name}' holds {listing(levels)}.")
        return Linear(name, values)
    levels = levels or tuple(pd.unique(column.infer_objects().sort_values()).tolist())
    if len(levels) > (2 if family == "logistic" else MAX_LEVELS):
        raise InputError(
            f"'{name}' has {len(levels)} different values ({listing(levels)}), too many for "
            f"family='{family}'. Leave family out, and gnet picks the one that fits."
        )
    return (Logistic if family == "logistic" else Multinomial)(name, codes, levels)


def _predicting(outcome: Outcome, positive: Any) -> Outcome:
    """Make `positive` the second of two classes; of more, set it against the rest."""
    levels = outcome.levels
    if not levels:
        raise InputError(f"positive= names a class, but the response is {outcome.family}. Omit it.")
    spelled = {str(positive).lower(), f"{positive}.0"}
    matches = [code for code, level in enumerate(levels) if level == positive] or [
        code for code, level in enumerate(levels) if str(level).lower() in spelled
    ]
    if len(matches) != 1:
        raise InputError(
            f"positive='{positive}' is not a class of '{outcome.name}'. "
            f"Choose from {listing(levels, 12)}."
        )
    chosen = levels[matches[0]]
    other = levels[1 - matches[0]] if len(levels) == 2 else f"not {chosen}"
    values = (outcome.values == matches[0]).astype(np.intp)
    return Logistic(outcome.name, values, (other, chosen))


def _survival(frame: pd.DataFrame) -> Outcome:
    (time, time_levels), (event, event_levels) = (code_column(c) for _, c in frame.items())
    names = list(frame.columns)
    if np.isin(time, (0, 1)).all() and not np.isin(event, (0, 1)).all():
        time, time_levels, event, event_levels = event, event_levels, time, time_levels
        names.reverse()
    if time_levels or not (np.isfinite(time) & (time >= 0)).all():
        raise InputError(f"The survival time '{names[0]}' must be a number of at least 0.")
    if event_levels and set(event_levels) <= {False, True}:
        event = np.array(event_levels, float)[event.astype(int)]
    elif event_levels or not np.isin(event, (0, 1)).all():
        raise InputError(
            f"A response of two columns is a survival time and an event. '{names[1]}' must be 1 "
            "or True where the event was seen, and 0 or False where the time is censored."
        )
    if not event.any():
        raise InputError(f"Every time is censored: '{names[1]}' is never 1. There is no outcome.")
    return Cox(names[0], time, event=event)
