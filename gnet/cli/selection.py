"""gnet select"""

from pathlib import Path
from typing import Any

import gnet
from gnet.cli import loading, methods
from gnet.cli import options as o
from gnet.cli.methods import Step
from gnet.cli.options import Arguments, Option
from gnet.errors import OutputWarning, whole
from gnet.notes import Note, announce
from gnet.selection.folds import given_folds
from gnet.storage.atomic import replacing

TABLES = ["inclusion", "models", "credible_sets", "coefficients", "effects", "restarts", "trace"]
CV_TABLES = [
    "cv_metrics",
    "cv_predictions",
    "cv_selection_frequency",
    "cv_added_value",
    "cv_signatures",
]
RESPONSE = {
    "response": Option("The column to predict; for survival, the time.", "COLUMN", required=True),
    "event": Option("For survival: 1 or Dead if the event was seen, else 0 or Alive.", "COLUMN"),
    "strata": Option("Compare samples only within these pairs, sets or centres.", "COLUMN"),
    "positive": Option("The class to predict; for survival, the value that is the event.", "CLASS"),
    "family": Option("linear, logistic, multinomial or cox.", "NAME"),
}
VALIDATION = {
    "folds": Option("Also cross-validate.", "K|loo|COLUMN", flags=("--folds", "--cv")),
    "groups": Option("Keep a patient's samples in one fold.", "COLUMN"),
    "repeats": Option("Repeat the cross-validation.", "N", int),
    "signatures": Option("Also cross-validate signatures of these sizes.", "K,K"),
    "choose_max_size": Option("Also cross-validate sizes up to this.", "N", int),
}
OUTPUT = {
    "out": Option("A folder for the tables and the saved fit.", "DIR", Path),
    "signature": Option("Also give a formula in this many genes, as signature.gnet.", "K", int),
    "report": o.REPORT,
}


def select() -> o.Command:
    search = {"method": Option("By default bmss.", "|".join(methods.declared_for("select")))}
    own = methods.own_options("select", {}, {"y", *RESPONSE, *o.INPUT, *o.SEARCH, *o.EXECUTION})
    groups = {"Response": RESPONSE, "Input": o.INPUT, "Output": OUTPUT, "Validation": VALIDATION}
    groups |= {"Search": search | o.SEARCH | own, "Execution": o.EXECUTION}
    return o.Command(_run, "expression", groups)


def _run(given: Arguments) -> None:
    search = Step.of(methods.chosen("select", name := given.get("method", "bmss")))
    methods.refuse(given.keys() & o.SEARCH.keys() - search.arguments.keys(), f"to {name}")
    largest = whole("--choose-max-size", given.get("choose_max_size", 1), 1)
    if "folds" not in given:
        splitting = set() if "choose_max_size" in given else {"groups", "repeats"}
        methods.refuse(
            given.keys() & {"checkpoint", "scheduler", "signatures", *splitting}, "without --folds"
        )
    if "report" in given:
        from gnet.plot.report import selection_report
    names = TABLES + CV_TABLES * ("folds" in given) + ["max_size"] * ("choose_max_size" in given)
    files = [*(f"{name}.tsv" for name in names), "fit.gnet", "summary.txt", "methods.txt"]
    files += ["signature.gnet", "signature.tsv"] * ("signature" in given)
    if out := given.get("out"):
        out.mkdir(parents=True, exist_ok=True)
    inputs = {name: value for name, value in given.items() if name != "out"}
    loading.check_paths(inputs, ["report", "checkpoint"], [out / f for f in files] if out else [])
    study = loading.Study.read(given)
    y = study.take([given[role] for role in ("response", "event") if role in given])
    options = study.loaded(given) | {"y": y}
    if "folds" in given:
        options["folds"] = _folds(given["folds"], study)
    if "signatures" in given:
        options["signatures"] = o.numbers("signatures", given["signatures"])
    fit = search(study.X, options)
    text, tables, validation, sizes = fit.summary(), fit.tables(), None, None
    print(text)
    saved = {"fit": fit}
    if "signature" in given:
        short = saved["signature"] = fit.signature(given["signature"])
        print(f"\n{short.summary()}")
        text += f"\n\n{short.summary()}"
        tables["signature"] = short.tables()["coefficients"]
    if "folds" in given:
        with loading.cluster(given.get("scheduler")) as client:
            validation = Step.of(gnet.cross_validate)(study.X, options | {"scheduler": client})
        print(f"\n{validation.summary()}")
        text += f"\n\n{validation.summary()}"
        tables |= {f"cv_{name}": table for name, table in validation.tables().items()}
    if "choose_max_size" in given:
        sizes = Step.of(gnet.choose_max_size)(study.X, options | {"sizes": range(1, largest + 1)})
        print(f"\n{sizes.round(3).to_string()}")
        tables["max_size"] = sizes.reset_index()
    if out:
        _write(out, saved, {"summary": text, "methods": fit.methods(validation)}, tables)
    if "report" in given:
        selection_report(given["report"], fit, validation, sizes, given)


def _folds(folds: str, study: loading.Study) -> Any:
    if folds.isdigit():
        return whole("--folds", int(folds), 2, len(study.X))
    return folds if given_folds(folds) is None else study.take(folds)


def _write(
    folder: Path, saved: dict[str, Any], texts: dict[str, str], tables: dict[str, Any]
) -> None:
    for name, result in saved.items():
        result.save(folder / f"{name}.gnet")
    for name, table in tables.items():
        loading.write_table(table, folder / f"{name}.tsv")
    for name, text in texts.items():
        with replacing(folder / f"{name}.txt") as temporary:
            temporary.write_text(text + "\n", "utf-8")
    for path in [
        p for kind in ("cv_*.tsv", "max_size.tsv", "signature.*") for p in folder.glob(kind)
    ]:
        if path.stem not in tables:
            announce(Note(f"'{path}' is from an earlier run.", OutputWarning))
    print(f"\nWrote the tables and fit.gnet to {folder}")
