"""Groups of genes that follow one eigengene. Rows are genes, whose products are correlations."""

import numpy as np

from gnet._types import Array
from gnet.calibration.discoveries import discoveries, q_values, screening_level
from gnet.calibration.null import Null, t_test
from gnet.dependency.ranking.dense import nearest_genes
from gnet.exports.layout import seeded_igraph
from gnet.running.batches import Execution

NEIGHBOURS = 30
ONE_MODULE = 0.8  # eigengenes that correlate more than this are merged
ROUNDS = 20
UNASSIGNED = -1


def seeds(rows: Array, null: Null, fdr: float, seed: int, execution: Execution) -> Array:
    """Leiden communities of the graph that joins each gene to its significant nearest ones."""
    genes = np.arange(len(rows))
    strength, other = nearest_genes(rows, genes, NEIGHBOURS, execution, signed=False)
    ends = np.sort([genes.repeat(other.shape[1]), other.ravel()], axis=0)
    (low, high), first = np.unique(ends, axis=1, return_index=True)
    r = strength.ravel()[first].astype(float)
    p = t_test(null.correlations(r, low, high), null.samples - 2)
    kept = discoveries(q_values(p, len(genes) * (len(genes) - 1) // 2), fdr)
    with seeded_igraph(seed) as igraph:
        graph = igraph.Graph(len(genes), np.column_stack([low, high])[kept].tolist())
        found = graph.community_leiden("modularity", (r[kept] ** 2).tolist(), n_iterations=3)
    return np.array(found.membership)


def _directions(rows: Array, labels: Array, least: int) -> Array:
    """The first principal component of each group that is large enough."""
    found = []
    for label in np.flatnonzero(np.bincount(labels[labels != UNASSIGNED], minlength=1) >= least):
        members = rows[labels == label]
        axis = members[np.abs(members @ members[0]).argmax()]
        for _ in range(12):  # power steps; a module's first component far exceeds its second
            axis = members @ axis @ members
            axis /= np.linalg.norm(axis)
        found.append(axis * np.copysign(1, (members @ axis).sum()))
    return np.array(found, rows.dtype).reshape(-1, rows.shape[1])


def _merged(axes: Array) -> Array:
    """Each eigengene's group."""
    from scipy.cluster.hierarchy import fcluster, linkage  # slow to import, and `load` comes here

    if len(axes) < 2:
        return np.zeros(len(axes), int)
    apart = np.maximum(1 - np.abs(axes @ axes.T)[np.triu_indices(len(axes), 1)], 0)
    return np.asarray(fcluster(linkage(apart, "average"), 1 - ONE_MODULE, "distance") - 1)


def refined(
    rows: Array, labels: Array, samples: int, fdr: float, least: int
) -> tuple[Array, Array]:
    """Labels and eigengenes, once each gene has joined the one that it follows best, if any."""
    for _ in range(ROUNDS):
        if not len(axes := _directions(rows, labels, least)):
            break
        r = rows @ axes.T
        best = np.abs(r).argmax(axis=1)
        own = np.abs(r[np.arange(len(rows)), best]).astype(float)
        # A member is part of its eigengene, and is judged against the rest of it.
        inside = labels != UNASSIGNED
        weight = np.maximum(np.bincount(best, own**2 * inside, len(axes))[best], 1 + 1e-6)
        rest = np.sqrt(np.maximum(weight**2 - 2 * weight * own**2 + own**2, 1e-12))
        own = np.where(inside, own * (weight - 1) / rest, own)
        q = q_values(t_test(own, samples - 2), r.size)
        new = np.where(q <= screening_level(fdr), _merged(axes)[best], UNASSIGNED)
        settled = len(np.unique(new * (labels.max() + 2) + labels)) == len(np.unique(new))
        settled, labels = settled and len(np.unique(new)) == len(np.unique(labels)), new
        if settled:
            break
    sizes = np.bincount(labels[labels != UNASSIGNED], minlength=1)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= least)]
    number = np.full(len(sizes) + 1, UNASSIGNED)
    number[order] = np.arange(len(order))
    return number[labels], _directions(rows, number[labels], least)
