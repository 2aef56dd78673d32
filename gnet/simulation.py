"""Simulated expression data with a known network."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.declaration.methods import public
from gnet.errors import InputError, fraction, one_of, whole
from gnet.inputs.table import check_size
from gnet.output.result import Result
from gnet.output.summary import Summary
from gnet.storage.schema import stored

REGULATIONS = ("linear", "saturating", "nonmonotone")
KNOCKED_OUT = -4.0  # standard deviations


@stored
@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Result):
    """The result of `simulate`.

    Attributes:
        X: Samples x genes.
        truth: The arcs: source, target and sign.
        samples: Each sample's batch, and its knocked-out gene if any.
        knockouts: {sample: gene}, for `dependency_network`.
        regulators: The genes that were allowed to regulate.
    """

    X: pd.DataFrame
    truth: pd.DataFrame
    samples: pd.DataFrame
    knockouts: dict[str, str]
    regulators: list[str]

    def tables(self) -> dict[str, Any]:
        by_sample = {"X": self.X.reset_index(), "samples": self.samples.reset_index()}
        return by_sample | {
            "truth": self.truth,
            "regulators": pd.DataFrame({"gene": self.regulators}),
        }

    def summary(self) -> Summary:
        facts = {"Samples": len(self.X), "Genes": self.X.shape[1], "Arcs": len(self.truth)}
        return Summary.of("Simulated network", facts | {"Knockouts": len(self.knockouts)}, {}, ())


def _response(x: Array, regulation: str, rng: np.random.Generator) -> Array:
    if regulation == "linear":
        return x
    threshold = rng.uniform(-1, 1)
    if regulation == "nonmonotone" and rng.random() < 0.5:
        shaped = np.exp(-((x - threshold / 2) ** 2))
    else:
        shaped = np.tanh(rng.uniform(1, 3) * (x - threshold))
    return np.asarray((shaped - shaped.mean()) / max(shaped.std(), 1e-3))


def _counts(values: Array, mean_count: float, rng: np.random.Generator) -> Array:
    genes, samples = values.shape
    level = mean_count * rng.lognormal(0, 1, (genes, 1))
    depth = rng.lognormal(0, 0.5, samples)
    return rng.poisson(level * depth * np.exp(0.7 * values) * rng.gamma(20, 1 / 20, values.shape))


@public
def simulate(
    genes: int = 100,
    samples: int = 100,
    *,
    arcs_per_gene: float = 2.0,
    regulators: float = 0.3,
    regulation: str = "linear",
    noise: float = 1.0,
    knockouts: bool = False,
    batches: int = 1,
    batch_effect: float = 1.0,
    counts: float | None = None,
    seed: int = 0,
) -> Simulation:
    """Simulate a directed acyclic network in which a few hubs regulate many genes.

    Args:
        arcs_per_gene: The mean number of regulators of a gene; 0 gives pure noise.
        regulators: The share of the genes that may regulate.
        regulation: "linear", "saturating", or "nonmonotone", in which half the arcs are bumps.
        noise: A gene's own standard deviation. Each regulator adds 0.4 to 0.9 of its own.
        knockouts: Add a sample for each gene, in which it is knocked out.
        batches, batch_effect: Each gene shifts between batches, by about this many deviations.
        counts: Give sequencing counts of varying depth, around this mean for a typical gene:
            500 is like bulk RNA-seq, and 1 like single cells.
    """
    genes, samples = whole("genes", genes, 2), whole("samples", samples, 2)
    one_of("regulation", regulation, REGULATIONS)
    amounts = {"arcs_per_gene": arcs_per_gene, "noise": noise, "batch_effect": batch_effect}
    for name, value in (amounts | {"counts": counts or 0}).items():
        if not isinstance(value, Real) or not 0 <= value <= 1e6:
            raise InputError(f"{name} must be a number from 0 to 1e6, not {value!r}.")
    total = samples + genes * bool(knockouts)
    check_size(total, genes, total * genes, "The simulation")
    rng = np.random.default_rng(whole("seed", seed, 0))
    able = max(1, round(fraction("regulators", regulators, ends=True) * genes))
    pull = rng.pareto(1.5, able) + 0.1
    # The network's own order is hidden: a gene's name says nothing about its place in it.
    shown = rng.permutation(genes)
    names = np.array([f"G{number + 1}" for number in range(genes)], object)
    values, arcs = np.empty((genes, total)), []
    for gene in range(genes):
        own = max(noise, 1e-6) * rng.standard_normal(total)
        chances = pull[: min(gene, able)]
        count = min(len(chances), rng.poisson(arcs_per_gene))
        for parent in (
            rng.choice(len(chances), count, False, chances / chances.sum()) if count else ()
        ):
            strength = rng.uniform(0.4, 0.9) * rng.choice([1, -1], p=[0.6, 0.4])
            own += strength * _response(values[shown[parent]], regulation, rng)
            arcs.append((names[shown[parent]], names[shown[gene]], int(np.sign(strength))))
        values[shown[gene]] = (own - own.mean()) / own.std()
        if knockouts:
            values[shown[gene], samples + shown[gene]] = KNOCKED_OUT
    batch = rng.permutation(total) % whole("batches", batches, 1, total)
    if batches > 1:
        values += batch_effect * rng.standard_normal((genes, int(batches)))[:, batch]
    if counts:
        values = _counts(values, counts, rng)
        if knockouts:
            np.fill_diagonal(values[:, samples:], 0)
    index = pd.Index([f"S{number + 1}" for number in range(total)], name="sample")
    knocked = dict(zip(index[samples:], names, strict=False))
    sheet = pd.DataFrame(
        {"batch": [f"B{b + 1}" for b in batch], "knockout": index.map(knocked)}, index
    )
    truth = pd.DataFrame(arcs, columns=["source", "target", "sign"])
    return Simulation(
        pd.DataFrame(values.T, index, names),
        truth,
        sheet,
        knocked,
        names[np.sort(shown[:able])].tolist(),
    )
