"""The options that several commands share. None stands for the library's own default."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def option(help: str, metavar: str | None = None, *names: str) -> Any:
    return Option(*names, help=help, metavar=metavar, show_default=False)


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


Text = str | None
Whole = int | None
Number = float | None
File = Path | None
Texts = list[str] | None

Expression = Annotated[Path, Argument(metavar="EXPR", help="The expression matrix.")]
GenesIn = Annotated[Text, option("Where EXPR has its genes. Never guessed.", "rows|columns")]
RowNames = Annotated[bool | None, option("Whether a first column of whole numbers names the rows.")]
Layer = Annotated[Text, option("A layer of an .h5ad file.", "NAME")]
Worksheet = Annotated[Text, option("A sheet of EXPR, if it is a workbook with several.", "NAME")]
Samples = Annotated[File, option("The sample sheet. GEO and .h5ad files bring their own.", "SHEET")]
Subset = Annotated[Texts, option("Keep the samples with these values. Repeatable.", "COLUMN=A,B")]
Covariates = Annotated[
    Texts, option("Columns to adjust for.", "A,B", "--covariates", "--covariate")
]
Categorical = Annotated[Texts, option("Sheet columns whose numbers are labels.", "A,B")]
Candidates = Annotated[
    Texts, option("Sheet columns to treat like genes.", "A,B", "--candidates", "--candidate")
]
Annotation = Annotated[File, option("A table of gene symbols and other columns, by gene.", "FILE")]
Transform = Annotated[Text, option("auto, none, log, log_cpm, normal_scores or counts.", "NAME")]
TopVariable = Annotated[Whole, option("Keep the most variable genes.", "N")]
MaxSize = Annotated[Whole, option("The most predictors in a model.", "N")]
Prior = Annotated[Text, option("The prior on models.", "sparse|uniform")]
PriorWeights = Annotated[File, option("A table of genes and their relative prior odds.", "FILE")]
Window = Annotated[Number, option("Keep models with this share of the best posterior.", "C")]
MaxModels = Annotated[Whole, option("The most models to keep.", "N")]
Stage = Annotated[Whole, option("Steps in this stage of BMSS.", "N")]
Restarts = Annotated[Whole, option("Independent searches.", "N")]
Sweeps = Annotated[Whole, option("Gibbs sweeps for inclusion; more are more precise.", "N")]
Report = Annotated[File, option("Write a one-page HTML report.", "FILE.html")]
Seed = Annotated[Whole, option("The same data and seed give the same result.", "N")]
Threads = Annotated[Whole, option("By default all allowed cores.", "N")]
Progress = Annotated[bool | None, option("By default shown in a terminal.")]
Memory = Annotated[Text, option("A budget such as 4GB.", "SIZE")]
Checkpoint = Annotated[File, option("Keep finished work here; run again to resume.", "FILE")]
Scheduler = Annotated[Text, option("Run on this Dask scheduler, or scheduler file.", "ADDRESS")]
