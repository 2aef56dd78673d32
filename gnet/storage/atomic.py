"""Files appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gnet._types import FilePath
from gnet.errors import InputError


def writable(path: FilePath) -> Path:
    """Check, before any long work, that a file can be made here."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise InputError(f"Cannot write '{path}': its folder does not exist. Create it first.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write '{path}': it is not a regular file. Give a file name.")
    for place in (target.parent, target):
        # The mode counts even for root, whom os.access lets through.
        if place.exists() and not (os.access(place, os.W_OK) and place.stat().st_mode & 0o222):
            raise InputError(f"Cannot write '{path}': '{place}' is read-only. Choose another path.")
    return target


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block succeeds."""
    target = writable(path)
    temporary = target.with_name(f".{os.urandom(6).hex()}{target.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
