"""Modules of co-expressed genes, their eigengenes and hubs, and their relation to traits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from gnet.calibration.discoveries import q_values
from gnet.calibration.null import Null
from gnet.calibration.ranks import normalised
from gnet.declaration.methods import public
from gnet.dependency.ranking.dense import components
from gnet.errors import InputError, fraction, whole
from gnet.inputs.covariates import covariate_table
from gnet.inputs.joining import join
from gnet.inputs.prepare import Preparation, prepare, working_bytes
from gnet.notes import Note, Notes, announce
from gnet.output.result import Result
from gnet.output.summary import Summary
from gnet.programs.communities import refined, seeds
from gnet.running.batches import Execution
from gnet.running.resources import require_memory
from gnet.storage.schema import stored

HUBS = 10  # of each module


@stored
@dataclass(frozen=True, eq=False, repr=False)
class Modules(Result):
    """Modules are numbered from 1, the largest first.

    Attributes:
        membership: Each gene's module, or 0 if it belongs to none.
        correlation: Each gene's correlation with its module's eigengene.
        eigengenes: Samples x modules, standardised, and rising with most of their genes.
        hubs: Each module's ten genes that follow its eigengene best.
        traits: For each module and trait, a rank correlation, and a p-value and q-value.
        notes: What was done to the input.
    """

    membership: pd.Series
    correlation: pd.Series
    eigengenes: pd.DataFrame
    hubs: pd.DataFrame
    traits: pd.DataFrame
    notes: Notes

    def tables(self) -> dict[str, Any]:
        genes = pd.DataFrame({"module": self.membership, "correlation": self.correlation})
        return {
            "membership": genes.rename_axis("gene").reset_index(),
            "eigengenes": self.eigengenes.rename(columns=str).rename_axis("sample").reset_index(),
            "hubs": self.hubs,
            "traits": self.traits,
        }

    def summary(self) -> Summary:
        sizes = self.membership[self.membership > 0].value_counts().sort_index()
        names = self.hubs["symbol" if "symbol" in self.hubs else "gene"]
        hubs = [names[self.hubs["module"] == module].head(5).tolist() for module in sizes.index]
        tables = {
            "Modules": pd.DataFrame({"module": sizes.index, "genes": sizes.array, "hubs": hubs}),
            "Closest traits": self.traits.head(10),
        }
        facts = {"Modules": len(sizes), "Genes": f"{sizes.sum():,} of {len(self.membership):,}"}
        return Summary.of("Co-expression modules", facts, tables, self.notes)


def _related(eigengene: pd.Series, trait: pd.Series) -> tuple[float, float]:
    """Spearman's test for numbers and two classes; Kruskal and Wallis's for more classes."""
    values, trait = eigengene.to_numpy()[trait.notna().to_numpy()], trait.dropna()
    codes = pd.factorize(trait, sort=True)[0]
    if len(codes) < 4 or not codes.max():
        raise InputError(f"The trait '{trait.name}' is constant or mostly missing. Leave it out.")
    if trait.dtype.kind in "iuf" or codes.max() == 1:
        return tuple(scipy.stats.spearmanr(values, codes))
    return np.nan, scipy.stats.kruskal(*(values[codes == c] for c in np.unique(codes))).pvalue


def _traits(eigengenes: pd.DataFrame, traits: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (module, str(name), *_related(eigengene, trait))
        for name, trait in traits.items()
        for module, eigengene in eigengenes.items()
    ]
    table = pd.DataFrame(rows, columns=["module", "trait", "correlation", "p_value"])
    table = table.astype({"module": int, "correlation": float, "p_value": float})
    table["q_value"] = q_values(table["p_value"].to_numpy(), len(table))
    return table.sort_values("p_value", kind="stable", ignore_index=True)


@public
def modules(
    X: Any,
    traits: Any = None,
    covariates: Any = None,
    *,
    fdr: float = 0.05,
    min_size: int = 10,
    transform: str = "auto",
    top_variable: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    memory: Any = None,
) -> Modules:
    """Find groups of genes that rise and fall together, or in opposition. Noise has none.

    Args:
        traits: Values of the samples to relate the modules to. They may have gaps.
        fdr: The false discovery rate of the correlations that modules are built from.
        min_size: The fewest genes in a module.

    The other arguments are those of `dependency_network`.

    Example:
        >>> X, y, genes = gnet.datasets.golub()
        >>> found = gnet.modules(X, traits=y)
        >>> bool(found.traits.q_value[0] < 0.001)
        True
    """
    fdr, least = fraction("fdr", fdr), whole("min_size", min_size, 3)
    joined, execution = join(X, covariates=covariates, traits=traits), Execution(threads, progress)
    how = Preparation(transform, top_variable, seed)
    require_memory(working_bytes(joined.table, how), memory, "These modules", "Use top_variable=.")
    design = prepare(joined.table, covariate_table(joined.sheets.get("covariates")), how)
    if len(design.names) < least:
        raise InputError(f"A module needs {least} usable genes. Add genes, or lower min_size.")
    columns = normalised(design)
    variances, axes = components(columns, execution)
    rows = (axes * np.sqrt(variances / (design.effective_samples - 1))).astype(np.float32)
    labels = seeds(rows, Null.of(columns), fdr, design.seed, execution)
    labels, directions = refined(rows, labels, design.effective_samples, fdr, least)
    loadings = (directions @ rows.T) * (labels == np.arange(len(directions))[:, None])
    blocks = (loadings @ block[: len(rows)] for block in columns.sample_blocks(execution))
    numbers = pd.RangeIndex(1, len(directions) + 1)
    eigengenes = pd.DataFrame(np.hstack(list(blocks)).T, design.samples, numbers)
    genes = pd.DataFrame({"module": labels + 1, "gene": design.names})
    genes["correlation"] = np.where(labels < 0, np.nan, loadings.sum(axis=0))
    if design.naming.symbols:
        genes["symbol"] = design.naming.labels(design.names)
    hubs = genes.dropna().sort_values("correlation", key=abs, ascending=False, kind="stable")
    hubs = hubs.groupby("module").head(HUBS).sort_values("module", kind="stable", ignore_index=True)
    by_gene = genes.set_index("gene").reindex(design.all_names)
    sheet = joined.sheets.get("traits", pd.DataFrame(index=joined.table.samples))
    announce(*design.notes)
    return Modules(
        by_gene["module"].fillna(0).astype(int),
        by_gene["correlation"],
        eigengenes / eigengenes.std(),
        hubs,
        _traits(eigengenes, sheet.iloc[design.rows]),
        design.notes + (Note("No group of genes stands out from noise."),) * (not len(numbers)),
    )
