"""Splits samples into folds."""

from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import InputError, whole
from gnet.families.outcome import Outcome

LEAVE_ONE_OUT = ("loo", "leave-one-out")


def given_folds(folds: Any) -> Any:
    """`folds` if it gives each sample's fold, or names the column that does; else None."""
    if isinstance(folds, str):
        return None if folds.lower() in LEAVE_ONE_OUT else folds
    return folds if np.ndim(folds) else None


def joined_groups(labellings: list[Array]) -> Array:
    """Numbers the groups of samples that share any of these labels, directly or through others."""
    groups = np.arange(len(labellings[0]))
    while True:
        before = groups
        for labels in labellings:
            groups = pd.Series(groups).groupby(labels).transform("min").to_numpy()
        if (groups == before).all():
            return np.asarray(pd.factorize(groups)[0])


def stratified(outcome: Outcome, groups: Array, count: int, rng: np.random.Generator) -> Array:
    """Each sample's fold. Groups stay whole, and each class is spread as evenly as they allow."""
    strata = outcome.balanced_by()
    content = np.zeros((groups.max() + 1, strata.max() + 1))
    np.add.at(content, (groups, strata), 1)
    shares = content / np.maximum(content.sum(axis=0), 1)
    order = rng.permutation(len(content))
    order = order[np.argsort(-shares[order].sum(axis=1), kind="stable")]
    filled, sizes = np.zeros((count, content.shape[1])), np.zeros(count)
    fold_of = np.empty(len(content), int)
    for group in order:
        fold_of[group] = fold = np.lexsort((sizes, (filled @ shares[group]).round(12)))[0]
        filled[fold] += shares[group]
        sizes[fold] += content[group].sum()
    return np.asarray(fold_of[groups])


def assign(folds: Any, outcome: Outcome, groups: Array, repeats: int, seed: int) -> list[Array]:
    """One array of fold numbers for each repeat."""
    units = groups.max() + 1
    if isinstance(folds, np.ndarray):
        if not folds.any() or repeats != 1:
            raise InputError("Given folds must be at least two, and cannot be repeated.")
        if len(set(zip(groups, folds, strict=True))) > units:
            raise InputError(
                "The given folds split a group, a stratum or repeats. Keep each in one fold."
            )
        return [folds]
    count = (
        units
        if isinstance(folds, str)
        else whole(f"With {units} samples or groups, folds", folds, 2, units)
    )
    if count == units:
        return [groups]
    rng = np.random.default_rng(whole("seed", seed, 0))
    return [stratified(outcome, groups, count, rng) for _ in range(whole("repeats", repeats, 1))]
