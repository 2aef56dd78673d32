"""Figures of how well a prediction does. Each takes a `cross_validate` result, or predictions."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from gnet._types import Array
from gnet.errors import InputError, listing
from gnet.families.metrics import auc
from gnet.inputs.joining import join
from gnet.inputs.response import as_outcome
from gnet.plot.common import COLOURS, GREY, axes, colour, metric_name, text
from gnet.selection.out_of_fold import CrossValidation
from gnet.selection.prognosis import risk_groups

DIAGONAL: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 1}


def _paired(predicted: Any, observed: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The predictions and the response, at the samples that have both."""
    if isinstance(predicted, CrossValidation):
        observed = pd.concat([predicted.observed, predicted.event], axis=1)
        predicted = predicted.predictions
    if observed is None:
        raise InputError("Give the observed response too, or a result of cross_validate.")
    table = pd.DataFrame(predicted)
    places = pd.DataFrame({"": np.arange(len(table))}, table.index)
    joined = join(places, least=2, response=observed)
    return table.iloc[joined.table.dense()[0].astype(int)], joined.sheets["response"]


def _by_class(predicted: Any, observed: Any) -> list[tuple[Any, Array, Array]]:
    """Each predicted class, whether a sample is of it, and its probability."""
    table, response = _paired(predicted, observed)
    seen = response.iloc[:, 0]
    if response.shape[1] > 1 or not table.columns.isin(seen).any():
        raise InputError(
            f"This needs probabilities of classes, and the response holds no {listing(table)}. "
            "Give what predict returned, without intervals."
        )
    return [(name, (seen == name).to_numpy(bool), p.to_numpy()) for name, p in table.items()]


def roc(predicted: Any, observed: Any = None, *, ax: Any = None) -> Any:
    """Sensitivity against the false positive rate: of each class against the rest.

    Args:
        predicted: What `predict` gave, or a result of `cross_validate`, whose folds are pooled.
        observed: The response, unless `predicted` has it.
    """
    ax = axes(ax, 4.8, 4.6)
    for number, (name, truth, chance) in enumerate(_by_class(predicted, observed)):
        called = pd.crosstab(-chance, truth).reindex(columns=[False, True], fill_value=0).cumsum()
        rates = np.vstack([[0, 0], called / called.iloc[-1].clip(lower=1)])
        area = auc(truth, chance, np.ones((1, len(truth))))[0]
        ax.plot(*rates.T, color=colour(number), label=f"{text(name)} (AUC {area:.2f})")
    ax.plot([0, 1], [0, 1], **DIAGONAL)
    ax.set(xlabel="1 − specificity", ylabel="Sensitivity", aspect="equal")
    ax.legend(frameon=False, loc="lower right")
    return ax


def calibration(predicted: Any, observed: Any = None, *, bins: int = 5, ax: Any = None) -> Any:
    """How often a class is seen against its predicted probability, with 95% Wilson intervals.

    Args:
        bins: The number of equal groups of samples. Other arguments as for `roc`.
    """
    from statsmodels.stats.proportion import proportion_confint

    ax, classes = axes(ax, 4.8, 4.6), _by_class(predicted, observed)
    for number, (name, truth, chance) in enumerate(classes):
        groups = np.array_split(np.argsort(chance), min(bins, len(chance)))
        sizes, hits = np.array([(len(own), truth[own].sum()) for own in groups]).T
        spread = np.abs(np.array(proportion_confint(hits, sizes, method="wilson")) - hits / sizes)
        stated = [chance[own].mean() for own in groups]
        ax.errorbar(
            stated,
            hits / sizes,
            spread,
            fmt="o-",
            color=colour(number),
            elinewidth=0.7,
            label=text(name),
        )
    ax.plot([0, 1], [0, 1], **DIAGONAL)
    what = text(classes[0][0]) if len(classes) == 1 else "the class"
    ax.set(xlabel=f"Predicted probability of {what}", ylabel="Observed share", aspect="equal")
    if len(classes) > 1:
        ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def kaplan_meier(groups: Any, observed: Any = None, *, ax: Any = None) -> Any:
    """Survival by group, with censored times as ticks, and the numbers at risk.

    Args:
        groups: What `Fit.risk_groups` gave for new samples, which also get a log-rank test; or a
            result of `cross_validate`, which is cut at its median.
        observed: The time and the event, unless `groups` has them.
    """
    from statsmodels.duration.survfunc import survdiff

    table, response = _paired(groups, observed)
    if response.shape[1] != 2:
        raise InputError("A survival curve needs two columns: the time, and the event.")
    outcome, labels = as_outcome(response, "cox", None)[0], table.iloc[:, 0]
    time, event = outcome.as_numbers().T
    if isinstance(groups, CrossValidation):
        labels = risk_groups(table.to_numpy(), table.to_numpy(), 2, table.index)
    labels = labels.astype("category").cat.remove_unused_categories()
    ax, codes = axes(ax, 6, 4.6), labels.cat.codes.to_numpy()
    ax.set(xlim=(0, time.max() * 1.02), ylim=(0, 1.03), ylabel="Share without the event")
    ticks = [tick for tick in MaxNLocator(5).tick_values(0, time.max()) if tick <= time.max()]
    at_risk = []
    for code, name in enumerate(labels.cat.categories):
        own, seen = time[codes == code], event[codes == code]
        steps, place = np.unique(own, return_inverse=True)
        alive = np.cumprod(1 - np.bincount(place, seen) / np.bincount(place)[::-1].cumsum()[::-1])
        ax.step([0, *steps], [1, *alive], where="post", color=colour(code), label=text(name))
        ax.plot(own[seen == 0], alive[place][seen == 0], "|", color=colour(code), markersize=5)
        at_risk.append([(own >= tick).sum() for tick in ticks])
    counts = ["\n".join(map(str, column)) for column in np.transpose(at_risk)]
    ax.set_xticks(ticks, [f"{t:g}\n\n{count}" for t, count in zip(ticks, counts, strict=True)])
    ax.set_xlabel(f"{text(outcome.name)}; below it, the numbers at risk in the key's order")
    ax.legend(title=text(labels.name or "group"), frameon=False, loc="lower left")
    # Folds share their training samples, which would make a p-value too small.
    if codes.max() and not isinstance(groups, CrossValidation):
        ax.set_title(f"Log-rank p = {survdiff(time, event, codes)[1]:.2g}", size=10)
    return ax


def signature_sizes(
    validation: CrossValidation, metric: str | None = None, *, ax: Any = None
) -> Any:
    """A metric out of fold, with its 95% interval, against the signature's number of genes.

    Args:
        validation: A result of `cross_validate` with `signatures=`.
        metric: By default the AUC, R² or concordance.
    """
    if validation.signatures is None:
        raise InputError("No signature was validated. Use cross_validate(signatures=[1, 3, 10]).")
    known = validation.metrics.index
    metric = metric or next(name for name in ("auc", "r2", "concordance") if name in known)
    if metric not in known:
        raise InputError(f"There is no metric '{metric}'. Choose from {listing(known)}.")
    ax, table = axes(ax), validation.signatures.xs(metric, level="metric")
    ax.fill_between(table.index, table["lower"], table["upper"], color=COLOURS[0], alpha=0.15)
    ax.plot(table["value"], "o-", color=COLOURS[0], markersize=4, label="Signature")
    ax.axhline(validation.metrics[metric], color=COLOURS[1], linestyle="--", label="All genes")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Genes in the signature", ylabel=f"Cross-validated {metric_name(metric)}")
    ax.legend(frameon=False)
    return ax
