"""The result of every network method."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array, FilePath
from gnet.errors import (
    InputError,
    optional,
    whole,
)
from gnet.exports.attributes import network_attributes
from gnet.exports.cytoscape import send
from gnet.exports.graph import Graph
from gnet.exports.graphs import to_igraph, to_networkx
from gnet.exports.page import Embedded
from gnet.exports.style import weight_name
from gnet.exports.writing import write
from gnet.inputs.design import Design
from gnet.inputs.names import as_names, explain_mismatch
from gnet.notes import Note, Notes
from gnet.output.result import Result
from gnet.output.summary import Summary
from gnet.readers.edges import EdgeColumns, with_roles
from gnet.running.batches import in_parts
from gnet.storage.schema import stored

CORE_COLUMNS = ["source", "target", "weight", "sign", "directed"]


@stored
@dataclass(frozen=True, eq=False, repr=False)
class Network(Graph, Result):
    """A gene network.

    Attributes:
        edges: Strongest first: source, target, weight, sign (+1 or -1; 0 where a database
            says that it is unknown), directed, and the
            method's own columns.
        nodes: Indexed by gene, with its degree. Columns that you add are written too.
        method: The name of the function that made it.
        parameters: Its settings and seed.
        notes: What was done to the input, and what limits the result.
        details: The method's own tables, such as `orders`.
    """

    @classmethod
    def of(
        cls,
        design: Design,
        source: Array,
        target: Array,
        columns: dict[str, Any],
        method: str,
        parameters: dict[str, Any],
        notes: Notes = (),
        details: dict[str, pd.DataFrame] | None = None,
    ) -> "Network":
        """From edges between a design's variables. `columns` has at least weight and sign."""
        columns = {"directed": False} | columns | {"sign": np.where(columns["sign"] < 0, -1, 1)}
        keys = (
            -np.abs(columns[name]).round(10) for name in ("effect", "weight") if name in columns
        )
        order = np.argsort(source.astype(np.int64) * len(design.names) + target)
        for key in keys:
            order = order[_stable_order(key[order])]
        names = list(dict.fromkeys([*CORE_COLUMNS, *columns]))
        columns |= {"source": source, "target": target}

        def in_order(name: str) -> Any:
            values = np.broadcast_to(columns[name], len(order))[order]
            return design.names.take(values) if name in CORE_COLUMNS[:2] else values

        edges = pd.DataFrame(dict(zip(names, in_parts(in_order, names), strict=True)), copy=False)
        degree = np.bincount(
            design.places[np.append(source, target)], minlength=len(design.all_names)
        )
        nodes = pd.DataFrame({"degree": degree}, design.all_names.rename("name"))
        if len(design.names) < len(nodes):  # not those that top_variable left out
            nodes = nodes[nodes.index.isin([*design.names, *design.constants])]
        if design.naming.symbols:
            nodes["symbol"] = design.naming.labels(nodes.index)
        parameters = parameters | {"transform": design.transform.kind, "seed": design.seed}
        if design.adjustment is not None:
            parameters["covariates"] = ", ".join(map(str, design.adjustment.names))
        return cls(edges, nodes, method, parameters, design.notes + notes, details or {})

    @classmethod
    def from_edges(cls, edges: pd.DataFrame, nodes: pd.DataFrame | None = None) -> "Network":
        """From a table with source and target, such as a ranking or a truth.

        Columns are known by their headers, as in `read_network`.
        """
        edges, notes = with_roles(edges, EdgeColumns())
        if edges[["source", "target"]].isna().any(axis=None):
            raise InputError("An edge has no source or no target. Fill it in, or drop the row.")
        if "directed" in edges and not edges["directed"].isin([True, False]).all():
            raise InputError("The column 'directed' must hold True or False.")
        defaults = {"sign": np.where(edges["weight"] < 0, -1, 1), "directed": True}
        edges = edges.assign(**{name: v for name, v in defaults.items() if name not in edges})
        edges = edges[list(dict.fromkeys([*CORE_COLUMNS, *edges.columns]))].reset_index(drop=True)
        edges = edges.astype({"directed": bool})
        names = pd.Index(pd.concat([edges["source"], edges["target"]]).unique())
        nodes = pd.DataFrame(index=names[:0]) if nodes is None else nodes
        if len(new := names.difference(nodes.index, sort=False)):
            nodes = nodes.reindex(nodes.index.append(new) if len(nodes) else new)
        return cls(edges, nodes.rename_axis("name"), notes=notes)._recounted()

    def _in_names_of(self, design: Design) -> "Network":
        """With gene symbols replaced by the data's own names, where the data hold both."""
        genes = design.naming.genes_for(self.nodes.index, design.all_names)
        if genes.index.equals(pd.Index(genes)):
            return self
        edges = self.edges
        for end in ("source", "target"):
            edges = edges.join(genes.rename("_gene"), on=end)
            edges[end] = edges.pop("_gene")
        edges.attrs = self.edges.attrs
        return Network.from_edges(edges)

    def _recounted(self) -> "Network":
        degree = np.bincount(np.concatenate(self.ends()), minlength=len(self.nodes))
        return replace(self, nodes=self.nodes.assign(degree=degree))

    def _part(self, edges: pd.DataFrame, also: Any = ()) -> "Network":
        names = self.nodes.index
        kept = names.isin(edges["source"]) | names.isin(edges["target"]) | names.isin(also)
        return replace(
            self, edges=edges.reset_index(drop=True), nodes=self.nodes[kept]
        )._recounted()

    def top(self, count: int = 100) -> "Network":
        """The strongest edges, and the genes that they touch.

        Args:
            count: How many.
        """
        ranked = self.edges.sort_values("weight", ascending=False, kind="stable")
        part = self._part(ranked.head(whole("count", count, 0)))
        if len(part.edges) == len(ranked):
            return part
        text = f"These are the strongest {len(part.edges):,} of {len(ranked):,} edges."
        return replace(part, notes=(*self.notes, Note(text)))

    def around(self, genes: Any, steps: int = 1) -> "Network":
        """One or more genes, all within `steps` edges of them, and the edges among these.

        Args:
            genes: Their names or symbols.
            steps: How far to go.
        """
        names, labels = as_names(genes), self.labels()
        by_label = labels[labels.isin(names.difference(labels.index, sort=False))]
        if len(by_label):
            names = names.difference(by_label, sort=False).append(by_label.index)
        if len(absent := names[~names.isin(self.nodes.index)]):
            why = explain_mismatch(absent, self.nodes.index, absent[:0])
            raise InputError(f"'{absent[0]}' is not in the network. {why}")
        source, target = self.ends()
        near = self.nodes.index.isin(names)
        for _ in range(whole("steps", steps, 1, 10_000)):
            touched = near[source] | near[target]
            near[source[touched]] = near[target[touched]] = True
        return self._part(self.edges[near[source] & near[target]], names)

    def hubs(self, count: int = 20) -> pd.DataFrame:
        """The genes with the most edges. `annotate` makes node columns of the table.

        Args:
            count: How many.
        """
        source, target = self.ends()
        weight, genes = self.edges["weight"].abs().to_numpy(float), len(self.nodes)
        table = self.nodes[[]].assign(
            hub_edges=np.bincount(np.append(source, target), minlength=genes),
            hub_weight=np.bincount(np.append(source, target), np.tile(weight, 2), genes),
        )
        table = table[table["hub_edges"] > 0].nlargest(whole("count", count, 0), list(table))
        labels = self.labels()[table.index]
        named = {"label": labels} if (labels != table.index.astype(str)).any() else {}
        return table.assign(hub_rank=np.arange(1, len(table) + 1), **named)

    def annotate(self, table: Any = None, **columns: Any) -> "Network":
        """With more node columns, by gene: a table, a `Fit`, `Modules`, or mappings.

        Args:
            table: A table with the genes as its row names, a fit, or modules.
            columns: More columns, each with its genes' names.
        """
        if hasattr(table, "eigengenes"):
            table = table.membership
        if hasattr(table, "window_inclusion"):
            table = table.inclusion
        added = {} if table is None else dict(pd.DataFrame(table).items())
        added |= {name: pd.Series(values) for name, values in columns.items()}
        for name, values in added.items():
            if not values.index.is_unique:
                raise InputError(f"The node column '{name}' names a gene twice. Keep one row each.")
            if len(self.nodes) and not values.index.isin(self.nodes.index).any():
                why = explain_mismatch(values.index, self.nodes.index, values.index[:0])
                raise InputError(f"No gene of the node column '{name}' is in the network. {why}")
        matched = {str(name): values.reindex(self.nodes.index) for name, values in added.items()}
        return replace(self, nodes=self.nodes.assign(**matched))

    @property
    def orders(self) -> pd.DataFrame:
        """For PCA-CMI, IPCA-CMI and PC: the edges left, and the tests made, at each order."""
        return self._detail("orders")

    @property
    def rewiring(self) -> pd.DataFrame:
        """For liquid association: each regulator's rewired targets, and their summed change."""
        return self._detail("rewiring")

    def _detail(self, name: str) -> pd.DataFrame:
        if name not in self.details:
            raise AttributeError(f"A network from {self.method} has no {name}.")
        return self.details[name]

    def write(
        self,
        path: FilePath,
        format: str | None = None,
        *,
        colour: Any = None,
        unconnected: bool | None = None,
    ) -> None:
        """Write .cx2, .graphml, .sif, .cyjs, .html, .gmt, .tsv, .csv or .xlsx, by the extension.

        Args:
            path: The file.
            format: "pyscenic", "beeline" or "dream", for those tools' edge tables.
            colour: The node column that colours a .cx2 or .html. By default any modules.
            unconnected: Whether to keep genes without an edge. By default the drawings, which are
                .cx2, .cyjs and .html, leave them out.
        """
        write(self, path, format, colour, unconnected)

    def to_igraph(self) -> Any:
        """An igraph Graph with all attributes. It is directed if any edge is."""
        return to_igraph(self)

    def to_networkx(self) -> Any:
        """A NetworkX Graph with all attributes, or a DiGraph if any edge is directed."""
        return to_networkx(self, optional("networkx", "networkx"))

    def to_r(self) -> Any:
        """An R igraph with all attributes, through rpy2."""
        from r_bridge import to_igraph

        return to_igraph(self.edges, self.nodes, *self.ends(), network_attributes(self))

    def to_cytoscape(
        self, base_url: str | None = None, *, colour: Any = None, unconnected: bool = False
    ) -> int:
        """Open the network, styled, in a running Cytoscape, and return its ID there.

        Args:
            base_url: Its address, if that is not the usual one. Others as for `write`.
        """
        return send(self, base_url, colour, unconnected)

    def plot(
        self,
        ax: Any = None,
        *,
        truth: Any = None,
        top: int = 5000,
        labels: Any = None,
        colour: Any = None,
        unconnected: bool = False,
    ) -> Any:
        """Draw the network; see `gnet.plot.network`."""
        from gnet import plot

        return plot.network(
            self, truth, top=top, labels=labels, colour=colour, unconnected=unconnected, ax=ax
        )

    def show(self, height: int = 600, *, colour: Any = None, unconnected: bool = False) -> Any:
        """The page that `write` gives for .html, inside a notebook."""
        return Embedded(self, height, colour, unconnected)

    def _attributes(self) -> dict[str, Any]:
        look = {"labels": self.labels().to_numpy(), "attributes": network_attributes(self)}
        return self.tables() | {"edges": self.edges} | look

    def _shown(self, table: pd.DataFrame) -> pd.DataFrame:
        """For people: with the genes' labels, and the weight called what it is."""
        ends = table.columns.intersection(["source", "target", "regulator"])
        table = table.assign(**{end: table[end].map(self.labels()) for end in ends})
        name = weight_name(self)
        return table if name in table else table.rename(columns={"weight": name})

    def summary(self) -> Summary:
        edges, degree = self.edges, self.nodes["degree"]
        facts = {
            "Genes": f"{len(degree):,}, of which {(degree > 0).sum():,} have an edge",
            "Edges": f"{len(edges):,}, of which {(edges['sign'] < 0).sum():,} are negative and "
            f"{edges['directed'].sum():,} directed",
            "Settings": ", ".join(f"{name}={value}" for name, value in self.parameters.items()),
        }
        labels, hubs = self.labels(), self.hubs(10)
        if len(hubs):
            facts["Hubs"] = ", ".join(
                f"{labels[gene]} ({n})" for gene, n in hubs["hub_edges"].items()
            )
        tables = {"Strongest edges": self._shown(edges.head(10))}
        tables |= {
            name.capitalize(): self._shown(table.head(10)) for name, table in self.details.items()
        }
        return Summary.of(f"Network: {self.method}", facts, tables, self.notes)


def _stable_order(values: Array) -> Array:
    """NumPy's stable sort is not vectorised; two plain ones take a third of its time."""
    order = np.argsort(values)
    rank = np.cumsum(np.diff(values[order], prepend=values[order[:1]]) != 0)
    return np.asarray(np.sort(rank << 32 | order) & (2**32 - 1))


def why_empty(design: Design, needed_correlation: float | None = None, samples: int = 0) -> Note:
    pairs = len(design.names) * (len(design.names) - 1) // 2
    bar = (
        "No pair of genes has the evidence"
        if needed_correlation is None
        else f"An edge needs a correlation above {needed_correlation:.3f}"
    )
    return Note(
        f"No edge passed. {bar} to stand out from noise, with "
        f"{samples or design.effective_samples:,} samples and {pairs:,} pairs. "
        "More samples, or fewer genes, give more power."
    )
