"""Type aliases."""

import os
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
FilePath = str | os.PathLike[str]
