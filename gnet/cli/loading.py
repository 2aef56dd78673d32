"""Turns a command's files and column names into the library's arguments."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

import gnet
from gnet.cli.options import EDGE_COLUMNS, EDGE_FILES, Arguments, only
from gnet.declaration.methods import BY_SAMPLE
from gnet.errors import InputError, optional, suggestion
from gnet.inputs.names import Naming, symbol_column
from gnet.network.network import Network
from gnet.network.reading import read_network
from gnet.output.tables import write_delimited, write_workbook
from gnet.readers import files
from gnet.storage.atomic import replacing, writable

IN_FOLDER = re.compile(
    r"^fit\.gnet$|(\.mtx|(features|genes|barcodes)\.tsv)(\.gz)?$"
)  # that are read


@dataclass
class Study:
    X: pd.DataFrame
    sheet: pd.DataFrame | None
    taken: dict[str, pd.Series] = field(default_factory=dict)  # out of the matrix

    @classmethod
    def read(cls, given: Arguments) -> "Study":
        expression, samples = given["expression"], given.get("samples")
        own_sheet = samples is None and files.has_sample_annotations(
            expression, given.get("worksheet")
        )
        sheet = files.read_samples(samples or expression) if samples or own_sheet else None
        how = only(given, ("genes_in", "layer", "names", "row_names", "header")) | {
            "sheet": given.get("worksheet")
        }
        study = cls(files.read_matrix(expression, samples=sheet, **how), sheet)
        if "annotation" in given:
            study._label(
                files.read_annotation(given["annotation"]), given["annotation"], "response" in given
            )
        for condition in given.get("subset", ()):
            study._keep(condition)
        study._mark_categorical(given.get("categorical", ()))
        return study

    def _label(self, annotation: pd.DataFrame, path: Path, needed: bool) -> None:
        """By the symbols; or if labels are `needed`, by the first column in their place."""
        if not annotation.shape[1]:
            raise InputError(f"'{path}' must have a column of genes, then one of symbols.")
        likely = [column for name, column in annotation.items() if "symbol" in str(name).lower()]
        columns = [symbol_column(annotation), *likely, *[annotation.iloc[:, 0]] * needed]
        if (found := next((own for own in columns if own is not None), None)) is not None:
            naming, found = Naming.of(self.X), found.dropna().astype(str)
            replace(naming, symbols={**naming.symbols, **found[found.str.strip() != ""]}).attach(
                self.X
            )

    def loaded(self, given: Arguments) -> Arguments:
        """The options, with the names of columns and files replaced by what they hold."""
        loaders: dict[str, Callable[[Any], Any]] = dict.fromkeys(BY_SAMPLE, self.take)
        loaders |= dict.fromkeys(EDGE_FILES, lambda path: read_edges(path, given))
        loaders["knockouts"] = lambda source: self._knockouts(source, "controls" in given)
        loaders["prior_weights"] = _gene_weights
        loaders["factors"] = lambda text: int(text) if text.isdigit() else text
        return {name: loaders[name](v) if name in loaders else v for name, v in given.items()}

    def _knockouts(self, source: str, screen: bool) -> Any:
        in_file = Path(source).is_file()
        table = files.read_samples(source) if in_file else self.take(source)
        if not table.shape[1]:
            raise InputError(f"'{source}' needs a column of samples and one of genes.")
        cells = table.iloc[:, 0].dropna()
        if in_file and table.index.name in self.X.index:  # a row, not a header
            cells = cells.astype(object)
            cells[table.index.name] = table.columns[0]
        if cells.empty:
            raise InputError(
                f"'{source}' names no knocked-out gene. Fill it in, or omit --knockouts."
            )
        text = cells.map(lambda cell: f"{cell:.0f}" if isinstance(cell, float) else str(cell))
        return text.astype(str) if screen else text.astype(str).str.findall(r"[^\s;,]+")

    def _keep(self, condition: str) -> None:
        name, equals, values = condition.partition("=")
        if not equals:
            raise InputError(f"--subset takes COLUMN=VALUE or COLUMN=A,B, not '{condition}'.")
        column = self.column(name).dropna()
        text = column.map(lambda v: f"{v:.15g}" if isinstance(v, float) else str(v)).astype(str)
        wanted = [values] if values in set(text) else values.split(",")
        if column.dtype.kind == "b":
            wanted = [value.capitalize() for value in wanted]
        for value in set(wanted) - set(text):
            raise InputError(
                f"No sample has {name}='{value}'. {suggestion(value, sorted(set(text)))}"
            )
        kept = text.index[text.isin(wanted)]
        self.X = self.X.drop(self.X.index.difference(kept))
        if self.sheet is not None:
            self.sheet = self.sheet.drop(self.sheet.index.difference(kept))

    def _find(self, name: str) -> pd.Series | None:
        if name in self.taken:
            return self.taken[name]
        tables = [self.X] if self.sheet is None else [self.sheet, self.X]
        for table in tables:
            if name in table:
                return table[name]
        for table in tables:
            if (
                len(alike := table.columns[table.columns.astype(str).str.lower() == name.lower()])
                == 1
            ):
                return table[alike[0]]
        return None

    def has(self, name: Any) -> bool:
        return self._find(str(name)) is not None

    def column(self, name: str) -> pd.Series:
        if (found := self._find(name)) is not None:
            return found
        if self.sheet is None:
            raise InputError(
                f"The matrix has no column '{name}'. Give the sample sheet with --samples."
            )
        raise InputError(
            f"The sample sheet has no column '{name}'. {suggestion(name, self.sheet.columns)}"
        )

    def _mark_categorical(self, names: Sequence[str]) -> None:
        for name in self._listed(names):
            column = self.column(name)
            table = self.sheet if self.sheet is not None and column.name in self.sheet else self.X
            table[column.name] = column.convert_dtypes().astype("category")

    def _listed(self, names: Sequence[str]) -> list[str]:
        """Commas separate names, unless in one."""
        parts = ([name] if self._find(name) is not None else name.split(",") for name in names)
        return [part.strip() for own in parts for part in own]

    def take(self, names: Sequence[str] | str | None) -> Any:
        """These columns, which then are no longer genes."""
        if not names:
            return None
        names = [names] if isinstance(names, str) else names
        table = pd.concat([self.column(name) for name in self._listed(names)], axis=1)
        in_sheet = [] if self.sheet is None else self.sheet.columns
        if len(own := table.columns.difference(in_sheet).intersection(self.X.columns)):
            self.taken |= {name: table[name] for name in own}
            self.X = self.X.drop(columns=own)
        return table


def read_edges(path: Any, given: Arguments) -> Network:
    columns = {name.removeprefix("edge_"): v for name, v in only(given, EDGE_COLUMNS).items()}
    return read_network(path, **columns)


def _gene_weights(path: Path) -> pd.Series:
    table = files.read_annotation(path).select_dtypes("number")
    if table.shape[1] != 1:
        raise InputError(f"'{path}' must have a header, a column of genes and one of numbers.")
    return table.iloc[:, 0]


def check_paths(given: Arguments, outputs: list[str], more: Sequence[Path] = ()) -> None:
    """Before the work: each output can be written, and would replace nothing that is needed."""
    others = (v for name, v in given.items() if name not in outputs and isinstance(v, str | Path))
    inputs = [Path(value).expanduser() for value in others if os.path.exists(value)]
    folders = {p if p.is_dir() else p.parent for p in inputs if p.is_dir() or ".mtx" in p.name}
    taken = [
        path.resolve()
        for path in (
            *inputs,
            *(p for f in folders for p in f.iterdir() if IN_FOLDER.search(p.name)),
        )
    ]
    for path in (*more, *only(given, outputs).values()):
        if writable(path) in taken:
            raise InputError(f"'{path}' is already an input or output here. Choose another name.")
        taken.append(path.resolve())


def table_path(path: Path | None) -> Path | None:
    if path is not None and path.suffix.lower() not in ("", ".tsv", ".txt", ".csv", ".xlsx", ".gz"):
        raise InputError(f"'{path}' would hold a table. End it in .tsv, .csv or .xlsx.")
    return path


def write_table(table: pd.DataFrame, path: Path | None) -> None:
    if path is None:
        write_delimited(table, sys.stdout, "\t")
        return
    with replacing(path) as temporary:
        if path.suffix.lower() == ".xlsx":
            write_workbook({"gnet": table}, temporary)
        else:
            write_delimited(
                table, temporary, "," if ".csv" in map(str.lower, path.suffixes[-2:]) else "\t"
            )


@contextmanager
def cluster(scheduler: str | None) -> Iterator[Any]:
    if scheduler is None:
        yield None
        return
    where = "scheduler_file" if Path(scheduler).is_file() else "address"
    try:
        client = optional("distributed", "dask").Client(**{where: scheduler}, timeout=15)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at '{scheduler}' ({error}).") from error
    with client:
        yield client


def load_result(path: Path, kind: Any, maker: str) -> Any:
    result = gnet.load(path / "fit.gnet" if path.is_dir() else path)
    if not isinstance(result, kind):
        raise InputError(f"'{path}' holds a {type(result).__name__}. Give the file from {maker}.")
    return result
