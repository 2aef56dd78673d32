"""Single-cell containers: 10x folders and .h5, Matrix Market, loom and .h5ad. They stay sparse."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy

from gnet.columns.layout import variable_blocks
from gnet.errors import InputError, counted, listing, optional
from gnet.inputs.table import check_size
from gnet.notes import Notes, left_out
from gnet.readers.matrices import Parsed, Roles
from gnet.readers.text import Source
from gnet.running.batches import span

EXPRESSION = "Gene Expression"  # of 10x's kinds of feature, beside antibodies, guides and peaks


def sparse_frame(matrix: Any, samples: Any, genes: Any) -> pd.DataFrame:
    """Cells x genes, with zero for a value that is not stored."""
    frame = pd.DataFrame.sparse.from_spmatrix(matrix)
    if frame.shape[1] and frame.iloc[:, 0].sparse.fill_value != 0:  # NaN, from pandas 3 on
        stored = (column.array for _, column in frame.items())
        arrays = (pd.arrays.SparseArray(a.sp_values, a.sp_index, fill_value=0) for a in stored)
        frame = pd.DataFrame(dict(enumerate(arrays)), copy=False)
    frame.index, frame.columns = samples, genes
    return frame


@contextmanager
def reading(source: Source, kind: str) -> Iterator[None]:
    """Turns a library's complaint about a file into ours."""
    try:
        yield
    except InputError:
        raise
    except (OSError, EOFError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{source} is not a readable {kind}: {error}") from error


def _parsed(matrix: Any, cells: Any, genes: pd.DataFrame) -> Parsed:
    """From genes x cells, and a table about the genes that is indexed by their names."""
    notes = Notes()
    if "feature_type" in genes and 0 < (kept := genes["feature_type"] == EXPRESSION).sum() < len(
        kept
    ):
        what = f"{counted((~kept).sum(), 'feature')} that are not genes; layer= chooses their kind"
        notes = (left_out(what, genes["feature_type"][~kept].unique()),)
        matrix, genes = matrix.tocsr()[kept.to_numpy()], genes[kept]
    return Parsed(sparse_frame(matrix.T, cells, genes.index), "columns", notes, genes)


def _of_kind(matrix: Any, genes: pd.DataFrame, kind: str | None, source: Source) -> tuple[Any, Any]:
    if kind is None:
        return matrix, genes
    kinds = genes.get("feature_type", pd.Series(EXPRESSION, genes.index))
    if not (kept := (kinds == kind).to_numpy()).any():
        raise InputError(f"{source} has no layer '{kind}'. It has {listing(kinds.unique())}.")
    return matrix.tocsr()[kept], genes[kept]


def _beside(matrix: Path, *stems: str) -> Path | None:
    """A file of the same 10x set. GEO puts a sample's name before all three."""
    prefix = matrix.name.partition("matrix.mtx")[0] if "matrix.mtx" in matrix.name else ""
    names = (f"{prefix}{stem}.tsv{ending}" for stem in stems for ending in ("", ".gz"))
    return next((path for name in names if (path := matrix.with_name(name)).is_file()), None)


def _matrix_file(source: Source) -> Path:
    if not source.path.is_dir():
        return source.path
    found = [
        path for path in sorted(source.path.iterdir()) if path.name.endswith((".mtx", ".mtx.gz"))
    ]
    if len(found) != 1:
        raise InputError(
            f"The folder {source} holds {counted(len(found), '.mtx file')}. Give a 10x folder, "
            "such as filtered_feature_bc_matrix, or one matrix.mtx."
        )
    return found[0]


def _names_in(path: Path) -> pd.DataFrame:
    return (
        pd.read_csv(path, sep="\t", header=None, dtype=str, na_filter=False)
        .set_index(0)
        .rename_axis(None)
    )


def tenx_genes(source: Source) -> pd.DataFrame | None:
    if (path := _beside(_matrix_file(source), "features", "genes")) is None:
        return None
    with reading(Source(path), "list of 10x features"):
        return _names_in(path).rename(columns={1: "symbol", 2: "feature_type"})


def matrix_market(source: Source, roles: Roles, genes_in: str | None) -> Parsed:
    """With 10x's lists beside it, those name the genes and cells."""
    path, genes = _matrix_file(source), tenx_genes(source)
    with reading(Source(path), "Matrix Market file"):
        rows, columns, stored = scipy.io.mminfo(path)[:3]
        check_size(max(rows, columns), min(rows, columns), stored, str(source))
        matrix: Any = scipy.sparse.csr_array(scipy.io.mmread(path))
        barcodes = _beside(path, "barcodes")
        cells = None if barcodes is None else _names_in(barcodes).index
    if genes is None:
        if genes_in is None:
            raise InputError(
                f"{source} has no features.tsv or genes.tsv beside it, so say where its genes are, "
                f"with genes_in='rows' or 'columns' (--genes-in). It is {rows:,} x {columns:,}."
            )
        matrix = matrix if genes_in == "rows" else matrix.T
        genes = pd.DataFrame(index=pd.RangeIndex(matrix.shape[0]))
    elif len(genes) != rows and len(genes) == columns:
        matrix = matrix.T
    cells = pd.RangeIndex(matrix.shape[1]) if cells is None else cells
    if matrix.shape != (len(genes), len(cells)):
        raise InputError(
            f"{source} is {rows:,} x {columns:,}, but {len(genes):,} genes and {len(cells):,} "
            "cells are listed beside it. Use the three files of one run, without header rows."
        )
    matrix, genes = _of_kind(matrix, genes, roles.layer, source)
    return _parsed(matrix, cells, genes)


def _column(dataset: Any) -> Any:
    return dataset.asstr("utf-8")[:] if dataset.dtype.kind in "SO" else dataset[:]


def _tenx_group(file: Any, source: Source) -> tuple[Any, pd.DataFrame]:
    """Version 3 has one matrix. Version 2 has one for each genome."""
    if "matrix" in file:
        features = file["matrix/features"]
        about = {"symbol": features["name"], "feature_type": features["feature_type"]}
        return file["matrix"], pd.DataFrame(
            {k: _column(v) for k, v in about.items()}, _column(features["id"])
        )
    if len(file) != 1 or "gene_names" not in file[genome := next(iter(file))]:
        raise InputError(f"{source} is HDF5, but not one 10x matrix. It holds {listing(file)}.")
    group = file[genome]
    return group, pd.DataFrame({"symbol": _column(group["gene_names"])}, _column(group["genes"]))


@contextmanager
def _hdf5(source: Source, kind: str) -> Iterator[Any]:
    with reading(source, kind), optional("h5py", "formats").File(source.path) as file:
        yield file


def tenx_h5_genes(source: Source) -> pd.DataFrame:
    with _hdf5(source, "10x HDF5 file") as file:
        return _tenx_group(file, source)[1]


def tenx_h5(source: Source, roles: Roles, genes_in: str | None) -> Parsed:
    with _hdf5(source, "10x HDF5 file") as file:
        group, genes = _tenx_group(file, source)
        check_size(len(group["barcodes"]), len(genes), len(group["data"]), str(source))
        parts = tuple(group[part][:] for part in ("data", "indices", "indptr"))
        matrix = scipy.sparse.csc_array(parts, shape=tuple(group["shape"][:]))
        matrix.check_format()
        matrix, genes = _of_kind(matrix, genes, roles.layer, source)
        return _parsed(matrix, _column(group["barcodes"]), genes)


def _loom_table(group: Any, *indices: str) -> pd.DataFrame:
    table = pd.DataFrame(
        {name: _column(values) for name, values in group.items() if values.ndim == 1}
    )
    index = next((name for name in indices if name in table), None)
    return table if index is None else table.set_index(index).rename_axis(None)


def loom_genes(source: Source) -> pd.DataFrame:
    with _hdf5(source, "loom file") as file:
        return _loom_table(file["row_attrs"], "Accession", "Gene", "var_names")


def loom_cells(source: Source) -> pd.DataFrame:
    with _hdf5(source, "loom file") as file:
        return _loom_table(file["col_attrs"], "CellID", "obs_names")


def loom(source: Source, roles: Roles, genes_in: str | None) -> Parsed:
    with _hdf5(source, "loom file") as file:
        layers = file.get("layers", {})
        if roles.layer is not None and roles.layer not in layers:
            raise InputError(
                f"{source} has no layer '{roles.layer}'. It has {listing(layers) or 'none'}."
            )
        values = file["matrix"] if roles.layer is None else layers[roles.layer]
        check_size(values.shape[1], values.shape[0], 0, str(source))
        blocks = [scipy.sparse.csr_array(values[span(b)]) for b in variable_blocks(*values.shape)]
    genes, cells, matrix = loom_genes(source), loom_cells(source), scipy.sparse.vstack(blocks)
    genes = genes if len(genes) else pd.DataFrame(index=pd.RangeIndex(matrix.shape[0]))
    return _parsed(matrix, cells.index if len(cells) else pd.RangeIndex(matrix.shape[1]), genes)


def _element(source: Source, name: str) -> Any:
    anndata = optional("anndata", "formats")
    with _hdf5(source, ".h5ad file") as file:
        return anndata.io.read_elem(file[name])


def h5ad_cells(source: Source) -> pd.DataFrame:
    return pd.DataFrame(_element(source, "obs"))


def h5ad_genes(source: Source) -> pd.DataFrame:
    return pd.DataFrame(_element(source, "var"))


def h5ad(source: Source, roles: Roles, genes_in: str | None) -> Parsed:
    """Only the one matrix is read, not the other layers."""
    with _hdf5(source, ".h5ad file") as file:
        places = {"raw": "raw/X"} if "raw/X" in file else {}
        places |= {name: f"layers/{name}" for name in file.get("layers", ())}
        place = "X" if roles.layer is None else places.get(roles.layer, "")
        if not place or place not in file:
            raise InputError(
                f"{source} has no {f'layer {roles.layer!r}' if roles.layer else 'X'}. "
                f"Its layers: {listing(places, 12) or 'none'}."
            )
        stored = file[place]["data"] if hasattr(file[place], "keys") else file[place]
        check_size(0, 0, stored.size, str(source))
    matrix, cells = _element(source, place), h5ad_cells(source).index
    genes = _element(source, "raw/var" if place == "raw/X" else "var")
    check_size(len(cells), len(genes), 0, str(source))
    if hasattr(matrix, "nnz") and matrix.nnz < np.prod(matrix.shape) / 2:
        matrix = matrix.tocsc()  # in place of the original, which can then be freed
        return Parsed(sparse_frame(matrix, cells, genes.index), "columns", genes=genes)
    values = matrix.toarray() if hasattr(matrix, "nnz") else matrix
    return Parsed(pd.DataFrame(values, cells, genes.index, copy=False), "columns", genes=genes)
