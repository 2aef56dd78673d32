"""gnet predict and gnet score"""

from typing import Any

import pandas as pd

import gnet
from gnet.cli import loading, methods
from gnet.cli import options as o
from gnet.cli.options import Arguments, Option
from gnet.cli.selection import RESPONSE

MODEL = {
    "rescale": Option("Bring a cohort from another platform onto the fitted scale.", kind=bool),
    "using": Option("Which part of the fit predicts.", "all|sparse|covariates"),
}
INTERVALS = {
    "interval": Option("Add credible intervals, such as 0.95.", "LEVEL", float),
    "noise": Option("Make intervals cover a new observation.", None, bool, ("--noise",)),
}
PROGNOSIS = {
    "times": Option("For survival: add the chance of no event by these times.", "T,T"),
    "risk_groups": Option("Add each sample's risk group, of this many.", "N", int),
}


def _prepared(given: Arguments) -> tuple[Any, loading.Study, Arguments]:
    """The fit or signature, the new samples, and the arguments that both commands pass on."""
    loading.check_paths(given, ["out"])
    loading.table_path(given.get("out"))
    fitted = loading.load_result(given["fit"], gnet.Fit | gnet.Signature, "gnet select")
    study, arguments = loading.Study.read(given), o.only(given, MODEL)
    in_sheet = [] if study.sheet is None else study.sheet.columns.difference(study.X.columns)
    if isinstance(fitted, gnet.Signature):
        methods.refuse(given.keys() & {"using", *INTERVALS, *PROGNOSIS}, "to a signature")
        arguments["covariates"] = study.take(list(fitted.terms.names.intersection(in_sheet)))
    else:
        design = fitted.average.design
        if (known := design.adjustment) is not None:
            names = [name for name in known.names if study.has(name) or name in known.required]
            arguments["covariates"] = study.take(names)
        arguments["candidates"] = study.take(list(design.all_names.intersection(in_sheet)))
    return fitted, study, arguments


def predict() -> o.Command:
    groups = {"Input": o.READING | MODEL, "Output": o.TABLE_OUT | INTERVALS | PROGNOSIS}
    return o.Command(_predict, "fit expression", groups)


def _predict(given: Arguments) -> None:
    if given.keys() & PROGNOSIS:
        methods.refuse(given.keys() & {"using"}, "to survival curves and risk groups")
    fitted, study, arguments = _prepared(given)
    table = fitted.predict(study.X, **arguments, **o.only(given, INTERVALS))
    if table.ndim == 1:
        table = table.to_frame(getattr(fitted, "average", fitted).outcome.prediction_heading)
    table.columns = ["_".join(map(str, c)) if isinstance(c, tuple) else c for c in table]
    if "times" in given:
        curves = fitted.survival(study.X, o.numbers("times", given["times"]), **arguments)
        table = pd.concat([table, curves.rename(columns="survival_{:g}".format)], axis=1)
    if "risk_groups" in given:
        table["risk"] = fitted.risk_groups(study.X, given["risk_groups"], **arguments).array
    loading.write_table(table.rename_axis("sample").reset_index(), given.get("out"))


def score() -> o.Command:
    groups = {
        "Response": o.only(RESPONSE, ("response", "event", "strata")),
        "Input": o.READING | MODEL,
    }
    return o.Command(_score, "fit expression", groups | {"Output": o.TABLE_OUT})


def _score(given: Arguments) -> None:
    fitted, study, arguments = _prepared(given)
    y = study.take([given[role] for role in ("response", "event") if role in given])
    if isinstance(fitted, gnet.Signature):
        methods.refuse(given.keys() & {"strata"}, "to a signature")
    elif "strata" in given:
        arguments["strata"] = study.take(given["strata"])
    loading.write_table(fitted.score(study.X, y, 0.95, **arguments).reset_index(), given.get("out"))
