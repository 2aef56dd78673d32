import subprocess

from documents import ROOT, run_examples, run_notebook


def test_the_r_page_runs(tmp_path):
    page = ROOT / "docs" / "r.md"
    if subprocess.run(["Rscript", "-e", "library(ALL)"], capture_output=True).returncode:
        # conda-forge has no Bioconductor, so there only the Python example runs.
        text = page.read_text("utf-8").replace("```r\n", "```text\n")
        (page := tmp_path / "r.md").write_text(text, "utf-8")
    assert "python" in run_examples(page, tmp_path)


def test_the_r_notebook_runs(tmp_path):
    (path,) = ROOT.glob("notebooks/4*.ipynb")
    assert run_notebook(path, tmp_path)
