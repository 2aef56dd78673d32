"""Runs the manual's examples and the notebooks."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat

ROOT = Path(__file__).parents[1]

# No SLURM here, so the cluster example gets one worker process on this machine.
JOBQUEUE = """import subprocess
from distributed import LocalCluster
class SLURMCluster(LocalCluster):
    def __init__(self, **job):
        super().__init__(n_workers=0, host="127.0.0.1", dashboard_address=None)
    def scale(self, n=0, jobs=None):
        if jobs:
            options = ["--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
            self.job = subprocess.Popen(["dask", "worker", self.scheduler_address, *options])
    def __exit__(self, *error):
        self.job.kill()
        return super().__exit__(*error)
"""


def run_examples(page, folder):
    """A page's blocks run in order, one script a language, in a copy of the Golub folder."""
    shutil.copytree(ROOT / "data" / "golub", folder, dirs_exist_ok=True)
    (folder / "dask_jobqueue.py").write_text(JOBQUEUE)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    runners = {"python": [sys.executable], "sh": ["bash", "-e"], "r": ["Rscript"]}
    ran = {}
    for language, code in re.findall(r"(?s)```(\w+)\n(.*?)```", page.read_text("utf-8")):
        ran[language] = ran.get(language, "") + code
    for language in ran.keys() & runners.keys():
        (folder / "example").write_text(ran[language])
        command, environment = [*runners[language], "example"], os.environ | {"PATH": path}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    return ran.keys() & runners.keys()


def run_notebook(path, folder):
    """Returns whether the committed copy, too, has outputs."""
    notebook = nbformat.read(path, 4)
    committed = any(cell.get("outputs") for cell in notebook.cells)
    nbclient.execute(notebook, cwd=folder)
    return committed and path.stat().st_size < 600_000
