"""gnet network"""

from collections.abc import Callable
from inspect import Parameter
from pathlib import Path
from typing import Any

import gnet
from gnet.cli import loading, methods
from gnet.cli import options as o
from gnet.cli.methods import Step
from gnet.cli.options import Arguments, Option
from gnet.declaration.methods import parameters
from gnet.errors import InputError, counted, fraction, whole
from gnet.exports.writing import format_for
from gnet.inputs.joining import join
from gnet.readers.text import Source

OUTPUT = {
    "out": Option(
        "A .cx2, .graphml, .sif, .cyjs, .html, .gmt, .tsv, .csv or .xlsx.",
        "FILE",
        Path,
        required=True,
    ),
    "top": Option("Write the strongest edges only.", "N", int),
    "colour": Option("The node column that colours a .cx2, .html or report.", "COLUMN"),
    "unconnected": Option("Keep genes without an edge in a .cx2, .cyjs or .html.", kind=bool),
    "outcome": Option("Add each gene's inclusion for this to the nodes.", "COLUMN"),
    "ranking": Option("Also write the ranked edges. [dependency]", "FILE", Path),
    "effects": Option("Also write every effect of a screen. [dependency]", "FILE", Path),
    "format": Option("Of --ranking if given, else of --out.", "pyscenic|beeline|dream"),
    "save": Option("Also save the result, for `gnet sample`.", "FILE.gnet", Path),
    "report": o.REPORT,
}
# Arguments that the shell takes in a form of its own, or that several methods share.
DESCRIBED = {
    "fdr": Option("The false discovery rate. By default 0.05.", "Q", float),
    "regulators": Option("A list of the regulators.", "FILE", Path),
    "targets": Option("A list of the targets.", "FILE", Path),
    "known_edges": Option("Curated regulons to learn from.", "FILE", Path),
    "prior_edges": Option("Edges with their prior odds.", "FILE", Path),
    "factors": Option("How many hidden factors. By default those that the data show.", "N|auto"),
    "knockouts": Option("Each sample's knocked-out genes.", "FILE|COLUMN"),
    "controls": Option("A screen's non-targeting guides. Repeatable.", "LABEL", list),
    "time": Option("Each sample's time or pseudotime; empty for a steady state.", "COLUMN"),
    "series": Option("Which culture, patient or lineage a sample follows.", "COLUMN"),
    "given": Option("What associations change with.", "COLUMN"),
    "draws": Option("Test this many Gibbs draws of a dependency network instead.", "N", int),
}
FOR_ANY_METHOD = {"expression", "method", "bootstrap", "candidates", "categorical", "annotation"}
FOR_ANY_METHOD |= {*o.READING, *OUTPUT} - {"ranking", "effects"}
FOR_THE_OUTCOME = {
    "covariates",
    "transform",
    "top_variable",
    "seed",
    "threads",
    "progress",
    "memory",
}
RESUMABLE = {"checkpoint", "scheduler"}


def network() -> o.Command:
    names = ", ".join(methods.declared_for("network"))
    choice = {
        "method": Option(f"One of {names}. By default dependency.", "NAME"),
        "bootstrap": Option("Give each edge's frequency in N replicates.", "N", int),
    }
    search = o.only(o.SEARCH, parameters(gnet.dependency_network))
    taken = {*OUTPUT, *o.INPUT, *search, *o.EXECUTION, "on"}
    groups = {
        "Input": o.INPUT,
        "Edge tables": o.EDGE_COLUMNS,
        "Output": OUTPUT,
        "Method": choice | methods.own_options("network", DESCRIBED, taken),
        "Search, for the dependency network": search,
        "Execution": o.EXECUTION,
    }
    return o.Command(_run, "expression", groups)


def _check_options(method: Callable[..., Any], given: Arguments) -> None:
    """An option that would change nothing is refused, not ignored."""
    before, main, after = methods.steps_of(method)
    used = FOR_ANY_METHOD.union(*(step.arguments for step in (before, main, after) if step))
    used |= o.EDGE_COLUMNS.keys() if given.keys() & o.EDGE_FILES else set()
    if "bootstrap" in given:
        used = (used | RESUMABLE) - {"draws"}
    elif "draws" in given and "draws" in used:
        used |= {*Step.of(gnet.dependency_network).arguments}
    elif hasattr(main.function.__annotations__.get("return"), "ranking"):
        used |= {"ranking", "effects"} if "controls" in given else {"ranking"}
    name = given.get("method", "dependency")
    methods.refuse(given.keys() - used, f"to this use of {name}")
    for option, argument in main.arguments.items():
        if parameters(method)[argument].default is Parameter.empty and option not in given:
            raise InputError(f"--method {name} needs {o.flag(option)}. See gnet network --help.")
    if "fdr" in given:
        fraction("--fdr", given["fdr"], ends=after is None)
    whole("--top", given.get("top", 0), 0)


def check_ranking_path(path: Path, format: str | None) -> None:
    format_for(path, format) if format else loading.table_path(path)


def write_ranking(ranked: Any, path: Path, format: str | None) -> None:
    if format is None:
        loading.write_table(ranked, path)
    else:
        gnet.Network.from_edges(ranked).write(path, format)


def _run(given: Arguments) -> None:
    method = methods.chosen("network", given.get("method", "dependency"))
    _check_options(method, given)
    out, ranking, format, top = map(given.get, ("out", "ranking", "format", "top"))
    out_format = format_for(given["out"], None if ranking else format)
    if ranking is not None:
        check_ranking_path(ranking, format)
    loading.table_path(given.get("effects"))
    resumed = Path(f"{given['checkpoint']}.ranking") if "checkpoint" in given else None
    loading.check_paths(
        given,
        ["out", "ranking", "effects", "save", "report", "checkpoint"],
        [resumed] if ranking and resumed else [],
    )
    for role in given.keys() & {"regulators", "targets"}:
        Source.at(given[role])
    if "report" in given:
        from gnet.plot.report import network_report
    study = loading.Study.read(given)
    options = study.loaded(given)
    annotation = gnet.read_annotation(given["annotation"]) if "annotation" in given else None
    y, extra = study.take(options.get("outcome")), options.get("candidates")
    X = study.X if extra is None else join(study.X, candidates=extra).table
    options = o.only(options, options.keys() - FOR_ANY_METHOD - {"ranking", "effects"})

    with loading.cluster(given.get("scheduler")) as client:
        options |= {} if client is None else {"scheduler": client}
        result, found = _infer(method, X, options, given.get("bootstrap"))
        if "save" in given:
            result.save(given["save"])
        if "effects" in given:
            loading.write_table(result.effects, given["effects"])
        if ranking is not None:
            write_ranking(result.ranking(top, client=client, checkpoint=resumed), ranking, format)
    if y is not None:
        found = found.annotate(gnet.bmss(X, y, **o.only(options, FOR_THE_OUTCOME)))
    if annotation is not None:
        found = found.annotate(
            annotation.rename(columns=lambda c: f"gene_{c}" if c.lower() in ("name", "id") else c)
        )
    written, colour = found if top is None else found.top(top), given.get("colour")
    styled = out_format in ("cx2", "html") or "report" not in given
    written.write(
        out, out_format, colour=colour if styled else None, unconnected=given.get("unconnected")
    )
    count = f"{len(written.edges):,} of " * (top is not None) + counted(len(found.edges), "edge")
    if "report" in given:
        network_report(given["report"], found, f"Wrote {count}.", given)
    print(f"{found.summary()}\n\nWrote {count} to {out}")


def _infer(
    method: Callable[..., Any], X: Any, options: Arguments, replicates: int | None
) -> tuple[Any, Any]:
    """The result to save, and the network to write."""
    before, main, after = methods.steps_of(method)
    X = before(X, options) if before else X
    if replicates is not None:
        named = main.named(options) | (after.named(options) if after else {})
        running: Any = {"checkpoint": options.get("checkpoint"), "client": options.get("scheduler")}
        found = gnet.bootstrap(method, X, replicates, **named | running)
        return found, found
    if "draws" in options:
        learning = Step.of(gnet.dependency_network)
        result = learning(X, options | {"candidates": options.get("given")})
        rest = (options.keys() - learning.arguments.keys()) | {"seed", "threads", "progress"}
        options = o.only(options, rest) | {"on": "draws"}
        if "given" in options:
            options["given"] = options["given"].columns[0]
        return result, main(result, options)
    result = main(X, options)
    return result, after(result, options) if after else result
