"""Sample sheets and other small tables, read as text and then typed column by column."""

import re
from typing import Any

import pandas as pd

from gnet.errors import InputError, listing
from gnet.readers.layout import Layout
from gnet.readers.matrices import plain
from gnet.readers.text import MISSING, Source, as_numbers, read_grid

SAMPLE_HEADER = re.compile(r"samples?(_?(id|name))?")
_TRUTH = {"true": True, "false": False}


def read_text_table(source: Source, layout: Layout, header: bool = True) -> pd.DataFrame:
    """Without blank rows and columns, remarks, and repeats of the header."""
    grid = read_grid(source, layout, lambda _: True, header=header).fillna("")
    filled = grid != ""
    remark = grid[0].str.match("#|```") & ~filled.iloc[:, 1:].any(axis=1)
    grid = grid[filled.any(axis=1) & ~remark]
    if header:
        grid = grid[(grid != layout.header).any(axis=1)].set_axis(layout.header, axis=1)
    return grid.loc[:, (grid.columns != "") | filled.any().to_numpy()].reset_index(drop=True)


def typed(column: pd.Series, layout: Layout, source: Source) -> Any:
    """Numbers, booleans or text. Codes with leading zeros stay text."""
    gaps = column.str.lower().isin(MISSING)
    present = column[~gaps]
    if len(present) and present.str.lower().isin(list(_TRUTH)).all():
        return column.str.lower().map(_TRUTH).astype("boolean" if gaps.any() else bool)
    if not present.str.fullmatch(r"0\d+").any():
        numbers, words = as_numbers(column, layout, source)
        if not len(words) and (numbers.count() or not len(present)):
            whole = column.str.fullmatch(r"-?\d{1,15}").all()
            return numbers.astype("int64") if whole else numbers
    return column.mask(gaps)


def typed_table(text: pd.DataFrame, layout: Layout, source: Source) -> pd.DataFrame:
    if not text.columns.is_unique:
        twice = listing(text.columns[text.columns.duplicated()])
        raise InputError(f"{source} has two columns named {twice}. Rename one.")
    columns = {name: typed(column, layout, source).array for name, column in text.items()}
    return pd.DataFrame(columns, text.index)


def index_by_name(text: pd.DataFrame, source: Source, column: str | None) -> pd.DataFrame:
    """By the given column, else by one called 'sample', else by the first."""
    if column is not None and column not in text:
        raise InputError(f"{source} has no column '{column}'. It has {listing(text.columns, 12)}.")
    likely = [name for name in text.columns if SAMPLE_HEADER.fullmatch(plain(name))]
    likely = [name for name in likely if text[name].ndim == 1 and text[name].is_unique]
    numbered = text.iloc[:, 0].tolist() == [str(i + 1) for i in range(len(text))]
    unnamed_first = text.columns[0] == "" and not numbered
    place = list(text.columns).index(
        column or ("" if unnamed_first else [*likely, text.columns[0]][0])
    )
    names = pd.Index(text.iloc[:, place], name=text.columns[place] or None)
    if not names.is_unique or "" in names:
        which = listing(names[names.duplicated()]) if not names.is_unique else "an empty name"
        raise InputError(
            f"The names in column '{text.columns[place]}' of {source} must be unique and filled "
            f"in, but there is {which}{' twice' * (not names.is_unique)}. Correct that, or put "
            "the column that names the samples first, or choose it with names=."
        )
    return text.iloc[:, [i for i in range(text.shape[1]) if i != place]].set_axis(names)
