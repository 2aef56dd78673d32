"""gnet select"""

from pathlib import Path
from typing import Annotated, Any

import gnet
from gnet.cli import options as o
from gnet.cli.options import given, option

OUTPUTS = ("inclusion", "models", "credible_sets", "coefficients", "restarts", "trace")


def select(
    expression: o.Expression,
    response: Annotated[str, option("The column to predict; for survival, the time.", "COLUMN")],
    out: Annotated[o.File, option("A folder for the tables and the saved fit.", "DIR")] = None,
    genes_in: o.GenesIn = None,
    samples: o.Samples = None,
    event: Annotated[
        o.Text, option("For survival: 1 if the event was seen, else 0.", "COLUMN")
    ] = None,
    positive: Annotated[o.Text, option("The class to predict.", "CLASS")] = None,
    family: Annotated[o.Text, option("linear, logistic, multinomial or cox.", "NAME")] = None,
    subset: o.Subset = None,
    covariates: o.Covariates = None,
    candidates: o.Candidates = None,
    categorical: o.Categorical = None,
    annotation: o.Annotation = None,
    folds: Annotated[
        o.Text, option("Also cross-validate.", "K|loo|COLUMN", "--folds", "--cv")
    ] = None,
    groups: Annotated[o.Text, option("Keep a patient's samples in one fold.", "COLUMN")] = None,
    repeats: Annotated[o.Whole, option("Repeat the cross-validation.", "N")] = None,
    choose_max_size: Annotated[
        o.Whole, option("Also cross-validate sizes up to this.", "N")
    ] = None,
    report: o.Report = None,
    transform: o.Transform = None,
    top_variable: o.TopVariable = None,
    method: Annotated[str, option("The search.", "bmss|sss|mc3")] = "bmss",
    max_size: o.MaxSize = None,
    prior: o.Prior = None,
    prior_weights: o.PriorWeights = None,
    window: o.Window = None,
    max_models: o.MaxModels = None,
    stage1: o.Stage = None,
    stage2: o.Stage = None,
    restarts: o.Restarts = None,
    evaluations: Annotated[
        o.Whole, option("Search until this many models are scored.", "N")
    ] = None,
    sweeps: o.Sweeps = None,
    layer: o.Layer = None,
    worksheet: o.Worksheet = None,
    row_names: o.RowNames = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    progress: o.Progress = None,
    memory: o.Memory = None,
    checkpoint: o.Checkpoint = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Find the genes that predict an outcome."""
    arguments = given(**locals())
    from gnet.cli import loading
    from gnet.errors import one_of, whole
    from gnet.selection.settings import METHODS, SearchSettings

    one_of("--method", method, METHODS)
    whole("--choose-max-size", 1 if choose_max_size is None else choose_max_size, 1)
    if folds is None:
        loading.refuse_unused(given(checkpoint=checkpoint, scheduler=scheduler), "without --folds")
        if choose_max_size is None:
            loading.refuse_unused(given(groups=groups, repeats=repeats), "without --folds")
    if report is not None:
        from gnet.plot.report import selection_report
    reading = given(genes_in=genes_in, layer=layer, sheet=worksheet, row_names=row_names)
    study = loading.Study.read(expression, samples, subset, **reading)
    study.mark_categorical(categorical)
    y = study.take([response] if event is None else [response, event])
    passed = {
        *SearchSettings.__dataclass_fields__,
        "family",
        "positive",
        "transform",
        "top_variable",
    }
    passed = (passed | {"seed", "threads", "progress", "memory"}) - {"method"}
    options = {name: value for name, value in arguments.items() if name in passed} | given(
        covariates=study.take(covariates),
        candidates=study.take(candidates),
        prior_weights=loading.gene_weights(prior_weights),
    )
    splitting = given(
        folds=_folds(folds, study),
        groups=study.take([groups] if groups else None),
        repeats=repeats,
        method=method,
    )
    labels = (
        None
        if annotation is None
        else loading.symbols(gnet.read_annotation(annotation), annotation)
    )
    if out is not None:
        out.mkdir(parents=True, exist_ok=True)
    written = [] if out is None else [out / f"{name}.tsv" for name in OUTPUTS]
    loading.check_outputs(
        [*written, report, checkpoint], [expression, samples, annotation, prior_weights]
    )

    fit = getattr(gnet, method)(study.X, y, **options)
    text, tables, validation, sizes = fit.summary(labels), fit.tables(), None, None
    print(text)
    if labels is not None:
        tables["inclusion"].insert(1, "label", tables["inclusion"]["gene"].map(labels))
    if folds is not None:
        with loading.cluster(scheduler) as client:
            validation = gnet.cross_validate(
                study.X, y, client=client, checkpoint=checkpoint, **splitting, **options
            )
        print(f"\n{validation.summary()}")
        text += f"\n\n{validation.summary()}"
        tables |= {f"cv_{name}": table for name, table in validation.tables().items()}
    if choose_max_size is not None:
        sizes = gnet.choose_max_size(
            study.X, y, range(1, choose_max_size + 1), **splitting, **options
        )
        print(f"\n{sizes.round(3).to_string()}")
        tables["max_size"] = sizes.reset_index()
    if out is not None:
        _write(out, fit, text, tables)
    if report is not None:
        selection_report(report, fit, validation, sizes, labels, arguments)


def _folds(folds: str | None, study: Any) -> Any:
    from gnet.errors import whole
    from gnet.selection.folds import by_sample

    if folds is not None and folds.isdigit():
        return whole("--folds", int(folds), 2, len(study.X))
    return folds if by_sample(folds) is None else study.take([folds])


def _write(folder: Path, fit: Any, summary: str, tables: dict[str, Any]) -> None:
    from gnet.atomic import replacing
    from gnet.cli.loading import write_table
    from gnet.notes import announce

    fit.save(folder / "fit.gnet")
    for name, table in tables.items():
        write_table(table, folder / f"{name}.tsv")
    with replacing(folder / "summary.txt") as temporary:
        temporary.write_text(summary + "\n", "utf-8")
    earlier = [*folder.glob("cv_*.tsv"), *folder.glob("max_size.tsv")]
    announce(f"'{path}' is from an earlier run." for path in earlier if path.stem not in tables)
    print(f"\nWrote the tables and fit.gnet to {folder}")
