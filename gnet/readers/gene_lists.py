"""Lists of genes, such as regulators."""

import re
from collections.abc import Collection
from typing import Any

from gnet._types import FilePath
from gnet.declaration.methods import public
from gnet.errors import InputError, InterpretationWarning, listing
from gnet.notes import Note, announce
from gnet.readers.layout import NUMBER, split
from gnet.readers.matrices import plain
from gnet.readers.text import Source

# The likeliest first. "TF" and "Tf" alone are transferrin.
HEADERS = (
    r"(\w+_)?symbols?",
    r"(genes?|tfs|regulators?|targets?)|(genes?|tfs?|regulators?|targets?)_?(name|id|symbol)|names?|x",
)
REMARK = re.compile(r"\s*#|```|sep=")


def _rank(name: str) -> int:
    return next(
        (i for i, known in enumerate(HEADERS) if re.fullmatch(known, plain(name))), len(HEADERS)
    )


def _rows(source: Source) -> list[list[str]]:
    with source.opened() as file:
        lines = [line for line in file if line.strip(' \t\r\n,;"') and not REMARK.match(line)]
    marks = {"\t": "\t", ";": ";", ",": ",", '" "': " "}  # the last is R's write.table
    separator = next((s for mark, s in marks.items() if lines and mark in lines[-1]), "\t")
    if len(lines) > 1 and all(re.fullmatch(r"\d+ \S+\s*", line) for line in lines[1:]):
        separator = " "  # and with quote = FALSE
    rows = [split(line, separator) for line in lines]
    while len(rows) > 2 and " " in rows[0][0] and not any(rows[0][1:]) and _rank(rows[0][0]) > 1:
        del rows[0]  # a title
    if len(rows) > 2 and len(rows[1]) > 1 and min(map(_rank, rows[1])) < min(map(_rank, rows[0])):
        del rows[0]  # the upper of two headers
    if len(rows) == 1:
        return [[cell] for cell in rows[0]]
    if rows and len(rows[0]) == len(rows[-1]) - 1 and rows[-1][-1]:  # R's short header
        rows[0] = ["", *rows[0]]
    return rows


def _word_over_numbers(cells: list[str]) -> bool:
    return not NUMBER.fullmatch(cells[0]) and all(map(NUMBER.fullmatch, cells[1:]))


def _likeliest(columns: list[list[str]], known: set[str], source: Source) -> list[str]:
    """The first that is much like the data's genes; failing that, the one with the best header."""
    numbers = [str(i) for i in range(1, len(columns[0]))] if columns else []
    columns = [cells for cells in columns if cells[1:] != numbers] or columns
    shares = [len(known & set(cells)) / len(set(cells)) for cells in columns]
    matching = [c for c, share in zip(columns, shares, strict=True) if share > max(shares) / 2]
    if any(cells[1:] != matching[0][1:] for cells in matching):
        heads = listing(cells[0] for cells in matching)
        text = (
            f"Several columns of {source} hold genes ({heads}), and the first was taken. Choose "
            "another with read_genes(path, column=...)."
        )
        announce(Note(text, InterpretationWarning))

    def doubt(cells: list[str]) -> tuple[int, bool]:
        rank = 1 if plain(cells[0]) in ("tf", "source") else _rank(cells[0])
        return rank, rank == len(HEADERS) and len(set(cells)) <= len(cells) / 2 + 0.5

    return matching[0] if matching else min(columns, key=doubt, default=[""])


@public
def read_genes(
    path: FilePath, *, column: str | None = None, among: Collection[Any] | None = None
) -> list[str]:
    """Read a list of genes, such as regulators: one a line, one line of them, or a table's column.

    Args:
        column: The header of the column to take.
        among: The data's genes. The column that matches them is taken.
    """
    source = Source.at(path)
    rows = _rows(source)
    width = max(map(len, rows), default=0)
    columns = [[row[place] if place < len(row) else "" for row in rows] for place in range(width)]
    known = set(map(str, () if among is None else among))
    if column is not None and not (columns := [c for c in columns if c[0] == column]):
        raise InputError(
            f"{source} has no column '{column}'. It has {listing(rows[0] if rows else ())}."
        )

    cells = _likeliest(columns, known, source)
    headed = column is not None or any(_rank(name) < len(HEADERS) for name in [*rows, [""]][0])
    headed |= width > 1 and (cells[0] == "TF" or any(map(_word_over_numbers, columns)))
    headed &= cells[0] not in known and len(cells) > 1
    if not (genes := [name for name in cells[headed:] if name]):
        raise InputError(f"{source} names no genes. Give one name a line.")
    return list(dict.fromkeys(genes))
