"""Timing, data and printing."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import gnet

Row = dict[str, Any]
ROOT = Path(__file__).parents[1]


class UnavailableError(Exception):
    """A peer or a data set is missing, so this part cannot run."""


def show(title: str, part: Callable[[], Iterable[Row]]) -> None:
    print(f"\n## {title}\n", flush=True)
    columns: list[str] = []
    try:
        for row in part():
            if list(row) != columns:
                columns = list(row)
                print("| " + " | ".join(columns) + " |\n|" + " --- |" * len(columns))
            cells = (_cell(value) for value in row.values())
            print("| " + " | ".join(cells) + " |", flush=True)
    except (UnavailableError, ModuleNotFoundError) as error:
        print(f"Not run: {error}. See docs/benchmarks.md.")


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    return str(value)


def seconds(call: Callable[[], Any], budget: float = 1.0) -> float:
    """The median of up to seven runs after a first; a run longer than `budget` stands alone."""
    times: list[float] = []
    while len(times) < 8 and (sum(times) <= budget or (len(times) == 1 and times[0] < 4 * budget)):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return float(np.median(times[1:] or times))


def ratio(job: str, ours: float, peer: str, theirs: float) -> Row:
    return {"Job": job, "gnet, s": ours, "Peer": peer, "Peer, s": theirs, "Ratio": theirs / ours}


def reference(path: str) -> Path:
    if "GNET_REFERENCE_DATA" not in os.environ:
        raise UnavailableError("GNET_REFERENCE_DATA is not set")
    return Path(os.environ["GNET_REFERENCE_DATA"], path)


@cache
def leukaemia() -> pd.DataFrame:
    return gnet.read_matrix(reference("all_leukemia/expression.csv.gz"), "rows")


def most_variable(X: pd.DataFrame, count: int) -> pd.DataFrame:
    return X[X.var().nlargest(count).index]


def bcr_abl() -> tuple[pd.DataFrame, pd.Series]:
    """BCR/ABL against NEG among the B-cell samples."""
    sheet = gnet.read_samples(reference("all_leukemia/samples.csv"))
    y = sheet.loc[
        sheet["BT"].str.startswith("B") & sheet["mol.biol"].isin(["BCR/ABL", "NEG"]), "mol.biol"
    ]
    return leukaemia().loc[y.index], y == "BCR/ABL"


def riboflavin() -> tuple[pd.DataFrame, pd.Series]:
    X = gnet.read_matrix(reference("riboflavin/data.csv.gz"), "columns")
    return X.drop(columns="y"), X["y"]


def outcomes() -> dict[str, tuple[pd.DataFrame, pd.Series, Any]]:
    """Ten real tasks: the genes, the response and each sample's fold."""
    found = {}
    for path in sorted(reference("outcomes").iterdir()):
        table = pd.read_csv(path, sep="\t")
        found[path.name.partition(".")[0]] = (
            table.iloc[:, 2:],
            table["class"],
            table.fold.to_numpy(),
        )
    for name, (X, y) in {"bcr_abl": bcr_abl(), "riboflavin": riboflavin()}.items():
        found[name] = X, y, np.random.default_rng(0).permutation(len(y)) % 5
    return found


def selection_problem(
    seed: int, binary: bool, n: int = 150, p: int = 4500
) -> tuple[Any, Any, set[int]]:
    """AR(1) columns with correlation 0.6, and five true predictors."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    for j in range(1, p):
        X[:, j] = 0.6 * X[:, j - 1] + 0.8 * X[:, j]
    true = np.linspace(p // 10, p - p // 10, 5).astype(int)
    eta = X[:, true] @ [1.0, -1, 1, -1, 1]
    y = (3 * eta + rng.logistic(size=n) > 0).astype(int) if binary else eta + rng.normal(size=n)
    return X, y, set(true.tolist())


def run(*command: Any, **options: Any) -> str:
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=False, **options
    )
    if done.returncode:
        raise UnavailableError(f"{command[0]} failed: {done.stderr.strip()[-300:]}")
    return done.stdout


def in_r(code: str, **matrices: Any) -> list[float]:
    """Run R code that prints numbers. `seconds(expression)` times one, as here."""
    environment = {"RETICULATE_PYTHON": sys.executable}
    lines = [
        "seconds <- function(e) { e <- substitute(e); at <- parent.frame(); t <- c()",
        "  while (length(t) < 8 && sum(t[-1]) < 1 && (length(t) != 1 || t < 4))",
        "    t <- c(t, system.time(eval(e, at))[['elapsed']])",
        "  cat(median(if (length(t) > 1) t[-1] else t), '\\n') }",
    ]
    with tempfile.TemporaryDirectory() as folder:
        for name, values in matrices.items():
            np.asarray(values, float).T.tofile(Path(folder, name))
            lines.append(
                f"{name} <- matrix(readBin('{name}', 'double', {np.size(values)}), {len(values)})"
            )
        Path(folder, "script.R").write_text("\n".join([*lines, code]))
        try:
            out = run("Rscript", "script.R", cwd=folder, env=os.environ | environment)
        except FileNotFoundError:
            raise UnavailableError("R is not installed") from None
    return [float(word) for word in out.split()]
