"""Brings the records of an older file up to today's schema, one version at a time."""

from collections.abc import Callable
from typing import Any

from gnet.notes import as_notes
from gnet.storage.schema import CLASSES

Record = tuple[str, dict[str, Any]]


def _from_version_1(name: str, fields: dict[str, Any]) -> Record:
    if "notes" in fields:
        fields["notes"] = as_notes(fields["notes"])
    if name == "Outcome":
        name = fields.pop("family").capitalize()
    elif name == "DependencyNetwork":
        roles = ("regulators", "targets", "knockouts", "prior_edges", "prior_weights")
        fields["roles"] = CLASSES["Roles"](*(fields[role] for role in roles))
    elif name == "Design":
        layout = fields["encoding"].extra, fields["basis"]
        if fields["source"] is None:
            fields["columns"] = CLASSES["DenseColumns"](*layout, fields["stored"])
        else:
            reading = (fields[key] for key in ("source", "transform", "encoding", "depth", "seed"))
            fields["columns"] = CLASSES["SparseColumns"](*layout, *reading)
    return name, fields


# A step gets a record whose parts are current already. Fields that the schema lacks are dropped.
STEPS: dict[int, Callable[[str, dict[str, Any]], Record]] = {1: _from_version_1}


def upgraded(name: str, fields: dict[str, Any], version: int) -> Record:
    for older, step in STEPS.items():
        if older >= version:
            name, fields = step(name, fields)
    return name, fields
