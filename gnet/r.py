"""`call`, through which the R package works."""

import io
import re
import sys
import warnings
from contextlib import redirect_stderr
from dataclasses import replace
from typing import Any

import pandas as pd

import gnet
from gnet.declaration.methods import BY_SAMPLE
from gnet.network.network import Network
from gnet.output.result import Result
from gnet.output.wording import for_r, wording
from gnet.running import batches
from gnet.storage import archive
from r_bridge import wire


def _r_class(kind: type) -> str:
    return "gnet" + re.sub("[A-Z]", r"_\g<0>", kind.__name__.removeprefix("Gnet")).lower()


def _to_r(result: Any) -> Any:
    if not isinstance(result, Result):
        raise TypeError(f"{type(result).__name__} cannot be sent to R")
    # A network travels as its tables, which the user may change in R.
    bare = (
        replace(result, edges=result.edges[:0], nodes=result.nodes[:0])
        if isinstance(result, Network)
        else result
    )
    fields = result._attributes()
    if "notes" in fields:
        fields["notes"] = [for_r(note) for note in fields["notes"]]
    return {
        "kind": "result",
        "class": _r_class(type(result)),
        "fields": wire.encode(fields),
        "summary": str(result.summary()),
        "saved": bytearray(archive.to_bytes(bare)),
    }


def _from_r(sent: dict[str, Any]) -> Any:
    if sent["kind"] == "function":
        return getattr(gnet, sent["name"])
    if sent["kind"] == "draws":
        frame = wire.decode(sent["table"])
        frame.attrs["measured_samples"] = int(sent["measured"])
        return frame
    result = gnet.load(io.BytesIO(sent["saved"]))
    if not isinstance(result, Network):
        return result
    edited = Network.from_edges(
        wire.decode(sent["edges"]), wire.decode(sent["nodes"]).set_index("name")
    )
    return replace(result, edges=edited.edges, nodes=edited.nodes)


def _run(name: str, positional: list[Any], named: dict[str, Any]) -> Any:
    if name.startswith("."):
        return getattr(positional[0], name[1:])(*positional[1:], **named)
    if name == "by_sample":
        return ["y", "knockouts", *BY_SAMPLE]
    if name == "reopened":
        return positional[0]
    if name == "golub":
        return gnet.datasets.golub()._asdict()
    return getattr(gnet, name)(*positional, **named)


def _explained(error: Exception) -> str:
    if isinstance(error, gnet.InputError | gnet.DivergenceError | gnet.MissingExtraError | OSError):
        return for_r(str(error))
    if isinstance(error, MemoryError):
        return "Out of memory. Use fewer genes (`top_variable`), or set `memory`."
    if typo := re.search(r"unexpected keyword argument ('\w*')", str(error)):
        return f"Unused argument {typo[1]}. The help page lists the arguments."
    return "gnet cannot use these arguments. Check their types and lengths against the help page."


def call(name: str, positional: Any, named: Any, interactive: bool) -> dict[str, Any]:
    """Run `gnet.name`, or with ".name" a method of the first argument. Never raises."""
    reply: dict[str, Any] = {}
    # reticulate's stderr calls back into R, where an interrupt would jump over Python's stack.
    with (
        warnings.catch_warnings(record=True) as caught,
        batches.watched(interactive),
        wording(for_r),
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
                        if key not in ("gnet_repeats", "class")
                    }
                )
        except KeyboardInterrupt:
            reply["interrupted"] = True
        except Exception as error:
            reply |= {"error": _explained(error), "type": type(error).__name__}
    said = {
        for_r(str(w.message)): _r_class(w.category)
        for w in caught
        if issubclass(w.category, gnet.GnetWarning)
    }
    return reply | {
        "warnings": wire.encode(list(said)),
        "classes": wire.encode(list(said.values())),
    }
