"""Tells the user what was done to the data."""

import contextlib
import os
import sys
import warnings
from collections.abc import Iterable
from typing import Any

from gnet.errors import GnetWarning
from gnet.running.batches import inside_batch


def announce(notes: Iterable[str]) -> None:
    """Warn at the user's own line. Replicates and folds stay quiet."""
    if inside_batch():
        return
    frame: Any = sys._getframe()
    level = 1
    ours = os.path.dirname(__file__) + os.sep
    while frame.f_back and (
        frame.f_code.co_filename.startswith(ours) or frame.f_code.co_filename == contextlib.__file__
    ):
        frame, level = frame.f_back, level + 1
    for note in notes:
        warnings.warn(note, GnetWarning, stacklevel=level)
