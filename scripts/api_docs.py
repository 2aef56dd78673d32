"""Writes docs/api.md from the docstrings."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import gnet
from gnet.exports.graph import Graph
from gnet.output.result import Result

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
SECTIONS = {
    "Input": "read_matrix read_samples read_annotation read_genes from_r datasets.golub "
    "datasets.golub_folder simulate Simulation",
    "Selection": "bmss sss mc3 log_marginal_likelihood Fit Signature cross_validate "
    "CrossValidation choose_max_size optimistic_cross_validate BMSSRegressor BMSSClassifier",
    "Dependency and association": "dependency_network DependencyNetwork rank_edges "
    "association_network liquid_association_network",
    "Modules and activities": "modules Modules activities",
    "Conditional independence": "cmi pca_cmi ipca_cmi pc discretize mit_score hill_climb",
    "Networks": "Network bootstrap evaluate read_network load",
    "Figures": " ".join(f"plot.{name}" for name in gnet.plot.__all__),
    "Errors and warnings": "InputError DivergenceError MissingExtraError GnetWarning "
    + " ".join(category.__name__ for category in gnet.GnetWarning.__subclasses__()),
}


def _signature(function: Any) -> str:
    bare = [
        parameter.replace(annotation=parameter.empty)
        for name, parameter in inspect.signature(function).parameters.items()
        if name != "self"
    ]
    return str(inspect.Signature(bare))


def _text(documented: Any) -> str:
    text, _, example = inspect.cleandoc(documented.__doc__).partition("\n\nExample:\n")
    text = re.sub(r"\n {8}", " ", text)
    text = re.sub(r"(?m)^ {4}([\w, ]+):", lambda m: f"- `{m[1].replace(', ', '`, `')}`:", text)
    return re.sub(r"(?m)^(Args|Attributes):\n", "", text) + (
        f"\n\n```pycon\n{textwrap.dedent(example)}\n```" if example else ""
    )


def _members(cls: type, prefix: str) -> Iterator[str]:
    owners = [owner for owner in cls.__mro__ if owner is cls or owner is Graph]
    for name, member in (item for owner in owners for item in vars(owner).items()):
        plain = isinstance(member, property | cached_property)
        routine = inspect.isfunction(member) or isinstance(member, classmethod)
        if (plain or routine) and member.__doc__ and not name.startswith("_"):
            call = "" if plain else _signature(getattr(cls, name))
            yield f"#### `{prefix}.{name}{call}`\n\n{_text(member)}"


def render() -> str:
    parts = ["# API\n\nWritten from the docstrings by `scripts/api_docs.py`."]
    for title, names in SECTIONS.items():
        parts.append(f"## {title}")
        for name in names.split():
            module, _, last = name.rpartition(".")
            item = getattr(getattr(gnet, module) if module else gnet, last)
            called = inspect.isfunction(item) or name.startswith("BMSS")
            parts.append(f"### `gnet.{name}{_signature(item) if called else ''}`\n\n{_text(item)}")
            if not called:
                parts += _members(item, name)
    return "\n\n".join([*parts, "## Every result", *_members(Result, "result")]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), "utf-8")
