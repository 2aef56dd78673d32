import re
import runpy

import pytest
from documents import ROOT, run_examples, run_notebook
from ndex2.cx2 import RawCX2NetworkFactory

import gnet

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WITH_EXAMPLES = [
    page for page in PAGES if "```python" in page.read_text("utf-8") and page.stem != "r"
]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    assert run_examples(page, tmp_path)


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("notebooks/[1235]*.ipynb")), ids=lambda path: path.name
)
def test_notebooks_run(path, tmp_path):
    assert run_notebook(path, tmp_path)


def test_the_api_page_is_current_and_complete():
    page = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert page == runpy.run_path(str(ROOT / "scripts" / "api_docs.py"))["render"]()
    assert all(f"`gnet.{name}" in page for name in gnet.__all__)


def test_the_r_functions_are_current():
    script = runpy.run_path(str(ROOT / "scripts" / "r_functions.py"))
    assert script["SCRIPT"].read_text("utf-8") == script["render"]()


def test_links_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8")):
            assert (page.parent / link).exists(), (page, link)


def test_the_demo_writes_a_network_that_ndex_reads(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "examples" / "demo.py"))
    network = RawCX2NetworkFactory().get_cx2network("demo-output/golub.cx2")
    ends = {edge[end] for edge in network.get_edges().values() for end in "st"}
    assert set(network.get_nodes()) == ends
    assert f"{len(network.get_edges()):,} edges" in capsys.readouterr().out


def test_the_papers_example_runs(tmp_path, monkeypatch, capsys):
    X = gnet.simulate(60, 148).X
    X.assign(positive=(X.G1 > X.G2) * 1).to_csv(tmp_path / "data.tsv", sep="\t", index=False)
    monkeypatch.setattr("sys.argv", ["", str(tmp_path / "data.tsv")])
    runpy.run_path(str(ROOT / "examples" / "lymph_node.py"))
    assert "of 1770 pairs" in capsys.readouterr().out
