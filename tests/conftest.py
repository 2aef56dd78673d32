import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, settings

import gnet

sys.path.append(str(Path(__file__).parents[1]))  # for the benchmarks' simulated data

os.environ |= {"MPLBACKEND": "Agg", "SCIPY_ARRAY_API": "1"}  # one estimator check needs the latter
settings.register_profile(
    "quick",
    max_examples=25,
    deadline=None,
    derandomize=True,
    database=None,
    phases=[Phase.explicit, Phase.generate],  # shrinking a failure can take minutes
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def reference():
    folder = os.environ.get("GNET_REFERENCE_DATA")
    if not folder:
        pytest.skip("GNET_REFERENCE_DATA does not name the reference data")
    return Path(folder)


@pytest.fixture(scope="session")
def leukaemia(reference):
    return gnet.read_matrix(reference / "all_leukemia" / "expression.csv.gz", "rows")


@pytest.fixture(scope="session")
def lymph_node(reference):
    return pd.read_csv(reference / "lymph_node" / "data.tsv", sep="\t")


@pytest.fixture
def rng():
    return np.random.default_rng(2009)
