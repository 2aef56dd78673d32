"""Data that come with gnet."""

from importlib import resources
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from gnet.readers.files import read_annotation, read_matrix, read_samples


class Dataset(NamedTuple):
    """Unpacks as `X, y, genes`."""

    X: pd.DataFrame
    y: pd.Series
    genes: pd.DataFrame


def golub_folder() -> Path:
    """The folder of expression.csv.gz, samples.csv and genes.csv, for use from a shell."""
    return Path(str(resources.files("gnet_data"))) / "golub"


def golub() -> Dataset:
    """Leukaemia: 38 samples x 3,051 probes, each sample ALL or AML (Golub et al. 1999).

    `X` is log expression, `y` the class, and `genes` has each probe's description, and for a
    few the gene's symbol.
    """
    folder = golub_folder()
    return Dataset(
        read_matrix(folder / "expression.csv.gz", "columns"),
        read_samples(folder / "samples.csv")["class"],
        read_annotation(folder / "genes.csv").join(read_annotation(folder / "symbols.csv")),
    )
