"""Bayesian gene selection and gene network inference, for far more genes than samples.

Names are imported on first use, so that `import gnet` and `gnet --help` are instant.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_EXPORTS = {
    "errors": "DivergenceError GnetWarning InputError MissingExtraError",
    "storage": "load",
    "inputs.files": "read_annotation read_genes read_matrix read_samples",
    "selection.methods": "bmss log_marginal_likelihood mc3 sss",
    "selection.fit": "Fit",
    "selection.validation": "CrossValidation choose_max_size cross_validate "
    "optimistic_cross_validate",
    "selection.estimators": "BMSSClassifier BMSSRegressor",
    "dependency.learning": "dependency_network",
    "dependency.result": "DependencyNetwork",
    "dependency.association": "association_network",
    "dependency.liquid": "liquid_association_network",
    "skeleton.independence": "cmi",
    "skeleton.methods": "ipca_cmi pc pca_cmi",
    "skeleton.discrete": "discretize",
    "skeleton.climbing": "hill_climb mit_score",
    "network.network": "Network",
    "network.bootstrap": "bootstrap",
    "network.evaluation": "evaluate",
    "network.reading": "read_network",
    "r": "from_r",
    "simulation": "Simulation simulate",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
_SUBMODULES = ("datasets", "plot")

# The estimators are left out, so that `from gnet import *` does not need scikit-learn.
__all__ = sorted(name for name, home in _HOMES.items() if home != "selection.estimators")


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"gnet.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'gnet' has no attribute {name!r}")
    return getattr(import_module(f"gnet.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES]
