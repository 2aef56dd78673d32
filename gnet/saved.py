"""Opens saved results."""

from typing import IO, Any

# Importing a result makes its records known to the archive.
import gnet.dependency.result
import gnet.programs.modules
import gnet.selection.fit
import gnet.selection.out_of_fold
import gnet.simulation.networks  # noqa: F401
from gnet._types import FilePath
from gnet.storage import archive


def load(path: FilePath | IO[bytes]) -> Any:
    """Read any result that `save` wrote, with this or an earlier gnet. It runs no code."""
    return archive.read(path)
