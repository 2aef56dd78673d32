"""Brings the records of an older file up to today's schema, one version at a time."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from gnet.notes import as_notes
from gnet.storage.schema import CLASSES

Record = tuple[str, dict[str, Any]]


def _repeats(names: Any) -> dict[str, list[str]]:
    """Version 1 kept the new names of repeated genes, in the order in which those came."""
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(re.sub(r"#\d+$", "", str(name)), []).append(name)
    return {name: group for name, group in groups.items() if len(group) > 1}


def _from_version_1(name: str, fields: dict[str, Any]) -> Record:
    if "notes" in fields:
        fields["notes"] = as_notes(fields["notes"])
    if name in ("Table", "Design"):
        fields["naming"] = CLASSES["Naming"]({}, _repeats(fields.get("all_names", ())))
    if name == "Outcome":
        name = fields.pop("family").capitalize()
        fields |= {"paper": True, "strata": None}
    elif name == "Fit":
        fields["blend"] = None
    elif name == "CrossValidation":
        fields |= dict.fromkeys(("intervals", "added_value", "signatures", "event"))
        fields["naming"] = CLASSES["Naming"]()
    elif name == "Adjustment":
        fields |= {"strata": None, "numbered": ()}
    elif name == "Transform":
        fields |= {"log_base": 0.0, "unit": 1.0}
        if fields["kind"] in ("log", "log_cpm"):
            fields["parameters"] = np.ones((len(fields["genes"]), 1))
    elif name == "DependencyNetwork":
        roles = ("regulators", "targets", "knockouts", "prior_edges", "prior_weights")
        fields["hidden"] = np.empty((0, len(fields["design"].samples)))
        fields["roles"] = CLASSES["Roles"](*(fields[role] for role in roles))
    elif name == "Design":
        depth = fields["depth"] / (1e6 if fields["transform"].kind == "log_cpm" else 1)
        fields["depth"] = np.column_stack([depth, np.ones(len(depth))])
        fields["rows"] = np.arange(len(depth))
        layout = fields["encoding"].extra, fields["basis"]
        if fields["source"] is None:
            fields["columns"] = CLASSES["DenseColumns"](*layout, fields["stored"])
        else:
            reading = (fields[key] for key in ("source", "transform", "encoding", "depth"))
            fields["columns"] = CLASSES["SparseColumns"](*layout, *reading)
    return name, fields


# A step gets a record whose parts are current already. Fields that the schema lacks are dropped.
STEPS: dict[int, Callable[[str, dict[str, Any]], Record]] = {1: _from_version_1}


def upgraded(name: str, fields: dict[str, Any], version: int) -> Record:
    for older, step in STEPS.items():
        if older >= version:
            name, fields = step(name, fields)
    return name, fields
