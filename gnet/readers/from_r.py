"""R's objects, through rpy2."""

from typing import Any

import pandas as pd

from gnet.errors import InputError
from gnet.inputs.names import Naming
from gnet.readers.cells import sparse_frame
from r_bridge import session


def from_r(
    value: Any, genes_in: str | None = None, assay: str | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """An R object as (samples x genes, sample sheet), through rpy2.

    Takes a matrix, sparse Matrix or data frame (with `genes_in`), an ExpressionSet or DGEList, or a
    SummarizedExperiment, SingleCellExperiment or Seurat object (with `assay`).
    """
    try:
        X, samples = session.from_r(value, genes_in, assay)
    except ValueError as error:
        raise InputError(str(error)) from None
    if isinstance(X, pd.DataFrame):
        return X, samples
    frame = sparse_frame(X.X, X.obs_names, X.var_names)
    Naming(dict(X.var.get("symbol", pd.Series()).dropna())).attach(frame)
    return frame, samples
