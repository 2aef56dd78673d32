"""Figures of variable selection."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from gnet.errors import InputError
from gnet.plot.common import COLOURS, GREY, axes, colour, metric_name, named, text
from gnet.selection.fit import Fit


def _labels(fit: Fit, labels: Any) -> Any:
    return fit.average.design.naming.symbols if labels is None else labels


def inclusion(fit: Fit, top: int = 20, *, labels: Any = None, ax: Any = None) -> Any:
    """The most probable genes. The members of a credible set share a colour.

    `labels` maps genes to the text to show, such as symbols.
    """
    shown, labels = fit.inclusion.nlargest(top), _labels(fit, labels)
    ax = axes(ax, 6, 1.2 + 0.22 * len(shown))
    sets = [names for names in fit.credible_sets["predictors"] if len(names) > 1]
    set_of = {name: number for number, names in enumerate(sets) for name in names}
    colours = [
        COLOURS[1 + set_of[name] % 6] if name in set_of else COLOURS[0] if value > 0.5 else GREY
        for name, value in shown.items()
    ]
    ax.barh(range(len(shown)), shown, color=colours)
    ax.set_yticks(range(len(shown)), [text(name, labels) for name in shown.index], size=9)
    ax.axvline(0.5, color="black", linestyle=":", linewidth=1)
    ax.set(xlim=(0, 1), ylim=(len(shown) - 0.4, -0.6), xlabel="Posterior inclusion probability")
    names = {GREY: "Not selected", COLOURS[0]: "Selected"}
    keys = [
        Patch(color=c, label=names.get(c, "One of a credible set")) for c in dict.fromkeys(colours)
    ]
    ax.legend(handles=keys, frameon=False, fontsize=9, loc="lower right")
    if len(shown) < len(fit.inclusion):
        ax.set_title(f"The top {len(shown)} of {len(fit.inclusion):,} candidates", size=10)
    return ax


def model_map(
    fit: Fit, top: int = 20, models: int = 40, *, labels: Any = None, ax: Any = None
) -> Any:
    """Which gene is in which of the best models. A column is as wide as its model's weight."""
    best, labels = fit.models.head(models), _labels(fit, labels)
    genes = fit.window_inclusion[fit.window_inclusion > 0].nlargest(top).index
    ax = axes(ax, 7, 1.2 + 0.22 * max(len(genes), 3))
    edges = np.append(0, best["weight"].cumsum())
    if len(genes):
        members = np.array([genes.isin(names) for names in best["predictors"]], int).T
        shades = ListedColormap(["#EEEEEE", COLOURS[0]])
        rows = np.arange(len(genes) + 1) - 0.5
        ax.pcolormesh(
            edges, rows, members, cmap=shades, vmin=0, vmax=1, edgecolors="white", linewidth=0.4
        )
    else:
        ax.text(
            0.5, 0.5, "The empty model is the only good one", ha="center", transform=ax.transAxes
        )
    ax.set_yticks(range(len(genes)), [text(name, labels) for name in genes], size=9)
    ax.set(xlim=(0, edges[-1]), xlabel="Cumulative weight of the models, best first")
    ax.invert_yaxis()
    key = Patch(color=COLOURS[0], label="In the model")
    ax.legend(handles=[key], frameon=False, fontsize=9, loc="lower right", bbox_to_anchor=(1, 1))
    return ax


def convergence(fits: Any, *, ax: Any = None) -> Any:
    """The best log posterior against the models scored, for one fit, a list, or {label: fit}."""
    ax = axes(ax)
    pairs = named(fits, lambda fit: fit.settings["method"].upper())
    for number, (label, fit) in enumerate(pairs):
        steps, best = fit.trace["evaluations"], fit.trace["log_posterior"]
        ax.step(
            [*steps, max(fit.evaluations, steps.max())],
            [*best, best.max()],
            where="post",
            label=label,
            color=colour(number),
            linestyle=("-", "--", ":")[number % 3],
        )
    ax.set(xscale="log", xlabel="Models scored", ylabel="Best log posterior so far")
    ax.legend(frameon=False)
    return ax


def predictions(predicted: Any, observed: Any, *, ax: Any = None) -> Any:
    """Predictions from `predict` or `cross_validate`, with any intervals, against the truth."""
    ax, table = axes(ax), pd.DataFrame(predicted)
    if np.ndim(observed) == 2:  # survival: the time
        observed = pd.DataFrame(observed).iloc[:, 0]
    if not isinstance(observed, pd.Series) or not table.index.isin(observed.index).all():
        observed = pd.Series(np.asarray(observed), table.index)
    observed = observed if observed.index.equals(table.index) else observed.loc[table.index]
    if isinstance(table.columns, pd.MultiIndex) or ("lower" not in table and table.shape[1] > 1):
        return _own_class_chances(table.get("mean", table), observed, ax)
    mean = table.iloc[:, 0].to_numpy()
    spread = np.abs(table[["lower", "upper"]].to_numpy().T - mean) if "lower" in table else None
    marks = {"fmt": "o", "markersize": 4 if len(mean) < 300 else 1.5, "elinewidth": 0.7}
    if observed.nunique() > 2:
        ax.errorbar(observed, mean, spread, color=COLOURS[0], ecolor=GREY, **marks)
        ax.axline((observed.mean(),) * 2, slope=1, color="black", linestyle=":", linewidth=1)
        ax.set(xlabel=f"Observed {text(observed.name or '')}", ylabel="Predicted")
        return ax
    predicted_class = getattr(predicted, "attrs", {}).get("class", getattr(predicted, "name", None))
    place = mean.argsort(kind="stable").argsort() + 1
    for number, level in enumerate(sorted(observed.dropna().unique(), key=str)):
        own = (observed == level).to_numpy()
        marks |= {"fmt": "os"[number], "color": colour(number), "label": text(level)}
        ax.errorbar(place[own], mean[own], None if spread is None else spread[:, own], **marks)
    ax.axhline(0.5, color="black", linestyle=":", linewidth=1)
    which = "" if predicted_class is None else f" of {text(predicted_class)}"
    ax.set(
        ylim=(-0.03, 1.03), xlabel="Samples, by prediction", ylabel=f"Predicted probability{which}"
    )
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(title="Observed", frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def _own_class_chances(chances: Any, observed: pd.Series, ax: Any) -> Any:
    for number, level in enumerate(chances.columns):
        own = np.sort(chances.loc[(observed == level).to_numpy(), level])
        ax.plot(
            number + np.linspace(-0.3, 0.3, len(own)), own, "o", markersize=4, color=colour(number)
        )
    ax.set_xticks(range(chances.shape[1]), [text(level) for level in chances.columns])
    ax.set(
        ylim=(-0.03, 1.03), xlabel="Observed class", ylabel="Predicted probability of that class"
    )
    return ax


def max_size(table: pd.DataFrame, metric: str | None = None, *, ax: Any = None) -> Any:
    """A metric from `choose_max_size` against `max_size`, with the chosen size circled."""
    metric = metric or next(name for name in ("brier", "rmse", "concordance") if name in table)
    if metric not in table:
        raise InputError(f"The table has no '{metric}'. Choose from {list(table.columns)}.")
    ax, chosen = axes(ax), table.loc[table["chosen"], metric]
    ax.plot(table.index, table[metric], "o-", color=COLOURS[0], markersize=4)
    ax.plot(
        chosen.index, chosen, "o", color=COLOURS[1], markersize=12, fillstyle="none", label="Chosen"
    )
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="max_size", ylabel=f"Cross-validated {metric_name(metric)}")
    ax.legend(frameon=False)
    return ax
