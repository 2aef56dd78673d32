"""Tells the user what was done to the data."""

import contextlib
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Any, Self

from gnet.errors import GnetWarning, LeftOutWarning, listing

_muted = ContextVar("muted", default=False)


class Note(str):
    """Text for people. Logic reads `category`, which is also the class of its warning."""

    category: type[GnetWarning]

    def __new__(cls, text: str, category: type[GnetWarning] = GnetWarning) -> Self:
        note = super().__new__(cls, text)
        note.category = category
        return note


Notes = tuple[Note, ...]


def left_out(what: str, names: Iterable[Any]) -> Note:
    return Note(f"Left out {what}: {listing(names)}.", LeftOutWarning)


def as_notes(texts: Iterable[str]) -> Notes:
    """Notes that went through another library's file come back as plain text."""
    return tuple(text if isinstance(text, Note) else Note(text) for text in texts)


@contextlib.contextmanager
def muted() -> Iterator[None]:
    """For replicates and folds, which would each say the same."""
    token = _muted.set(True)
    try:
        yield
    finally:
        _muted.reset(token)


def announce(*notes: Note) -> None:
    """Warn at the user's own line."""
    if _muted.get():
        return
    frame: Any = sys._getframe()
    level = 1
    ours = os.path.dirname(__file__) + os.sep
    while frame.f_back and (
        frame.f_code.co_filename.startswith(ours) or frame.f_code.co_filename == contextlib.__file__
    ):
        frame, level = frame.f_back, level + 1
    for note in notes:
        warnings.warn(str(note), note.category, stacklevel=level)
