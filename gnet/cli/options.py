"""Options, in groups. One that is not given is absent, so that the library's default holds."""

import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from gnet.errors import DivergenceError, GnetWarning, InputError, MissingExtraError
from gnet.output.wording import for_shell, worded, wording

Arguments = dict[str, Any]


@dataclass(frozen=True)
class Option:
    help: str
    metavar: str | None = None
    kind: type = str  # or int, float, Path, bool, or list for one that can be repeated
    flags: tuple[str, ...] = ()  # by default, made of its name
    required: bool = False

    def for_click(self, name: str) -> click.Option:
        flags = self.flags or (flag(name) + f"/--no-{flag(name)[2:]}" * (self.kind is bool),)
        how: dict[str, Any] = {"required": True} if self.required else {"default": None}
        if self.kind is bool:
            how["is_flag"] = True
        else:
            how |= {"multiple": True} if self.kind is list else {"type": self.kind}
        return click.Option([*flags, name], help=self.help, metavar=self.metavar, **how)


Group = dict[str, Option]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def numbers(name: str, text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"{flag(name)} takes numbers, such as 3,5, not '{text}'.") from None


def only(options: Mapping[str, Any], names: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in names}


class Command(click.Command):
    """`run` gets the options that were given, and the positional arguments, which are paths."""

    def __init__(
        self, run: Callable[[Arguments], None], positional: str, groups: Mapping[str, Group]
    ) -> None:
        self.groups = {
            title: [option.for_click(name) for name, option in group.items()]
            for title, group in groups.items()
        }
        params: list[click.Parameter] = [click.Argument([n], type=Path) for n in positional.split()]
        params += [option for group in self.groups.values() for option in group]
        super().__init__(None, params=params)
        self.run = run
        self.callback = self._called

    def _called(self, **options: Any) -> None:
        def show(message: Any, category: type[Warning], *_: Any) -> None:
            if str(message) not in shown:
                shown.add(str(message))
                kind = "note" if issubclass(category, GnetWarning) else "warning"
                print(f"{kind}: {worded(str(message))}", file=sys.stderr)

        shown: set[str] = set()
        with warnings.catch_warnings(), wording(for_shell(options)):
            warnings.showwarning = show  # type: ignore[assignment]
            try:
                self.run(
                    {name: value for name, value in options.items() if value not in (None, ())}
                )
            except (InputError, MissingExtraError, DivergenceError, OSError) as error:
                print(f"error: {worded(str(error))}", file=sys.stderr)
                sys.exit(2)
            except MemoryError:
                sys.exit("error: out of memory. Use fewer genes (--top-variable), or set --memory.")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, group in self.groups.items():
            with formatter.section(title):
                formatter.write_dl([r for option in group if (r := option.get_help_record(ctx))])


READING = {
    "genes_in": Option("Where the matrix has its genes. Never guessed.", "rows|columns"),
    "samples": Option(
        "The sample sheet. GEO, GCT, loom and .h5ad files bring their own.", "SHEET", Path
    ),
    "subset": Option("Keep the samples with these values. Repeatable.", "COLUMN=A,B", list),
    "layer": Option("A layer of a loom or .h5ad file, raw, or a 10x feature type.", "NAME"),
    "worksheet": Option("A sheet of the matrix, if it is a workbook with several.", "NAME"),
    "names": Option("The column of the matrix that names its rows.", "COLUMN"),
    "header": Option("Whether a first row of whole numbers names the columns.", kind=bool),
    "row_names": Option("Whether a first column of whole numbers names the rows.", kind=bool),
}
INPUT = READING | {
    "covariates": Option("Columns to adjust for.", "A,B", list, ("--covariates", "--covariate")),
    "candidates": Option(
        "Sheet columns to treat like genes.", "A,B", list, ("--candidates", "--candidate")
    ),
    "categorical": Option("Sheet columns whose numbers are labels.", "A,B", list),
    "annotation": Option("A table of gene symbols and other columns, by gene.", "FILE", Path),
    "transform": Option("auto, none, log, log_cpm, normal_scores or counts.", "NAME"),
    "top_variable": Option("Keep the most variable genes.", "N", int),
}
SEARCH = {
    "max_size": Option("The most predictors in a model.", "N", int),
    "prior": Option("The prior on models.", "sparse|uniform"),
    "prior_weights": Option("A table of genes and their relative prior odds.", "FILE", Path),
    "window": Option("Keep models with this share of the best posterior.", "C", float),
    "max_models": Option("The most models to keep.", "N", int),
    "stage1": Option("Steps in the first stage of BMSS.", "N", int),
    "stage2": Option("Steps in its second stage.", "N", int),
    "restarts": Option("Independent searches.", "N", int),
    "evaluations": Option("Search until this many models are scored.", "N", int),
    "sweeps": Option("Gibbs sweeps for inclusion; more are more precise.", "N", int),
}
EXECUTION = {
    "seed": Option("The same data and seed give the same result.", "N", int),
    "threads": Option("By default all allowed cores.", "N", int),
    "progress": Option("By default shown in a terminal.", kind=bool),
    "memory": Option("A budget such as 4GB.", "SIZE"),
    "checkpoint": Option("Keep finished work here; run again to resume.", "FILE", Path),
    "scheduler": Option("Run on this Dask scheduler, or scheduler file.", "ADDRESS"),
}
EDGE_FILES = ("known_edges", "prior_edges", "forbidden", "required")
EDGE_COLUMNS = {
    f"edge_{role}": Option(f"The column of an edge table that holds the {role}.", "COLUMN")
    for role in ("source", "target", "weight", "sign")
}
REPORT = Option("Write a one-page HTML report.", "FILE.html", Path)
TABLE_OUT = {"out": Option("A .tsv, .csv or .xlsx. By default, standard output.", "FILE", Path)}
