"""gnet modules and gnet activities"""

from pathlib import Path

import gnet
from gnet.cli import loading
from gnet.cli import options as o
from gnet.cli.methods import Step
from gnet.cli.options import Arguments, Option

TABLES = ("membership", "eigengenes", "hubs", "traits")
FOR_MODULES = {
    "traits": Option("Sheet columns to relate the modules to.", "A,B", list),
    "out": Option("A folder for the tables and modules.gnet.", "FOLDER", Path, required=True),
}


def _options(step: Step, described: o.Group) -> o.Group:
    known = o.INPUT | o.EXECUTION | described
    return {name: known.get(name) or step.option(name) for name in step.arguments} | described


def modules() -> o.Command:
    groups = {
        "Input": o.READING | o.only(o.INPUT, ["categorical", "annotation"]),
        "Options": _options(Step.of(gnet.modules), FOR_MODULES),
    }
    return o.Command(_modules, "expression", groups)


def _modules(given: Arguments) -> None:
    folder = given["out"]
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / name for name in ("modules.gnet", *(f"{table}.tsv" for table in TABLES))]
    loading.check_paths({name: v for name, v in given.items() if name != "out"}, [], paths)
    study = loading.Study.read(given)
    options = study.loaded(given)
    found = Step.of(gnet.modules)(study.X, options)
    found.save(paths[0])
    for name, table in found.tables().items():
        loading.write_table(table, folder / f"{name}.tsv")
    print(f"{found.summary()}\n\nWrote {folder}")


def activities() -> o.Command:
    transform = {"transform": Option("auto or none.", "NAME")}
    options = _options(Step.of(gnet.activities), o.TABLE_OUT | transform)
    del options["regulons"]
    groups = {"Input": o.READING, "Columns of REGULONS": o.EDGE_COLUMNS, "Options": options}
    return o.Command(_activities, "expression regulons", groups)


def _activities(given: Arguments) -> None:
    out = loading.table_path(given.get("out"))
    loading.check_paths(given, ["out"])
    path = Path(given["regulons"])
    regulons = gnet.load(path) if path.suffix == ".gnet" else loading.read_edges(path, given)
    found = Step.of(gnet.activities)(loading.Study.read(given).X, given | {"regulons": regulons})
    found.insert(0, "sample", found.index, allow_duplicates=True)
    loading.write_table(found, out)
