"""Writes the R functions and their help from the Python ones, and r_bridge/functions.toml.

Afterwards run `Rscript -e 'roxygen2::roxygenise("r_bridge/rpkg")'`.
"""

import inspect
import json
import re
import textwrap
import tomllib
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from typing import Any

import gnet
from gnet.output.wording import for_r

BRIDGE = Path(__file__).parents[1] / "r_bridge"
SCRIPT = BRIDGE / "rpkg" / "R" / "generated.R"
DECLARED = tomllib.loads((BRIDGE / "functions.toml").read_text("utf-8"))
IN_R = {
    own.get("python", name).rpartition(".")[2]: name for name, own in DECLARED["functions"].items()
} | {"predict": "predict"}
DATA = {
    "X": "A matrix, sparse Matrix, DelayedArray or data frame; or an ExpressionSet, DGEList, "
    "SummarizedExperiment, SingleCellExperiment or Seurat object.",
    "newdata": "The new samples, as `X` in [bmss()]. Genes are matched by name.",
    "y": "Numbers, classes, a right-censored `Surv`, or the name of a column of the sample data. "
    "Named vectors are matched to the samples by name.",
    "genes_in": '`"rows"` or `"columns"`, for a matrix or a data frame.',
    "assay": 'The assay of a container that has several; by default `"logcounts"`. Of a Seurat '
    "object, an assay or a layer; by default the counts of its default assay.",
}
PHRASES = {
    "A mapping from genes to": "A vector, named by gene, of",
    "or mappings": "or named vectors",
    "`attrs`": "attributes",
    "`net.orders`": "`orders`",
    "Raises `DivergenceError`": "Stops with a `gnet_divergence_error`",
    "a terminal or notebook": "an interactive session",
    "indexed by": "with rows named by",
    "True": "TRUE",
    "Likewise, but optional": "As in the fit, but optional",
    " Others as for `write`.": "",
    "False": "FALSE",
    "`Network`": "`gnet_network`",
    "`DependencyNetwork`": "`gnet_dependency_network`",
    "`Fit`": "fit",
    "`Modules`": "modules",
    "`dependency_network(...).ranking(top)`": "`ranking(dependency_network(...), top)`",
}
WIDTH = 100


def _translated(text: str, arguments: set[str]) -> str:
    def link(found: re.Match[str]) -> str:
        return (
            found[0]
            if found[1] in {*arguments, "cmi"} or found[1] not in IN_R
            else f"[{IN_R[found[1]]}()]"
        )

    text = re.sub(r"\[([\d, ]+)\]", r"`c(\1)`", for_r(" ".join(text.split())))
    for python, own in PHRASES.items():
        text = text.replace(python, own)
    return re.sub(r"`(?:gnet\.|Fit\.)?(\w+)`", link, text)


def _help(function: Any) -> tuple[list[str], dict[str, str]]:
    """A docstring's paragraphs, and its help for each argument."""
    text = (inspect.getdoc(function) or "").partition("\n\nExample:")[0]
    about, _, rest = text.partition("\n\nArgs:\n")
    entries = re.findall(r"(?m)^    ([\w, ]+): (.*(?:\n {8}.*)*)", rest)
    about = re.sub(
        r" (Others|Arguments|Other arguments) as for `\w+`\.|\n\n(The (other )?a|A)rguments.*",
        "",
        about,
    )
    described = {
        name: f"({names}) {said}" if "," in names and "As " not in said else said
        for names, said in entries
        for name in names.split(", ")
    }
    return about.split("\n\n"), described


def _described(function: Any) -> dict[str, str]:
    """With those of the functions to which its docstring refers, nearest first."""
    found: dict[str, str] = {}
    chain = [function]
    for one in chain:
        own = _help(one)[1]
        found = {name: said for name, said in own.items() if "As for `" not in said} | found
        for name in re.findall(r"(?:as for|those of|as in)\s+`(\w+)`", one.__doc__, re.IGNORECASE):
            owner = next(o for o in (gnet, gnet.Fit, gnet.Network) if hasattr(o, name))
            chain += [getattr(owner, name)] * (getattr(owner, name) not in chain)
    return {"path": "The name of the file."} | _help(gnet.bmss)[1] | found


def _default(value: Any) -> str:
    if isinstance(value, range):
        return f"{value.start}:{value.stop - 1}"
    if value is None or value == ():
        return "NULL"
    return str(value).upper() if isinstance(value, bool) else json.dumps(value)


def _wrapped(text: str, more: str = "") -> Iterator[str]:
    yield from textwrap.wrap(
        text, WIDTH, initial_indent="#' ", subsequent_indent="#' " + more, break_on_hyphens=False
    )


def _function(name: str, own: dict[str, Any]) -> Iterator[str]:
    python = own.get("python", name)
    function, takes = attrgetter(python)(gnet), own.get("takes", [])
    first = own.get("first", "object")
    renamed = {"self": first, "discrete": "X", "X": "newdata" if takes else "X"}
    described = {renamed.get(key, key): said for key, said in _described(function).items()}
    formals = {}
    for key, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            formals["..."], described["..."] = "", described[key]
        elif key != "client":  # a Dask client has no form in R
            default = "" if parameter.default is parameter.empty else _default(parameter.default)
            formals["FUN" if (name, key) == ("bootstrap", "method") else renamed.get(key, key)] = (
                default
            )
    described = {key: _translated(said, set(formals)) for key, said in described.items()}
    formals |= {
        k: "" if k == "..." else "NULL" for k in own.get("arguments", {}) if k not in formals
    }
    on_data = not {"X", "newdata"}.isdisjoint(formals)
    if on_data:
        formals |= {"genes_in": "NULL", "assay": "NULL"}
        described |= DATA
    if takes:
        described[first] = "A " + " or a ".join(f"`{kind}`" for kind in takes) + "."
    described |= own.get("arguments", {})

    yield f"#' {own['title']}"
    for paragraph in _help(function)[0]:
        yield "#'"
        yield from _wrapped(_translated(paragraph, set(formals)))
    yield "#'"
    for key in formals:
        yield from _wrapped(f"@param {key} {described[key]}", "  ")
    yield from _wrapped(f"@return {own['value']}", "  ")
    yield "#' @examplesIf python_available()"
    yield from (f"#' {line}" for line in own["example"].format(**DECLARED["examples"]).splitlines())
    yield "#' @export"

    listed = ", ".join(f"{key}\0=\0{value}" if value else key for key, value in formals.items())
    opening = f"{name}\0<-\0function("
    for line in textwrap.wrap(
        f"{opening}{listed})\0{{", WIDTH, subsequent_indent=" " * len(opening)
    ):
        yield line.replace("\0", " ")
    classes = ("c({})" if len(takes) > 1 else "{}").format(", ".join(map(json.dumps, takes)))
    call = f'call_declared("{"." * bool(takes)}{python.rpartition(".")[2]}", supplied({classes}))'
    yield textwrap.indent(own.get("body", "{call}").format(call=call), "  ")
    yield "}"


def render() -> str:
    parts = ["\n".join(_function(name, own)) for name, own in DECLARED["functions"].items()]
    return "\n\n".join(["# Written by scripts/r_functions.py. Do not edit.", *parts]) + "\n"


if __name__ == "__main__":
    SCRIPT.write_text(render(), "utf-8")
