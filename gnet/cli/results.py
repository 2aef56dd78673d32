"""gnet predict, gnet sample and gnet evaluate"""

from pathlib import Path
from typing import Annotated

from typer import Argument

import gnet
from gnet.cli import options as o
from gnet.cli.options import given, option

Out = Annotated[o.File, option("A .tsv, .csv or .xlsx. By default, standard output.", "FILE")]


def predict(
    fit: Annotated[
        Path, Argument(metavar="FIT", help="The folder of `gnet select`, or its fit.gnet.")
    ],
    expression: o.Expression,
    out: Out = None,
    genes_in: o.GenesIn = None,
    samples: o.Samples = None,
    subset: o.Subset = None,
    interval: Annotated[o.Number, option("Add credible intervals, such as 0.95.", "LEVEL")] = None,
    noise: Annotated[
        bool, option("Make intervals cover a new observation.", None, "--noise")
    ] = False,
    layer: o.Layer = None,
    worksheet: o.Worksheet = None,
    row_names: o.RowNames = None,
) -> None:
    """Apply a saved fit to new samples."""
    from gnet.cli import loading

    loading.check_outputs([loading.table_path(out)], [fit, expression, samples])
    fitted = loading.load_result(fit, gnet.Fit, "gnet select")
    reading = given(genes_in=genes_in, layer=layer, sheet=worksheet, row_names=row_names)
    study = loading.Study.read(expression, samples, subset, **reading)
    design = fitted.average.design
    in_sheet = (
        []
        if study.sheet is None
        else design.all_names.intersection(study.sheet.columns).difference(study.X.columns)
    )
    predicted = fitted.predict(
        covariates=study.take(design.adjustment and list(design.adjustment.names)),
        candidates=study.take(list(in_sheet)),
        X=study.X,
        interval=interval,
        noise=noise,
    )
    if predicted.ndim == 1:
        name = f"probability_{predicted.name}" if fitted.family == "logistic" else "predicted"
        predicted = predicted.to_frame(name)
    predicted.columns = ["_".join(map(str, c)) if isinstance(c, tuple) else c for c in predicted]
    loading.write_table(predicted.rename_axis("sample").reset_index(), out)


def sample(
    network: Annotated[
        Path, Argument(metavar="SAVED", help="The file from `gnet network --save`.")
    ],
    out: Out = None,
    draws: Annotated[o.Whole, option("By default 250.", "N", "--draws", "-n")] = None,
    given_: Annotated[
        o.Texts, option("Hold a variable fixed. Repeatable.", "NAME=VALUE", "--given")
    ] = None,
    burn_in: Annotated[o.Whole, option("For the paper's long chain.", "N")] = None,
    thin: Annotated[o.Whole, option("For the long chain: keep every Nth sweep.", "N")] = None,
    chains: Annotated[o.Whole, option("For the long chain: how many.", "N")] = None,
    sweeps: Annotated[o.Whole, option("Sweeps from a measured sample to a draw.", "N")] = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    progress: o.Progress = None,
) -> None:
    """Simulate samples from a saved dependency network."""
    options = given(**locals())
    from gnet.cli import loading

    loading.check_outputs([loading.table_path(options.pop("out", None))], [options.pop("network")])
    clamps = [clamp.partition("=") for clamp in options.pop("given_", ())]
    if not all(equals for _, equals, _ in clamps):
        raise gnet.InputError("--given takes NAME=VALUE, such as --given class=AML.")
    learned = loading.load_result(
        network, gnet.DependencyNetwork, "gnet network --method dependency --save"
    )
    table = learned.sample(given={name: value for name, _, value in clamps}, **options)
    if "r_hat" in table.attrs:
        from gnet.notes import announce

        worst, fewest = (
            max(table.attrs["r_hat"].values()),
            min(table.attrs["effective_sample_size"].values()),
        )
        announce(
            [f"R-hat is at most {worst:.2f}, and the effective sample size at least {fewest:.0f}."]
        )
    table.insert(0, "sample", [f"draw{i + 1}" for i in range(len(table))], allow_duplicates=True)
    loading.write_table(table, out)


def evaluate(
    edges: Annotated[
        Path, Argument(metavar="EDGES", help="A network, or a table of ranked edges.")
    ],
    truth: Annotated[
        Path, Argument(metavar="TRUTH", help="Source, target, and optionally 1 or 0.")
    ],
    directed: Annotated[
        bool | None,
        option("By default, if all edges are directed.", None, "--directed/--undirected"),
    ] = None,
) -> None:
    """Score edges against a known truth."""
    for name, value in gnet.evaluate(edges, truth, directed).items():
        print(
            f"{name}\t{value:.0f}" if name in ("TP", "FP", "TN", "FN") else f"{name}\t{value:.6g}"
        )
