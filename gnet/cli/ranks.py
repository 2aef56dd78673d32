"""gnet rank"""

from pathlib import Path

import gnet
from gnet.cli import loading
from gnet.cli import options as o
from gnet.cli.methods import Step
from gnet.cli.networks import DESCRIBED, OUTPUT, check_ranking_path, write_ranking
from gnet.cli.options import Arguments, Option

WRITTEN = {
    "out": Option("The ranked edges: a .tsv, .csv or .xlsx.", "FILE", Path, required=True),
    "top": OUTPUT["top"],
    "format": Option("Another tool's columns.", "pyscenic|beeline|dream"),
}


def rank() -> o.Command:
    offered = o.INPUT | DESCRIBED | o.SEARCH
    taken = {*Step.of(gnet.rank_edges).arguments, *o.READING, "categorical", "annotation"}
    groups = {
        "Input": o.only(offered, taken),
        "Edge tables": o.EDGE_COLUMNS,
        "Output": WRITTEN,
        "Execution": o.EXECUTION,
    }
    return o.Command(_run, "expression", groups)


def _run(given: Arguments) -> None:
    check_ranking_path(given["out"], given.get("format"))
    loading.check_paths(given, ["out", "checkpoint"])
    study = loading.Study.read(given)
    with loading.cluster(given.get("scheduler")) as client:
        options = study.loaded(given) | ({} if client is None else {"scheduler": client})
        ranked = Step.of(gnet.rank_edges)(study.X, options)
    write_ranking(ranked, given["out"], given.get("format"))
    print(
        f"{ranked.head(10).to_string(index=False)}\n\nWrote {len(ranked):,} edges to {given['out']}"
    )
