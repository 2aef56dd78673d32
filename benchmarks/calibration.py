"""Whether the stated error rates are true, and what they cost in power and stability."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

import gnet
from benchmarks import nulls
from benchmarks.common import Row, bcr_abl, leukaemia, reference, riboflavin

SEEDS = int(os.environ.get("SEEDS", 100))


def _over_seeds(run: Callable[[int], Any], seeds: int = SEEDS) -> list[Any]:
    with ProcessPoolExecutor() as pool:
        return list(pool.map(run, range(seeds)))


def selects(case: str, seed: int) -> bool:
    X, options = nulls.SELECTION[case](np.random.default_rng(seed))
    return bool(gnet.bmss(X, **options).selected)


def selection_on_noise() -> Iterator[Row]:
    for case in nulls.SELECTION:
        yield {
            "Data": case,
            f"Runs of {SEEDS} that select": sum(_over_seeds(partial(selects, case))),
        }


def network_methods(X: Any, options: dict[str, Any]) -> dict[str, Callable[[], Any]]:
    """Liquid association takes the first 60 genes, and a split that ignores the covariates."""
    how = options | {"threads": 1}
    split = np.random.default_rng(2009).permutation(len(X)) % 2
    methods = {
        "Dependency": lambda: gnet.dependency_network(X, **how).network(),
        **{
            m.title(): partial(gnet.association_network, X, m, **how)
            for m in ("kendall", "spearman", "pearson")
        },
        "PC and (I)PCA-CMI": lambda: gnet.pca_cmi(X, max_order=0, **how),
        "Liquid": lambda: gnet.liquid_association_network(X, split, top_variable=60, **how),
    }
    if not options:
        methods["Hill climbing"] = lambda: gnet.hill_climb(
            gnet.discretize(X, 3), restarts=0, threads=1
        )
    return methods


def links(case: str, seed: int) -> dict[str, bool]:
    methods = network_methods(*nulls.NETWORKS[case](np.random.default_rng(seed)))
    return {name: bool(len(method().edges)) for name, method in methods.items()}


def networks_on_noise() -> Iterator[Row]:
    """The runs that report any edge. The three skeleton methods share their order 0."""
    for case in nulls.NETWORKS:
        found = pd.DataFrame(_over_seeds(partial(links, case))).sum().to_dict()
        yield {"Data": case} | found | {"Hill climbing": found.get("Hill climbing", "")}


def planted_pairs(
    kind: str, samples: int, rng: np.random.Generator
) -> tuple[Any, set[Any], set[Any]]:
    """100 pairs with a correlation of 0.71 among 400 otherwise independent genes."""
    shape = samples, 400
    freedom = {"t(3)": 3, "beta-valued": 4}.get(kind)
    X = rng.standard_t(freedom, shape) if freedom else rng.normal(size=shape)
    X[:, 100:200] = (X[:, :100] + X[:, 100:200]) / np.sqrt(2)
    if kind == "beta-valued":
        X = special.expit(X + rng.choice([-3, 3], 400))
    true = {frozenset((i, i + 100)) for i in range(100)}
    return np.exp(X) / 1e4 if kind == "log-normal" else X, true, true


def graph(
    genes: int, factors: int, samples: int, rng: np.random.Generator
) -> tuple[Any, set[Any], set[Any]]:
    """Two regulators of one target depend on each other given it, so they count as true."""
    data = gnet.simulate(genes, samples, seed=int(rng.integers(2**31)))
    arcs = set(map(frozenset, zip(data.truth.source, data.truth.target, strict=True)))
    parents = data.truth.groupby("target").source.agg(list)
    hidden = rng.normal(size=(samples, factors)) @ rng.normal(0, 0.5, (factors, genes))
    return (
        data.X + hidden,
        arcs,
        arcs | {frozenset((a, b)) for own in parents for a in own for b in own},
    )


def judged(make: Callable[..., Any], samples: int, seed: int) -> tuple[float, ...]:
    X, planted, true = make(samples, np.random.default_rng(seed))
    learned = gnet.dependency_network(X, threads=1)
    found, wide = (learned.network(fdr).edges for fdr in (0.05, 0.5))
    hits = set(map(frozenset, zip(found.source, found.target, strict=True)))
    middling = wide[wide.weight.between(0.5, 0.9)]
    right = sum(
        frozenset(pair) in true for pair in zip(middling.source, middling.target, strict=True)
    )
    rates = len(hits - true) / max(len(hits), 1), len(hits & planted) / len(planted)
    return *rates, len(middling), middling.weight.sum(), right


def beside_signal() -> Iterator[Row]:
    cases = [
        (f"Pairs, {kind}", partial(planted_pairs, kind), n)
        for kind, sizes in {
            "Gaussian": (20, 30, 50, 200, 2000),
            "t(3)": (50, 2000),
            "beta-valued": (50,),
            "log-normal": (50,),
        }.items()
        for n in sizes
    ]
    cases += [("`simulate`, 200 genes", partial(graph, 200, 0), n) for n in (20, 30, 50, 100, 2000)]
    cases += [("`simulate`, 300 genes", partial(graph, 300, 0), 200)]
    cases += [
        (f"`simulate`, 400 genes, {k} hidden factors", partial(graph, 400, k), 300)
        for k in (0, 3, 4)
    ]
    for name, make, samples in cases:
        seeds = SEEDS if samples <= 50 else SEEDS // 5
        false, found, count, stated, right = np.mean(
            _over_seeds(partial(judged, make, samples), seeds), 0
        )
        yield {
            "Data": name,
            "Samples": samples,
            "False share": f"{false:.3f}",
            "Found": f"{found:.2f}",
            "Edges at 0.5 to 0.9": f"{count:.1f}",
            "Stated": f"{stated / max(count, 1e-9):.2f}",
            "True": f"{right / max(count, 1e-9):.2f}",
        }


def _genes(family: str, samples: int, seed: int) -> tuple[float, ...]:
    rng = np.random.default_rng(seed)
    X, true = rng.normal(size=(samples, 500)), np.arange(500) < 4
    X[:, 250:] = 0.7 * X[:, :250] + 0.7 * X[:, 250:]
    eta = X[:, true] @ rng.normal(0, 7 / np.sqrt(samples), 4)
    y = (
        eta + rng.normal(size=samples)
        if family == "linear"
        else 2 * eta + rng.logistic(size=samples) > 0
    )
    inclusion = gnet.bmss(X, y).inclusion.to_numpy()
    middling = (inclusion > 0.5) & (inclusion < 0.9)
    return middling.sum(), inclusion[middling].sum(), true[middling].sum()


def middling_genes() -> Iterator[Row]:
    for family, samples in [(f, n) for f in ("linear", "logistic") for n in (40, 200)]:
        count, stated, right = np.sum(_over_seeds(partial(_genes, family, samples), 2 * SEEDS), 0)
        yield {
            "Family": family,
            "Samples": samples,
            "Genes at 0.5 to 0.9": int(count),
            "Stated": f"{stated / count:.2f}",
            "True": f"{right / count:.2f}",
        }


def pbmc() -> tuple[pd.DataFrame, list[str], Any]:
    """The counts, the transcription factors among the genes, and which cells had interferon."""
    folder = reference("pbmc_interferon")
    X = gnet.read_matrix(folder).sparse.to_dense()
    regulators = X.columns.intersection(gnet.read_genes(folder / "regulators.txt")).tolist()
    return (
        X,
        regulators,
        (gnet.read_samples(folder / "samples.tsv").condition != "control").to_numpy(),
    )


def cervical_pairs() -> tuple[pd.DataFrame, Any, Any]:
    X = gnet.read_matrix(reference("cervical_pairs/counts.tsv.gz"), "columns")
    return X, X.index.str.startswith("T"), X.index.str[1:].to_numpy()


def _swapped_within_pairs(seed: int) -> bool:
    X, tumour, patient = cervical_pairs()
    swap = np.random.default_rng(seed).random(len(X)) < 0.5
    return bool(gnet.bmss(X, tumour ^ swap[pd.factorize(patient)[0]], covariates=patient).selected)


def _thinned_half(controls: pd.DataFrame, seed: int) -> bool:
    rng = np.random.default_rng(seed)
    half = rng.permutation(len(controls)) % 2
    X = rng.binomial(controls, 1 - half[:, None] / 2)
    return bool(len(gnet.liquid_association_network(X, half, "pearson", threads=1).edges))


def real_data() -> Iterator[Row]:
    def row(check: str, result: Any) -> Row:
        return {"Check": check, "Result": result}

    rng, golub = np.random.default_rng(0), gnet.datasets.golub().X
    X, tumour, patient = cervical_pairs()
    yield row(
        f"`cervical_pairs`, swapped within pairs: runs of {SEEDS} that select",
        sum(_over_seeds(_swapped_within_pairs)),
    )
    fit = gnet.bmss(X, tumour, strata=patient)
    yield row(
        "`cervical_pairs`: chance of the empty model",
        float(fit.models.weight[fit.models.predictors == ()].sum()),
    )
    yield row("`cervical_pairs`: selected", ", ".join(fit.selected))
    yield row(
        "`cervical_pairs`: accuracy out of fold",
        gnet.cross_validate(X, tumour, covariates=patient).metrics["accuracy"],
    )
    yield row("BCR/ABL: selected", ", ".join(gnet.bmss(*bcr_abl()).selected))
    blocks = np.hstack([rng.permutation(golub.iloc[:, i : i + 60]) for i in range(0, 600, 60)])
    edges = gnet.dependency_network(blocks).network().edges
    yield row(
        f"Golub, blocks shuffled apart: share of {len(edges)} edges across them",
        float((edges.source // 60 != edges.target // 60).mean()),
    )
    at_floor = golub.eq(golub.min(axis=1), axis=0).sum() > 30
    top = gnet.dependency_network(golub).network().edges.head(20)
    yield row(
        "Golub: top 20 edges that join probes at their floor",
        int((top.source.map(at_floor) & top.target.map(at_floor)).sum()),
    )
    cells, regulators, treated = pbmc()
    logged = pd.DataFrame(nulls.per_ten_thousand(cells.to_numpy()), columns=cells.columns)
    shuffled = rng.choice(cells.columns.difference(regulators), 2700, replace=False)
    logged[shuffled] = rng.permuted(logged[shuffled].to_numpy(), axis=0)
    edges = gnet.dependency_network(logged, regulators).network().edges
    yield row(
        f"`pbmc_interferon`, logged: share of {len(edges):,} edges on shuffled targets",
        float(edges.target.isin(shuffled).mean()),
    )
    controls = cells.loc[~treated, cells.var().nlargest(200).index]
    yield row(
        "`pbmc_interferon`, one half thinned: runs of 20 with liquid association",
        sum(_over_seeds(partial(_thinned_half, controls), 20)),
    )


def stability() -> Iterator[Row]:
    cells, regulators, _ = pbmc()
    for name, (X, own) in {
        "Golub": (gnet.datasets.golub().X, None),
        "`all_leukemia`": (leukaemia(), None),
        "`pbmc_interferon`": (cells, regulators),
    }.items():
        found = (gnet.dependency_network(X, own, seed=seed).network().edges for seed in (0, 1))
        a, b = (set(map(frozenset, zip(e.source, e.target, strict=True))) for e in found)
        yield {
            "Data": name,
            "Edges": len(a),
            "Jaccard index of two seeds": f"{len(a & b) / len(a | b):.2f}",
        }


def _fitted(X: Any, y: Any, seed: int) -> tuple[Any, ...]:
    fit = gnet.bmss(X, y, seed=seed)
    return fit.inclusion, fit.inclusion_error, frozenset(fit.selected)


def monte_carlo_error() -> Iterator[Row]:
    """Over ten seeds: the worst gene's standard deviation, beside the reported error."""
    srbct = pd.read_csv(reference("outcomes/srbct.tsv.gz"), sep="\t")
    cases = {"Golub": gnet.datasets.golub()[:2], "`riboflavin`": riboflavin(), "BCR/ABL": bcr_abl()}
    for name, (X, y) in (
        cases | {"`srbct`": (srbct.iloc[:, 2:], srbct.iloc[:, 0].astype(str))}
    ).items():
        inclusion, error, selected = zip(*_over_seeds(partial(_fitted, X, y), 10), strict=True)
        yield {
            "Data": name,
            "Between seeds": f"{np.std(inclusion, axis=0, ddof=1).max():.3f}",
            "Reported": f"{np.mean(error):.3f}",
            "Seeds of 10 with the same `selected`": max(map(selected.count, selected)),
        }


PARTS = [
    selection_on_noise,
    networks_on_noise,
    beside_signal,
    middling_genes,
    real_data,
    stability,
    monte_carlo_error,
]
