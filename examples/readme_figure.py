"""Draws docs/golub.png."""

from pathlib import Path

from matplotlib import pyplot

import gnet

X, y, genes = gnet.datasets.golub()
figure, (left, right) = pyplot.subplots(
    1, 2, figsize=(11, 4.4), layout="constrained", width_ratios=[2, 3]
)
gnet.bmss(X, y).plot(left, top=12, labels=genes.description).set_xlim(0, 0.2)
gnet.dependency_network(X).network().plot(right, top=150)
figure.savefig(Path(__file__).parents[1] / "docs" / "golub.png", dpi=90)
