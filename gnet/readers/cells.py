"""Single-cell containers: 10x folders and .h5, Matrix Market, loom and .h5ad. They stay sparse."""

import gc
import itertools
import warnings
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
BLOCK = 2**21  # stored values


@contextmanager
def _without_collections() -> Iterator[None]:
    """pandas makes objects for each sparse column; searching them for cycles triples the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_without_collections()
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
    kept = genes.get("feature_type", pd.Series()) == EXPRESSION
    if 0 < kept.sum() < len(kept):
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


def _tenx_group(file: Any, source: Source, genome: str | None) -> tuple[Any, pd.DataFrame]:
    """Version 3 has one matrix. Version 2 has one for each genome."""
    if "matrix/features" in file:
        features = file["matrix/features"]
        about = {"symbol": _column(features["name"])}
        about["feature_type"] = _column(features["feature_type"])
        return file["matrix"], pd.DataFrame(about, _column(features["id"]))
    if not (genomes := [name for name in file if f"{name}/gene_names" in file]):
        raise InputError(
            f"{source} is HDF5, but no 10x matrix: it holds {listing(file)}. If it is .h5ad or "
            ".loom, give it that extension."
        )
    if (len(genomes) > 1) if genome is None else (genome not in genomes):
        raise InputError(f"{source} has the genomes {listing(genomes)}. Choose one with layer=.")
    group = file[genome or genomes[0]]
    return group, pd.DataFrame({"symbol": _column(group["gene_names"])}, _column(group["genes"]))


@contextmanager
def _hdf5(source: Source, kind: str) -> Iterator[Any]:
    with reading(source, kind), optional("h5py", "formats").File(source.path) as file:
        yield file


def tenx_h5_genes(source: Source) -> pd.DataFrame:
    with _hdf5(source, "10x HDF5 file") as file:
        return _tenx_group(file, source, None)[1]


def tenx_h5(source: Source, roles: Roles, genes_in: str | None) -> Parsed:
    with _hdf5(source, "10x HDF5 file") as file:
        group, genes = _tenx_group(file, source, roles.layer)
        check_size(len(group["barcodes"]), len(genes), len(group["data"]), str(source))
        places = (group[part][:].astype("i4") for part in ("indices", "indptr"))
        matrix = scipy.sparse.csc_array((group["data"][:], *places), shape=group["shape"][:])
        matrix.check_format()
        if "feature_type" in genes:
            matrix, genes = _of_kind(matrix, genes, roles.layer, source)
        return _parsed(matrix, _column(group["barcodes"]), genes)


def _loom_table(group: Any, *indices: str) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for name, values in group.items():
        if values.ndim == 1:  # pySCENIC keeps a whole table in one attribute
            parts = {part: values[part] for part in values.dtype.names or ()}
            columns |= parts or {name: _column(values)}
    table = pd.DataFrame(columns)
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
        values = _layer(source, roles.layer, file["matrix"], dict(file.get("layers", {})))
        check_size(values.shape[1], values.shape[0], 0, str(source))
        blocks = [scipy.sparse.csr_array(values[span(b)]) for b in variable_blocks(*values.shape)]
    genes, cells, matrix = loom_genes(source), loom_cells(source), scipy.sparse.vstack(blocks)
    genes = genes if len(genes) else pd.DataFrame(index=pd.RangeIndex(matrix.shape[0]))
    return _parsed(matrix, cells.index if len(cells) else pd.RangeIndex(matrix.shape[1]), genes)


def _is_old(source: Source) -> bool:
    """Before 0.8, anndata did not say how each element is stored, so it must read them all."""
    with _hdf5(source, ".h5ad file") as file:
        return "encoding-type" not in file.attrs


def _whole(source: Source) -> Any:
    with reading(source, ".h5ad file"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about its age
        return optional("anndata", "formats").read_h5ad(source.path)


def _element(source: Source, name: str) -> Any:
    if _is_old(source):
        return getattr(_whole(source), name)
    with _hdf5(source, ".h5ad file") as file:
        return optional("anndata", "formats").io.read_elem(file[name])


def h5ad_cells(source: Source) -> pd.DataFrame:
    return pd.DataFrame(_element(source, "obs"))


def h5ad_genes(source: Source) -> pd.DataFrame:
    return pd.DataFrame(_element(source, "var"))


def _by_gene(group: Any) -> Any:
    """A stored CSR matrix as CSC, a block of cells at a time, so that it is never held twice."""
    (cells, genes), starts = group.attrs["shape"], group["indptr"][:]
    cuts = np.unique([0, *np.searchsorted(starts, np.arange(0, starts[-1], BLOCK)), cells])
    blocks = [(a, b, slice(starts[a], starts[b])) for a, b in itertools.pairwise(cuts)]
    ends = np.zeros(genes + 1, np.int32)
    for *_, stored in blocks:  # which also refuses a gene's number that is out of range
        ends[1:] += np.bincount(group["indices"][stored], minlength=genes).cumsum()
    values, rows = np.empty(ends[-1], group["data"].dtype), np.empty(ends[-1], np.int32)
    free = ends[:-1].astype(np.intp)
    for first, last, stored in blocks:
        parts = group["data"][stored], group["indices"][stored]
        own = starts[first : last + 1] - stored.start
        block = scipy.sparse.csr_array((*parts, own), shape=(last - first, genes)).tocsc()
        sizes = np.diff(block.indptr)
        places = np.repeat(free - block.indptr[:-1], sizes)
        places += np.arange(len(places))
        values[places], rows[places] = block.data, block.indices + int(first)
        free += sizes
    return scipy.sparse.csc_array((values, rows, ends), shape=(cells, genes))


def _layer(source: Source, layer: str | None, main: Any, others: dict[str, Any]) -> Any:
    if (found := main if layer is None else others.get(layer)) is None:
        raise InputError(
            f"{source} has no {f'layer {layer!r}' if layer else 'X'}. "
            f"Its layers: {listing(others, 12) or 'none'}."
        )
    return found


def _h5ad_parts(source: Source, layer: str | None) -> tuple[Any, pd.Index, pd.DataFrame]:
    if _is_old(source):
        data = _whole(source)
        raw = {} if data.raw is None else {"raw": data.raw.X}
        matrix = _layer(source, layer, data.X, raw | dict(data.layers))
        return matrix, data.obs_names, data.raw.var if matrix is raw.get("raw") else data.var
    read = optional("anndata", "formats").io.read_elem
    with _hdf5(source, ".h5ad file") as file:
        raw = {"raw": file["raw/X"]} if "raw/X" in file else {}
        stored = _layer(source, layer, file.get("X"), raw | dict(file.get("layers", {})))
        size = (stored["data"] if hasattr(stored, "keys") else stored).size
        check_size(0, 0, size, str(source))
        index = file["obs"].attrs["_index"]
        cells = pd.Index(read(file["obs"][index]), name=None if index == "_index" else index)
        genes = read(file["raw/var" if stored is raw.get("raw") else "var"])
        check_size(len(cells), len(genes), 0, str(source))
        large = stored.attrs.get("encoding-type") == "csr_matrix" and size > BLOCK
        return _by_gene(stored) if large else read(stored), cells, genes


def h5ad(source: Source, roles: Roles, genes_in: str | None) -> Parsed:
    """Only the one matrix is read, not the other layers."""
    matrix, cells, genes = _h5ad_parts(source, roles.layer)
    if hasattr(matrix, "nnz") and matrix.nnz < np.prod(matrix.shape) / 2:
        return Parsed(sparse_frame(matrix, cells, genes.index), "columns", genes=genes)
    values = matrix.toarray() if hasattr(matrix, "nnz") else matrix
    return Parsed(pd.DataFrame(values, cells, genes.index, copy=False), "columns", genes=genes)
