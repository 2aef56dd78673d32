"""Carries wire values across rpy2's low-level interface, which no converter touches.

The R half of each conversion is the R package's own code, read into a private environment.
"""

import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from r_bridge import wire

SHARED_R_FILES = ("conditions.R", "wire.R", "containers.R", "igraph.R")
HOW_TO_INSTALL = (
    "This needs R and rpy2. With conda: micromamba install -c conda-forge r-base r-igraph rpy2. "
    'With an installed R: pip install ".[r]" in gnet\'s source folder; before R 4.4, '
    'install "rpy2<3.6".'
)


@cache
def _session() -> tuple[Any, Any]:
    libraries = os.environ.get("LD_LIBRARY_PATH")
    try:
        from rpy2 import rinterface

        rinterface.initr()
    except Exception as error:  # rpy2 fails in many ways when R is absent or does not match it
        raise ImportError(f"{HOW_TO_INSTALL} ({error})") from error
    finally:  # rpy2 adds R's folders, in which child Pythons can find the wrong libpython
        os.environ.pop("LD_LIBRARY_PATH", None)
        os.environ.update({} if libraries is None else {"LD_LIBRARY_PATH": libraries})
    private = rinterface.baseenv["new.env"](parent=rinterface.baseenv)
    for name in SHARED_R_FILES:
        rinterface.baseenv["sys.source"](str(Path(__file__).parent / "rpkg" / "R" / name), private)
    return rinterface, private


def _send(value: Any) -> Any:
    r = _session()[0]
    if value is None:
        return r.NULL
    if isinstance(value, bytearray):
        return (
            r.ByteSexpVector.from_memoryview(memoryview(value)) if value else r.ByteSexpVector([])
        )
    if isinstance(value, dict):
        return r.baseenv["list"](**{name: _send(item) for name, item in value.items()})
    if isinstance(value, list):
        return r.ListSexpVector([_send(item) for item in value])
    if isinstance(value, str):
        return r.StrSexpVector([value])
    return (r.BoolSexpVector if isinstance(value, bool) else r.FloatSexpVector)([value])


def _receive(value: Any) -> Any:
    r = _session()[0]
    if value.typeof == r.RTYPES.NILSXP:
        return None
    if value.typeof == r.RTYPES.RAWSXP:
        return np.asarray(value).tobytes() if len(value) else b""
    if value.typeof != r.RTYPES.VECSXP:
        return value[0]
    items = [_receive(item) for item in value]
    return (
        items
        if value.names.typeof == r.RTYPES.NILSXP
        else dict(zip(value.names, items, strict=True))
    )


def _wrapped(value: Any) -> Any:
    from rpy2 import robjects

    # Inside the user's own converter context, a list would decay to a dict.
    with robjects.default_converter.context():
        return robjects.default_converter.rpy2py(value)


def to_r(value: Any) -> Any:
    """A DataFrame, a Series or a dict of them as R data, with factors and NA."""
    return _wrapped(_session()[1]["from_wire"](_send(wire.encode(value))))


def to_igraph(
    edges: pd.DataFrame, nodes: pd.DataFrame, source: Any, target: Any, about: dict[str, Any]
) -> Any:
    """`source` and `target` are the edges' rows of `nodes`, from 0."""
    parts = {
        "edges": edges.drop(columns=["source", "target"]).reset_index(drop=True),
        "nodes": nodes.set_axis(nodes.index.astype(str).rename("name")).reset_index(),
        "source": source + 1,
        "target": target + 1,
        "about": about,
    }
    private = _session()[1]
    return _wrapped(private["igraph_from_parts"](private["from_wire"](_send(wire.encode(parts)))))


def from_r(value: Any, genes_in: str | None = None, assay: Any = None) -> tuple[Any, pd.DataFrame]:
    """An R matrix, data frame or Bioconductor container as a matrix and a sample sheet.

    Raises ValueError with R's message if it cannot be one.
    """
    r, private = _session()
    if not isinstance(value, r.Sexp):
        raise ValueError(f"Expected an R object, not {type(value).__name__}.")
    found = _receive(private["study_or_error"](value, _send(genes_in), _send(assay)))
    if "error" in found:
        raise ValueError(found["error"])
    matrix, sheet = wire.decode(found["matrix"]), wire.decode(found["sheet"])
    samples = matrix.index if isinstance(matrix, pd.DataFrame) else matrix.obs_names
    return matrix, pd.DataFrame(index=samples) if sheet is None else sheet.set_axis(samples)
