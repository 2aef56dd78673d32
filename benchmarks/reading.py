"""Reading single-cell files beside scanpy. Each read has a process of its own; Linux only."""

import gzip
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy

from benchmarks.common import Row, run

GENES, DETECTED = 20_000, 500  # in all, and in each cell
READERS = {"10x": "read_10x_mtx", "10x.h5": "read_10x_h5", "cells.h5ad": "read_h5ad"}
MEASURE = """
import pathlib, re, sys, time, warnings
import anndata, h5py, pandas, scipy.io, scipy.sparse, {module}
warnings.simplefilter("ignore")
read = {module}.{function}
def megabytes(field):
    return int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1e3
pathlib.Path("/proc/self/clear_refs").write_text("5")
before, start = megabytes("VmRSS"), time.perf_counter()
data = read(sys.argv[1])
print(time.perf_counter() - start, megabytes("VmHWM") - before, megabytes("VmHWM"))
"""


def _counts(cells: int) -> Any:
    rng, step = np.random.default_rng(0), GENES // DETECTED
    genes = rng.integers(step, size=(cells, DETECTED), dtype="i4") + np.arange(0, GENES, step, "i4")
    counts = rng.geometric(0.6, genes.size).astype("i4")
    starts = np.arange(0, genes.size + 1, DETECTED, "i4")
    return scipy.sparse.csr_matrix((counts, genes.ravel(), starts), (cells, GENES))


def _write(folder: Path, cells: int) -> None:
    """As Cell Ranger 3 and anndata write them."""
    import anndata
    import h5py

    X, barcodes = _counts(cells), pd.Index([f"{i:016}-1" for i in range(cells)])
    genes = pd.DataFrame({"id": [f"ENSG{i:011}" for i in range(GENES)]})
    genes = genes.assign(name=[f"G{i}" for i in range(GENES)], feature_type="Gene Expression")
    (tenx := folder / "10x").mkdir()
    genes.to_csv(tenx / "features.tsv.gz", sep="\t", header=False, index=False)
    barcodes.to_series().to_csv(tenx / "barcodes.tsv.gz", header=False, index=False)
    scipy.io.mmwrite(plain := folder / "matrix.mtx", X.T)
    with plain.open("rb") as text, gzip.open(tenx / "matrix.mtx.gz", "wb", 1) as packed:
        shutil.copyfileobj(text, packed)
    plain.unlink()
    with h5py.File(folder / "10x.h5", "w") as file:
        parts = {"data": X.data, "indices": X.indices.astype("i8"), "indptr": X.indptr.astype("i8")}
        parts |= {"shape": X.shape[::-1], "barcodes": np.array(barcodes, "S")}
        for name, column in genes.assign(genome="GRCh38").items():
            parts[f"features/{name}"] = np.array(column, "S")
        for name, part in parts.items():
            file.create_dataset(
                f"matrix/{name}", data=part, compression="gzip", compression_opts=1, shuffle=True
            )
    obs, var = (
        pd.DataFrame(index=barcodes),
        genes.set_index("id").rename(columns={"name": "symbol"}),
    )
    anndata.AnnData(X.astype("f4"), obs, var).write_h5ad(folder / "cells.h5ad")


def _measured(module: str, function: str, path: Path, runs: int) -> Any:
    """Seconds, the megabytes that the read adds at its peak, and those of the whole process."""
    code = MEASURE.format(module=module, function=function)
    found = [run(sys.executable, "-c", code, path).split() for _ in range(runs)]
    return np.median(np.array(found, float), axis=0)


def _compared(cells: int, runs: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        _write(Path(folder), cells)
        for name, peer in READERS.items():
            ours = _measured("gnet", "read_matrix", Path(folder, name), runs)
            theirs = _measured("scanpy", peer, Path(folder, name), runs)
            row: Row = {"Cells": f"{cells:,}", "File": name}
            for what, a, b in zip(("s", "MB added", "MB in all"), ours, theirs, strict=True):
                row[f"gnet / scanpy, {what}"] = f"{a:.4g} / {b:.4g} = {a / b:.2f}"
            yield row


def small() -> Iterator[Row]:
    return _compared(2_000, runs=3)


def large() -> Iterator[Row]:
    return _compared(200_000, runs=1)


PARTS = [small, large]
