"""The public readers, and the table of formats. Each format's own module does the parsing."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from gnet._types import FilePath
from gnet.declaration.methods import public
from gnet.errors import InputError, one_of, optional, suggestion
from gnet.inputs.names import Naming, symbol_column, tidy_names
from gnet.inputs.table import check_size
from gnet.notes import announce
from gnet.readers import cells, gct, geo, matrices, sheets
from gnet.readers.layout import Layout
from gnet.readers.matrices import Parsed, Roles
from gnet.readers.text import Source

FEATURECOUNTS = ["geneid", "chr", "start", "end", "strand", "length"]


@dataclass(frozen=True)
class Format:
    matrix: Callable[[Source, Roles, str | None], Parsed]  # the last is `genes_in`
    samples: Callable[[Source], pd.DataFrame] | None = None  # if it describes them itself
    genes: Callable[[Source], pd.DataFrame | None] | None = None
    has_layers: bool = False


def _parquet(source: Source, names: str | None = None) -> pd.DataFrame:
    with cells.reading(source, "Parquet file"):
        size = optional("pyarrow.parquet", "formats").read_metadata(source.path)
        check_size(0, 0, size.num_rows * size.num_columns, str(source))
        table: pd.DataFrame = pd.read_parquet(source.path)
    if names is not None and names not in (*table.columns, table.index.name):
        raise InputError(f"{source} has no column '{names}'. {suggestion(names, table.columns)}")
    # What filtering leaves of pandas' row numbers names nothing.
    if names is None and table.index.dtype.kind == "i" and not table.index.name and table.shape[1]:
        first = table.columns[0]
        if table[first].dtype.kind == "O" or matrices.NAME_HEADER.fullmatch(matrices.plain(first)):
            names = first
    return table.set_index(names).rename(index=str) if names in table else table


def _text(source: Source, roles: Roles, genes_in: str | None) -> Parsed:
    layout = source.layout()
    parsed = matrices.parse_text(source, layout, roles)
    counted = [name.lower() for name in layout.header[:6]] == FEATURECOUNTS
    return replace(parsed, genes_in="rows") if counted else parsed


def _typed(read: Callable[[Source], pd.DataFrame]) -> Callable[[Source], pd.DataFrame]:
    return lambda source: sheets.typed_table(read(source), Layout("\t", [], 0, [], "."), source)


def _described_genes(parsed: Parsed) -> pd.DataFrame:
    table = parsed.table
    return table.loc[~table.index.duplicated(), matrices.annotation_columns(parsed)]


TEXT = Format(_text)
GEO = Format(lambda source, *_: geo.parse_series_matrix(source), _typed(geo.sample_annotations))
GCT = Format(
    lambda source, *_: gct.parse(source),
    _typed(gct.sample_annotations),
    lambda source: _described_genes(gct.parse(source)),
)
PARQUET = Format(lambda source, roles, _: Parsed(_parquet(source, roles.names)), genes=_parquet)
FORMATS = {
    ".parquet": PARQUET,
    ".pq": PARQUET,
    ".mtx": Format(cells.matrix_market, None, cells.tenx_genes, True),
    ".h5": Format(cells.tenx_h5, None, cells.tenx_h5_genes, True),
    ".loom": Format(cells.loom, cells.loom_cells, cells.loom_genes, True),
    ".h5ad": Format(cells.h5ad, cells.h5ad_cells, cells.h5ad_genes, True),
}


def _format_of(source: Source) -> Format:
    if (extension := ".mtx" if source.path.is_dir() else source.extension) in FORMATS:
        return FORMATS[extension]
    first = source.first_line()
    if first.startswith("%%MatrixMarket"):
        return FORMATS[".mtx"]
    return GEO if geo.is_series_matrix(first) else GCT if gct.is_gct(first) else TEXT


@public
def read_matrix(
    path: FilePath,
    genes_in: str | None = None,
    *,
    samples: Any = None,
    names: str | None = None,
    layer: str | None = None,
    sheet: str | None = None,
    row_names: bool | None = None,
    header: bool | None = None,
) -> pd.DataFrame:
    """Read an expression matrix as samples x genes.

    Takes CSV and TSV (compressed too), Excel, Parquet, GCT, GEO series matrices, featureCounts,
    10x folders and .h5, Matrix Market, loom and .h5ad. Sparse data give sparse columns, and a
    container's gene symbols go with them as labels.

    Args:
        genes_in: "rows" or "columns" of the file. It is never guessed: without it, the format or
            `samples` must settle the question.
        samples: A sample sheet, which settles what is in doubt; or a list of the samples to read.
        names: The column that names the rows.
        layer: A layer of a loom or .h5ad file, "raw" for the latter's raw, or a 10x feature type
            or genome.
        sheet: A sheet of a workbook that has several.
        row_names: Whether the first column names the rows, if its whole numbers leave that open.
        header: Likewise, whether the first row names the columns.

    Example:
        >>> gnet.read_matrix(gnet.datasets.golub_folder() / "expression.csv.gz", "columns").shape
        (38, 3051)
    """
    if genes_in is not None:
        one_of("genes_in", genes_in, ("rows", "columns"))
    source = Source.at(path, sheet, folder=True)
    format = _format_of(source)
    if layer is not None and not format.has_layers:
        raise InputError(f"{source} is of a format without layers. Leave layer out.")
    parsed = format.matrix(source, Roles(names, row_names, header, layer), genes_in)
    if isinstance(samples, str) or hasattr(samples, "__fspath__"):
        samples = read_samples(samples)
    if parsed.genes is not None and source.extension != ".h5ad":  # turned already, whichever way
        genes_in = None
    axis = matrices.orientation(parsed, genes_in, samples, source)
    table, notes = matrices.samples_by_genes(parsed, axis, samples, source)
    check_size(len(table), table.shape[1], 0, str(source))
    symbols = None if parsed.genes is None else symbol_column(parsed.genes)
    table.columns, naming, said = tidy_names(
        table.columns, lambda places: table.iloc[:, places].to_numpy().T, Naming(), symbols
    )
    naming.attach(table)
    if notes := [*notes, *said]:
        table.attrs["gnet_notes"] = tuple(notes)
        announce(*notes)
    return table


def has_sample_annotations(path: FilePath, sheet: str | None) -> bool:
    return _format_of(Source.at(path, sheet, folder=True)).samples is not None


@public
def read_samples(
    path: FilePath, *, names: str | None = None, sheet: str | None = None
) -> pd.DataFrame:
    """Read a sample sheet, indexed by sample name. Names stay text, so 01005 stays 01005.

    Also reads the sample annotations of a GEO series matrix, or a GCT, loom or .h5ad file.

    Args:
        names: The column of sample names. By default the one called 'sample', or else the first.
        sheet: A sheet of a workbook that has several.
    """
    source = Source.at(path, sheet)
    if (format := _format_of(source)) is PARQUET:
        return _parquet(source, names)
    if format.samples is not None:
        return format.samples(source)
    if format is not TEXT:
        raise InputError(f"{source} holds no sample annotations. Give the sample sheet.")
    layout = source.layout()
    text = sheets.read_text_table(source, layout)
    if not len(text):
        raise InputError(f"The sample sheet {source} has a header and no samples. Add a row each.")
    return sheets.typed_table(sheets.index_by_name(text, source, names), layout, source)


@public
def read_annotation(path: FilePath, *, sheet: str | None = None) -> pd.DataFrame:
    """Read a table about genes, such as their symbols, indexed by its first column.

    Of a GCT or featureCounts file, it reads the columns that are not samples; of a single-cell
    container, its table of genes.

    Args:
        sheet: A sheet of a workbook that has several.
    """
    source = Source.at(path, sheet, folder=True)
    if (read := _format_of(source).genes) is not None:
        if (table := read(source)) is None:
            raise InputError(f"{source} has no list of genes beside it. Give that file.")
        return table[~table.index.duplicated()]
    layout = source.layout()
    if layout.header[0].lower() == FEATURECOUNTS[0]:
        table = _described_genes(_text(source, Roles(), None))
        if table.shape[1]:
            return table
    text = sheets.read_text_table(source, layout)
    text = text[~text.iloc[:, 0].duplicated()]
    return sheets.typed_table(text.set_index(text.columns[0]), layout, source)
