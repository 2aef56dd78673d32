"""gnet network"""

from pathlib import Path
from typing import Annotated, Any

import gnet
from gnet.cli import options as o
from gnet.cli.options import given, option

COMMON = {"transform", "top_variable", "seed", "threads", "progress", "memory", "covariates"}
SKELETON = {
    "threshold",
    "alpha",
    "test",
    "max_order",
    "max_tests",
    "stable",
    "forbidden",
    "required",
}
SEARCH = {"max_size", "prior", "window", "max_models", "stage1", "stage2", "restarts", "sweeps"}
GUIDES = {"regulators", "targets", "knockouts", "prior_edges", "prior_weights"}

# Each method's function, and the options that are its arguments.
METHODS = {
    "dependency": ("dependency_network", SEARCH | GUIDES | {"fdr"}),
    "pca-cmi": ("pca_cmi", SKELETON),
    "ipca-cmi": ("ipca_cmi", SKELETON | {"runs", "bins", "binning", "restarts"}),
    "pc": ("pc", SKELETON),
    "hill-climb": ("hill_climb", {"alpha", "restarts", "bins", "binning"}),
    "association": ("association_network", {"fdr", "measure"}),
    "liquid": ("liquid_association_network", {"fdr", "measure", "given", "permutations"}),
}


def network(
    expression: o.Expression,
    out: Annotated[
        Path, option("A .cx2, .graphml, .sif, .cyjs, .html, .tsv, .csv or .xlsx.", "FILE")
    ],
    genes_in: o.GenesIn = None,
    method: Annotated[str, option(f"One of {', '.join(METHODS)}.", "NAME")] = "dependency",
    fdr: Annotated[o.Number, option("The false discovery rate. By default 0.05.", "Q")] = None,
    samples: o.Samples = None,
    subset: o.Subset = None,
    covariates: o.Covariates = None,
    candidates: o.Candidates = None,
    categorical: o.Categorical = None,
    outcome: Annotated[
        o.Text, option("Add each gene's inclusion for this to the nodes.", "COLUMN")
    ] = None,
    annotation: o.Annotation = None,
    top: Annotated[o.Whole, option("Write the strongest edges only.", "N")] = None,
    format: Annotated[
        o.Text, option("Of --ranking if given, else of --out.", "pyscenic|beeline|dream")
    ] = None,
    ranking: Annotated[o.File, option("dependency: also write the ranked edges.", "FILE")] = None,
    save: Annotated[o.File, option("Also save the result, for `gnet sample`.", "FILE.gnet")] = None,
    report: o.Report = None,
    bootstrap: Annotated[
        o.Whole, option("Give each edge's frequency in N replicates.", "N")
    ] = None,
    transform: o.Transform = None,
    top_variable: o.TopVariable = None,
    regulators: Annotated[o.File, option("dependency: a list of the regulators.", "FILE")] = None,
    targets: Annotated[o.File, option("dependency: a list of the targets.", "FILE")] = None,
    knockouts: Annotated[
        o.Text, option("dependency: each sample's knocked-out genes.", "FILE|COLUMN")
    ] = None,
    prior_edges: Annotated[
        o.File, option("dependency: source, target and prior odds.", "FILE")
    ] = None,
    prior_weights: o.PriorWeights = None,
    max_size: o.MaxSize = None,
    prior: o.Prior = None,
    window: o.Window = None,
    max_models: o.MaxModels = None,
    stage1: o.Stage = None,
    stage2: o.Stage = None,
    restarts: o.Restarts = None,
    sweeps: o.Sweeps = None,
    threshold: Annotated[o.Number, option("pca-cmi, ipca-cmi, pc: test by this CMI.", "T")] = None,
    alpha: Annotated[o.Number, option("The test's level; alone, it means Fisher's z.", "A")] = None,
    test: Annotated[o.Text, option("t, fisher, entropy or threshold.", "NAME")] = None,
    max_order: Annotated[o.Whole, option("The largest conditioning set.", "N")] = None,
    max_tests: Annotated[o.Number, option("The most tests that one order may take.", "N")] = None,
    stable: Annotated[bool | None, option("--no-stable removes edges in column order.")] = None,
    forbidden: Annotated[o.File, option("Edges that may not appear.", "FILE")] = None,
    required: Annotated[o.File, option("Edges that must appear.", "FILE")] = None,
    runs: Annotated[o.Whole, option("ipca-cmi: repeat, and give frequencies.", "N")] = None,
    bins: Annotated[o.Whole, option("ipca-cmi, hill-climb: the number of bins.", "N")] = None,
    binning: Annotated[
        o.Text, option("Bins of equal width or frequency.", "width|frequency")
    ] = None,
    measure: Annotated[
        o.Text, option("association, liquid: kendall, spearman or pearson.", "NAME")
    ] = None,
    given_: Annotated[
        o.Text, option("liquid: what associations change with.", "COLUMN", "--given")
    ] = None,
    permutations: Annotated[o.Whole, option("liquid: the number of permutations.", "N")] = None,
    draws: Annotated[
        o.Whole, option("association, liquid: test N Gibbs draws instead.", "N")
    ] = None,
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
    """Infer a gene network."""
    arguments = {name.rstrip("_"): value for name, value in given(**locals()).items()}
    from gnet.cli import loading
    from gnet.errors import fraction, whole
    from gnet.inputs.joining import join
    from gnet.network.writing import format_for

    method = method.replace("_", "-")
    options = _method_options(method, arguments)
    out_format = format_for(out, None if ranking else format)
    if ranking is not None:
        format_for(ranking, format) if format else loading.table_path(ranking)
    fraction("--fdr", 0.05 if fdr is None else fdr, ends=method != "dependency")
    whole("--top", top or 0, 0)
    inputs = [
        expression,
        samples,
        annotation,
        regulators,
        targets,
        prior_edges,
        forbidden,
        required,
    ]
    loading.check_outputs([out, ranking, save, report, checkpoint], inputs)
    if report is not None:
        from gnet.plot.report import network_report
    reading = given(genes_in=genes_in, layer=layer, sheet=worksheet, row_names=row_names)
    study = loading.Study.read(expression, samples, subset, **reading)
    study.mark_categorical(categorical)
    options |= {
        name: gnet.read_genes(options[name])
        for name in ("regulators", "targets")
        if name in options
    }
    options |= given(
        covariates=study.take(covariates),
        given=study.take([given_] if given_ else None),
        knockouts=None if knockouts is None else _knockouts(knockouts, study),
        prior_weights=loading.gene_weights(prior_weights),
    )
    notes = None if annotation is None else gnet.read_annotation(annotation)
    y, extra = study.take([outcome] if outcome else None), study.take(candidates)
    X = study.X if extra is None else join(study.X, candidates=extra).table

    with loading.cluster(scheduler) as client:
        running = given(client=client, checkpoint=checkpoint)
        result, found = _infer(METHODS[method][0], X, options, running, bootstrap, draws)
        if save is not None:
            result.save(save)
        if ranking is not None:
            resumed = checkpoint and checkpoint.with_name(checkpoint.name + ".ranking")
            ranked = result.ranking(top, client=client, checkpoint=resumed)
            if format is None:
                loading.write_table(ranked, ranking)
            else:
                gnet.Network.from_edges(ranked).write(ranking, format)
    if y is not None:
        found = found.annotate(gnet.bmss(X, y, **{k: v for k, v in options.items() if k in COMMON}))
    if notes is not None:
        found = found.annotate(
            notes.rename(columns=lambda c: f"gene_{c}" if c.lower() in ("name", "id") else c)
        )
    found = found if top is None else found.top(top)
    found.write(out, out_format)
    if report is not None:
        network_report(report, found, arguments)
    print(f"{found.summary()}\n\nWrote {out}")


def _method_options(method: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The method's own arguments. Those of other methods are refused, not ignored."""
    from gnet.cli.loading import refuse_unused
    from gnet.errors import InputError, one_of

    own = COMMON | METHODS[one_of("--method", method, METHODS)][1]
    foreign = set[str]().union(*(names for _, names in METHODS.values()))
    replicated, on_draws = "bootstrap" in arguments, "draws" in arguments
    if method == "hill-climb":
        own = own - {"covariates", "top_variable"}
        foreign |= {"covariates", "top_variable"}
    if method not in ("association", "liquid") or replicated:
        foreign.add("draws")
    elif on_draws:
        own = own | SEARCH | GUIDES
    if method != "dependency" or replicated:
        foreign.add("ranking")
    if not (method == "dependency" or replicated or on_draws):
        foreign |= {"checkpoint", "scheduler"}
    refuse_unused(
        {k: v for k, v in arguments.items() if k in foreign - own}, f"to this use of {method}"
    )
    if method == "liquid" and "given" not in arguments:
        raise InputError("--method liquid needs --given, the column that associations change with.")
    return {"method" if k == "measure" else k: v for k, v in arguments.items() if k in own}


def _knockouts(source: str, study: Any) -> dict[Any, list[str]]:
    from gnet.errors import InputError

    table = gnet.read_samples(source) if Path(source).is_file() else study.take([source])
    if not table.shape[1]:
        raise InputError(f"'{source}' must have a header, a column of samples and one of genes.")
    cells = table.iloc[:, 0].dropna()
    if Path(source).is_file() and table.index.name in study.X.index:  # a row, not a header
        cells = cells.astype(object)
        cells[table.index.name] = table.columns[0]
    if cells.empty:
        raise InputError(f"'{source}' names no knocked-out gene. Fill it in, or omit --knockouts.")
    text = cells.map(lambda cell: f"{cell:.0f}" if isinstance(cell, float) else str(cell))
    return {
        sample: genes.replace(";", " ").replace(",", " ").split() for sample, genes in text.items()
    }


def _infer(
    name: str,
    X: Any,
    options: dict[str, Any],
    running: dict[str, Any],
    replicates: int | None,
    draws: int | None,
) -> tuple[Any, Any]:
    """The result to save, and the network to write."""
    function, options = getattr(gnet, name), dict(options)
    if name == "hill_climb":
        bins, how, transform = (options.pop(key, None) for key in ("bins", "binning", "transform"))
        seed = options.get("seed")
        X = gnet.discretize(X, **given(bins=bins, method=how, transform=transform, seed=seed))
    if replicates is not None:
        found = gnet.bootstrap(function, X, replicates, **running, **options)
        return found, found
    if name == "dependency_network":
        rate = given(fdr=options.pop("fdr", None))
        result = function(X, **running, **options)
        return result, result.network(**rate)
    if draws is None:
        found = function(X, **options)
        return found, found
    learning = {k: options.pop(k) for k in list(options) if k in SEARCH | GUIDES | COMMON}
    if "given" in options:
        learning["candidates"] = options["given"]
        options |= {"given": options["given"].columns[0], "on": "draws"}
    result = gnet.dependency_network(X, **running, **learning)
    again = {k: v for k, v in learning.items() if k in ("seed", "threads", "progress")}
    return result, function(result, draws=draws, **again, **options)
