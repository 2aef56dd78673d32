"""Responses, covariates and groups join the matrix by sample name."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import (
    InputError,
    InterpretationWarning,
    LeftOutWarning,
    counted,
    listing,
    suggestion,
)
from gnet.inputs.containers import as_table, sheet_of
from gnet.inputs.table import Table
from gnet.notes import Note, left_out

MIN_SAMPLES = 4
MAY_HAVE_GAPS = ("candidates", "traits", "time", "series", "knockouts")


@dataclass(frozen=True)
class Joined:
    table: Table
    sheets: dict[str, pd.DataFrame]  # by role, with the table's rows and no missing values


def _is_unnamed(index: pd.Index) -> bool:
    return bool(index.dtype.kind == "i" and index.equals(pd.RangeIndex(len(index))))


def _named_columns(names: list[Any], data: Any, table: Table, role: str) -> pd.DataFrame:
    sheet = sheet_of(data)
    for name in names:
        if name not in sheet and name not in table.names:
            known = [*sheet.columns, *table.names]
            raise InputError(f"No column '{name}' for the {role}. {suggestion(name, known)}")
    columns = {name: (sheet[name] if name in sheet else table.column(name)).array for name in names}
    return pd.DataFrame(columns, table.samples)


def _column_names(value: Any, table: Table) -> list[Any] | None:
    """A string or integer names a column. So do a list's strings, if not one label a sample."""
    if isinstance(value, str | int):
        return [value]
    if (
        isinstance(value, list | tuple | pd.Index)
        and all(isinstance(item, str) for item in value)
        and len(set(value)) == len(value) != len(table.samples)
    ):
        return list(value)
    return None


def _as_frame(value: Any, role: str) -> tuple[pd.DataFrame, bool]:
    if isinstance(value, pd.Series):
        return value.to_frame(role if value.name is None else value.name), True
    if isinstance(value, pd.DataFrame):
        return value, True
    if isinstance(value, list | tuple) and value and all(isinstance(v, pd.Series) for v in value):
        return pd.concat(value, axis=1), True
    try:
        frame = pd.DataFrame(value)
        if not isinstance(value, np.ndarray) or value.dtype.kind == "O":
            frame = frame.infer_objects()
    except (TypeError, ValueError):
        raise InputError(f"The {role} must hold one value, or one row, for each sample.") from None
    if isinstance(frame.columns, pd.RangeIndex):
        many = frame.shape[1] > 1
        frame.columns = pd.Index([f"{role} {i + 1}" if many else role for i in frame.columns])
    return frame, False


def _rows_of(frame: pd.DataFrame, labelled: bool, table: Table, role: str, numbered: bool) -> Array:
    """For each sample its row in the frame, or -1. `numbered`: X's row numbers are an index."""
    samples, index = table.samples, frame.index.to_flat_index()
    by_name = labelled and not samples.equals(index)
    if by_name and (_is_unnamed(samples) or _is_unnamed(index)):
        # Default row numbers are names only where the other side is a reordering of them.
        by_name = numbered and len(index) == len(samples) and set(index) == set(samples)
    if not by_name:
        if len(frame) != len(samples):
            transposed = " It fits the columns: is X transposed?" * (len(frame) == len(table.names))
            raise InputError(
                f"The input for the {role} has length {len(frame):,}, and the matrix has "
                f"{counted(len(samples), 'sample')} (rows). Give one value, or one row of "
                f"a table, for each sample; or name the samples on both sides.{transposed}"
            )
        return np.arange(len(frame))
    samples, index = samples.astype(str), index.astype(str)
    for side, names in ((role, index), ("matrix", samples)):
        if not names.is_unique:
            raise InputError(
                f"The {side} names a sample twice ({listing(names[names.duplicated()])}), so the "
                "samples cannot be matched. Make the names unique."
            )
    rows: Array = index.get_indexer(samples)
    if (rows < 0).all():
        hint = "Use the same names on both sides; mind leading zeros and letter case."
        if index.isin(table.names.astype(str)).any():
            hint = "They match the other axis, so the matrix is transposed: change genes_in."
        raise InputError(
            f"No sample name of the {role} ({listing(index, 3)}) is in the matrix "
            f"({listing(samples, 3)}). {hint}"
        )
    return rows


def _repeats(column: pd.Series, rows: Array, table: Table) -> bool:
    """Whether the data hold this very column, as in bmss(table, table.y)."""
    if column.name not in table.names:
        return False
    ours, theirs = table.column(column.name)[rows >= 0], column.iloc[rows[rows >= 0]]
    both = ours.notna().to_numpy() & theirs.notna().to_numpy()
    return bool((ours.to_numpy(object)[both] == theirs.to_numpy(object)[both]).all())


def _at(frame: pd.DataFrame, rows: Array, samples: pd.Index) -> pd.DataFrame:
    in_order = np.array_equal(rows, np.arange(len(frame)))
    return (frame if in_order else frame.take(rows)).set_axis(samples)


def _blank_samples(table: Table) -> Array:
    if table.is_sparse or len(table.names) < 2:
        return np.empty(0, int)
    suspects = np.flatnonzero(np.isnan(table.values[0]))
    return np.asarray(suspects[np.isnan(table.values[:, suspects]).all(axis=0)])


def join(data: Any, *, complete: bool = False, least: int = MIN_SAMPLES, **given: Any) -> Joined:
    """Line the given values up with the data, keeping the samples that have all of them.

    A value may also name columns of the data, which then stop being genes, or of an AnnData's
    `obs`. With `complete`, a sample that lacks one is an error.
    """
    table = as_table(data)
    keep = np.ones(len(table.samples), bool)
    found = {}
    consumed: list[Any] = []
    notes: list[Note] = []
    if len(blank := _blank_samples(table)) and not complete:
        notes.append(
            left_out(f"{counted(len(blank), 'sample')} without any value", table.samples[blank])
        )
        keep[blank] = False
    for role, value in given.items():
        if value is None:
            continue
        if (names := _column_names(value, table)) is not None:
            frame, labelled = _named_columns(names, data, table, role), True
            consumed += names
        else:
            frame, labelled = _as_frame(value, role)
        if not frame.shape[1]:
            continue
        rows = _rows_of(frame, labelled, table, role, isinstance(data, pd.DataFrame))
        by_number = _is_unnamed(table.samples) or _is_unnamed(frame.index)
        if by_number and (rows != np.arange(len(rows))).any():
            text = f"Matched the {role} to X by their index, which is in another order."
            notes.append(Note(text, InterpretationWarning))
        if role == "response" and labelled and names is None:
            copies = [name for name, column in frame.items() if _repeats(column, rows, table)]
            notes += [
                Note(f"'{name}' is the response, so it is no candidate.", LeftOutWarning)
                for name in copies
            ]
            consumed += copies
        if not len(frame):
            raise InputError(f"The {role} has no rows. Give one value for each sample.")
        gaps = (rows >= 0) & pd.isna(frame.to_numpy()).any(axis=1)[rows]
        if role in MAY_HAVE_GAPS:
            gaps[:] = False
        for lacking, why in (
            (rows < 0, f"not in the {role}"),
            (gaps, f"with a missing value in the {role}"),
        ):
            if (lacking := lacking & keep).any():
                said = f"{counted(lacking.sum(), 'sample')} {why}"
                if complete:
                    raise InputError(f"{said}: {listing(table.samples[lacking])}. Fill them in.")
                notes.append(left_out(said, table.samples[lacking]))
                keep &= ~lacking
        if np.count_nonzero(rows >= 0) < len(frame) and not complete:
            extra = frame.index.delete(rows[rows >= 0])
            text = f"The matrix lacks {counted(len(extra), 'sample')} of the {role}"
            notes.append(Note(f"{text}: {listing(extra)}.", LeftOutWarning))
        found[role] = frame, rows
    if keep.sum() < least:
        raise InputError(
            f"Too few samples: {keep.sum()} can be used, and gnet needs at least {least}. "
            + " ".join([*notes, "Samples are the rows of X."])
        )
    if consumed and table.names.isin(consumed).any():
        table = table.without(consumed)
    if not keep.all():
        table = table.take_samples(np.flatnonzero(keep))
    sheets = {role: _at(frame, rows[keep], table.samples) for role, (frame, rows) in found.items()}
    if "candidates" in sheets:
        table = table.joined(as_table(sheets.pop("candidates"), "candidates"))
    return Joined(table.noting(*notes), sheets)
