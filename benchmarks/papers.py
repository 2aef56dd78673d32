"""The papers' experiments, measured beside what they published."""

from collections.abc import Iterator

import numpy as np

import gnet
from benchmarks.common import Row, bcr_abl, reference, riboflavin, seconds, selection_problem

PAPER_SETTINGS = {"max_size": 6, "prior": "uniform", "window": 0.25, "max_models": 1000}
# Threshold, and the published (TP, FP) of orders 1 and 2.
IPCA = {
    "dream3/yeast1_10": (0.05, [(8.8, 0)]),
    "dream3/yeast1_50": (0.1, [(28, 26.5), (22.9, 11.78)]),
    "dream3/yeast1_100": (0.1, [(53.11, 29.77), (46.55, 15.16)]),
    "sos": (0.01, [(18, 1.8)]),
}


def ipca_cmi() -> Iterator[Row]:
    """Means of 100 runs. Both F-scores follow from TP and FP."""
    for name, (threshold, cells) in IPCA.items():
        data, truth = (
            ("sos/expression", "sos/truth")
            if name == "sos"
            else (f"{name}_knockouts", f"{name}_truth")
        )
        X = gnet.read_matrix(reference(f"{data}.tsv"), "columns").drop("wt", errors="ignore")
        known = gnet.read_network(reference(f"{truth}.tsv"))
        bins = {"bins": 9, "binning": "frequency"} if name == "sos" else {}
        for order, cell in enumerate(cells, 1):
            runs = [
                gnet.ipca_cmi(X, threshold, max_order=order, seed=seed, **bins)
                for seed in range(100)
            ]
            tp, fp, fn = np.mean(
                [gnet.evaluate(run, known)[["TP", "FP", "FN"]] for run in runs], axis=0
            )
            ours, theirs = (2 * hits / (hits + false + tp + fn) for hits, false in [(tp, fp), cell])
            yield {
                "Data": name,
                "Order": order,
                "TP, FP": f"{tp:.1f}, {fp:.1f}",
                "Published": f"{cell[0]}, {cell[1]}",
                "F": ours,
                "Published F": theirs,
            }


def searches() -> Iterator[Row]:
    """Like Table 1 of Dobra (2009): five seeds, each with 2.8 million evaluations."""
    for name, (X, y) in {"BCR/ABL": bcr_abl(), "`riboflavin`": riboflavin()}.items():
        fits = {
            search.__name__: [
                search(X, y, evaluations=2_800_000, sweeps=16, seed=seed, **PAPER_SETTINGS)
                for seed in range(5)
            ]
            for search in (gnet.bmss, gnet.sss, gnet.mc3)
        }
        best = max(fit.models["log_marginal"][0] for runs in fits.values() for fit in runs)
        for search, runs in fits.items():
            gaps = np.array([best - fit.models["log_marginal"][0] for fit in runs])
            yield {
                "Data": name,
                "Search": search,
                "Found the best, of 5": int((gaps < 1e-4).sum()),
                "Median gap in log marginal": f"{np.median(gaps):.2f}",
            }


def full_run() -> Iterator[Row]:
    """On a diffuse signal, which keeps the list long as the paper's data did."""
    X, _, _ = selection_problem(0, True, 148, 4514)
    y = X[:, ::100].sum(axis=1) > 0
    options = PAPER_SETTINGS | {"stage1": 100_000, "stage2": 100, "threads": 1}
    took = seconds(lambda: gnet.bmss(X, y, **options))
    yield {
        "Job": "148 × 4,514, logistic, the paper's settings",
        "Seconds": took,
        "Models scored": f"{gnet.bmss(X, y, **options).evaluations:,}",
    }


PARTS = [ipca_cmi, searches, full_run]
