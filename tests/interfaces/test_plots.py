import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import auc, roc_auc_score
from statsmodels.duration.survfunc import SurvfuncRight

import gnet
from gnet import plot

DATA = gnet.simulate(15, 90)
X = DATA.X.rename(columns={"G1": r"$\bad{$ <i>"})
Y = X.iloc[:, 0] + X.G2 + np.sin(range(90))


@pytest.fixture
def ax():
    figure = Figure()
    yield figure.add_subplot()
    figure.draw_without_rendering()


def test_inclusion_shows_the_top_genes(ax):
    fit = gnet.bmss(X, Y)
    assert fit.plot(ax, top=5, labels={"G2": "TP53"}) is ax
    assert [bar.get_width() for bar in ax.patches] == fit.inclusion.nlargest(5).tolist()
    assert "TP53" in [label.get_text() for label in ax.get_yticklabels()]


def test_the_model_map_marks_the_members(ax):
    fit = gnet.bmss(X, Y)
    plot.model_map(fit, ax=ax)
    assert ax.collections[0].get_array().sum() == fit.models.predictors.head(40).map(len).sum()


def test_convergence_ends_at_the_best_model(ax):
    fits = [search(X, Y, evaluations=3000) for search in (gnet.bmss, gnet.sss, gnet.mc3)]
    plot.convergence(fits, ax=ax)
    assert [line.get_ydata()[-1] for line in ax.lines] == pytest.approx(
        [fit.models.log_posterior[0] for fit in fits]
    )


@pytest.mark.parametrize("y", [Y, Y > 0, pd.qcut(Y, 3, list("abc"))])
@pytest.mark.parametrize("interval", [None, 0.9])
def test_predictions_show_every_sample(ax, y, interval):
    plot.predictions(gnet.bmss(X, y).predict(X, interval), y, ax=ax)
    assert sum(len(line.get_xdata()) for line in ax.lines if line.get_marker() in ("o", "s")) == 90


def test_max_size_circles_the_choice(ax):
    table = gnet.choose_max_size(X, Y, [1, 2, 3], 3)
    assert list(plot.max_size(table, ax=ax).lines[1].get_xdata()) == list(table.index[table.chosen])


def test_hubs_liquid_pairs_and_traces(ax):
    learned = gnet.dependency_network(X.assign(y=Y > 0))
    assert len(plot.hubs(learned.network(outcome="y"), ax=ax).collections[0].get_offsets()) == 16
    assert len(plot.liquid_pair(X, X.columns[0], "G2", Y, ax=ax).lines) == 2
    assert len(plot.gibbs_trace(learned.sample(40, thin=2, chains=2), ax=ax).lines) == 2 + 4 + 1


def test_a_network_against_its_truth(ax):
    found = gnet.pc(DATA.X)
    found.plot(ax, truth=DATA.truth)
    drawn = [len(lines.get_segments()) for lines in ax.collections[:3]]
    assert drawn == gnet.evaluate(found, DATA.truth, False)[["TP", "FP", "FN"]].tolist()


def test_precision_recall_has_the_area_of_evaluate(ax):
    ranking = gnet.dependency_network(DATA.X).ranking()
    recall, precision = (
        plot.precision_recall({"gnet": ranking}, DATA.truth, ax=ax).lines[0].get_data()
    )
    assert np.diff(recall) @ precision[1:] == pytest.approx(
        gnet.evaluate(ranking, DATA.truth)["AUPR"]
    )


def test_results_show_as_html_with_names_as_text(ax):
    for result in (
        gnet.bmss(X, Y),
        gnet.cross_validate(X, Y, 2),
        gnet.association_network(X[X.columns[:4]], fdr=1),
    ):
        assert "&lt;i&gt;" in result._repr_html_()
        assert "<i>" not in result._repr_html_()
    assert gnet.pca_cmi(X, 99).plot(ax).texts[0].get_text() == "No edges"


def test_validation_plots_agree_with_independent_curves():
    classes = pd.Series(np.where(Y > 0, "ill", "well"), X.index)
    chance = gnet.bmss(X[X.columns[2:]].assign(G2=X.G2), classes, positive="ill").predict(X)
    curve = max(plot.roc(chance, classes).lines, key=lambda line: len(line.get_xdata()))
    assert auc(*curve.get_data()) == pytest.approx(roc_auc_score(classes == "ill", chance))
    validation = gnet.cross_validate(X, classes, 3, signatures=[1, 2], positive="ill")
    assert "ill" in plot.calibration(validation).get_xlabel()
    assert [1, 2] in [list(line.get_xdata()) for line in plot.signature_sizes(validation).lines]

    followed = pd.DataFrame({"time": np.exp(-Y), "event": np.arange(90) % 4 > 0})
    groups = gnet.bmss(X, followed).risk_groups(X)
    low = followed[groups == "low"]
    expected = SurvfuncRight(low.time, low.event).surv_prob
    drawn = plot.kaplan_meier(groups, followed).lines[0].get_ydata()
    assert set(np.round(expected, 9)) <= set(np.round(drawn, 9))


def test_a_drawing_leaves_out_unconnected_genes_and_labels_the_hub(ax):
    edges = pd.DataFrame({"source": "hub", "target": [f"t{i}" for i in range(80)]})
    nodes = pd.DataFrame({"symbol": {"hub": "MYC", "alone": "TP53"}})
    nodes = nodes.reindex(["hub", "alone", *edges.target])
    gnet.Network.from_edges(edges, nodes).plot(ax)
    ax.figure.draw_without_rendering()
    shown = [text for text in ax.texts if text.get_text()]
    assert {"MYC"} == {"MYC", "TP53"} & {text.get_text() for text in shown}
    boxes = [text.get_window_extent().padded(-1) for text in shown]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
