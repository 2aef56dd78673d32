"""A delimited text file, or a spreadsheet, becomes a grid of named columns."""

import bz2
import csv
import gzip
import io
import lzma
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from gnet._types import FilePath
from gnet.errors import InputError, listing, optional
from gnet.inputs.table import check_size
from gnet.readers.layout import SPACES, Layout, decimal_mark, find_layout, split

MAX_FILE_BYTES = 20e9
MAX_LINE = 2**26  # characters
HEAD_LINES, HEAD_CHARACTERS = 60, 50_000  # the layout is judged on the first of either
MISSING = ("", "na", "n/a", "nan", "null", "#n/a", "<na>", "#num!", "#div/0!", "#value!")
MISSING_NUMBER = (*MISSING, "none", "-", "--", "–", "—", ".", "?")
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
BINARY_KINDS = {
    b"\x89HDF": "an HDF5 file, such as .h5, .h5ad or .loom",
    b"PK\x03\x04": "a zip archive, such as an .xlsx workbook or a saved .gnet result",
    b"\x1f\x8b": "compressed with gzip, as .gz and R's .rds files are",
    b"\xfd7zXZ": "compressed with xz",
    b"BZh": "compressed with bzip2",
    b"PAR1": "a Parquet file",
    b"ARROW1": "an Arrow or Feather file",
    b"\xd0\xcf\x11\xe0": "an old Office file, such as .xls",
    b"RDX": "R data, which R can read and pass to gnet",
    b"X\n\0\0": "an R object, which R can read and pass to gnet",
    b"\x93NUMPY": "a NumPy array",
    b"%PDF": "a PDF document",
    b"\x89PNG": "a PNG image",
    b"BAM\x01": "a BAM file of reads, which must be counted first",
}
_DAMAGED = (gzip.BadGzipFile, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def read_line(file: IO[str]) -> str:
    """A carriage return inside quotes is part of a value, and does not end the line."""
    line = file.readline(MAX_LINE)
    while line.endswith("\r") and line.count('"') % 2 and (more := file.readline(MAX_LINE)):
        line += more
    return line


@dataclass(frozen=True)
class Source:
    path: Path
    sheet: Any = None

    @classmethod
    def at(cls, path: FilePath, sheet: Any = None, folder: bool = False) -> "Source":
        if not isinstance(path, str) and not hasattr(path, "__fspath__"):
            raise InputError(f"Expected a file name, not {type(path).__name__}.")
        found = Path(path).expanduser()
        if not (found.is_file() or (folder and found.is_dir())):
            raise InputError(f"There is no file '{path}'. Check the path.")
        if found.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"'{path}' is past the limit of 20 GB. Filter it first.")
        return cls(found, sheet)

    def __str__(self) -> str:
        return f"'{self.path}'"

    @property
    def extension(self) -> str:
        compressed = self.path.suffix.lower() in _OPENERS
        return (self.path.with_suffix("") if compressed else self.path).suffix.lower()

    @contextmanager
    def opened(self) -> Iterator[IO[str]]:
        try:
            if self.extension in (".xlsx", ".xlsm", ".xls"):
                yield io.StringIO(self._spreadsheet)
                return
            opener = _OPENERS.get(self.path.suffix.lower(), open)
            with opener(self.path, "rt", encoding="utf-8-sig", newline="") as file:
                yield file
        except UnicodeDecodeError:
            raise self._not_text() from None
        except _DAMAGED as error:
            raise InputError(f"{self} is damaged or cut short ({error}). Get it again.") from error
        except (csv.Error, pd.errors.ParserError) as error:
            raise InputError(
                f"{self} is not a regular table ({str(error).strip()}). Check that line for a "
                "stray separator or quote."
            ) from error

    def _not_text(self) -> InputError:
        with _OPENERS.get(self.path.suffix.lower(), open)(self.path, "rb") as file:
            start = file.read(4096)
        kind = next((kind for magic, kind in BINARY_KINDS.items() if start.startswith(magic)), None)
        wide = start.startswith((b"\xff\xfe", b"\xfe\xff"))  # UTF-16
        if kind is None and not wide and re.search(rb"[\0-\x08]", start):
            kind = "a binary file, of a kind that gnet does not read"
        if kind is None:
            return InputError(
                f"{self} is not UTF-8 text. Save it as UTF-8 (in Excel, 'CSV UTF-8')."
            )
        return InputError(f"{self} is {kind}. Give it its own extension, or save a table as CSV.")

    @cached_property
    def sheets(self) -> dict[str, list[tuple[Any, ...]]]:
        """A workbook's rows, by sheet."""
        if self.extension == ".xls":
            raise InputError(f"{self} is in Excel's old format. Save it as .xlsx.")
        try:
            book = optional("openpyxl", "formats").load_workbook(self.path, True, data_only=True)
        except (*_DAMAGED, KeyError, SyntaxError) as error:
            raise InputError(f"{self} is not a readable workbook ({error}).") from error
        with closing(book):
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # programs understate them
            return {sheet.title: list(sheet.values) for sheet in book.worksheets}

    @cached_property
    def _spreadsheet(self) -> str:
        """The sheet as tab-separated text, so that one parser serves both."""
        filled = [title for title, rows in self.sheets.items() if any(map(any, rows))]
        if (len(filled) > 1) if self.sheet is None else (self.sheet not in self.sheets):
            raise InputError(f"{self} has the sheets {listing(filled)}. Name one with sheet=.")
        text = io.StringIO()
        for title in filled if self.sheet is None else [self.sheet]:
            width = max(map(len, self.sheets[title]), default=0)
            rows = ([*row, *[None] * (width - len(row))] for row in self.sheets[title])
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
        return text.getvalue()

    def first_line(self) -> str:
        with self.opened() as file:
            return file.readline(100)

    def head(self, skip: int = 0) -> list[str]:
        lines: list[str] = []
        with self.opened() as file:
            for _ in range(skip):
                read_line(file)
            count = size = 0
            while count < HEAD_LINES and (size < HEAD_CHARACTERS or count < 5):
                if not (line := read_line(file)) or len(lines) > 100_000:
                    break
                if len(line) >= MAX_LINE or "\0" in line:
                    raise self._not_text()
                lines.append(line)
                if line.strip() and not line.startswith("#"):
                    count, size = count + 1, size + len(line)
        return lines

    def layout(self, skip: int = 0, separator: str | None = None) -> Layout:
        lines = ["\n"] * skip + self.head(skip)
        fields = max((max(map(line.count, "\t,;")) for line in lines), default=0)
        check_size(0, fields, 0, str(self))
        with self.opened():  # for its messages
            return find_layout(lines, str(self), separator)


def read_grid(
    source: Source, layout: Layout, is_text: Callable[[int], bool], *, header: bool = True
) -> pd.DataFrame:
    """Columns numbered from 0. Text columns are exact; the others are numbers if they can be."""
    width = max([len(layout.header), *map(len, layout.rows)])
    text = [place for place in range(width) if is_text(place)]

    def read(**options: Any) -> pd.DataFrame:
        with source.opened() as file, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            for _ in range(layout.header_line + header):
                read_line(file)
            return pd.read_csv(
                file,
                sep=r"\s+" if layout.separator == SPACES else layout.separator,
                header=None,
                names=range(width),
                decimal=layout.decimal if layout.separator != "," else ".",
                dtype=dict.fromkeys(text, str),
                skipinitialspace=layout.separator != "\t",
                **options,
            )

    grid = read(na_filter=len(text) < width)
    # NA is a gene's name too. Telling pandas so for each column would triple the time.
    exact = (
        read(na_filter=False) if len(text) < width and grid[text].isna().any(axis=None) else grid
    )
    for place in text:
        grid[place] = exact[place].fillna("").astype(str).str.strip()
    last = grid[len(layout.header) - 1]
    if width > len(layout.header) or (last.isna() | (last == "")).any():
        _check_row_lengths(source, layout)
    return grid.iloc[:, : len(layout.header)] if width > len(layout.header) else grid


def _check_row_lengths(source: Source, layout: Layout) -> None:
    """A row with too few or too many fields would put its values under the wrong names."""
    named = max(place for place, name in enumerate(layout.header) if name) + 1
    with source.opened() as file:
        for number, line in enumerate(iter(lambda: read_line(file), ""), 1):
            if number <= layout.header_line + 1 or line.count('"') % 2 or line.startswith("#"):
                continue
            fields = split(line, layout.separator)
            if any(fields[len(layout.header) :]) or (len(fields) < named and any(fields[1:])):
                raise InputError(
                    f"Line {number} of {source} has {len(fields)} fields, and the header has "
                    f"{len(layout.header)}. Is the file cut short, or a separator out of place?"
                )


def as_numbers(column: pd.Series, layout: Layout, source: Source) -> tuple[pd.Series, pd.Series]:
    """The column's numbers, and the cells that are neither a number nor a missing value."""
    text = column.astype(object).where(column.notna(), "").map(str).str.strip()
    text = text.str.replace("−", "-").mask(text.str.lower().isin(MISSING_NUMBER), "")
    written = text[[isinstance(cell, str) for cell in column]].tolist()
    if layout.decimal == "," or decimal_mark(written, layout.separator, str(source)) == ",":
        if odd := [cell for cell in written if re.fullmatch(r"-?\d+\.[\d.,]+", cell)]:
            raise InputError(
                f"{source} has decimal commas, and also '{odd[0]}'. Use one decimal mark, and "
                "no thousands separators."
            )
        text = text.str.replace(",", ".")
    numbers = pd.to_numeric(text.mask(text == ""), errors="coerce").astype(np.float64)
    return numbers, column[numbers.isna() & (text != "")]
