"""What a dependency network keeps of its regressions, and the edge probabilities that follow."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gnet._types import Array
from gnet.regression.engine import Job
from gnet.regression.search import Findings
from gnet.storage.schema import stored


@stored
@dataclass(frozen=True, eq=False)
class Regressions:
    """Regulators are numbered by their place in their list. In `members`, factors follow them."""

    regulator: Array  # targets x kept
    inclusion: Array  # likewise
    effect: Array  # likewise: the posterior mean partial correlation
    binding: Array  # a target each
    model_counts: Array
    members: Array  # the targets' lists, one after another
    model_weight: Array

    @cached_property
    def model_rows(self) -> list[slice]:
        ends = np.cumsum(self.model_counts).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]


def summarise(
    copies: tuple[Array, ...],
    used: Array,
    job: Job,
    targets: Array,
    crosses: Array,
    found: list[Findings],
) -> dict[str, Array]:
    """The fields of `Regressions`. Regulators that are `copies` share their inclusion.

    Of the factors, only the `used` ones are numbered.
    """
    inclusion, effect = np.array([[f.inclusion for f in found], [f.effect for f in found]])
    for group in copies:
        cells = np.ix_(~np.isin(job.prior.own[targets], group), group)
        inclusion[cells] = inclusion[cells].mean(1, keepdims=True)
    genes = inclusion.shape[1] - len(used)
    members = np.concatenate([f.members for f in found])
    number = np.concatenate([np.arange(genes), genes + used.cumsum() - 1, [-1]]).astype(np.intc)
    kept = min(job.kept, genes)
    best = np.argpartition(-inclusion[:, :genes], kept - 1, axis=1)[:, :kept]
    return {
        "regulator": best.astype(np.intc),
        "inclusion": np.take_along_axis(inclusion, best, 1).astype(np.float32),
        "effect": np.take_along_axis(effect, best, 1).astype(np.float32),
        "binding": np.array(
            [
                (f.members[0].view(np.uintc) < genes).sum() >= len(f.members[0]) - len(used)
                for f in found
            ]
        ),
        "model_counts": np.array([len(f.members) for f in found]),
        "members": number[members],
        "model_weight": np.concatenate([f.weights for f in found]),
    }
