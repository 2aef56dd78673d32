"""Each sample's activity of each regulator, from the expression of its targets."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import scipy

from gnet._types import Array
from gnet.columns.layout import BLOCK_VALUES
from gnet.declaration.methods import public
from gnet.errors import InputError, MissingValuesWarning, TransformWarning, counted, one_of, whole
from gnet.inputs.containers import as_table, is_anndata
from gnet.inputs.names import match_genes
from gnet.inputs.profile import profile
from gnet.inputs.scales import scale_of
from gnet.inputs.table import Table
from gnet.network.reading import as_network
from gnet.notes import Note, Notes, announce, left_out
from gnet.running.batches import Execution, ranges, run_batches, span
from pyx_core.stop import Stop

SEEN_SAMPLES = 2000  # enough to tell what kind of numbers a matrix holds
TOTAL = 1e4  # counts are scaled to this many a sample, as is usual for cells


def _opened(X: Any) -> tuple[Table, pd.Index, Any]:
    """A table of some or all samples, every sample's name, and samples x genes.

    A sparse matrix that is stored by sample is not copied.
    """
    matrix = X.X if is_anndata(X) else X
    if (
        isinstance(matrix, scipy.sparse.csr_array | scipy.sparse.csr_matrix)
        and matrix.shape[0] > SEEN_SAMPLES
    ):
        names = X.obs_names if is_anndata(X) else pd.RangeIndex(matrix.shape[0])
        return as_table(X[:: matrix.shape[0] // SEEN_SAMPLES, :]), names, matrix
    table = as_table(X)
    if table.levels:
        table = table.without(table.levels).noting(left_out("columns of labels", table.levels))
    return table, table.samples, table.values.T.tocsr() if table.is_sparse else table.values.T


def _weights(
    regulons: Any, table: Table, detected: Array, least: int
) -> tuple[Any, pd.Index, Notes]:
    """Genes x regulators, and those regulators."""
    edges = (regulons if hasattr(regulons, "regulons") else as_network(regulons)).regulons()
    if not len(edges):
        raise InputError("The regulons have no edges. Give published ones, or raise fdr=.")
    notes = match_genes(edges["target"], table.names, table.samples, "targets", table.naming)[1]
    genes = table.naming.genes_for(pd.Index(edges["target"].unique()), table.names)
    edges = edges.join(genes.rename("gene"), on="target")
    edges = edges[edges["gene"].isin(table.names[detected]) & (edges["weight"] != 0)]
    source, regulators = pd.factorize(edges["source"], sort=True)
    enough = np.bincount(source, minlength=len(regulators)) >= least
    if not enough.any():
        raise InputError(f"No regulator has {least} targets in the data. Lower min_targets.")
    if not enough.all():
        what = f"{counted((~enough).sum(), 'regulator')} with under {least} targets in the data"
        notes += (left_out(what, regulators[~enough]),)
    places = table.names.get_indexer(edges["gene"]), source
    weights = scipy.sparse.csr_array(
        (edges["weight"].to_numpy(float), places), shape=(len(table.names), len(regulators))
    )
    return weights[:, np.flatnonzero(enough)], regulators[enough].rename(None), notes


def _logged(block: Any, per_total: bool) -> Any:
    totals = np.maximum(np.asarray(block.sum(axis=1)).ravel(), 1e-300)
    scale = TOTAL / totals if per_total else np.ones(len(totals))
    if isinstance(block, np.ndarray):
        return np.log1p(block * scale[:, None])
    block.data = np.log1p(block.data * scale.repeat(np.diff(block.indptr)))
    return block


def _transform(table: Table, transform: str) -> tuple[Callable[[Any], Any], Notes]:
    if one_of("transform", transform, ("auto", "none")) == "none":
        return lambda block: block, ()
    scale = scale_of(table, profile(table), np.arange(len(table.names)), network=False)
    if scale.kind == "none" or scale.log_base:
        return lambda block: block, ()
    counts = scale.kind == "counts"
    what = "counts, so log(1 + counts per 10,000)" if counts else "unlogged, so log(1 + x)"
    text = f"The values look like {what} was used. transform='none' leaves them as they are."
    return lambda block: _logged(block, counts), (Note(text, TransformWarning),)


@public
def activities(
    X: Any,
    regulons: Any,
    *,
    min_targets: int = 5,
    transform: str = "auto",
    threads: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Samples x regulators: the t statistic of a sample's values on a regulon's weights.

    This is the univariate linear model of decoupler, over the genes that are ever detected.

    Args:
        regulons: A table or file of source, target and sign or weight; or a network.
        min_targets: Regulators with fewer targets in the data are left out.
        transform: "auto" normalises counts and takes logs of unlogged values, and "none" does not.

    Example:
        >>> data = gnet.simulate(genes=100, samples=60)
        >>> len(gnet.activities(data.X, data.truth))
        60
    """
    table, samples, matrix = _opened(X)
    change, notes = _transform(table, transform)
    if table.is_sparse:
        detected = np.zeros(matrix.shape[1], bool)
        for piece in ranges(matrix.nnz, BLOCK_VALUES):
            if not np.isfinite(values := matrix.data[span(piece)]).all():
                raise InputError("The sparse matrix has missing or infinite values. Fill them in.")
            detected[matrix.indices[span(piece)][values != 0]] = True
    else:
        if (gaps := np.isnan(matrix)).any():
            means = np.nansum(matrix, axis=0) / np.maximum((~gaps).sum(axis=0), 1)
            matrix = np.where(gaps, means, matrix)
            text = f"Filled in {counted(gaps.sum(), 'missing value')} with their genes' means."
            notes += (Note(text, MissingValuesWarning),)
        detected = matrix.any(axis=0)
    least = whole("min_targets", min_targets, 1)
    weights, regulators, said = _weights(regulons, table, detected, least)
    genes, sums = int(detected.sum()), weights.sum(axis=0)
    spread = (weights * weights).sum(axis=0) - sums**2 / genes
    found = np.empty((len(samples), weights.shape[1]), np.float32)

    def fit(rows: range, stop: Stop) -> None:
        block = change(matrix[span(rows)].astype(float))
        if table.is_sparse:
            block = scipy.sparse.csr_array(block)
        total, products = block.sum(axis=1).reshape(-1, 1), block @ weights
        squares = (block**2).sum(axis=1).reshape(-1, 1) - total**2 / genes
        products = (products.toarray() if table.is_sparse else products) - total * sums / genes
        left = np.maximum(squares * spread - products**2, 1e-12 * squares * spread + 1e-300)
        found[span(rows)] = products * np.sqrt((genes - 2) / left)

    a_sample = matrix.nnz // len(samples) if table.is_sparse else matrix.shape[1]
    blocks = ranges(len(samples), BLOCK_VALUES // 4 // (a_sample + weights.shape[1]))
    run_batches(fit, blocks, Execution(threads, progress), "Activities")
    announce(*table.notes, *notes, *said)
    return pd.DataFrame(found, samples, regulators, copy=False)
