"""Lists of genes, such as regulators."""

import re
from collections.abc import Collection
from typing import Any

from gnet._types import FilePath
from gnet.declaration.methods import public
from gnet.errors import InputError, listing
from gnet.readers.layout import NUMBER, split
from gnet.readers.matrices import plain
from gnet.readers.text import Source

# The likeliest first. "TF" and "Tf" alone are transferrin.
HEADERS = (
    r"(\w+_)?symbols?",
    r"(genes?|tfs|regulators?|targets?)|(genes?|tfs?|regulators?|targets?)_?(name|id|symbol)|names?|x",
)


def _rank(name: str) -> int:
    return next(
        (i for i, known in enumerate(HEADERS) if re.fullmatch(known, plain(name))), len(HEADERS)
    )


def _rows(source: Source) -> list[list[str]]:
    with source.opened() as file:
        lines = [line for line in file if line.strip(' \t\r\n,;"') and line.lstrip()[0] != "#"]
    marks = {"\t": "\t", ";": ";", ",": ",", '" "': " "}  # the last is R's write.table
    separator = next((s for mark, s in marks.items() if lines and mark in lines[-1]), "\t")
    if len(lines) > 1 and all(re.fullmatch(r"\d+ \S+\s*", line) for line in lines[1:]):
        separator = " "  # and with quote = FALSE
    rows = [split(line, separator) for line in lines]
    while len(rows) > 2 and " " in rows[0][0] and not any(rows[0][1:]) and _rank(rows[0][0]) > 1:
        del rows[0]  # a title
    if len(rows) == 1:
        return [[cell] for cell in rows[0]]
    if rows and len(rows[0]) == len(rows[-1]) - 1 and rows[-1][-1]:  # R's short header
        rows[0] = ["", *rows[0]]
    return rows


def _word_over_numbers(cells: list[str]) -> bool:
    return not NUMBER.fullmatch(cells[0]) and all(map(NUMBER.fullmatch, cells[1:]))


@public
def read_genes(
    path: FilePath, *, column: str | None = None, among: Collection[Any] | None = None
) -> list[str]:
    """Read a list of genes, such as regulators: one a line, one line of them, or a table's column.

    Args:
        column: The header of the column to take.
        among: The data's genes. The column that holds most of them is taken.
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

    def evidence(cells: list[str]) -> tuple[int, int, bool]:
        numbered = cells[1:] == [str(i) for i in range(1, len(cells))] and len(cells) > 1
        distinct = len(set(cells)) > len(cells) / 2 + 0.5 and not numbered
        return len(known & set(cells)) * (not numbered), -_rank(cells[0]), distinct

    cells = max(columns, key=evidence, default=[""])
    headed = column is not None or any(_rank(name) < len(HEADERS) for name in [*rows, [""]][0])
    headed |= width > 1 and (cells[0] == "TF" or any(map(_word_over_numbers, columns)))
    headed &= cells[0] not in known and len(cells) > 1
    if not (genes := [name for name in cells[headed:] if name]):
        raise InputError(f"{source} names no genes. Give one name a line.")
    return list(dict.fromkeys(genes))
