"""gnet and a peer on the same input, one thread each."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean

import gnet
from benchmarks import peers
from benchmarks.common import (
    Row,
    in_r,
    leukaemia,
    most_variable,
    outcomes,
    ratio,
    reference,
    run,
    seconds,
    selection_problem,
)
from benchmarks.real_rankings import SETS, real, rows_by_set
from gnet.selection.problem import pose
from pyx_core.stop import Stop

GLMNET = """suppressMessages(library(glmnet)); set.seed(1); y <- {response}
seconds(predict(suppressWarnings(
  cv.glmnet(X, y, family = '{family}', nfolds = 5, nlambda = 50)), X[1:10, ]))"""


def _real_outcomes() -> Iterator[tuple[str, str, pd.DataFrame, Any]]:
    def cohort(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        X = gnet.read_matrix(reference(f"breast_cohorts/{name}.tsv.gz"), "columns")
        sheet = gnet.read_samples(reference(f"breast_cohorts/{name}_samples.tsv"))
        sheet = sheet[sheet["t.dmfs"] > 0]
        return X.loc[sheet.index].fillna(0), sheet

    tasks = {name: task[:2] for name, task in outcomes().items()}
    tasks["golub"] = gnet.datasets.golub()[:2]
    age = gnet.read_samples(reference("all_leukemia/samples.csv"))["age"].dropna() * 1.0
    tasks["all_leukemia, age"] = leukaemia().loc[age.index], age
    for name in ("affymetrix", "agilent"):
        X, sheet = cohort(name)
        tasks[f"{name}, ER"], tasks[f"{name}, age"] = (X, sheet["er"]), (X, sheet["age"] * 1.0)
        yield name, "cox", X, sheet[["t.dmfs", "e.dmfs"]].to_numpy(float)
    nki = gnet.read_matrix(reference("breast_cohorts/nki70.tsv"), "columns")
    yield "nki70", "cox", nki.iloc[:, 7:], nki[["time", "event"]].to_numpy(float)
    for name, (X, y) in tasks.items():
        X, y = X[y.notna().to_numpy()], y.dropna()
        if y.dtype.kind == "f" and y.nunique() > 2:
            yield name, "gaussian", X, y.to_numpy()
        else:
            yield name, "binomial" if y.nunique() == 2 else "multinomial", X, pd.factorize(y)[0]


def _beside_abess(family: str, X: Any, y: Any, **options: Any) -> tuple[float, float]:
    """The seconds of a fit and a prediction."""
    import abess

    kinds = {
        "gaussian": abess.LinearRegression,
        "binomial": abess.LogisticRegression,
        "multinomial": abess.MultinomialRegression,
        "cox": abess.CoxPHSurvivalAnalysis,
    }
    values, peer = np.ascontiguousarray(X), kinds[family]
    y = y if family in ("gaussian", "cox") else y.astype(int)
    named = {"family": family} if family == "multinomial" else {}
    ours = seconds(lambda: gnet.bmss(values, y, threads=1, **named).predict(values[:10]), 0.3)
    return ours, seconds(lambda: peer(**options).fit(values, y).predict(values[:10]), 0.3)


def real_selection() -> Iterator[Row]:
    """The peers' times over gnet's."""
    rows = []
    for name, family, X, y in _real_outcomes():
        ours, theirs = _beside_abess(family, X, y)
        response = {"cox": "survival::Surv(y[, 1], y[, 2])", "gaussian": "y"}.get(
            family, "factor(y)"
        )
        (lasso,) = in_r(GLMNET.format(family=family, response=response), X=X, y=y)
        rows.append(
            {
                "Data": f"`{name}`",
                "Family": family,
                "gnet, s": ours,
                "abess": theirs / ours,
                "cv.glmnet": lasso / ours,
            }
        )
        yield rows[-1]
    for family, own in pd.DataFrame(rows).groupby("Family"):
        yield {"Family": family, "Sets": len(own)} | {
            f"{peer}, {name}": float(summary(own[peer]))
            for peer in ("abess", "cv.glmnet")
            for name, summary in (("mean", gmean), ("worst", min))
        }


def selection() -> Iterator[Row]:
    """On tall data abess tries up to 40 genes: its default range takes minutes."""
    for family in ("gaussian", "binomial"):
        times = [
            _beside_abess(family, *selection_problem(s, family == "binomial")[:2]) for s in range(5)
        ]
        ours, theirs = np.median(times, axis=0)
        yield ratio(f"`bmss`, {family}, 150 × 4,500", ours, "abess", theirs)
        for shape in ((10_000, 2000), (1000, 20_000)):
            X = (rng := np.random.default_rng(0)).normal(size=shape)
            y = X[:, :20] @ rng.choice([-0.7, 0.7], 20) + rng.logistic(size=len(X))
            ours, theirs = _beside_abess(
                family, X, y if family == "gaussian" else y > 0, support_size=range(41)
            )
            yield ratio("`bmss`, {}, {:,} × {:,}".format(family, *shape), ours, "abess", theirs)


def real_networks() -> Iterator[Row]:
    """GRNBoost2's time, scaled from 24 evenly spaced targets, over gnet's."""
    table: dict[str, list[float]] = {}
    for data in map(real, SETS):
        X, targets = data.X, data.X.columns[:: data.X.shape[1] // 24]
        theirs = seconds(
            partial(peers.grnboost2, X, X.columns.intersection(data.regulators), targets), 0
        )
        both = seconds(
            lambda d=data: gnet.dependency_network(d.X, d.regulators, threads=1).tables(), 0
        )
        for label, ours in {
            "`rank_edges`": seconds(data.ranked, 0),
            "Network and ranking": both,
        }.items():
            table.setdefault(label, []).append(theirs * X.shape[1] / len(targets) / ours)
    return rows_by_set(table)


def scoring() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    X, y, true = selection_problem(0, False)
    fit = gnet.sss(X, y, 200_000_000, max_size=6, sweeps=16)
    ours = seconds(lambda: gnet.sss(X, y, 200_000_000, max_size=6, sweeps=16)) / fit.evaluations
    # BMS cannot take more columns than samples, which only makes its work lighter.
    (theirs,) = in_r(
        "seconds(BMS::bms(cbind(y, X), burn = 0, iter = 20000, nmodel = 100, mcmc = 'rev.jump',"
        " mprior = 'fixed', mprior.size = 5, start.value = 0, user.int = FALSE))",
        X=X[:, [*true, *range(135)]],
        y=y,
    )
    yield ratio(
        "A million linear models, in neighbourhoods", 1e6 * ours, "BMS", 1e6 * theirs / 20_000
    )
    X, y, true = selection_problem(0, True)
    problem = pose({"X": X, "y": y})
    design = problem.design()
    models = np.array(
        [
            [*design.names.get_indexer(list(true)[:3]), *rng.choice(4500, 3, False)]
            for _ in range(20_000)
        ],
        np.intc,
    )
    models = models[[len(set(model)) == 6 for model in models]]
    ours = seconds(
        lambda: problem.outcome.scorer(design.columns.dense(), 6, Stop()).scores(models)
    ) / len(models)
    (theirs,) = in_r(
        "seconds(for (i in 1:1000) suppressWarnings("
        "glm.fit(cbind(1, X[, models[i, ]]), y, family = binomial())))",
        X=X,
        y=y,
        models=design.names.to_numpy()[models[:1000]] + 1,
    )
    yield ratio("1,000 exact logistic fits of 6 genes", 1000 * ours, "R's glm.fit", theirs)


def networks() -> Iterator[Row]:
    for label, X, sampled in [
        ("simulated, 128 × 2,000", gnet.simulate(2000, 128, seed=11).X, 40),
        (
            "simulated, 5,000 × 1,000",
            gnet.simulate(1000, 5000, regulation="saturating", seed=12).X,
            4,
        ),
        ("`all_leukemia`, 128 × 2,000", most_variable(leukaemia(), 2000), 40),
    ]:
        theirs = peers.grnboost2_seconds(X, sampled)
        for method in (gnet.rank_edges, gnet.dependency_network):
            ours = seconds(lambda X=X, method=method: method(X, threads=1))
            yield ratio(f"`{method.__name__}`, {label}", ours, "GRNBoost2", theirs)


def skeletons() -> Iterator[Row]:
    import pyagrum
    import pybnesian

    rng = np.random.default_rng(13)
    values = rng.normal(size=(200, 1000))
    for gene in range(1, 1000):  # a sparse network without hubs, the peer's best case
        values[:, gene] += rng.uniform(0.4, 0.9) * values[:, rng.integers(gene)]
    X = pd.DataFrame(values).add_prefix("g")
    theirs = seconds(lambda: pybnesian.PC().estimate(pybnesian.LinearCorrelation(X), alpha=0.01))
    yield ratio(
        "`pc`, simulated, 200 × 1,000",
        seconds(lambda: gnet.pc(X, 0.01, threads=1)),
        "PyBNesian",
        theirs,
    )
    discrete = gnet.discretize(gnet.simulate(500, 500, regulators=1, seed=14).X, 3, "frequency")

    def climb() -> None:
        learner = pyagrum.BNLearner(discrete.astype(str))
        learner.setNumberOfThreads(1)
        learner.useGreedyHillClimbing().useScoreBIC().learnDAG()

    yield ratio(
        "`hill_climb`, 500 × 500, 3 levels",
        seconds(lambda: gnet.hill_climb(discrete, threads=1)),
        "pyAgrum",
        seconds(climb),
    )


def associations() -> Iterator[Row]:
    for samples, genes in [(250, 500), (5000, 100)]:
        X = gnet.simulate(genes, samples, regulators=1, arcs_per_gene=1, seed=15).X
        ours = seconds(partial(gnet.association_network, X, threads=1))
        yield ratio(
            f"Kendall network, {samples:,} × {genes}",
            ours,
            "pcaPP::cor.fk",
            *in_r("seconds(pcaPP::cor.fk(X))", X=X),
        )
    X, group = gnet.simulate(60, 200, seed=16).X, np.arange(200) % 2 == 0
    ours = seconds(lambda: gnet.liquid_association_network(X, group, permutations=200, threads=1))
    yield ratio(
        "Liquid association, 200 × 60, 200 permutations",
        ours,
        "NumPy",
        seconds(lambda: peers.numpy_liquid(X.to_numpy(), group, 200)),
    )
    learned = gnet.dependency_network(X)
    ours = seconds(lambda: learned.sample(250, burn_in=2500, thin=100, threads=1))
    yield ratio(
        "Gibbs sampler, 60 genes, 27,500 sweeps",
        ours,
        "NumPy loop",
        100 * seconds(peers.numpy_gibbs(learned, X, 275)),
    )


def files() -> Iterator[Row]:
    path = reference("all_leukemia/expression.csv.gz")
    yield ratio(
        "Reading `all_leukemia`",
        seconds(lambda: gnet.read_matrix(path, "rows")),
        "pandas.read_csv",
        seconds(lambda: pd.read_csv(path, index_col=0)),
    )
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        times: dict[str, list[float]] = {}
        for tenths in (1, 10):
            path = Path(folder, "x.csv")
            pd.DataFrame(rng.normal(size=(2000 * tenths, 500)).round(4)).add_prefix("s").to_csv(
                path
            )
            times.setdefault("Reading 20,000 × 500", []).append(
                seconds(partial(gnet.read_matrix, path, "rows"))
            )
            ends = pd.DataFrame(
                rng.integers(2000 * tenths, size=(100_000 * tenths, 2)),
                columns=["source", "target"],
            )
            network = gnet.Network.from_edges(
                ("g" + ends.astype(str)).assign(weight=rng.random(len(ends)))
            )
            for kind in ("cx2", "graphml", "tsv"):
                times.setdefault(f"Writing a million edges, {kind}", []).append(
                    seconds(partial(network.write, Path(folder, f"n.{kind}")))
                )
        for job, (tenth, whole) in times.items():
            yield ratio(job, whole, "10 × a tenth of it", 10 * tenth)


def start_up() -> Iterator[Row]:
    def python(code: str) -> float:
        return seconds(lambda: run(sys.executable, "-c", code), 3)

    command = Path(sys.executable).with_name("gnet")
    yield ratio(
        "`gnet --help`",
        seconds(lambda: run(command, "--help"), 3),
        "import numpy",
        python("import numpy"),
    )
    tiny = "import gnet, numpy; X = numpy.random.rand(20, 9); gnet.bmss(X[:, 1:], X[:, 0])"
    yield ratio(
        "`import gnet` and a tiny fit",
        python(tiny),
        "import pandas, scipy.linalg",
        python("import pandas, scipy.linalg"),
    )


PARTS = [
    real_selection,
    real_networks,
    selection,
    scoring,
    networks,
    skeletons,
    associations,
    files,
    start_up,
]
