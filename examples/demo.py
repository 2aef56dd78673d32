"""From the Golub leukaemia matrix to selected genes and a Cytoscape network."""

import textwrap
import time
from pathlib import Path

import gnet

X, y, genes = gnet.datasets.golub()
print(f"Golub leukaemia data: {len(X)} samples, {X.shape[1]:,} genes\n")

start = time.perf_counter()
fit = gnet.bmss(X, y)
print(f"The genes that best separate ALL from AML ({time.perf_counter() - start:.2f} s):")
for gene, inclusion in fit.inclusion.nlargest(5).items():
    symbol = genes.symbol.dropna().get(gene, gene)
    print(f"  {inclusion:.2f}  {symbol:<10}{textwrap.shorten(genes.description[gene], 64)}")
print("Many genes would do, so they share the probability. Three are enough:")
print(fit.signature(3).formula)

start = time.perf_counter()
metrics = gnet.cross_validate(X, y).metrics
took = time.perf_counter() - start
print(f"Cross-validated accuracy {metrics.accuracy:.0%}, AUC {metrics.auc:.2f} ({took:.2f} s)\n")

start = time.perf_counter()
network = gnet.dependency_network(X).network(fdr=0.05)
took = time.perf_counter() - start
print(f"The network of all genes has {len(network.edges):,} edges at FDR 0.05 ({took:.1f} s)")

path = Path("demo-output", "golub.cx2")
path.parent.mkdir(exist_ok=True)
network.annotate(fit).annotate(genes).write(path)
print(f"Wrote {path}; open it in Cytoscape.")
