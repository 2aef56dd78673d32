"""GEO series matrices: sample annotations in lines that start with '!', then a table."""

from collections import defaultdict

import pandas as pd

from gnet.errors import InputError
from gnet.readers.layout import split
from gnet.readers.matrices import Parsed, Roles, parse_text
from gnet.readers.text import Source, read_line

TABLE_BEGIN, TABLE_END = "!series_matrix_table_begin", "!series_matrix_table_end"


def is_series_matrix(first_line: str) -> bool:
    return first_line.lower().lstrip('"').startswith(("!series_", "!sample_"))


def _preamble(source: Source) -> list[str]:
    lines = []
    with source.opened() as file:
        for line in iter(lambda: read_line(file), ""):
            lines.append(line)
            if line.startswith(TABLE_BEGIN):
                return lines
    raise InputError(f"{source} looks like a GEO series matrix but has no table. Get it again.")


def parse_series_matrix(source: Source) -> Parsed:
    skip = len(_preamble(source))
    if any(line.startswith(TABLE_END) for line in source.head(skip)[:2]):
        raise InputError(
            f"The GEO series matrix {source} has an empty table: it holds sample annotations and "
            "no expression values, as is usual for sequencing. Read the counts from the series' "
            "supplementary files; read_samples reads the annotations from this one."
        )
    table = parse_text(source, source.layout(skip, "\t"), Roles(row_names=True, header=True)).table
    if table.index[-1] != TABLE_END:
        raise InputError(f"{source} is cut short: its table has no end. Get it again.")
    return Parsed(table.iloc[:-1], "rows")


def sample_annotations(source: Source) -> pd.DataFrame:
    """As text. A characteristic such as 'Sex: male' becomes a column of its own.

    In a series of two channels, its name ends in _ch1 or _ch2.
    """
    columns: dict[str, dict[int, str]] = defaultdict(dict)
    lines = _preamble(source)
    two_channels = any(line.startswith("!Sample_characteristics_ch2") for line in lines)
    for line in lines:
        if line.startswith("!Sample_"):
            key, *cells = split(line.removeprefix("!Sample_"), "\t")
            for sample, cell in enumerate(cells):
                name, value = key, cell
                if key.startswith("characteristics") and ":" in cell:
                    name, _, value = (part.strip() for part in cell.partition(":"))
                    name += key.removeprefix("characteristics") * two_channels
                if value:
                    earlier = columns[name].get(sample)
                    columns[name][sample] = value if earlier is None else f"{earlier}; {value}"
    if "geo_accession" not in columns:
        raise InputError(f"{source} has no !Sample_geo_accession line. Get it again from GEO.")
    sheet = pd.DataFrame(columns).sort_index().fillna("")
    return sheet.set_index("geo_accession").rename_axis("sample")
