"""A check of the normal model, for the methods that test by it.

Heavy tails and rare values let two independent genes peak in the same few samples, far more often
than normal noise would. Shuffling each gene shows how many edges that alone gives.
"""

import numpy as np

from gnet._types import Array
from gnet.columns.layout import BLOCK_VALUES, variable_blocks
from gnet.errors import LeftOutWarning, ReliabilityWarning, counted
from gnet.inputs.design import Design
from gnet.notes import Note, Notes

SHUFFLED_GENES, SHUFFLED_PAIRS = 700, 100_000
NOTABLE, DOMINANT = 0.1, 0.5  # shares of the correlated pairs that chance would give
SLACK = 1.3  # how far a normal pair's products may scatter beyond their expectation


def bonferroni_cut(samples: int, order: int, pairs: int, alpha: float = 0.05) -> float:
    """The squared partial correlation at which the exact t test passes."""
    from scipy.special import betaincinv

    return 1 - float(betaincinv((samples - 2 - order) / 2, 0.5, alpha / max(pairs, 1)))


def _correlated_pairs(design: Design, pairs: int, cut: float) -> tuple[float, float]:
    """How many pairs pass the cut, and how many would if shuffled; from a sample of the genes."""
    rng, count = np.random.default_rng(design.seed), len(design.names)
    genes = min(count, SHUFFLED_GENES, max(2, BLOCK_VALUES // len(design.samples)))
    rows = design.columns.rows(np.sort(rng.choice(count, genes, replace=False))).astype(np.float32)

    def passing(rows: Array) -> float:
        products = np.abs(rows @ rows.T)
        np.fill_diagonal(products, 0)
        passed = np.count_nonzero(products > np.sqrt(cut) * (design.effective_samples - 1))
        return float(passed / (genes * (genes - 1)) * pairs)

    repeats = min(10, -(-2 * SHUFFLED_PAIRS // genes**2))
    return passing(rows), sum(passing(rng.permuted(rows, axis=1)) for _ in range(repeats)) / repeats


def _rests_on_few_samples(design: Design, a: Array, b: Array, cut: float) -> Array:
    """Whether a pair fails once its variance is taken from its own products."""
    genes, places = np.unique([a, b], return_inverse=True)
    rows, (a, b), n = (
        design.columns.rows(genes).astype(np.float32),
        places.reshape(2, -1),
        design.effective_samples,
    )
    fragile = np.zeros(len(a), bool)
    for block in variable_blocks(len(a), len(design.samples)):
        products = rows[a[block]] * rows[b[block]]
        square = (products.sum(axis=1) / (n - 1)) ** 2
        inflation = (products**2).sum(axis=1) / (n * (1 + 2 * square)) / SLACK
        fragile[block] = square < cut * np.maximum(inflation, 1)
    return fragile


def sound_edges(design: Design, a: Array, b: Array, pairs: int) -> tuple[Array, Notes]:
    """Which edges to keep, and a note. None goes unless chance could explain most of them."""
    kept = np.ones(len(a), bool)
    if not len(a):
        return kept, ()
    cut = bonferroni_cut(design.effective_samples, 0, pairs)
    correlated, chance = _correlated_pairs(design, pairs, cut)
    cause = f"The data are far from normal: shuffled, some {chance:,.0f} pairs correlate."
    if chance < max(NOTABLE * correlated, 0.3):
        return kept, ()
    if correlated > max(chance / DOMINANT, chance + 3.5 * np.sqrt(chance)):
        return kept, (
            Note(f"{cause} transform='normal_scores' would remove those.", ReliabilityWarning),
        ) * (chance > 2)
    kept = ~_rests_on_few_samples(design, a, b, cut)
    note = f"{cause} Left out {counted((~kept).sum(), 'edge')} that this could explain."
    return kept, (Note(note, LeftOutWarning),) * (not kept.all())
