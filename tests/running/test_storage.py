import dataclasses
import json
import subprocess
import sys
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from stored_examples import examples

import gnet
from gnet.storage import schema

FIXTURES = Path(__file__).parents[1] / "fixtures"


def assert_same(a, b):
    if dataclasses.is_dataclass(a):
        assert type(a) is type(b)
        for field in dataclasses.fields(a):
            assert_same(getattr(a, field.name), getattr(b, field.name))
    elif isinstance(a, dict):
        assert_same(list(a.items()), list(b.items()))
    elif isinstance(a, list | tuple):
        assert type(a) is type(b)
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    elif isinstance(a, pd.DataFrame | pd.Series | pd.Index):
        assert a.equals(b)
    else:
        np.testing.assert_array_equal(a, b)


def test_every_result_comes_back_whole(tmp_path):
    for result in examples()[1].values():
        result.save(tmp_path / "result.gnet")
        again = gnet.load(tmp_path / "result.gnet")
        assert_same(again, result)
        assert again.summary() == result.summary()
        categories = [[n.category for n in getattr(r, "notes", ())] for r in (again, result)]
        assert categories[0] == categories[1]


def test_a_fresh_process_opens_each_kind():
    """Results are imported on use, and `load` must know them all."""
    code = "import sys, gnet; [gnet.load(path) for path in sys.argv[1:]]"
    paths = sorted((Path(__file__).parents[1] / "fixtures" / "results-v2").glob("*.gnet"))
    assert paths
    subprocess.run([sys.executable, "-c", code, *paths], check=True)


def test_a_type_without_a_schema_is_refused(tmp_path):
    @dataclasses.dataclass(frozen=True, repr=False)
    class Richer(gnet.Network):
        more: int = 1

    network = gnet.pc(gnet.simulate(5).X)
    for result in (Richer(network.edges, network.nodes), network.annotate(odd={"G1": object()})):
        with pytest.raises(gnet.InputError, match="no schema"):
            result.save(tmp_path / "result.gnet")
    assert not list(tmp_path.iterdir())
    dated = network.annotate(day={"G1": date(2020, 1, 2)}, band=pd.cut(network.nodes.degree, 2))
    dated.save(tmp_path / "result.gnet")
    pd.testing.assert_frame_equal(gnet.load(tmp_path / "result.gnet").nodes, dated.nodes)


@pytest.mark.parametrize("version", range(1, schema.FORMAT_VERSION + 1))
def test_files_of_every_version_open(version):
    folder = FIXTURES / f"results-v{version}"
    results = {path.stem: gnet.load(path) for path in folder.glob("*.gnet")}
    assert len(results) == (6 if version == 1 else 11)
    assert all(result.summary() and result.tables() for result in results.values())
    data = pd.read_csv(folder / "data.tsv", sep="\t", index_col=0)
    np.testing.assert_allclose(results["fit"].predict(data), data.predicted, atol=1e-6)
    assert results["dependency"].sample(3).shape == (3, 25)


def test_other_files_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr("gnet.json", json.dumps({"version": 99}))
    with zipfile.ZipFile(tmp_path / "foreign", "w") as archive:
        archive.writestr(
            "gnet.json", json.dumps({"version": 1, "value": {"record": ["Popen", {}]}})
        )
    (tmp_path / "cut").write_bytes((FIXTURES / "results-v1" / "fit.gnet").read_bytes()[:2000])
    for name, message in [
        ("newer", "Upgrade"),
        ("foreign", "not a saved"),
        ("cut", "damaged"),
        ("absent", "no file"),
    ]:
        with pytest.raises(gnet.InputError, match=message):
            gnet.load(tmp_path / name)
