"""Reads the response, and chooses its family. Nothing else looks at a family's name."""

import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import InputError, InterpretationWarning, listing, one_of
from gnet.families.classes import Classes, Logistic, Multinomial
from gnet.families.linear import Linear
from gnet.families.outcome import Outcome
from gnet.families.survival import Cox
from gnet.inputs.containers import MAX_LEVELS, as_table, code_column
from gnet.notes import Note, Notes

FAMILIES = ("linear", "logistic", "multinomial", "cox")
EVENT = {"1", "true", "yes", "event", "dead", "deceased", "died", "death"}
CENSORED = {"0", "false", "no", "censored", "alive", "living"}
NO_START_TIMES = "Start-stop times, for late entry or changing covariates, are not supported."
_ALIASES = {"gaussian": "linear", "binomial": "logistic"}


def as_classes(name: Any, codes: Array, levels: tuple[Any, ...]) -> Classes:
    return (Logistic if len(levels) == 2 else Multinomial)(name, codes, levels)


def as_outcome(frame: pd.DataFrame, family: str | None, positive: Any) -> tuple[Outcome, Notes]:
    if family is not None:
        family = one_of("family", _ALIASES.get(family, family), FAMILIES)
    if frame.shape[1] == 2 and family in (None, "cox"):
        return _survival(frame, positive), ()
    if frame.shape[1] == 1 and family != "cox":
        outcome = _single(frame.iloc[:, 0], family)
    else:
        raise InputError(
            f"The response has {frame.shape[1]} column(s). Give one, or for survival "
            "(family='cox') two: the time, and whether the event was seen."
            + f" {NO_START_TIMES}"
            * (frame.shape[1] == 3)
        )
    if positive is not None:
        return _predicting(outcome, positive), ()
    return outcome, () if family is not None else _doubts(outcome)


def coded_like(fitted: Outcome, frame: pd.DataFrame, positive: Any) -> Outcome:
    """New samples' response, with the fitted one's family and classes."""
    if frame.shape[1] != fitted.as_numbers().shape[1]:
        raise InputError(
            f"The response has {frame.shape[1]} column(s). Give it as for the fit, "
            f"{fitted.description}."
        )
    if frame.shape[1] == 2:
        return _survival(frame, positive)
    name, levels = frame.columns[0], fitted.levels
    if not levels:
        return Linear(name, as_table(frame, "y").recoded({})[0])
    against_rest = levels[0] == f"not {levels[1]}"
    codes = as_table(frame, "y").recoded({name: levels}, [name] * against_rest)[0]
    return type(fitted)(name, np.nan_to_num(codes).astype(np.intp), levels)


def _doubts(outcome: Outcome) -> Notes:
    """About a family that was chosen for the user."""
    distinct, sizes = np.unique(outcome.values, return_counts=True)
    if len(outcome.levels) > 2 and (sizes == 1).any():
        lone = listing(outcome.levels[code] for code in distinct[sizes == 1])
        text = (
            f"Only one sample of '{outcome.name}' is {lone}. If that is a slip, correct it: it "
            f"makes {len(distinct)} classes."
        )
    elif (
        not outcome.levels
        and len(distinct) <= min(10, sizes.sum() / 3)
        and not (distinct % 1).any()
    ):
        text = (
            f"'{outcome.name}' holds {len(distinct)} whole numbers, and is fitted as a quantity. "
            "If they are class codes, give family='multinomial'."
        )
    else:
        return ()
    return (Note(text, InterpretationWarning),)


def _spelling(label: Any) -> str:
    return unicodedata.normalize("NFKC", str(label)).casefold().strip(" .,;'\"\t\u200b")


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
    spellings = pd.Series(np.bincount(codes), levels).sort_values() if levels else pd.Series()
    if (
        column.dtype != "category"
        and (alike := spellings.index.map(_spelling).duplicated("last")).any()
    ):
        raise InputError(
            f"The label {spellings.index[alike][0]!a} of '{name}' differs from another only "
            f"in letter case, spaces, a dot or its Unicode form: {listing(levels, 12)}. Spell each "
            "class one way, or make the column categorical if they do differ."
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


def _is_event(label: Any) -> bool | None:
    """cBioPortal writes 1:DECEASED."""
    word = _spelling(label).partition(":")[0].removesuffix(".0")
    return True if word in EVENT else False if word in CENSORED else None


def _survival(frame: pd.DataFrame, positive: Any) -> Outcome:
    """`positive` is the value of the second column that means the event."""
    names = list(frame.columns)
    coded = [code_column(column) for _, column in frame.items()]
    if (coded[0][1] or np.isin(coded[0][0], (0, 1)).all()) and not (
        coded[1][1] or np.isin(coded[1][0], (0, 1)).all()
    ):
        names, coded = names[::-1], coded[::-1]
    (time, time_levels), (event, levels) = coded
    if time_levels or not (np.isfinite(time) & (time >= 0)).all():
        raise InputError(f"The survival time '{names[0]}' must be a number of at least 0.")
    distinct, codes = np.unique(event, return_inverse=True)
    labels = levels or tuple(distinct.tolist())
    seen = [_is_event(label) for label in labels]
    if len(labels) > 2 and None in seen:
        raise InputError(
            f"A survival time's event has two values, and '{names[1]}' holds {listing(labels)}. "
            "Competing risks are not supported: for one cause's hazard, code that cause 1 and all "
            f"else 0. {NO_START_TIMES}"
        )
    if positive is not None:
        seen = [
            label == positive or _spelling(label).removesuffix(".0") == _spelling(positive)
            for label in labels
        ]
    if None in seen or (positive is not None and not any(seen)):
        raise InputError(
            f"A response of two columns is a survival time and an event, and '{names[1]}' holds "
            f"{listing(labels)}. Name the value that means the event with positive= (--positive), "
            "or code it 1, and a censored time 0."
        )
    if not any(seen):
        raise InputError(f"Every time is censored: '{names[1]}' is never 1. There is no outcome.")
    return Cox(names[0], time, event=np.array(seen, float)[codes])
