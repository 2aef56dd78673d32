"""R's objects, through rpy2."""

from typing import Any

import pandas as pd

from gnet.errors import InputError
from r_bridge import session


def from_r(
    value: Any, genes_in: str | None = None, assay: str | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """An R object as (samples x genes, sample sheet), through rpy2.

    Takes a matrix, sparse Matrix or data frame (with `genes_in`), an ExpressionSet, or a
    SummarizedExperiment or SingleCellExperiment (with `assay`).
    """
    try:
        return session.from_r(value, genes_in, assay)
    except ValueError as error:
        raise InputError(str(error)) from None
