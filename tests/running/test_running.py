import itertools
import os
import shutil
import signal
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client, LocalCluster
from stored_examples import checkpointed
from support import Fatal, noise, output_of, pairs, python

import gnet
from gnet.regression.engine import Job
from gnet.resampling import bootstrap
from gnet.running import cgroups, checkpoint, cluster
from gnet.running.batches import Execution, run_batches

X = gnet.simulate(300, 60).X
FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize(
    "call",
    [
        "gnet.dependency_network(X, sweeps=30000, progress=True)",
        "gnet.bmss(X, X.G1 > 0, evaluations=10**14, progress=True)",
        "gnet.bootstrap(gnet.dependency_network, X, sweeps=30000, progress=True)",
    ],
)
def test_long_work_shows_progress_and_stops_when_interrupted(call):
    """Each would take hours. The bar is redrawn while the kernels run."""
    process = python(
        "import gnet, signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"X = gnet.simulate(1000).X\ntry: {call}\nexcept KeyboardInterrupt: print('stopped')"
    )
    shown = ""
    while sum(map(shown.count, ("Genes", "Searching", "Replicates"))) < 3:
        shown += process.stderr.read(1) or pytest.fail(shown)
    process.send_signal(signal.SIGINT)
    assert process.communicate()[0] == "stopped\n"


def kill_after(batches, victim):
    """A stand-in for `Checkpoint.append` that sends SIGKILL once that many are saved."""
    append, saved = checkpoint.Checkpoint.append, itertools.count(1)

    def appending(*call):
        append(*call)
        if next(saved) == batches:
            os.kill(victim, signal.SIGKILL)

    return appending


def test_a_killed_run_resumes_to_the_same_result(tmp_path, monkeypatch):
    path = tmp_path / "checkpoint"
    child = python(
        "import gnet, os, runpy, sys; sys.path.append(os.path.dirname(sys.argv[2]) + '/..')\n"
        "here = runpy.run_path(sys.argv[2])\n"
        "here['checkpoint'].Checkpoint.append = here['kill_after'](10, os.getpid())\n"
        "gnet.dependency_network(here['X'], sweeps=40, checkpoint=sys.argv[1])",
        path,
        __file__,
    )
    assert (child.communicate()[1], child.returncode) == ("", -signal.SIGKILL)
    expected, run, batches = gnet.dependency_network(X, sweeps=40), Job.run, []
    monkeypatch.setattr(
        Job, "run", lambda *call: batches.append(call[0].effort.max_models == 1) or run(*call)
    )
    resumed = gnet.dependency_network(X, sweeps=40, checkpoint=path)
    pd.testing.assert_frame_equal(
        resumed.network().edges, expected.network().edges, check_exact=True
    )
    assert batches.count(False) == 34 - 10


@pytest.mark.parametrize(
    "run",
    [
        lambda X, **k: gnet.dependency_network(X, **k).network().edges,
        lambda X, **k: gnet.bootstrap(gnet.pc, X, 6, **k).edges,
        lambda X, **k: gnet.cross_validate(X, "G1", **k).predictions,
    ],
)
def test_a_checkpoint_survives_truncation_and_refuses_other_runs(tmp_path, run):
    path, data = tmp_path / "checkpoint", X.iloc[:, :40]
    expected, whole = run(data, checkpoint=path), path.read_bytes()
    for damaged in (
        whole[:7],
        whole[:90],
        whole[: len(whole) // 2],
        whole[:-1],
        whole[:-50] + bytes(900),
        whole,
    ):
        path.write_bytes(damaged)
        assert run(data, checkpoint=path).equals(expected)
        assert path.stat().st_size == len(whole)
    for other in ({"X": data[1:]}, {"X": data, "seed": 1}):
        with pytest.raises(gnet.InputError, match="other data or settings"):
            run(**other, checkpoint=path)
    path.write_text("my thesis")
    with pytest.raises(gnet.InputError, match="not a gnet checkpoint"):
        run(data, checkpoint=path)
    assert path.read_text() == "my thesis"


def test_a_full_disk_loses_no_result(tmp_path):
    code = (
        "import gnet, resource, sys, warnings; X = gnet.simulate(300, 60).X\n"
        "gnet.dependency_network  # imported before the limit\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))\n"
        "with warnings.catch_warnings(record=True) as caught:\n"
        "    edges = gnet.dependency_network(X, checkpoint=sys.argv[1]).network().edges\n"
        "print(caught[0].message, len(edges))"
    )
    out = output_of(code, tmp_path / "checkpoint")
    resumed = gnet.dependency_network(X, checkpoint=tmp_path / "checkpoint")
    assert "Free some disk space" in out
    assert int(out.split()[-1]) == len(resumed.network().edges)


def test_a_stored_checkpoint_resumes(tmp_path, monkeypatch):
    expected = checkpointed(None).edges
    shutil.copy(FIXTURES / f"checkpoint-v{checkpoint.FORMAT_VERSION}", tmp_path / "kept")
    monkeypatch.setattr(bootstrap._Replicate, "__call__", None)
    pd.testing.assert_frame_equal(checkpointed(tmp_path / "kept").edges, expected)


@pytest.mark.parametrize("version", range(1, checkpoint.FORMAT_VERSION))
def test_an_older_checkpoint_is_kept_and_its_work_run_again(tmp_path, monkeypatch, version):
    expected, old = checkpointed(None).edges, FIXTURES / f"checkpoint-v{version}"
    shutil.copy(old, tmp_path / "old")
    for _ in range(2):  # the second time resumes
        with pytest.warns(gnet.OutputWarning, match="4 results of an earlier gnet.*run again"):
            pd.testing.assert_frame_equal(checkpointed(tmp_path / "old").edges, expected)
        monkeypatch.setattr(bootstrap._Replicate, "__call__", None)
    assert (tmp_path / "old").read_bytes() == old.read_bytes()


def test_a_job_that_cannot_fit_says_so_and_a_tight_one_runs():
    for method in (gnet.dependency_network, gnet.pc, gnet.association_network):
        with pytest.raises(gnet.InputError, match=r"needs about .*top_variable"):
            method(X, memory="100kB")
    tight = gnet.dependency_network(X, memory="32MB", threads=1)
    assert len(tight.network().edges) == len(gnet.dependency_network(X).network().edges)


def test_sixty_thousand_genes_need_no_square_table(rng):
    wide = noise(rng, 30, 60_000)
    wide["g59999"] = -wide.g59998 + 0.05 * wide.g59999
    tracemalloc.start()
    try:
        learned = gnet.dependency_network(wide, targets=["g59999", "g0"])
        found = [learned.network(), gnet.pca_cmi(wide)]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert all({n.edges.source[0], n.edges.target[0]} == {"g59998", "g59999"} for n in found)
    assert peak < 1e9


def test_a_cluster_gives_the_threaded_result_even_if_a_worker_dies(tmp_path, monkeypatch):
    expected = gnet.dependency_network(X, sweeps=600)
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as local, Client(local) as client:
        small = X.iloc[:, :30]
        assert gnet.bootstrap(gnet.pc, small, 4, client=client).edges.equals(
            gnet.bootstrap(gnet.pc, small, 4).edges
        )
        assert gnet.cross_validate(small, "G1", client=client).metrics.equals(
            gnet.cross_validate(small, "G1").metrics
        )
        small.to_csv(tmp_path / "x.csv")
        command = f"network {tmp_path}/x.csv --genes-in columns --out {tmp_path}/n.tsv --scheduler"
        output_of("from gnet.cli import main; main()", *command.split(), local.scheduler_address)
        assert pairs(gnet.read_network(tmp_path / "n.tsv")) == pairs(
            gnet.dependency_network(small).network()
        )
        victim = next(iter(client.run(os.getpid).values()))
        monkeypatch.setattr(checkpoint.Checkpoint, "append", kill_after(2, victim))
        found = gnet.dependency_network(X, sweeps=600, client=client, checkpoint=tmp_path / "c")
        pd.testing.assert_frame_equal(
            found.network().edges, expected.network().edges, check_exact=True
        )
        pd.testing.assert_frame_equal(
            found.ranking(client=client), expected.ranking(), check_exact=True
        )


def test_an_adaptive_cluster_starts_from_no_worker_and_an_empty_one_is_an_error(monkeypatch):
    small, options = X.iloc[:, :20], {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=0, **options) as local, Client(local) as client:
        monkeypatch.setattr(cluster, "PATIENCE", 0)
        with pytest.raises(gnet.InputError, match="no worker"):
            gnet.bootstrap(gnet.pc, small, 4, client=client)
        monkeypatch.undo()
        local.adapt(minimum=0, maximum=1, interval="20ms")
        found = gnet.bootstrap(gnet.pc, small, 4, client=client)
    assert found.edges.equals(gnet.bootstrap(gnet.pc, small, 4).edges)


def test_a_worker_may_die_while_the_job_is_sent(tmp_path):
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as local, Client(local) as client:
        work = Fatal(tmp_path / "died", os.getpid())
        assert run_batches(work, range(5), Execution(client=client), "") == [0, 2, 4, 6, 8]
    assert (tmp_path / "died").exists()


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/slurm/job_7/step_0/task_0",
            "sys/fs/cgroup/slurm/job_7/memory.max": "2000000000",
            "sys/fs/cgroup/slurm/job_7/step_0/memory.max": "max",
            "sys/fs/cgroup/slurm/job_7/step_0/cpu.max": "150000 100000",
        },
        {
            "proc/self/cgroup": "9:memory:/slurm/job_7/step_0\n4:cpu,cpuacct:/docker/elsewhere",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712",
            "sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes": "2000000000",
            "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "150000",
            "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000",
        },
    ],
)
def test_limits_are_read_from_nested_control_groups(tmp_path, monkeypatch, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(cgroups, "ROOT", tmp_path)
    assert (cgroups.memory_limit.__wrapped__(), cgroups.core_limit.__wrapped__()) == (2e9, 1.5)


@pytest.mark.parametrize("binary", [False, True])
def test_one_large_fit_is_the_same_on_any_threads(rng, binary):
    values = rng.normal(size=(700, 6500))
    y = values[:, 0] - values[:, 6000] + rng.normal(size=700)
    one, three = (gnet.bmss(values, y > 0 if binary else y, threads=t) for t in (1, 3))
    assert one.inclusion.equals(three.inclusion) and one.signal.equals(three.signal)
