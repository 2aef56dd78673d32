"""`simulate`: a random network, and samples from it."""

from collections.abc import Callable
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
from gnet.simulation.experiments import KNOCKED_OUT, Rule, measured, screen, time_courses
from gnet.storage.schema import stored

REGULATIONS = ("linear", "saturating", "nonmonotone")
CONTROLS = 0.1  # of a screen's cells
CALIBRATING = 1000  # steady states that set each gene's scale in a screen or time course


@stored
@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Result):
    """The result of `simulate`.

    Attributes:
        X: Samples x genes.
        truth: The arcs: source, target and sign.
        samples: Each sample's batch, its knocked-out gene if any, and any series and time.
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


def _curve(x: Array, regulation: str, rng: np.random.Generator) -> Callable[[Array], Array]:
    """A target's response to a regulator, standardised over its values x."""
    if regulation == "linear":
        return lambda level: level
    threshold = rng.uniform(-1, 1)
    slope = 0 if regulation == "nonmonotone" and rng.random() < 0.5 else rng.uniform(1, 3)

    def shaped(level: Array) -> Array:
        return (
            np.tanh(slope * (level - threshold))
            if slope
            else np.exp(-((level - threshold / 2) ** 2))
        )

    mean, spread = shaped(x).mean(), max(shaped(x).std(), 1e-3)
    return lambda level: (shaped(level) - mean) / spread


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
    series: int | None = None,
    guides: int | None = None,
    efficiency: float = 0.8,
    batches: int = 1,
    batch_effect: float = 1.0,
    counts: float | None = None,
    seed: int = 0,
) -> Simulation:
    """Simulate a directed acyclic network in which a few hubs regulate many genes.

    Args:
        genes, samples: How many.
        arcs_per_gene: The mean number of regulators of a gene; 0 gives pure noise.
        regulators: The share of the genes that may regulate.
        regulation: "linear", "saturating", or "nonmonotone", in which half the arcs are bumps.
        noise: A gene's own standard deviation. Each regulator adds 0.4 to 0.9 of its own.
        knockouts: Add a sample for each gene, in which it is knocked out.
        series: Make the samples this many time courses, in which arcs act on the next time.
        guides: Make the samples a screen's cells: a tenth "control", and each of the others with
            one of this many genes knocked out, regulators first.
        efficiency: The share of a screen's cells in which the guide works.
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
    if bool(knockouts) + (series is not None) + (guides is not None) > 1:
        raise InputError("Choose one design: knockouts, series or guides.")
    total = samples + genes * bool(knockouts)
    check_size(total, genes, total * genes, "The simulation")
    designed = series is not None or guides is not None
    total = CALIBRATING if designed else total
    rng = np.random.default_rng(whole("seed", seed, 0))
    able = max(1, round(fraction("regulators", regulators, ends=True) * genes))
    pull = rng.pareto(1.5, able) + 0.1
    # The network's own order is hidden: a gene's name says nothing about its place in it.
    shown = rng.permutation(genes)
    names = np.array([f"G{number + 1}" for number in range(genes)], object)
    values, arcs, rules = np.empty((genes, total)), [], []
    for gene in range(genes):
        own = max(noise, 1e-6) * rng.standard_normal(total)
        parents = []
        chances = pull[: min(gene, able)]
        count = min(len(chances), rng.poisson(arcs_per_gene))
        for parent in (
            rng.choice(len(chances), count, False, chances / chances.sum()) if count else ()
        ):
            strength = rng.uniform(0.4, 0.9) * rng.choice([1, -1], p=[0.6, 0.4])
            curve = _curve(values[shown[parent]], regulation, rng)
            own += strength * curve(values[shown[parent]])
            parents.append((shown[parent], strength, curve))
            arcs.append((names[shown[parent]], names[shown[gene]], int(np.sign(strength))))
        values[shown[gene]] = (own - own.mean()) / own.std()
        rules.append(Rule(shown[gene], parents, max(noise, 1e-6), own.mean(), own.std()))
        if knockouts:
            values[shown[gene], samples + shown[gene]] = KNOCKED_OUT
    total = samples if designed else total
    index = pd.Index([f"S{number + 1}" for number in range(total)], name="sample")
    batch = rng.permutation(total) % whole("batches", batches, 1, total)
    shifts = (
        batch_effect * rng.standard_normal((genes, int(batches)))
        if batches > 1
        else np.zeros((genes, 1))
    )
    level = counts * rng.lognormal(0, 1, (genes, 1)) if counts else None
    sheet = pd.DataFrame({"batch": [f"B{b + 1}" for b in batch]}, index)
    sheet["knockout"] = index.map(dict(zip(index[samples:], names, strict=False)))
    if guides is not None:
        targeted = shown[: whole("guides", guides, 1, genes)]
        guide = np.where(rng.random(total) < CONTROLS, -1, rng.choice(targeted, total))
        sheet["knockout"] = np.append(names, "control")[guide]
        lost = np.where(
            rng.random(total) < fraction("efficiency", efficiency, ends=True), guide, -1
        )
        X = screen(rules, lost, shifts, batch, level, rng).set_axis(index).set_axis(names, axis=1)
    else:
        if series is not None:
            courses = whole("series", series, 1, total // 2)
            sheet["time"], sheet["series"] = np.divmod(np.arange(total), courses)
            values = time_courses(rules, total, courses, rng)
        values = measured(values + shifts[:, batch], level, rng)
        if knockouts and counts:
            np.fill_diagonal(values[:, samples:], 0)
        X = pd.DataFrame(values.T, index, names)
    truth = pd.DataFrame(arcs, columns=["source", "target", "sign"])
    return Simulation(
        X,
        truth,
        sheet,
        sheet["knockout"].dropna().to_dict(),
        names[np.sort(shown[:able])].tolist(),
    )
