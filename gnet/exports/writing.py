"""Chooses the writer, and writes the edge tables."""

import gzip
import re
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import pandas as pd

from gnet._types import FilePath
from gnet.errors import InputError, listing, one_of, optional
from gnet.exports import graph_files
from gnet.exports.attributes import network_attributes
from gnet.exports.cx2 import write_cx2
from gnet.exports.graph import Graph
from gnet.exports.page import library, write_page
from gnet.output.tables import write_delimited, write_workbook
from gnet.storage.atomic import replacing, writable

Writer = Callable[[Graph, IO[str]], None]


def _ranked_arcs(header: list[str] | None, separator: str = "\t") -> Writer:
    """Other tools' tables know only arcs, so an undirected edge is written both ways."""

    def write_arcs(network: Graph, file: IO[str]) -> None:
        graph_files.refuse_characters(network.nodes.index, re.compile(r"[\t\n\r]"), "This table")
        both = network._arcs()[["source", "target", "weight"]]
        both = both.sort_values("weight", ascending=False, kind="stable")
        write_delimited(
            both.set_axis(header or both.columns, axis=1), file, separator, bool(header)
        )

    return write_arcs


def _write_gmt(network: Graph, file: IO[str]) -> None:
    """A set for each regulator and sign, named as pySCENIC names them."""
    graph_files.refuse_characters(network.nodes.index, re.compile(r"[\t\n\r]"), "GMT")
    arcs = network.regulons()
    for (source, repressed), own in arcs.groupby(["source", arcs["weight"] < 0], sort=False):
        name = f"{source}({'-' if repressed else '+'})"
        file.write("\t".join([name, "gnet", *map(str, own["target"])]) + "\n")


PYSCENIC = ["TF", "target", "importance"]
WRITERS: dict[str, Writer] = {
    "cx2": write_cx2,
    "graphml": graph_files.write_graphml,
    "sif": graph_files.write_sif,
    "cyjs": graph_files.write_cyjs,
    "html": write_page,
    "gmt": _write_gmt,
    "tsv": lambda network, file: write_delimited(network._labelled_edges(), file, "\t"),
    "csv": lambda network, file: write_delimited(network._labelled_edges(), file, ","),
    "pyscenic": _ranked_arcs(PYSCENIC),
    "beeline": _ranked_arcs(["Gene1", "Gene2", "EdgeWeight"]),
    "dream": _ranked_arcs(None),
}
EXTENSIONS = ("cx2", "graphml", "sif", "cyjs", "html", "gmt", "tsv", "csv", "xlsx")


def _extension(path: FilePath) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix.lstrip(".")


def format_for(path: FilePath, format: str | None) -> str:
    """Also checks that the file can be written, so call it before long work."""
    writable(path)
    if format is None:
        format = _extension(path)
        if format not in EXTENSIONS:
            raise InputError(
                f"Cannot tell the format from the extension of '{path}'. End it in one of "
                f"{listing((f'.{known}' for known in EXTENSIONS), 9)}."
            )
    if one_of("format", format, [*WRITERS, "xlsx"]) == "xlsx":
        optional("openpyxl", "formats")
    elif format == "html":
        library()
    return format


def write(
    network: Graph,
    path: FilePath,
    format: str | None,
    colour: Any = None,
    unconnected: bool | None = None,
) -> None:
    format = format_for(path, format)
    if colour is not None and format not in ("cx2", "html"):
        raise InputError(
            f"A .{format} file has no colours. Leave colour out, or write .cx2 or .html."
        )
    if unconnected is None:
        unconnected = format not in ("cx2", "cyjs", "html")
    options = {} if colour is None else {"colour": colour}
    if format == "html":  # it keeps every gene for its search, and hides some
        options["unconnected"] = unconnected
    elif not unconnected:
        network = network._connected()
    with replacing(path) as temporary:
        if format == "xlsx":
            about = pd.DataFrame(
                network_attributes(network).items(), columns=["attribute", "value"]
            )
            write_workbook(network.tables() | {"network": about}, temporary)
        else:
            opener = gzip.open if str(path).lower().endswith(".gz") else open
            with opener(temporary, "wt", encoding="utf-8", newline="") as file:
                commas = format == "pyscenic" and _extension(path) == "csv"
                writer: Any = _ranked_arcs(PYSCENIC, ",") if commas else WRITERS[format]
                writer(network, file, **options)
