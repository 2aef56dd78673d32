"""The public readers. Each format's own module does the parsing."""

import re
from dataclasses import replace
from typing import Any

import pandas as pd

from gnet._types import FilePath
from gnet.declaration.methods import public
from gnet.errors import InputError, listing, one_of, optional
from gnet.inputs.names import tidy_names
from gnet.inputs.scaling import STREAMED_ABOVE
from gnet.inputs.table import check_size
from gnet.notes import announce
from gnet.readers import geo, matrices, sheets
from gnet.readers.layout import Layout, split
from gnet.readers.matrices import Parsed
from gnet.readers.text import Source

FEATURECOUNTS = ["geneid", "chr", "start", "end", "strand", "length"]
LIST_HEADER = re.compile(
    r"x|names?|symbols?|(genes?|tfs?|regulators?|targets?)(_?(id|name|symbol))?"
)


def _binary(source: Source, read: Any, **options: Any) -> Any:
    try:
        return read(source.path, **options)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{source} is not a readable {source.extension} file: {error}") from error


def _anndata(source: Source, layer: str | None) -> Parsed:
    anndata = optional("anndata", "formats")
    shape = _binary(source, anndata.read_h5ad, backed="r")
    shape.file.close()
    check_size(shape.n_obs, shape.n_vars, 0, str(source))
    data = _binary(source, anndata.read_h5ad)
    matrix = data.X if layer is None else data.layers.get(layer)
    if matrix is None:
        raise InputError(
            f"{source} has no {f'layer {layer!r}' if layer else 'X'}. "
            f"Its layers: {listing(data.layers, 12) or 'none'}."
        )
    if not hasattr(matrix, "tocsc"):
        table = pd.DataFrame(matrix)
    elif data.n_obs * data.n_vars <= STREAMED_ABOVE:
        table = pd.DataFrame(matrix.toarray())
    else:
        matrix = matrix.tocsc()
        column = pd.arrays.SparseArray.from_spmatrix
        table = pd.DataFrame({j: column(matrix[:, [j]]) for j in range(data.n_vars)})
    table.index, table.columns = data.obs_names, data.var_names
    return Parsed(table, "columns")


def _parquet(source: Source) -> pd.DataFrame:
    size = _binary(source, optional("pyarrow.parquet", "formats").read_metadata)
    check_size(0, 0, size.num_rows * size.num_columns, str(source))
    table: pd.DataFrame = _binary(source, pd.read_parquet)
    if isinstance(table.index, pd.RangeIndex) and table.shape[1]:
        first = table.columns[0]
        if table[first].dtype.kind == "O" or matrices.NAME_HEADER.fullmatch(matrices.plain(first)):
            return table.set_index(first).rename(index=str)
    return table


def _gct(source: Source, head: list[str]) -> Parsed:
    sizes = [int(word) for word in re.findall(r"\d+", "".join(head[1:2]))]
    if len(sizes) not in (2, 4):
        raise InputError(
            f"Line 2 of the GCT file {source} must give its numbers of rows and columns."
        )
    genes, samples, descriptions, sample_rows = [*sizes, 1, 0][:4]
    check_size(samples, genes, samples * genes, str(source))
    layout = source.layout(2, "\t")
    layout = replace(
        layout, header_line=layout.header_line + sample_rows, rows=layout.rows[sample_rows:]
    )
    table = matrices.parse_text(source, layout, True, described=descriptions).table
    if table.shape != (genes, samples + descriptions):
        raise InputError(
            f"{source} declares {genes} genes and {samples} samples, but holds {len(table)} and "
            f"{table.shape[1] - descriptions}. Is it cut short? If not, correct line 2."
        )
    return Parsed(table, "rows")


def _parquet_matrix(source: Source) -> Parsed:
    return Parsed(_parquet(source))


FORMATS = {".parquet": _parquet_matrix, ".pq": _parquet_matrix}


def _parse(source: Source, layer: str | None = None, row_names: bool | None = None) -> Parsed:
    if source.extension == ".h5ad":
        return _anndata(source, layer)
    if layer is not None:
        raise InputError(f"Only .h5ad files have layers, and {source} is not one. Leave layer out.")
    if source.extension in FORMATS:
        return FORMATS[source.extension](source)
    first = source.first_line()
    if geo.is_series_matrix(first):
        return geo.parse_series_matrix(source)
    if re.match(r"#1\.[23]\b", first):
        return _gct(source, source.head())
    layout = source.layout()
    parsed = matrices.parse_text(source, layout, row_names)
    counted = [name.lower() for name in layout.header[:6]] == FEATURECOUNTS
    return replace(parsed, genes_in="rows") if counted else parsed


@public
def read_matrix(
    path: FilePath,
    genes_in: str | None = None,
    *,
    samples: Any = None,
    layer: str | None = None,
    sheet: str | None = None,
    row_names: bool | None = None,
) -> pd.DataFrame:
    """Read an expression matrix as samples x genes.

    Takes CSV and TSV (compressed too), Excel, Parquet, GCT, GEO series matrices, featureCounts
    and .h5ad.

    Args:
        genes_in: "rows" or "columns" of the file. It is never guessed: without it, the format or
            `samples` must settle the question.
        samples: A sample sheet, or sample names.
        layer: A layer of an .h5ad file, in place of X.
        sheet: A sheet of a workbook that has several.
        row_names: Whether the first column names the rows, if its whole numbers leave that open.

    Example:
        >>> gnet.read_matrix(gnet.datasets.golub_folder() / "expression.csv.gz", "columns").shape
        (38, 3051)
    """
    if genes_in is not None:
        one_of("genes_in", genes_in, ("rows", "columns"))
    source = Source.at(path, sheet)
    parsed = _parse(source, layer, row_names)
    if isinstance(samples, str) or hasattr(samples, "__fspath__"):
        samples = read_samples(samples)
    axis = matrices.orientation(parsed, genes_in, samples, source)
    table, notes = matrices.samples_by_genes(parsed, axis, source)
    check_size(len(table), table.shape[1], 0, str(source))
    table.columns, said = tidy_names(table.columns, lambda places: table.iloc[:, places].T)
    if notes := [*notes, *said]:
        table.attrs["gnet_notes"] = tuple(notes)
        announce(*notes)
    return table


def has_sample_annotations(path: FilePath) -> bool:
    source = Source.at(path)
    if source.extension in (".h5ad", ".parquet", ".pq", ".xlsx", ".xlsm", ".xls"):
        return source.extension == ".h5ad"
    return geo.is_series_matrix(source.first_line())


@public
def read_samples(
    path: FilePath, *, names: str | None = None, sheet: str | None = None
) -> pd.DataFrame:
    """Read a sample sheet, indexed by sample name. Names stay text, so 01005 stays 01005.

    Also reads the sample annotations of a GEO series matrix or an .h5ad file.

    Args:
        names: The column of sample names. By default the one called 'sample', or else the first.
        sheet: A sheet of a workbook that has several.
    """
    source = Source.at(path, sheet)
    if source.extension == ".h5ad":
        data = _binary(source, optional("anndata", "formats").read_h5ad, backed="r")
        data.file.close()
        return pd.DataFrame(data.obs)
    if source.extension in (".parquet", ".pq"):
        return _parquet(source)
    if geo.is_series_matrix(source.first_line()):
        return sheets.typed_table(
            geo.sample_annotations(source), Layout("\t", [], 0, [], "."), source
        )
    layout = source.layout()
    text = sheets.read_text_table(source, layout)
    if not len(text):
        raise InputError(f"The sample sheet {source} has a header and no samples. Add a row each.")
    return sheets.typed_table(sheets.index_by_name(text, source, names), layout, source)


@public
def read_annotation(path: FilePath, *, sheet: str | None = None) -> pd.DataFrame:
    """Read a table about genes, such as their symbols, indexed by its first column.

    Of a GCT or featureCounts file, it reads the columns that are not samples.
    """
    source = Source.at(path, sheet)
    if source.extension == ".gct" or source.layout().header[0].lower() == FEATURECOUNTS[0]:
        table = _parse(source).table
        if (described := matrices.annotation_columns(table)).any():
            return table.loc[~table.index.duplicated(), described]
    layout = source.layout()
    text = sheets.read_text_table(source, layout)
    text = text[~text.iloc[:, 0].duplicated()]
    return sheets.typed_table(text.set_index(text.columns[0]), layout, source)


@public
def read_genes(path: FilePath) -> list[str]:
    """Read a list of genes, such as regulators: one a line, one line of them, or a first column."""
    source = Source.at(path)
    with source.opened() as file:
        lines = [line for line in file if line.strip(' \t\n,;"') and line.lstrip()[0] != "#"]
        separator = next((s for s in "\t;," if lines and s in lines[-1]), "\t")
        rows = [[cell for cell in split(line, separator) if cell] for line in lines]
    if len(rows) > 1 and all(row[0] == str(i) and row[1:] for i, row in enumerate(rows[1:], 1)):
        rows = [row[1:] for row in rows[1:]]  # R's write.csv numbers the rows
    genes = rows[0] if len(rows) == 1 else [row[0] for row in rows]
    for place, name in enumerate(genes[:3]):
        if LIST_HEADER.fullmatch(matrices.plain(name)) and name != "TF" and genes[place + 1 :]:
            genes = genes[place + 1 :]
            break
    if not genes:
        raise InputError(f"{source} names no genes. Give one name a line.")
    return list(dict.fromkeys(genes))
