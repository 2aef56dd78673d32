"""Draws docs/golub.png."""

from pathlib import Path

from matplotlib import pyplot

import gnet

X, y, genes = gnet.datasets.golub()
figure, (left, right) = pyplot.subplots(
    1, 2, figsize=(11, 4.6), layout="constrained", width_ratios=[1, 2]
)
fit = gnet.bmss(X, y)
fit.plot(left, top=10, labels=genes.symbol).set_xlim(0, 0.3)
network = gnet.association_network(X[fit.signal.nlargest(30).index]).top(60)
change = {"AML over ALL": X[y == "AML"].mean() - X[y == "ALL"].mean()}
network.annotate(genes, **change).plot(right, colour="AML over ALL")
figure.savefig(Path(__file__).parents[1] / "docs" / "golub.png", dpi=90)
