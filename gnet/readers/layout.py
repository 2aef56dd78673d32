"""Finds the separator, the header and the decimal mark in the first lines of a text table."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from gnet.errors import InputError

SPACES = " "
SEPARATORS = ("\t", ";", ",", "|", SPACES)
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
COMMA_NUMBER = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+")


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]  # one name a field; "" above the row names of R's short header
    header_line: int  # counted from 0
    rows: list[list[str]]  # the first ones below the header
    decimal: str


def split(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == SPACES else line.rstrip("\r\n")
    fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [field.strip() for field in fields]


def _width(rows: list[list[str]]) -> tuple[int, float]:
    """The commonest number of fields, and the share of the rows that have about that many."""
    counts = Counter(len(row) for row in rows)
    width = max(counts, key=lambda count: (counts[count], count))
    return width, sum(counts[width + offset] for offset in (-1, 0) if width + offset > 1) / len(
        rows
    )


def _separator(lines: list[str]) -> str:
    """Tabs if they fit, and spaces if nothing else does. Between the others, numbers decide."""
    fits: dict[str, tuple[float, int]] = {}
    for separator in SEPARATORS:
        if not any(separator in line for line in lines[len(lines) // 2 :]) or (
            fits and separator == SPACES
        ):
            continue
        rows = [split(line, separator) for line in lines]
        width, share = _width(rows[len(rows) // 2 :])
        if width > 1 and share >= 0.5:
            numbers = sum(bool(NUMBER.fullmatch(cell)) for row in rows[-3:] for cell in row[:50])
            fits[separator] = _width(rows)[1], numbers
            if separator == "\t":
                break
    return max(fits, key=fits.__getitem__, default="\t")


def _is_header(fields: list[str], line: str, width: int, following: list[list[str]]) -> bool:
    filled = sum(map(bool, fields))
    if line.startswith(("#", "!")) and any(row[0][:1] == line[0] for row in following[:1]):
        return False
    if filled == 1 and width > 1:  # a title, unless it heads the one column beside the row names
        return width == 2 and (not fields[0] or (len(fields) == 1 and line.startswith('"')))
    return len(fields) >= width - 1 and filled >= min(width - 1, max(2, 0.6 * width))


def _ambiguous(cell: str, source: str) -> InputError:
    return InputError(
        f"In {source}, the mark in '{cell}' could be for decimals or thousands. Save the numbers "
        "without thousands separators, and all with a decimal point or all without."
    )


def decimal_mark(cells: list[str], separator: str, source: str) -> str:
    with_point = [cell for cell in cells if "." in cell and NUMBER.fullmatch(cell)]
    # No program writes both 2.000 and 35 for decimals.
    digits = [len(cell) for cell in cells if cell.isdigit()]
    mixed = max(digits, default=0) in (2, 3) and len(digits) > len(with_point)
    padded = [cell for cell in with_point if cell.endswith("0")]
    if padded and mixed and all(THOUSANDS.fullmatch(c.replace(".", ",")) for c in with_point):
        raise _ambiguous(padded[0], source)
    with_comma = [cell for cell in cells if COMMA_NUMBER.fullmatch(cell)]
    if not with_comma or with_point:
        return "."
    if all(map(THOUSANDS.fullmatch, with_comma)) and (
        separator == "," or sum(cell.isdigit() for cell in cells) > len(with_comma) / 10
    ):
        raise _ambiguous(with_comma[0], source)
    return ","


def find_layout(lines: list[str], source: str, separator: str | None = None) -> Layout:
    filled = [(number, line) for number, line in enumerate(lines) if line.strip(' \t\r\n,;|"')]
    if not filled:
        raise InputError(f"{source} is empty. Give a table with a header row.")
    # A licence in remarks can be longer than the table.
    body = [line for _, line in filled if line[0] != "#"] or [line for _, line in filled]
    separator = separator or _separator(body)
    rows = [split(line, separator) for _, line in filled]
    width = _width([split(line, separator) for line in body[len(body) // 2 :]])[0]
    used = max(max((i for i, cell in enumerate(row) if cell), default=0) + 1 for row in rows[-9:])
    for place, (number, line) in enumerate(filled):
        header, below = rows[place], rows[place + 1 :]
        # With spaces between the fields, a title is told from the header by its length alone.
        wordy = separator == SPACES and len(header) > width
        # cBioPortal's sheets begin with several remarks as wide as the table.
        remark = (
            line[0] == "#"
            and place
            and filled[place - 1][1][0] == "#"
            and len(rows[place - 1]) == len(header) > 1
        )
        if not wordy and not remark and _is_header(header, line, min(width, used), below):
            if len(header) == width - 1 and any(len(row) == width and row[-1] for row in below):
                header = ["", *header]
            cells = [cell for row in below for cell in row[1:200]]
            return Layout(separator, header, number, below, decimal_mark(cells, separator, source))
    raise InputError(f"{source} has no header row that fits its {width} columns. Add one.")
