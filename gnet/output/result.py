"""What every result can do."""

from abc import ABC, abstractmethod
from typing import Any

from gnet._types import FilePath
from gnet.output.summary import Summary
from gnet.storage.archive import dump
from gnet.storage.atomic import replacing


class Result(ABC):
    @abstractmethod
    def summary(self) -> Summary:
        """The main findings, the settings, and what was done to the input."""

    @abstractmethod
    def tables(self) -> dict[str, Any]:
        """The result's tables by name."""

    def save(self, path: FilePath) -> None:
        """Write the whole result to one file, which `gnet.load` reads."""
        with replacing(path) as temporary:
            dump(self, temporary)

    def to_r(self) -> Any:
        """The result's tables as a named R list of data frames, through rpy2."""
        from r_bridge import to_r

        return to_r(self.tables())

    def _attributes(self) -> dict[str, Any]:
        """What an interface that cannot call back, such as R, shows of the result."""
        return dict(vars(self))

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary().html
