"""Figures of measured and simulated samples."""

from typing import Any

import numpy as np
import pandas as pd

from gnet.inputs.joining import join
from gnet.inputs.names import as_names
from gnet.plot.common import axes, colour, text


def liquid_pair(X: Any, a: Any, b: Any, given: Any, *, labels: Any = None, ax: Any = None) -> Any:
    """Two genes against each other in each group of `given`, or in its lower and upper half."""
    joined = join(X, given=given)
    x, y = (joined.table.column(name, "gene").astype(float) for name in (a, b))
    by = joined.sheets["given"].iloc[:, 0]
    if by.nunique() > 2 and by.dtype.kind in "iuf":
        by = (by > by.median()).map({False: "low", True: "high"})
    ax = axes(ax, 5, 4.2)
    for number, level in enumerate(sorted(by.unique(), key=str)):
        own = ((by == level) & x.notna() & y.notna()).to_numpy()
        size, marker = 16 if len(x) < 500 else 3, "o^sDv"[number % 5]
        ax.scatter(
            x[own], y[own], size, colour(number), marker=marker, alpha=0.7, label=text(level)
        )
        if x[own].nunique() > 1:
            ends = np.array([x[own].min(), x[own].max()])
            ax.plot(ends, np.polyval(np.polyfit(x[own], y[own], 1), ends), color=colour(number))
    ax.set(xlabel=text(a, labels), ylabel=text(b, labels))
    ax.legend(title=text(by.name), frameon=False)
    return ax


def gibbs_trace(draws: pd.DataFrame, variables: Any = None, *, ax: Any = None) -> Any:
    """The draws of a few variables, one above another: by default the four that mix worst."""
    mixing = pd.Series(draws.attrs.get("r_hat", {}), dtype=float)
    if variables is None:
        variables = mixing.nlargest(4).index if mixing.count() else draws.columns[:4]
    names = as_names(variables)
    ax = axes(ax, 7, 1 + 0.8 * len(names))
    for row, name in enumerate(names):
        column = draws[name]
        values = (column.cat.codes if column.dtype == "category" else column).to_numpy(float)
        scaled = (values - values.min()) / (np.ptp(values) or 1) - 0.5
        ax.plot(0.85 * scaled - row, color=colour(row), linewidth=0.7)
    chains = draws.attrs.get("chains", 1)
    for chain in range(1, chains):
        ax.axvline(
            chain * -(-len(draws) // chains) - 0.5, color="black", linestyle=":", linewidth=1
        )
    shown = [text(n) + (f"\nR-hat {mixing[n]:.2f}" if n in mixing else "") for n in names]
    ax.set_yticks(-np.arange(len(names)), shown, size=9)
    ax.set_xlabel("Draw" + ", chain after chain" * (chains > 1))
    return ax
