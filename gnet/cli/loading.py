"""Turns a command's files and column names into the library's arguments."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from gnet.atomic import replacing, writable
from gnet.errors import InputError, listing, optional, suggestion
from gnet.inputs import files
from gnet.tables import write_delimited, write_workbook


@dataclass
class Study:
    X: pd.DataFrame
    sheet: pd.DataFrame | None
    taken: dict[str, pd.Series] = field(default_factory=dict)  # out of the matrix

    @classmethod
    def read(
        cls, expression: Path, samples: Path | None, subset: list[str] | None, **how: Any
    ) -> "Study":
        own_sheet = samples is None and files.has_sample_annotations(expression)
        sheet = files.read_samples(samples or expression) if samples or own_sheet else None
        study = cls(files.read_matrix(expression, samples=sheet, **how), sheet)
        for condition in subset or ():
            study._keep(condition)
        return study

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

    def mark_categorical(self, names: list[str] | None) -> None:
        for name in self._listed(names or []):
            column = self.column(name)
            table = self.sheet if self.sheet is not None and column.name in self.sheet else self.X
            table[column.name] = column.convert_dtypes().astype("category")

    def _listed(self, names: list[str]) -> list[str]:
        """Commas separate names, unless in one."""
        parts = ([name] if self._find(name) is not None else name.split(",") for name in names)
        return [part.strip() for own in parts for part in own]

    def take(self, names: list[str] | None) -> pd.DataFrame | None:
        """These columns, which then are no longer genes."""
        if not names:
            return None
        table = pd.concat([self.column(name) for name in self._listed(names)], axis=1)
        in_sheet = [] if self.sheet is None else self.sheet.columns
        if len(own := table.columns.difference(in_sheet).intersection(self.X.columns)):
            self.taken |= {name: table[name] for name in own}
            self.X = self.X.drop(columns=own)
        return table


def gene_weights(path: Path | None) -> pd.Series | None:
    if path is None:
        return None
    table = files.read_annotation(path).select_dtypes("number")
    if table.shape[1] != 1:
        raise InputError(f"'{path}' must have a header, a column of genes and one of numbers.")
    return table.iloc[:, 0]


def symbols(annotation: pd.DataFrame, path: Path) -> pd.Series:
    if not annotation.shape[1]:
        raise InputError(f"'{path}' must have a column of genes, then one of symbols.")
    likely = [name for name in annotation.columns if "symbol" in str(name).lower()]
    return annotation[[*likely, annotation.columns[0]][0]].dropna()


def check_outputs(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    """Before the work: each output can be written, and would replace nothing that is needed."""
    taken = [path.resolve() for path in inputs if path is not None]
    for path in outputs:
        if path is not None:
            if writable(path) in taken:
                raise InputError(
                    f"'{path}' is already an input or output here. Choose another name."
                )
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
            write_delimited(table, temporary, "," if ".csv" in path.suffixes[-2:] else "\t")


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


def load_result(path: Path, kind: type, maker: str) -> Any:
    from gnet.storage import load

    result = load(path / "fit.gnet" if path.is_dir() else path)
    if not isinstance(result, kind):
        raise InputError(f"'{path}' holds a {type(result).__name__}. Give the file from {maker}.")
    return result


def refuse_unused(options: dict[str, Any], context: str) -> None:
    if options:
        flags = listing((f"--{name.replace('_', '-')}" for name in options), 9)
        raise InputError(f"{flags} does not apply {context}. Leave it out.")
