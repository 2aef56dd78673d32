"""gnet and R: `from_r` for Python users, and `call`, through which the R package works."""

import io
import sys
import warnings
from contextlib import redirect_stderr
from dataclasses import replace
from typing import Any

import pandas as pd

import gnet
from gnet import storage
from gnet.errors import InputError
from gnet.network.attributes import network_attributes
from gnet.network.network import Network
from gnet.result import Result
from gnet.running import batches
from r_bridge import session, wire

_CLASSES = {
    "Fit": "gnet_fit",
    "CrossValidation": "gnet_cross_validation",
    "DependencyNetwork": "gnet_dependency_network",
    "Network": "gnet_network",
    "Simulation": "gnet_simulation",
}


def from_r(
    value: Any, genes_in: str | None = None, assay: str | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """An R object as (samples x genes, sample sheet), through rpy2.

    Takes a matrix, sparse Matrix or data frame (with `genes_in`), an ExpressionSet, or a
    SummarizedExperiment or SingleCellExperiment (with `assay`).
    """
    try:
        return session.from_r(value, genes_in, assay)
    except ValueError as error:
        raise InputError(str(error)) from None


def _fields(result: Any) -> dict[str, Any]:
    """What the R object holds, beside its summary and the bytes that restore it."""
    if isinstance(result, Network):
        return result.tables() | {"attributes": network_attributes(result)}
    if isinstance(result, gnet.DependencyNetwork):
        return {"edges": result.network().edges, "notes": result.notes}
    if isinstance(result, gnet.Fit):
        design = result.average.design
        names = "models inclusion window_inclusion credible_sets restarts trace"
        names += " median_model selected family settings max_size_binding inclusion_error notes"
        covariates = [] if design.adjustment is None else list(design.adjustment.names)
        more = {"covariates": covariates, "coefficients": result.coefficients.reset_index()}
        return {name: getattr(result, name) for name in names.split()} | more
    return dict(vars(result))


def _to_r(result: Any) -> Any:
    if not isinstance(result, Result):
        raise TypeError(f"{type(result).__name__} cannot be sent to R")
    # A network travels as its tables, which the user may change in R.
    bare = (
        replace(result, edges=result.edges[:0], nodes=result.nodes[:0])
        if isinstance(result, Network)
        else result
    )
    return {
        "kind": "result",
        "class": _CLASSES[type(result).__name__],
        "fields": wire.encode(_fields(result)),
        "summary": str(result.summary()),
        "saved": bytearray(storage.to_bytes(bare)),
    }


def _from_r(sent: dict[str, Any]) -> Any:
    if sent["kind"] == "function":
        return getattr(gnet, sent["name"])
    if sent["kind"] == "draws":
        frame = wire.decode(sent["table"])
        frame.attrs["measured_samples"] = int(sent["measured"])
        return frame
    result = storage.load(io.BytesIO(sent["saved"]))
    if not isinstance(result, Network):
        return result
    edited = Network.from_edges(
        wire.decode(sent["edges"]), wire.decode(sent["nodes"]).set_index("name")
    )
    return replace(result, edges=edited.edges, nodes=edited.nodes)


def _run(name: str, positional: list[Any], named: dict[str, Any]) -> Any:
    if name.startswith("."):
        return getattr(positional[0], name[1:])(*positional[1:], **named)
    if name == "golub":
        return gnet.datasets.golub()._asdict()
    return getattr(gnet, name)(*positional, **named)


def call(name: str, positional: Any, named: Any, interactive: bool) -> dict[str, Any]:
    """Run `gnet.name`, or with ".name" a method of the first argument. Never raises."""
    reply: dict[str, Any] = {}
    # reticulate's stderr calls back into R, where an interrupt would jump over Python's stack.
    with (
        warnings.catch_warnings(record=True) as caught,
        batches.watched(interactive),
        redirect_stderr(sys.__stderr__),
    ):
        warnings.simplefilter("always", gnet.GnetWarning)
        try:
            value = _run(name, wire.decode(positional, _from_r), wire.decode(named, _from_r) or {})
            reply["value"] = wire.encode(value, _to_r)
            if isinstance(value, pd.DataFrame):
                reply["attributes"] = wire.encode(
                    {
                        key: pd.Series(v) if isinstance(v, dict) else v
                        for key, v in value.attrs.items()
                    }
                )
        except KeyboardInterrupt:
            reply["interrupted"] = True
        except Exception as error:
            reply |= {"error": str(error) or type(error).__name__, "type": type(error).__name__}
    return reply | {"warnings": wire.encode(list(dict.fromkeys(str(w.message) for w in caught)))}
