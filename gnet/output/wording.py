"""Text for people. Advice is written for Python, and reworded for the interface in use."""

import re
import textwrap
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import pandas as pd

_wording: ContextVar[Callable[[str], str]] = ContextVar("wording", default=str)
# An argument with any value; or else quoted text, which is the user's and stays as it is.
ARGUMENT = re.compile(r"(?<![\w'-])([a-z_]\w*)=('[^']*'|\[[^\]]*\]|\w+(?:\.\d+)?)?|(?<!\w)'[^']*'")
IN_R = {
    "a DataFrame, a 2-D array, a sparse matrix or an AnnData": "a matrix or a data frame",
    "a DataFrame": "a data frame",
    "True or False": "TRUE or FALSE",
    "pass X.T": "pass t(X)",
    "X.columns[mask]": "colnames(X)[mask]",
    "X[genes]": "X[, genes]",
    "make them the index": "make them the row names",
    "by their index": "by their row names",
    "make the column categorical": "make the column a factor",
    "net.annotate(fit)": "annotate_nodes(net, fit)",
    "net.write(": "write_network(net, ",
    "fit.models": "fit$models",
    "range(1, 16)": "1:15",
    "save()": "save_result()",
    "with gnet.": "with ",
    "as gnet.": "as ",
    "Use gnet.": "Use ",
}
IN_SHELL = {
    "change genes_in, or pass X.T": "change --genes-in",
    "change genes_in": "change --genes-in",
    "make them the index": "choose the column with --names",
    "make the column categorical": "name it in --categorical",
    "use top()": "use --top",
    "Use top()": "Use --top",
    "use rank_edges": "use gnet rank",
    "read_network(path, weight=...) or ": "",
    "A larger max_size": "A larger --max-size",
    "Lower max_size": "Lower --max-size",
    "save()": "gnet",
}


def label_of(name: Any, labels: Any, longest: int) -> str:
    """A gene's label, or else its name. A long one loses whole words."""
    label = None if labels is None else labels.get(name)
    if label is None or pd.isna(label) or not str(label).strip():
        return str(name)
    words = str(label).split()
    return textwrap.shorten(
        str(label), max(longest, len(words[0]) + 2), placeholder=" …", break_on_hyphens=False
    )


def _reworded(
    text: str, phrases: dict[str, str], argument: Callable[[str, str], str | None]
) -> str:
    for python, own in phrases.items():
        text = text.replace(python, own)
    return ARGUMENT.sub(
        lambda found: (found[1] and argument(found[1], found[2] or "")) or found[0], text
    )


def for_r(text: str) -> str:
    def argument(name: str, value: str) -> str:
        value = {"True": "TRUE", "False": "FALSE", "None": "NULL"}.get(value, value)
        value = f"c({value[1:-1]})" if value.startswith("[") else value.replace("'", '"')
        return f"{name} = {value}" if value else f"`{name}`"

    text = re.sub(r" (?:\(--[^)]*\)|or --[\w-]+)", "", text)
    return _reworded(re.sub(r", not None\.$", ", not NULL.", text), IN_R, argument)


def for_shell(options: Collection[str]) -> Callable[[str], str]:
    """Only arguments that are `options` become flags."""

    def argument(name: str, value: str) -> str | None:
        flag = "--" + "no-" * (value == "False") + name.replace("_", "-")
        value = "" if value in ("True", "False") else value.strip("'[]").replace(", ", ",")
        return f"{flag} {value}".strip() if name in options else None

    def reword(text: str) -> str:
        text = re.sub(r"\w+=(?:True or False)? \((--[^)]*)\)", r"\1", text)
        return _reworded(text, IN_SHELL, argument)

    return reword


@contextmanager
def wording(reword: Callable[[str], str]) -> Iterator[None]:
    token = _wording.set(reword)
    try:
        yield
    finally:
        _wording.reset(token)


def worded(text: str) -> str:
    return _wording.get()(text)
