import argparse
import importlib
import os
import warnings

TABLES = {
    "speed": "ratios to the peers, on one thread",
    "interfaces": "every feature through Python, the command line and R",
    "kernels": "the hot loops against the machine's limits",
    "scale": "time and memory of large jobs, threads and Dask",
    "reading": "time and memory of reading single-cell files, beside scanpy",
    "calibration": "error rates on noise and beside signal; stability",
    "accuracy": "edge rankings against known networks",
    "real_rankings": "edge rankings on real expression data, beside the peers",
    "designs": "time courses, screens and rewiring",
    "programs": "known regulons, activities and modules",
    "prediction": "prediction beside glmnet; calibration; other platforms",
    "papers": "the papers' tables",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        epilog="\n".join(f"{name:12}{about}" for name, about in TABLES.items()),
        formatter_class=argparse.RawTextHelpFormatter,
    )
    parser.add_argument("tables", nargs="*", help="TABLE or TABLE.part; by default all")
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    warnings.simplefilter("ignore")
    from benchmarks.common import show

    for table in parser.parse_args().tables or TABLES:
        name, _, only = table.partition(".")
        for part in importlib.import_module(f"benchmarks.{name}").PARTS:
            if only in ("", part.__name__):
                show(f"{name}.{part.__name__}", part)
