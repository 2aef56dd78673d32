"""What identifies a call in a checkpoint, so that a changed one never gets the old result."""

import hashlib
import os
import pickle
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from gnet.errors import InputError


def _names(code: CodeType) -> list[str]:
    inner = (name for c in code.co_consts if isinstance(c, CodeType) for name in _names(c))
    return [*code.co_names, *inner]


def _is_installed(namespace: dict[str, Any]) -> bool:
    path = namespace.get("__file__") or ""
    return (
        namespace.get("__name__", "").partition(".")[0] == "gnet"
        or path.startswith(os.path.dirname(os.__file__))
        or "-packages" in path
    )


def _function(function: FunctionType, seen: set[int]) -> Any:
    """Its code, and all it can read: defaults, enclosed values, globals and their attributes."""
    home = function.__globals__
    if _is_installed(home):
        return function.__module__, function.__qualname__
    names = _names(function.__code__)
    read = [cell.cell_contents for cell in function.__closure__ or ()]
    read += [home[name] for name in names if name in home]
    owners = [
        v
        for v in read
        if isinstance(v, type) or (isinstance(v, ModuleType) and not _is_installed(vars(v)))
    ]
    read += [vars(owner)[name] for owner in owners for name in names if name in vars(owner)]
    return fingerprint(
        [function.__code__, function.__defaults__, function.__kwdefaults__, read], seen
    )


def fingerprint(value: Any, seen: set[int] | None = None) -> Any:
    """The value in a form that can be stored."""
    seen = set() if seen is None else seen
    if isinstance(value, str | os.PathLike) and os.path.isfile(value):
        return hashlib.sha256(Path(value).read_bytes()).hexdigest()
    if value is None or isinstance(
        value, str | int | float | np.generic | np.ndarray | pd.DataFrame | pd.Series | pd.Index
    ):
        return value
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, dict):
        return fingerprint(list(value.items()), seen)
    if isinstance(value, list | tuple):
        return [fingerprint(item, seen) for item in value]
    if isinstance(value, ModuleType | type) or id(value) in seen:
        return getattr(value, "__name__", "")
    seen.add(id(value))
    if isinstance(value, CodeType):
        return value.co_code.hex(), value.co_names, fingerprint(value.co_consts, seen)
    if isinstance(value, FunctionType):
        return _function(value, seen)
    if hasattr(value, "func"):  # a partial
        return fingerprint([value.func, value.args, value.keywords], seen)
    if hasattr(value, "__func__"):  # a bound method
        return fingerprint([value.__func__, value.__self__], seen)
    if hasattr(value, "__dict__"):
        return fingerprint([type(value), vars(value), vars(type(value)).get("__call__")], seen)
    try:
        return hashlib.sha256(pickle.dumps(value)).hexdigest()
    except (TypeError, pickle.PicklingError):
        raise InputError(
            f"The method reads a {type(value).__name__}, so a checkpoint could not tell if that "
            "changed. Pass what it needs as options, or leave the checkpoint out."
        ) from None
