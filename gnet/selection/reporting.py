"""A fit in words: what its signal is like, and a methods paragraph."""

from typing import Any

import numpy as np
import pandas as pd

from gnet._version import __version__
from gnet.errors import counted
from gnet.selection.averaging import Average
from gnet.selection.dense import FOLDS
from gnet.selection.out_of_fold import CrossValidation

SEARCHES = {
    "bmss": "bounded mode stochastic search (Dobra 2009)",
    "sss": "shotgun stochastic search, as described by Dobra (2009)",
    "mc3": "MCMC model composition, as described by Dobra (2009)",
}
TRANSFORMS = {
    "log": "log2-transformed, ",
    "log_cpm": "converted to log2 counts per million, ",
    "normal_scores": "replaced by their normal scores, ",
    "counts": "replaced by negative binomial quantile residuals given sequencing depth, ",
}
REFERENCES = {
    "Dobra": "Dobra A (2009). Variable selection and dependency networks for genomewide data. "
    "Biostatistics 10:621-639.",
    "Wold": "Wold S, Sjöström M, Eriksson L (2001). PLS-regression: a basic tool of chemometrics. "
    "Chemometrics and Intelligent Laboratory Systems 58:109-130.",
    "Breiman": "Breiman L (1996). Stacked regressions. Machine Learning 24:49-64.",
    "Piironen": "Piironen J, Paasiniemi M, Vehtari A (2020). Projective inference in "
    "high-dimensional problems: prediction and feature selection. doi:10.1214/20-EJS1711.",
}


def diffuse_signal(signal: pd.Series, selected: list[Any], diffuse: float) -> str:
    if np.isnan(diffuse):
        return "no evidence that the genes predict, together or alone"
    others = np.sort(signal.drop(selected).to_numpy())[::-1]
    text = f"{diffuse:.0%} is diffuse, outside the selected genes"
    if diffuse < 0.2:
        return text
    half = 1 + int(np.argmax(others.cumsum() >= others.sum() / 2))
    return f"{text}; half of that lies in {counted(half, 'gene')}"


def _validation(found: CrossValidation) -> str:
    folds, repeats = found.folds.iloc[:, 0].nunique(), found.folds.shape[1]
    text: str = f"Accuracy was estimated by {folds}-fold cross-validation"
    text += f", repeated {repeats} times" * (repeats > 1)
    if found.optimistic:
        return f"{text}, with the models chosen on all samples, which overstates it."
    text += ", with preprocessing and selection repeated inside each fold."
    if found.intervals is not None:
        text += " Its 95% intervals are from a Bayesian bootstrap of the held-out predictions."
    if found.added_value is not None:
        text += " The genes' added value is the gain over the covariates alone, in the same folds."
    if found.signatures is not None:
        text += " Signatures were made by projecting the prediction (Piironen et al. 2020)."
    return text


def methods_paragraph(
    average: Average, settings: dict[str, Any], dense: bool, validation: CrossValidation | None
) -> str:
    design, outcome, adjustment = average.design, average.outcome, average.design.adjustment
    model = outcome.regression
    if adjustment is not None and len(adjustment.required):
        model += f", adjusted for {', '.join(map(str, adjustment.required))}"
    if adjustment is not None and adjustment.strata is not None:
        model += f", conditional on {adjustment.strata}"
    prior = (
        "equal prior probabilities"
        if settings["prior"] == "uniform"
        else "a prior that favours small models"
    )
    sentences = [
        f"We used gnet {__version__} (seed {design.seed}) to relate {outcome.name} to "
        f"{counted(len(design.all_names), 'candidate predictor')} in "
        f"{len(design.samples):,} samples by {model}.",
        f"Values were {TRANSFORMS.get(design.transform.kind, '')}centred and scaled"
        + (
            f"; the {settings['top_variable']:,} most variable genes were kept."
            if "top_variable" in settings
            else "."
        ),
        f"Models of up to {counted(settings['max_size'], 'predictor')}, under {prior}"
        + " and given prior weights" * settings.get("prior_weights", False)
        + f", were explored by {SEARCHES[settings['method']]}, and posterior inclusion "
        "probabilities were estimated by Gibbs sampling.",
        "Genes were selected if their inclusion probability exceeded 0.5, or if they belonged to a "
        "95% credible set of correlated genes.",
        "Predictions stacked the Bayesian model average (Breiman 1996) with partial least squares "
        f"over all genes (Wold et al. 2001), tuned by inner {FOLDS}-fold cross-validation."
        if dense
        else "Predictions were Bayesian model averages.",
        *([] if validation is None else [_validation(validation)]),
    ]
    text = " ".join(sentences)
    return "\n".join([text, "", *(full for author, full in REFERENCES.items() if author in text)])
