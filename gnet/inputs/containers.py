"""Data frames, arrays, sparse matrices and AnnData become a Table."""

import os
from typing import Any

import numpy as np
import pandas as pd
import scipy

from gnet._types import Array
from gnet.errors import InputError, listing
from gnet.inputs.names import Naming, symbol_column, tidy_names
from gnet.inputs.table import Table, check_size
from gnet.notes import as_notes

MAX_LEVELS = 50
NO_SHEET = pd.DataFrame()


def is_anndata(data: Any) -> bool:
    return hasattr(data, "obs_names") and hasattr(data, "var_names")


def sheet_of(data: Any) -> pd.DataFrame:
    """An AnnData's `obs`. Its `raw`, and anything else, has none."""
    return getattr(data, "obs", NO_SHEET) if is_anndata(data) else NO_SHEET


def as_table(
    data: Any, role: str = "X", max_levels: int = MAX_LEVELS, relevant: pd.Index | None = None
) -> Table:
    """Samples are rows. Dense floats are not copied, and never written to.

    With `relevant`, other columns need not be valid: new data may carry more than a fit uses.
    """
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        raise InputError(f"{role} is a file name. Read it first, with gnet.read_matrix.")
    if is_anndata(data):
        matrix = (
            data.X if hasattr(data.X, "ndim") and not hasattr(data.X, "to_memory") else data.X[:]
        )
        values, symbols = _from_matrix(matrix, role), symbol_column(data.var)
        return _checked(values, data.var_names, data.obs_names, role, symbols=symbols)
    if isinstance(data, pd.Series | dict):
        data = pd.DataFrame(data)
    if not isinstance(data, pd.DataFrame):
        values = _from_matrix(data, role)
        if values.dtype.kind == "f":
            return _checked(
                values, pd.RangeIndex(values.shape[0]), pd.RangeIndex(values.shape[1]), role
            )
        data = pd.DataFrame(values.T).infer_objects()
    check_size(len(data), len(data.columns), 0, role)
    naming = Naming.of(data)
    if relevant is not None and 0 < (wanted := data.columns.isin(relevant)).sum() < len(wanted):
        data = data.loc[:, wanted]
    values, levels = _from_frame(data, role, max_levels)
    notes = as_notes(data.attrs.get("gnet_notes", ()))
    return _checked(values, data.columns, data.index, role, levels, naming).noting(*notes)


def _from_matrix(matrix: Any, role: str) -> Any:
    if hasattr(matrix, "tocsr"):
        check_size(matrix.shape[0], matrix.shape[-1], matrix.nnz, role)
        values = scipy.sparse.csr_array(matrix.T, copy=matrix.format == "csc")
        values.sum_duplicates()
        return values if values.dtype.kind == "f" else values.astype(np.float64)
    try:
        array = np.asanyarray(matrix)
    except ValueError:
        raise InputError(f"The rows of {role} differ in length. Give a table.") from None
    if array.ndim != 2:
        raise InputError(
            f"{role} must be a table of samples x genes, but has {array.ndim} dimensions. "
            "Give a DataFrame, a 2-D array, a sparse matrix or an AnnData."
        )
    check_size(array.shape[0], array.shape[1], array.size, role)
    if array.dtype.kind in "biuf":
        array = np.ma.filled(array.astype(np.float64, copy=False), np.nan)
    return np.asarray(array).T


def _from_sparse_columns(frame: pd.DataFrame, role: str) -> Any:
    """Joined as they lie: pandas' own to_coo takes several times the time and memory."""
    columns = [column.array for _, column in frame.items()]
    ends = np.cumsum([0, *(column.npoints for column in columns)])
    check_size(len(frame), len(columns), int(ends[-1]), role)
    single = all(column.sp_values.dtype == np.float32 for column in columns)
    values = np.concatenate(
        [column.sp_values for column in columns], dtype="f4" if single else "f8", casting="unsafe"
    )
    rows = np.concatenate([column.sp_index.to_int_index().indices for column in columns])
    return scipy.sparse.csr_array((values, rows, ends.astype("i4")), shape=frame.shape[::-1])


def _from_frame(
    frame: pd.DataFrame, role: str, max_levels: int
) -> tuple[Any, dict[int, tuple[Any, ...]]]:
    dtypes = frame.dtypes.to_numpy()
    kinds = set(dtypes)
    zeros = {kind for kind in kinds if isinstance(kind, pd.SparseDtype) and kind.fill_value == 0}
    sparse = np.array([kind in zeros for kind in dtypes] if zeros else [], bool)
    if sparse.size and sparse.mean() > 0.5:  # the others, such as an outcome, are few
        matrix = _from_sparse_columns(frame if sparse.all() else frame.loc[:, sparse], role)
        if sparse.all():
            return matrix, {}
        rest, coded = _from_frame(frame.loc[:, ~sparse], role, max_levels)
        matrix = scipy.sparse.csr_array(scipy.sparse.vstack([matrix, scipy.sparse.csr_array(rest)]))
        order = np.argsort(np.argsort(~sparse, kind="stable"))
        return matrix[order], {int(np.flatnonzero(~sparse)[place]): v for place, v in coded.items()}
    check_size(0, 0, frame.size, role)
    if all(isinstance(kind, np.dtype) and kind.kind in "iuf" for kind in kinds):
        return frame.to_numpy(np.float64).T, {}
    numeric = np.array([dtype.kind in "iuf" for dtype in dtypes])
    values = np.empty(frame.shape[::-1])
    values[numeric] = frame.loc[:, numeric].to_numpy(np.float64, na_value=np.nan).T
    levels = {}
    for place in np.flatnonzero(~numeric).tolist():
        values[place], found = code_column(frame.iloc[:, place], max_levels)
        if found:
            levels[place] = found
    return values, levels


def code_column(column: pd.Series, max_levels: int = MAX_LEVELS) -> tuple[Array, tuple[Any, ...]]:
    """Numbers as they are; anything else as codes into its levels."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(np.float64, na_value=np.nan), ()
    if column.dtype.kind in "mMc":
        raise InputError(f"Column '{column.name}' holds {column.dtype}. Convert it to numbers.")
    if not isinstance(column.dtype, pd.CategoricalDtype):
        if pd.api.types.infer_dtype(column) != "boolean":
            numbers = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
            text = column.notna().to_numpy() & np.isnan(numbers)
            # Whole numbers written as text are labels if they are few or have leading zeros, as
            # in stages 1, 2, 3a and 3b, or patient 01005.
            distinct, whole = (
                len(np.unique(numbers[~np.isnan(numbers)])),
                not (numbers % 1 > 0).any(),
            )
            written = pd.api.types.infer_dtype(column) == "string"
            padded = written and distinct < len(column) and column.str.match(r"0\d").any()
            few = written and whole and distinct <= min(20, len(column) / 3)
            if not text.any() and not few and not (whole and padded):
                return numbers, ()
            if text.any() and (distinct > 4 or not whole):
                raise InputError(
                    f"Column '{column.name}' holds numbers, but also the text "
                    f"'{column[text].iloc[0]}' in row '{column.index[text][0]}'. "
                    "Correct that value, or leave it empty if it is missing."
                )
            column = column.map(str, na_action="ignore")
        column = column.astype("category")
    column = column.cat.remove_unused_categories()
    levels = tuple(
        v if isinstance(v, str | int | float) else str(v) for v in column.cat.categories.tolist()
    )
    unique_refused = max_levels == MAX_LEVELS  # new samples may each have a stratum of their own
    if len(levels) > max_levels or (unique_refused and 5 < len(levels) == column.count()):
        raise InputError(
            f"Column '{column.name}' holds {len(levels):,} different labels "
            f"({listing(levels, 3)}), too many for a category. If they name the rows, make them "
            "the index; otherwise leave the column out."
        )
    codes = column.cat.codes.to_numpy(np.float64)
    return np.where(codes < 0, np.nan, codes), levels


def _checked(
    values: Any,
    names: pd.Index,
    samples: pd.Index,
    role: str,
    levels: dict[int, tuple[Any, ...]] | None = None,
    naming: Naming | None = None,
    symbols: Any = None,
) -> Table:
    dense = isinstance(values, np.ndarray)
    stored = values if dense else values.data
    flat = stored.ravel("K") if stored.flags.forc else np.array([np.nan])
    with np.errstate(all="ignore"):
        plainly_finite = flat @ flat < 1e200  # far quicker than the extremes
    if (
        not plainly_finite
        and stored.size
        and max(np.fmax.reduce(stored, None), -np.fmin.reduce(stored, None)) > 1e100
    ):
        variable, sample = (place[0] for place in (abs(values) > 1e100).nonzero())
        raise InputError(
            f"{role} has an infinite or absurdly large value ({values[variable, sample]}) in "
            f"column '{names[variable]}', row '{samples[sample]}'. If it is the log of zero, take "
            "log(x + 1); otherwise mark it as missing."
        )
    names, naming, notes = tidy_names(
        names.to_flat_index(), values.__getitem__, naming or Naming(), symbols
    )
    coded = {names[place]: found for place, found in (levels or {}).items()}
    return Table(values, names, samples.to_flat_index(), coded, notes=notes, naming=naming)
