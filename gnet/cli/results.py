"""gnet sample and gnet evaluate"""

import gnet
from gnet.cli import loading
from gnet.cli import options as o
from gnet.cli.options import Arguments, Option
from gnet.errors import ReliabilityWarning
from gnet.notes import Note, announce

SAMPLING = {
    "draws": Option("By default 250.", "N", int, ("--draws", "-n")),
    "given": Option("Hold a variable fixed. Repeatable.", "NAME=VALUE", list),
    "burn_in": Option("For the paper's long chain.", "N", int),
    "thin": Option("For the long chain: keep every Nth sweep.", "N", int),
    "chains": Option("For the long chain: how many.", "N", int),
    "sweeps": Option("Sweeps from a measured sample to a draw.", "N", int),
} | o.only(o.EXECUTION, ("seed", "threads", "progress"))


def sample() -> o.Command:
    return o.Command(_sample, "saved_network", {"Options": o.TABLE_OUT | SAMPLING})


def _sample(given: Arguments) -> None:
    out = loading.table_path(given.get("out"))
    loading.check_paths(given, ["out"])
    clamps = [clamp.partition("=") for clamp in given.get("given", ())]
    if not all(equals for _, equals, _ in clamps):
        raise gnet.InputError("--given takes NAME=VALUE, such as --given class=AML.")
    maker = "gnet network --method dependency --save"
    learned = loading.load_result(given["saved_network"], gnet.DependencyNetwork, maker)
    table = learned.sample(**o.only(given, SAMPLING) | {"given": {k: v for k, _, v in clamps}})
    if "r_hat" in table.attrs:
        worst = max(table.attrs["r_hat"].values())
        fewest = min(table.attrs["effective_sample_size"].values())
        text = f"R-hat is at most {worst:.2f}, and the effective sample size at least {fewest:.0f}."
        announce(Note(text, ReliabilityWarning))
    table.insert(0, "sample", [f"draw{i + 1}" for i in range(len(table))], allow_duplicates=True)
    loading.write_table(table, out)


def evaluate() -> o.Command:
    flags = ("--directed/--undirected",)
    directed = Option("By default, if all edges are directed.", None, bool, flags)
    return o.Command(
        _evaluate,
        "edges truth",
        {"Options": {"directed": directed}, "Columns of EDGES": o.EDGE_COLUMNS},
    )


def _evaluate(given: Arguments) -> None:
    edges = loading.read_edges(given["edges"], given)
    for name, value in gnet.evaluate(edges, given["truth"], given.get("directed")).items():
        print(f"{name}\t{value:{'.0f' if name in ('TP', 'FP', 'TN', 'FN') else '.6g'}}")
