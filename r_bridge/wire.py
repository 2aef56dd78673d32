"""Values as dicts, lists, strings and bytes: all that every rpy2 and reticulate carries unharmed.

`rpkg/R/wire.R` is the other end. Numbers travel as R stores them, and text as codes into its
distinct values, so NA needs no special case.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

NA_INTEGER = -(2**31)
R_HEADER = 22  # bytes before a vector that R serialised
Wire = dict[str, Any]
Hook = Callable[[Any], Any]


def _bytes(values: Any, dtype: str) -> list[bytearray]:
    """In pieces, because R reads at most 2 GB at once."""
    flat = np.ascontiguousarray(values, dtype).ravel()
    return [bytearray(flat[start : start + 2**27].data) for start in range(0, len(flat) + 1, 2**27)]


def _numbers(pieces: list[Any], dtype: str) -> Any:
    values = np.concatenate([np.frombuffer(piece, dtype, offset=R_HEADER) for piece in pieces])
    if dtype == "f8" and (gaps := np.isnan(values)).any():
        return np.where(gaps, np.nan, values)  # R's NA is a signalling NaN, which upsets NumPy
    return values


def _text(strings: Any) -> Wire:
    joined = "\0".join([*map(str, strings.tolist()), ""])
    if joined.count("\0") != len(strings):
        raise ValueError("R cannot hold text with a NUL character. Rename it.")
    return {"count": len(strings), "bytes": bytearray(joined.encode())}


def _strings(text: Wire) -> Any:
    return np.array([*bytes(text["bytes"]).decode().split("\0")[:-1], None], object)


def _vector(values: Any) -> Wire:
    column = pd.Series(values, copy=False)
    kind = pd.api.types.infer_dtype(column, skipna=True)
    if kind == "categorical":
        codes = _bytes(column.cat.codes, "i4")
        names = column.cat.categories
        levels = _text(names.astype(str).str.upper() if names.inferred_type == "boolean" else names)
        return {
            "kind": "factor",
            "data": codes,
            "text": levels,
            "ordered": bool(column.cat.ordered),
        }
    if kind in ("boolean", "integer", "floating", "mixed-integer-float"):
        numbers = column.to_numpy(float, na_value=np.nan)
        if kind in ("boolean", "integer") and not (np.abs(numbers) >= 2**31).any():
            data = _bytes(np.nan_to_num(numbers, nan=NA_INTEGER), "i4")
            return {"kind": "logical" if kind == "boolean" else "integer", "data": data}
        return {"kind": "double", "data": _bytes(numbers, "f8")}
    if len(column) and isinstance(column.iloc[0], tuple):
        flat = np.array([str(name) for names in column for name in names], object)
        return {"kind": "groups", "values": _vector(flat), "sizes": _vector(column.map(len))}
    codes, distinct = pd.factorize(column)
    return {"kind": "character", "data": _bytes(codes, "i4"), "text": _text(distinct)}


def _names(index: pd.Index) -> Wire | None:
    if isinstance(index, pd.MultiIndex):
        index = pd.Index(["_".join(map(str, parts)) for parts in index])
    return None if isinstance(index, pd.RangeIndex) else _vector(index.astype(str).to_numpy())


def encode(value: Any, hook: Hook | None = None) -> Any:
    """`hook` encodes anything that is not a table, a container or a scalar."""
    if value is None:
        return None
    if isinstance(value, bytes):
        return {"kind": "raw", "data": bytearray(value)}
    if isinstance(value, pd.DataFrame):
        rows = _names(value.index) if value.index.is_unique else None
        names = _names(value.columns) or _vector(value.columns.astype(str).to_numpy())
        if value.shape[1] and all(getattr(kind, "fill_value", 1) == 0 for kind in value.dtypes):
            sparse = value.sparse.to_coo().tocsc()
            parts = {"data": _bytes(sparse.data, "f8"), "indices": _bytes(sparse.indices, "i4")}
            parts["starts"] = _bytes(sparse.indptr, "i4")
            return {"kind": "sparse", "rows": rows, "columns": names, "count": len(value), **parts}
        if value.shape[1] > 200 and set(value.dtypes) <= {np.dtype(float), np.dtype(int)}:
            matrix = {"data": _bytes(value.to_numpy(float).T, "f8"), "count": len(value)}
            return {"kind": "matrix", "rows": rows, "names": names, "frame": True, **matrix}
        columns = [_vector(column.array) for _, column in value.items()]
        return {
            "kind": "frame",
            "items": columns,
            "rows": rows,
            "names": names,
            "count": len(value),
        }
    if isinstance(value, pd.Series):
        return _vector(value.array) | {"names": _names(value.index)}
    if isinstance(value, dict):
        items = [encode(item, hook) for item in value.values()]
        return {
            "kind": "list",
            "items": items,
            "names": _names(pd.Index(list(value), dtype=object)),
        }
    if isinstance(value, list | tuple | np.ndarray | pd.Index):
        return _vector(
            pd.Series(list(value), dtype=object) if isinstance(value, tuple | list) else value
        )
    return _vector([value]) if np.isscalar(value) or hook is None else hook(value)


def _array(wire: Wire) -> Any:
    kind = wire["kind"]
    if kind == "double":
        return _numbers(wire["data"], "f8")
    whole = _numbers(wire["data"], "i4")
    gaps = whole == NA_INTEGER
    if kind in ("integer", "logical"):
        values = whole.astype(bool if kind == "logical" else np.int64)
        masked = pd.arrays.BooleanArray if kind == "logical" else pd.arrays.IntegerArray
        return masked(values, gaps) if gaps.any() else values
    codes, strings = np.where(gaps, -1, whole), _strings(wire["text"])
    if kind == "factor":
        return pd.Categorical.from_codes(codes, pd.Index(strings[:-1]), bool(wire["ordered"]))
    return strings[codes]


def _index(names: Wire | None, count: int) -> pd.Index:
    return pd.RangeIndex(count) if names is None else pd.Index(_array(names))


def decode(wire: Any, hook: Hook | None = None) -> Any:
    """A vector becomes a Series if it has names, a scalar if it has one element, else a list or
    an array. `hook` decodes kinds that this module does not know.
    """
    if wire is None:
        return None
    kind, names = wire["kind"], wire.get("names")
    if kind == "raw":
        return bytes(wire["data"])
    if kind == "list":
        items = [decode(item, hook) for item in wire["items"]]
        return items if names is None else dict(zip(_array(names), items, strict=True))
    if kind == "frame":
        columns = dict(enumerate(map(_array, wire["items"])))
        frame = pd.DataFrame(columns, _index(wire.get("rows"), int(wire["count"])))
        return frame.set_axis(_index(names, len(columns)), axis=1)
    if kind in ("matrix", "sparse"):
        return _matrix(wire)
    if kind not in ("double", "integer", "logical", "factor", "character"):
        assert hook is not None
        return hook(wire)
    values = _array(wire)
    if names is not None:
        return pd.Series(values, _index(names, 0))
    if len(values) != 1:
        return values.tolist() if kind == "character" else values
    value = None if pd.isna(values[0]) else values.tolist()[0]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _matrix(wire: Wire) -> Any:
    """A data frame; or if sparse, an object with the fields of an AnnData."""
    rows, columns = int(wire["count"]), int(wire["width"])
    labels = [_index(wire.get("rows"), rows), _index(wire.get("names"), columns)]
    values = _numbers(wire["data"], "f8")
    if wire["transpose"]:
        labels.reverse()
    symbols = None if wire.get("symbols") is None else _array(wire["symbols"])
    if wire["kind"] == "matrix":
        values = values.reshape(columns, rows)
        frame = pd.DataFrame(values if wire["transpose"] else values.T, *labels, copy=False)
        if symbols is not None:
            pairs = zip(labels[1], symbols, strict=True)
            frame.attrs["gnet_symbols"] = {name: s for name, s in pairs if isinstance(s, str) and s}
        return frame
    from scipy.sparse import csc_array

    places = (_numbers(wire[part], "i4") for part in ("indices", "starts"))
    sparse = csc_array((values, *places), shape=(rows, columns))
    genes = pd.DataFrame({} if symbols is None else {"symbol": symbols}, labels[1])
    X = sparse.T if wire["transpose"] else sparse
    return SimpleNamespace(X=X, obs_names=labels[0], var_names=labels[1], var=genes)
