"""The saved-result format: a zip of one JSON document and .npy arrays. Nothing is pickled."""

import datetime
import io
import json
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from gnet._types import Array, FilePath
from gnet.errors import GnetWarning, InputError
from gnet.notes import Note
from gnet.storage.migrations import upgraded
from gnet.storage.schema import CLASSES, FORMAT_VERSION, RECORDS


def _encode(value: Any, arrays: list[Array]) -> Any:
    def each(items: Any) -> list[Any]:
        return [item if type(item) is str else _encode(item, arrays) for item in items]

    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Note):
        return {"note": [str(value), value.category.__name__]}
    if value is None or isinstance(value, str | int | float):
        return value
    if value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, datetime.date):
        return {"time" if isinstance(value, datetime.datetime) else "date": [value.isoformat()]}
    if isinstance(value, pd.Interval):
        return {"interval": each([value.left, value.right, value.closed])}
    if isinstance(value, np.ndarray):
        if value.dtype == object:
            return {"objects": each(value)}
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, list):
        return each(value)
    if isinstance(value, tuple):
        return {"tuple": each(value)}
    if isinstance(value, dict):
        return {"dict": [each(value), each(value.values())]}
    if isinstance(value, pd.RangeIndex):
        return {"range": each([value.start, value.stop, value.step, value.name])}
    if isinstance(value, pd.Index):
        return {"index": each([_values(value.to_flat_index()), value.name])}
    if isinstance(value, pd.Categorical):
        return {"categorical": each([value.codes, value.categories, value.ordered])}
    if isinstance(value, pd.api.extensions.ExtensionArray):
        if value.dtype.kind not in "biuf" or isinstance(value.dtype, pd.SparseDtype):
            return {"objects": each(value.to_numpy(object, na_value=None))}
        return {"nullable": each([value.to_numpy(object, na_value=None), str(value.dtype)])}
    if isinstance(value, pd.Series):
        return {"series": each([_values(value), value.index, value.name])}
    if isinstance(value, pd.DataFrame):
        columns = [_values(column) for _, column in value.items()]
        return {"frame": each([columns, value.columns, value.index, value.attrs])}
    if hasattr(value, "indptr"):
        return {"sparse": each([value.data, value.indices, value.indptr, value.shape])}
    name = type(value).__name__
    if name not in RECORDS or CLASSES.get(name) is not type(value):
        raise InputError(
            f"A {name} cannot be saved, because the file format has no schema for it. "
            "Convert it to numbers, text or a table."
        )
    return {"record": each([name, {field: getattr(value, field) for field in RECORDS[name]}])}


def _values(labelled: Any) -> Any:
    plain = isinstance(labelled.dtype, np.dtype) or labelled.dtype == "str"
    return labelled.to_numpy() if plain else labelled.array


def _frame(columns: list[Any], names: Any, index: Any, attrs: Any) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(columns)), index=index).set_axis(names, axis=1)
    frame.attrs = attrs
    return frame


def _sparse(data: Array, indices: Array, indptr: Array, shape: tuple[int, int]) -> Any:
    from scipy.sparse import csr_array

    return csr_array((data, indices, indptr), shape=shape)


_CATEGORIES: list[type[GnetWarning]] = [GnetWarning, *GnetWarning.__subclasses__()]
_WARNINGS = {category.__name__: category for category in _CATEGORIES}
_BUILDERS: dict[str, Any] = {
    "objects": lambda *items: np.fromiter(items, object, len(items)),
    "tuple": lambda *items: items,
    "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
    "range": lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
    "index": lambda values, name: pd.Index(values, name=name, tupleize_cols=False),
    "categorical": pd.Categorical.from_codes,
    "nullable": pd.array,
    "series": lambda values, index, name: pd.Series(values, index, name=name),
    "frame": _frame,
    "sparse": _sparse,
    "note": lambda text, category: Note(text, _WARNINGS[category]),
    "time": pd.Timestamp,
    "date": datetime.date.fromisoformat,
    "interval": pd.Interval,
}


def _decode(node: Any, archive: zipfile.ZipFile, version: int) -> Any:
    if isinstance(node, list):
        return [item if type(item) is str else _decode(item, archive, version) for item in node]
    if not isinstance(node, dict):
        return node
    ((kind, parts),) = node.items()
    if kind == "array":
        with archive.open(f"{parts}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)
    parts = _decode(parts, archive, version)
    if kind != "record":
        return _BUILDERS[kind](*parts)
    name, fields = upgraded(parts[0], parts[1], version)
    return CLASSES[name](**{field: fields[field] for field in RECORDS[name]})


def dump(value: Any, file: IO[bytes] | Path) -> None:
    arrays: list[Array] = []
    document = {"format": "gnet", "version": FORMAT_VERSION, "value": _encode(value, arrays)}
    # A bare ZipInfo has a fixed date, so equal results give equal bytes.
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("gnet.json"), json.dumps(document))
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array, order="C"), allow_pickle=False)


def to_bytes(value: Any) -> bytes:
    buffer = io.BytesIO()
    dump(value, buffer)
    return buffer.getvalue()


def read(path: FilePath | IO[bytes]) -> Any:
    try:
        with zipfile.ZipFile(Path(path).expanduser() if isinstance(path, str) else path) as archive:
            document = json.loads(archive.read("gnet.json"))
            if document["version"] <= FORMAT_VERSION:
                return _decode(document["value"], archive, document["version"])
    except FileNotFoundError:
        raise InputError(f"There is no file '{path}'. Check the path.") from None
    except (PermissionError, MemoryError):
        raise
    except Exception as error:  # a changed byte can make zipfile or a record raise anything
        raise InputError(
            f"'{path}' is not a saved gnet result, or is damaged ({error}). "
            "Give a file that save() wrote."
        ) from error
    raise InputError(
        f"'{path}' has format version {document['version']}, and this gnet reads up to "
        f"{FORMAT_VERSION}. Upgrade gnet."
    )
