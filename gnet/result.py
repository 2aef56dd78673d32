"""What every result can do."""

import contextlib
import os
import sys
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from gnet._types import FilePath
from gnet.atomic import replacing
from gnet.errors import GnetWarning
from gnet.running.batches import inside_batch
from gnet.summary import Summary


class Result(ABC):
    @abstractmethod
    def summary(self) -> Summary:
        """The main findings, the settings, and what was done to the input."""

    @abstractmethod
    def tables(self) -> dict[str, Any]:
        """The result's tables by name."""

    def save(self, path: FilePath) -> None:
        """Write the whole result to one file, which `gnet.load` reads."""
        from gnet.storage import dump

        with replacing(path) as temporary:
            dump(self, temporary)

    def to_r(self) -> Any:
        """The result's tables as a named R list of data frames, through rpy2."""
        from r_bridge import to_r

        return to_r(self.tables())

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary().html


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
