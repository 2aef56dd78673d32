"""Writes tables. TSV is exact; in CSV and xlsx, text can never run as a formula."""

import contextlib
import csv
import io
import re
import zipfile
from pathlib import Path
from typing import IO, Any

import pandas as pd

from gnet.errors import InputError, optional

# A spreadsheet shows a cell that starts with an apostrophe as text. Text that already starts
# with apostrophes before such a sign gains one more, so that reading can undo it.
FORMULA = r"'*[=+\-@\t\r]"
PLAIN = ("string", "boolean", "empty")
EXCEL_ROWS = 1_048_575


def _plain(value: Any) -> Any:
    return value if isinstance(value, int | float) else str(value)


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    """Tuples of genes become one cell, and other objects text."""
    joined = table.copy(deep=False)
    for name, column in table.items():
        if len(column) and isinstance(column.iloc[0], tuple):
            joined[name] = [" + ".join(map(str, genes)) for genes in column]
        elif column.dtype.kind not in "biuf" and pd.api.types.infer_dtype(column) not in PLAIN:
            joined[name] = column.astype(object).map(_plain, na_action="ignore")
    return joined


def _guarded(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and re.match(FORMULA, value) else value


def unguarded(column: pd.Series) -> pd.Series:
    return column.str.replace(f"^'(?={FORMULA})", "", regex=True)


def write_delimited(
    table: pd.DataFrame, file: IO[str] | Path, separator: str, header: bool = True
) -> None:
    table = _flat(table)
    if separator == ",":
        for name, column in table.items():
            if column.dtype.kind == "O" and any(_guarded(v) is not v for v in column.unique()):
                table[name] = column.astype(object).map(_guarded)
        table = table.rename(columns=_guarded)
    # The csv module leaves a carriage return unquoted, where it would end the line.
    texts = (v for _, c in table.items() if c.dtype.kind == "O" for v in c.unique())
    broken = any("\r" in str(text) for text in (*table.columns, *texts))
    quoting = csv.QUOTE_NONNUMERIC if broken else csv.QUOTE_MINIMAL
    table.to_csv(
        file, sep=separator, index=False, header=header, lineterminator="\n", quoting=quoting
    )


def write_workbook(sheets: dict[str, pd.DataFrame], path: Path) -> None:
    openpyxl = optional("openpyxl", "formats")
    if any(len(table) > EXCEL_ROWS for table in sheets.values()):
        raise InputError(f"A spreadsheet holds {EXCEL_ROWS:,} rows. Write .tsv, or use top().")
    flat = {title: _flat(table) for title, table in sheets.items()}
    for table in flat.values():
        texts = (v for _, c in table.items() if c.dtype.kind == "O" for v in c.unique())
        for text in (*table.columns, *texts):
            if openpyxl.cell.cell.ILLEGAL_CHARACTERS_RE.search(str(text)):
                raise InputError(f"A spreadsheet cannot hold {text!r}. Rename it, or write .tsv.")
    book = openpyxl.Workbook(write_only=True)

    def cell(sheet: Any, value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = openpyxl.cell.WriteOnlyCell(sheet, value)
        text.data_type = "s"
        return text

    try:
        for title, table in flat.items():
            sheet = book.create_sheet(title)
            sheet.append([cell(sheet, str(name)) for name in table.columns])
            for row in table.itertuples(index=False):
                sheet.append([cell(sheet, value) for value in row])
        content = io.BytesIO()
        # book.save would leave its archive open after a failure.
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            optional("openpyxl.writer.excel", "formats").ExcelWriter(book, archive).save()
    except Exception as error:  # OSError, or lxml's own
        for sheet in book.worksheets:  # or each would complain when it is collected
            for close in (sheet.close, sheet._writer.close if sheet._writer else int):
                with contextlib.suppress(Exception):
                    close()
        raise OSError(f"Cannot write the workbook ({error}). Free some disk space.") from error
    path.write_bytes(content.getvalue())
