"""Hands a chosen model to statsmodels."""

from typing import Any

import numpy as np
import pandas as pd

from gnet.errors import InputError, listing
from gnet.inputs.names import as_names
from gnet.selection.averaging import Average


def fitted_data(average: Average, genes: Any) -> pd.DataFrame:
    """The fitted samples' values of these genes, after any transform."""
    names, design = as_names(genes), average.design
    if len(absent := names[~names.isin(design.names)]):
        raise InputError(
            f"A fit keeps the data of its probable genes only, and {listing(absent)} is not one. "
            "Choose genes from fit.models."
        )
    if not len(names):
        return pd.DataFrame(index=design.samples)
    chosen = design.take(design.names.get_indexer(names))
    return chosen.decode(chosen.matrix, np.arange(len(design.samples)), transformed=True)


def refit(average: Average, genes: Any) -> Any:
    design = average.design
    data = fitted_data(average, genes)
    if design.covariates is not None and design.adjustment is not None:
        data = pd.concat([data, design.covariates.frame()[design.adjustment.required]], axis=1)
    terms = pd.get_dummies(data, drop_first=True, dtype=float) if data.shape[1] else data
    return average.outcome.refit(terms.astype(np.float64).fillna(terms.mean()))
