"""Draws docs/golub.png."""

from pathlib import Path

from matplotlib import pyplot

import gnet

X, y, genes = gnet.datasets.golub()
figure, (left, right) = pyplot.subplots(
    1, 2, figsize=(11, 4.4), layout="constrained", width_ratios=[2, 3]
)
gnet.bmss(X, y).plot(left, top=12, labels=genes.description).set_xlim(0, 0.25)
network = gnet.dependency_network(X, top_variable=600).network(fdr=0.2)
hubs = network.nodes.degree.nlargest(4).index
network.around(hubs, steps=4).plot(
    right, labels=genes.description.str.extract(r"^([A-Z][A-Z0-9]{2,}) ")[0].fillna(" ")
)
for label in right.texts:
    label.set_visible(label.get_text() != " ")
figure.savefig(Path(__file__).parents[1] / "docs" / "golub.png", dpi=90)
