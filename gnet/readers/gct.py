"""GCT 1.2 and 1.3: a table with columns about the genes and, in 1.3, rows about the samples."""

import re
from dataclasses import replace

import pandas as pd

from gnet.errors import InputError
from gnet.inputs.table import check_size
from gnet.readers.layout import split
from gnet.readers.matrices import Parsed, Roles, parse_text
from gnet.readers.text import Source


def is_gct(first_line: str) -> bool:
    return bool(re.match(r"#1\.[23]\b", first_line))


def _sizes(source: Source) -> list[int]:
    """Genes, samples, columns about the genes, and rows about the samples."""
    sizes = [int(word) for word in re.findall(r"\d+", "".join(source.head()[1:2]))]
    if len(sizes) not in (2, 4):
        raise InputError(
            f"Line 2 of the GCT file {source} must give its numbers of rows and columns."
        )
    check_size(sizes[1], sizes[0], sizes[0] * sizes[1], str(source))
    return [*sizes, 1, 0][:4]


def parse(source: Source) -> Parsed:
    genes, samples, descriptions, sample_rows = _sizes(source)
    layout = source.layout(2, "\t")
    layout = replace(
        layout, header_line=layout.header_line + sample_rows, rows=layout.rows[sample_rows:]
    )
    parsed = parse_text(source, layout, Roles(row_names=True, header=True), descriptions)
    table = parsed.table
    if table.shape != (genes, samples + descriptions):
        raise InputError(
            f"{source} declares {genes} genes and {samples} samples, but holds {len(table)} and "
            f"{table.shape[1] - descriptions}. Is it cut short? If not, correct line 2."
        )
    return Parsed(table, "rows", faults=parsed.faults)


def sample_annotations(source: Source) -> pd.DataFrame:
    """As text."""
    _, samples, descriptions, sample_rows = _sizes(source)
    with source.opened() as file:
        rows = [split(file.readline(), "\t") for _ in range(3 + sample_rows)][2:]
    cells = {row[0]: (row[1 + descriptions :] + [""] * samples)[:samples] for row in rows if row}
    sheet = pd.DataFrame(cells)
    return sheet.set_index(sheet.columns[0]).rename_axis("sample")
