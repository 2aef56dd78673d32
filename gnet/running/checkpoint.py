"""A checkpoint is one file that only grows: a header line, then a record for each batch.

The header holds the format version and a hash of the data and settings. A record is a length,
a CRC-32 and that many bytes of `storage.archive`. Reading stops at the first record that is not
whole, so a kill or a full disk costs only the batch being written.
"""

import fcntl
import hashlib
import io
import os
import re
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from gnet._types import FilePath
from gnet.errors import InputError, OutputWarning, counted
from gnet.notes import Note, announce
from gnet.storage import archive
from gnet.storage.atomic import writable

FORMAT_VERSION = 2  # also raised when a method changes what its batches compute
MAGIC = b"gnet checkpoint "
RECORD_HEAD = struct.Struct("<QI")


def _payloads(file: IO[bytes]) -> Iterator[bytes]:
    size = os.fstat(file.fileno()).st_size
    while len(head := file.read(RECORD_HEAD.size)) == RECORD_HEAD.size:
        length, checksum = RECORD_HEAD.unpack(head)
        payload = file.read(min(length, size))
        if not 0 < length == len(payload) or zlib.crc32(payload) != checksum:
            return
        yield payload


def _current(path: Path) -> Path:
    """An older checkpoint stays as it is, and the work goes on in a file beside it."""
    if not path.exists():
        return path
    with path.open("rb") as file:
        header = re.match(MAGIC + rb"(\d+) ", file.readline(200))
        if not header or int(header[1]) >= FORMAT_VERSION:
            return path
        batches = sum(1 for _ in _payloads(file))
    beside = path.with_name(f"{path.name}.v{FORMAT_VERSION}")
    text = (
        f"The checkpoint '{path}' holds {counted(batches, 'result')} of an earlier gnet, whose "
        f"methods have changed, so that work is run again. The file is kept, and the run saves to "
        f"and resumes from '{beside.name}' beside it."
    )
    announce(Note(text, OutputWarning))
    return beside


class Checkpoint:
    def __init__(self, path: FilePath, identity: Any) -> None:
        self.path = _current(writable(path))
        self.finished: dict[int, Any] = {}
        self.failed = False
        digest = hashlib.sha256(archive.to_bytes(identity)).hexdigest()
        self.file = self.path.open("a+b", buffering=0)
        try:
            self._resume(MAGIC + f"{FORMAT_VERSION} {digest}\n".encode())
        except BaseException:
            self.close()
            raise

    def _resume(self, header: bytes) -> None:
        try:
            fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"Another run is using the checkpoint '{self.path}'. Wait, or choose another path."
            ) from None
        except OSError:
            pass  # some cluster file systems have no locks
        self.file.seek(0)
        found = self.file.read(len(header))
        if not header.startswith(found):
            raise InputError(f"'{self.path}' {_mismatch(found)}. Choose another checkpoint path.")
        if found != header:
            self._write(header[len(found) :])
            return
        good = len(header)
        for payload in _payloads(self.file):
            number, result = archive.read(io.BytesIO(payload))
            self.finished[number] = result
            good += RECORD_HEAD.size + len(payload)
        self.file.truncate(good)

    def _write(self, data: bytes) -> None:
        try:
            while data and not self.failed:
                data = data[self.file.write(data) :]
        except OSError as error:
            self.failed = True
            text = (
                f"Cannot write to the checkpoint '{self.path}' ({error.strerror}). The run goes "
                "on, and the batches saved so far stay usable. Free some disk space."
            )
            announce(Note(text, OutputWarning))

    def append(self, number: int, result: Any) -> None:
        payload = archive.to_bytes((number, result))
        self._write(RECORD_HEAD.pack(len(payload), zlib.crc32(payload)) + payload)

    def close(self) -> None:
        self.file.close()


def _mismatch(found: bytes) -> str:
    if not found.startswith(MAGIC):
        return "exists and is not a gnet checkpoint"
    if not found.startswith(MAGIC + f"{FORMAT_VERSION} ".encode()):
        return "is a checkpoint of a newer gnet"
    return "is the checkpoint of a run with other data or settings"
