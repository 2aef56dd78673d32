"""The result of `dependency_network`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array, FilePath
from gnet.declaration.methods import public
from gnet.dependency.edges import edges_at
from gnet.dependency.knockouts import KnockoutResponse
from gnet.dependency.ranking.arcs import Arcs, as_table, shown
from gnet.dependency.ranking.scores import ranked
from gnet.dependency.regressions import Regressions
from gnet.dependency.regulons import with_perturbations, with_regulons
from gnet.dependency.roles import Roles
from gnet.dependency.sampling import Schedule, sample
from gnet.errors import (
    InputError,
    counted,
    fraction,
    whole,
)
from gnet.inputs.design import Design
from gnet.inputs.table import Table
from gnet.network.network import Network, why_empty
from gnet.notes import Notes
from gnet.output.result import Result
from gnet.output.summary import Summary
from gnet.regression.engine import Job
from gnet.regression.settings import SearchSettings
from gnet.running.batches import Execution
from gnet.storage.schema import stored


@stored
@dataclass(frozen=True, eq=False, repr=False)
class DependencyNetwork(Result):
    """Each variable's regressions on the others. It holds the prepared data too."""

    design: Design
    roles: Roles
    hidden: Array  # factors x samples
    regressions: Regressions
    settings: SearchSettings
    notes: Notes
    counts: Table | None  # kept if they are shallow, because the ranking transforms them anew

    def job(self) -> Job:
        """For building the regressions' scorers again."""
        if self.roles.course is not None:
            raise InputError("A network of changes over time has no samples to draw. Use X itself.")
        job = self.roles.regressions_on(
            self.design, self.design.columns, self.hidden, self.settings
        )
        return replace(job, effort=replace(job.effort, max_size=self.regressions.members.shape[1]))

    @property
    def factors(self) -> pd.DataFrame:
        """The hidden factors that competed with the regulators: samples x factors."""
        hidden = self.hidden if self.roles.course is None else self.roles.course.factors
        names = [f"factor {number + 1}" for number in range(len(hidden))]
        return pd.DataFrame(hidden.T, self.design.samples, names)

    @property
    def effects(self) -> pd.DataFrame:
        """Of a screen: each perturbation's change, z and q_value for each gene, its own too.

        For counts the change is a log2 ratio, and otherwise a difference.
        """
        if (screen := self.roles.screen) is None:
            raise AttributeError("Only a screen has effects. Give knockouts= and controls=.")
        order = np.argsort(-abs(screen.z), axis=None, kind="stable")
        table = screen.table(*np.unravel_index(order, screen.z.shape))
        return self.design.naming.labelled(table, "source", "target")

    @public
    def network(self, fdr: float = 0.05, *, outcome: Any = None) -> Network:
        """The edges at a Bayesian false discovery rate; weight is an edge's posterior probability.

        An edge is directed where the regulator list, time or knockouts give a direction. A screen's
        effects come first, and their weight is 1 less the q-value.

        Args:
            fdr: The share of the edges that may be false.
            outcome: A variable of the network. The nodes gain their inclusion in its regression.
        """
        design, roles = self.design, self.roles
        response = KnockoutResponse.of(design, roles.knockouts) if roles.knockouts else None
        tested = roles.tested_columns(design, self.settings)
        source, target, columns = edges_at(
            tested, roles, self.regressions, response, fraction("fdr", fdr)
        )
        notes = self.notes[len(design.notes) :]
        parameters = {"fdr": fdr, "prior": self.settings.prior} | self.settings.given()
        del parameters["method"]
        found = Network.of(
            self.design, source, target, columns, "dependency_network", parameters, notes
        )
        if roles.known is not None:
            found = with_regulons(found, self._ranked(self.execution()), roles.known, fdr)
        if roles.screen is not None:
            found = with_perturbations(found, roles.screen, fdr)
        if not len(found.edges):
            steps = 0 if roles.course is None else len(roles.course.starts)
            found = replace(found, notes=(*found.notes, why_empty(design, samples=steps)))
        return found if outcome is None else found.annotate(inclusion=self.inclusion(outcome))

    def _row_of(self, target: Any) -> int:
        rows = np.flatnonzero(self.roles.targets == self.design.locate(target, "target"))
        if not len(rows):
            raise InputError(f"'{target}' is not among the targets. Add it to targets=.")
        return int(rows[0])

    def inclusion(self, target: Any) -> pd.Series:
        """Every gene's probability of being in this target's regression; 0 if it was not kept."""
        row, values = self._row_of(target), np.zeros(len(self.design.all_names))
        kept = self.roles.regulators[self.regressions.regulator[row]]
        values[self.design.places[kept]] = self.regressions.inclusion[row]
        return pd.Series(values, self.design.all_names, name="inclusion")

    def models(self, target: Any) -> pd.DataFrame:
        """The target's kept regressions, best first: predictors and weight."""
        found, names = self.regressions, self.design.names[self.roles.regulators]
        names = names.append(self.factors.columns) if len(self.hidden) else names
        rows = found.model_rows[self._row_of(target)]
        predictors = [tuple(names[members[members >= 0]]) for members in found.members[rows]]
        return pd.DataFrame({"predictors": predictors, "weight": found.model_weight[rows]})

    def remember(self, execution: Execution) -> None:
        """Later work keeps to the threads and memory that the network was learned with."""
        vars(self)["_execution"] = execution.local()

    def execution(self, **changes: Any) -> Execution:
        given = {name: value for name, value in changes.items() if value is not None}
        learned: Execution = vars(self).get("_execution", Execution())
        return replace(learned, **given)

    @public
    def ranking(
        self,
        top: int | None = None,
        *,
        threads: int | None = None,
        progress: bool | None = None,
        client: Any = None,
        checkpoint: FilePath | None = None,
    ) -> pd.DataFrame:
        """Directed edges, best first: source, target, score and sign.

        The score orders the edges and is not a probability; for those, use `network`. It is
        worked out on the first call. `rank_edges` gives the same table without the network.

        Args:
            top: How many edges. By default all.
            client, checkpoint: As for `dependency_network`.
        """
        rows = shown(top)
        how = self.execution(
            threads=threads, progress=progress, client=client, checkpoint=checkpoint
        )
        table = as_table(self._ranked(how), self.roles.known, rows)
        return self.design.naming.labelled(table, "source", "target")

    def _ranked(self, execution: Execution) -> Arcs:
        if "_arcs" not in vars(self):
            vars(self)["_arcs"] = ranked(self.design, self.roles, self.counts, execution)
        arcs: Arcs = vars(self)["_arcs"]
        return arcs

    @public
    def regulons(self, fdr: float = 0.05) -> pd.DataFrame:
        """The regulators' edges in `network(fdr)`: source, target, and probability times sign.

        Args:
            fdr: For a `DependencyNetwork`, the share of the edges that may be false.
        """
        edges, names = self.network(fdr).regulons(), self.design.names
        others = names.delete(self.roles.regulators)
        others = others if self.roles.screen is None else others.difference(self.roles.screen.names)
        return edges[~edges["source"].isin(others)].reset_index(drop=True)

    @public
    def sample(
        self,
        draws: int = 250,
        *,
        given: Any = None,
        burn_in: int | None = None,
        thin: int | None = None,
        chains: int | None = None,
        sweeps: int = 10,
        seed: int = 0,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> pd.DataFrame:
        """Simulate samples by ordered Gibbs sampling, in the data's units and levels.

        By default each draw is `sweeps` sweeps from a measured sample. Raises `DivergenceError`
        if the values leave the range of the data.

        Args:
            draws: How many samples.
            given: The values of any variables to hold fixed, by their names.
            sweeps: From a measured sample to a draw.
            burn_in, thin, chains: Any of these asks for the paper's long chain: by default 2,500,
                100 and 1. Its `attrs` then hold `r_hat` and `effective_sample_size` by variable.
        """
        schedule = Schedule.of(draws, burn_in, thin, chains, sweeps)
        return sample(
            self.design,
            self.job(),
            self.regressions,
            schedule,
            given,
            whole("seed", seed, 0),
            self.execution(threads=threads, progress=progress),
        )

    def plot(
        self,
        ax: Any = None,
        *,
        truth: Any = None,
        top: int = 5000,
        labels: Any = None,
        colour: Any = None,
    ) -> Any:
        """Draw `network()`; see `gnet.plot.network`."""
        return self.network().plot(ax, truth=truth, top=top, labels=labels, colour=colour)

    def _attributes(self) -> dict[str, Any]:
        network = self.network()._attributes()
        shown = {key: network[key] for key in ("edges", "nodes", "labels")}
        shown |= {"factors": self.factors, "notes": self.notes}
        return shown | ({} if self.roles.screen is None else {"effects": self.effects})

    def tables(self) -> dict[str, Any]:
        return self.network().tables() | {"ranking": self.ranking()}

    def summary(self) -> Summary:
        network, design, roles = self.network(), self.design, self.roles
        facts = {
            "Data": f"{len(design.samples):,} samples, {len(design.all_names):,} variables",
            "Regressions": f"{counted(len(roles.targets), 'target')} on "
            + counted(len(roles.regulators), "regulator"),
            "Prior": f"{self.settings.prior}, max_size {self.settings.max_size}",
            "Edges": f"{len(network.edges):,} at a false discovery rate of 0.05",
        }
        if roles.course is not None:
            steps, series = len(roles.course.starts), roles.course.series.max() + 1
            facts["Time"] = f"{counted(steps, 'step')} in {series:,} series"
        if roles.screen is not None:
            tested = counted(len(roles.screen.discovered(0.05)[0]), "effect")
            facts["Screen"] = f"{tested} of {counted(len(roles.screen.names), 'perturbation')}"
        if roles.known is not None:
            facts["Known edges"] = (
                f"{len(roles.known.target):,}, {self._ranked(self.execution()).trust}"
            )
        tables = {"Most probable edges": network._shown(network.edges.head(10))}
        return Summary.of("Dependency network", facts, tables, network.notes)
