"""No output replaces an input, no result is stale, and a failing machine gives a message."""

import errno
import gc
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy
from support import noise

import gnet
from gnet.cli import main

NETWORK = "network x.csv --genes-in columns"
SELECT = "select x.csv --genes-in columns --response g0"
FIRST_GENE = "g0"


@pytest.fixture
def run(rng, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    noise(rng, 30, 5).to_csv("x.csv")

    def run(command):
        with pytest.raises(SystemExit) as exit:
            main(command.split())
        return exit.value.code, capsys.readouterr().err

    return run


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        f"{NETWORK} --knockouts k.tsv --out k.tsv",
        f"{NETWORK} --prior-weights w.tsv --out w.tsv",
        f"{NETWORK} --prior-weights w.tsv --out link.tsv",
        f"{NETWORK} --out n.tsv --ranking n.tsv",
        f"{SELECT} --prior-weights fit/summary.txt --out fit",
        f"{SELECT} --out fit --report fit/fit.gnet",
        "predict fit x.csv --genes-in columns --out x.csv",
    ],
)
def test_no_output_is_an_input_or_another_output(command, run):
    assert run(f"{SELECT} --out fit")[0] == 0
    Path("k.tsv").write_text("sample\tgene\ns0\tg1\n")
    for name in ("w.tsv", "fit/summary.txt"):
        Path(name).write_text("gene\tweight\ng1\t2\n")
    Path("link.tsv").symlink_to("w.tsv")
    before = contents()
    status, said = run(command)
    assert (status, contents()) == (2, before)
    assert "already an input or output" in said


@pytest.mark.parametrize("locked", ["out", "out/n.tsv"])
def test_a_read_only_output_is_refused_before_the_input_is_read(locked, run):
    Path("out").mkdir()
    Path("out/n.tsv").touch()
    Path("x.csv").write_text("")
    Path(locked).chmod(0o555)
    status, said = run(f"{NETWORK} --out out/n.tsv")
    assert status == 2
    assert "read-only" in said


def test_the_shell_reads_a_10x_folder_and_keeps_it(run, rng):
    Path("cells").mkdir()
    values = rng.poisson(np.exp(rng.normal(size=(1, 200))) * [[2], [2], [0]] + 1)
    scipy.io.mmwrite("cells/matrix.mtx", scipy.sparse.coo_array(values))
    Path("cells/genes.tsv").write_text("E0\tIRF1\nE1\tISG15\nE2\tACTB\n")
    Path("cells/barcodes.tsv").write_text("".join(f"c{i}\n" for i in range(200)))
    Path("tfs.txt").write_text("IRF1\nSOX2\n")
    assert run("network cells --regulators tfs.txt --out n.cx2")[0] == 0
    network = gnet.read_network("n.cx2")
    assert network.nodes.symbol[network.edges.iloc[0, :2]].tolist() == ["IRF1", "ISG15"]
    assert gnet.evaluate(network, [("IRF1", "ISG15")])["TP"] == 1
    assert run("network cells --out cells/genes.tsv")[0] == 2


def star(X):
    return gnet.Network.from_edges(
        pd.DataFrame({"source": [FIRST_GENE], "target": [X.columns[-1]]})
    )


def test_a_changed_global_never_gets_the_old_result(rng, tmp_path, monkeypatch):
    def sources():
        found = gnet.bootstrap(star, X, 3, checkpoint=tmp_path / "c", threads=1)
        return found.edges.source.tolist()

    X = noise(rng, 20, 4)
    assert sources() == sources() == ["g0"]
    monkeypatch.setitem(globals(), "FIRST_GENE", "g1")
    with pytest.raises(gnet.InputError, match="checkpoint"):
        sources()


@pytest.mark.parametrize("failing", ["zipfile.ZipFile.write", "pathlib.Path.write_bytes"])
def test_a_full_disk_under_a_workbook_is_a_message(failing, run, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents()
    monkeypatch.setattr(failing, full)
    status, said = run(f"{NETWORK} --out n.xlsx")
    assert (status, contents()) == (2, before)
    assert "No space left" in said
    gc.collect()  # nothing is left open, to complain now


def test_no_memory_for_a_thread_is_a_message(rng, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    with pytest.raises(gnet.InputError, match="threads="):
        gnet.bootstrap(star, noise(rng, 20, 4), 8, threads=2, progress=False)


def test_a_damaged_result_is_a_message(rng, tmp_path):
    star(noise(rng, 5, 3)).save(path := tmp_path / "n.gnet")
    whole = path.read_bytes()
    entry = whole.index(b"PK\x01\x02")
    for place in (entry + 6, entry + 8, entry + 10, 60):  # zip version, flags, method; content
        path.write_bytes(whole[:place] + b"\x63" + whole[place + 1 :])
        with pytest.raises(gnet.InputError, match=r"n\.gnet"):
            gnet.load(path)
