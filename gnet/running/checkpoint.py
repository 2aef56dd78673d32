"""A checkpoint is one file that only grows: a header line, then a record for each batch.

The header holds the format version and a hash of the data and settings. A record is a length,
a CRC-32 and that many bytes in the format of `gnet.storage`. Reading stops at the first record
that is not whole, so a kill or a full disk costs only the batch being written.
"""

import fcntl
import hashlib
import io
import os
import struct
import warnings
import zlib
from typing import Any

from gnet import storage
from gnet._types import FilePath
from gnet.atomic import writable
from gnet.errors import GnetWarning, InputError

FORMAT_VERSION = 1
MAGIC = b"gnet checkpoint "
RECORD_HEAD = struct.Struct("<QI")


class Checkpoint:
    def __init__(self, path: FilePath, identity: Any) -> None:
        self.path = path
        self.finished: dict[int, Any] = {}
        self.failed = False
        digest = hashlib.sha256(storage.to_bytes(identity)).hexdigest()
        self.file = writable(path).open("a+b", buffering=0)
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
        good, size = len(header), os.fstat(self.file.fileno()).st_size
        while good + RECORD_HEAD.size <= size:
            length, checksum = RECORD_HEAD.unpack(self.file.read(RECORD_HEAD.size))
            payload = self.file.read(min(length, size - good))
            if not 0 < length == len(payload) or zlib.crc32(payload) != checksum:
                break
            number, result = storage.load(io.BytesIO(payload))
            self.finished[number] = result
            good += RECORD_HEAD.size + length
        self.file.truncate(good)

    def _write(self, data: bytes) -> None:
        try:
            while data and not self.failed:
                data = data[self.file.write(data) :]
        except OSError as error:
            self.failed = True
            warnings.warn(
                f"Cannot write to the checkpoint '{self.path}' ({error.strerror}). The run goes "
                "on, and the batches saved so far stay usable. Free some disk space.",
                GnetWarning,
                stacklevel=2,
            )

    def append(self, number: int, result: Any) -> None:
        payload = storage.to_bytes((number, result))
        self._write(RECORD_HEAD.pack(len(payload), zlib.crc32(payload)) + payload)

    def close(self) -> None:
        self.file.close()


def _mismatch(found: bytes) -> str:
    if not found.startswith(MAGIC):
        return "exists and is not a gnet checkpoint"
    if not found.startswith(MAGIC + f"{FORMAT_VERSION} ".encode()):
        return "is a checkpoint of a newer gnet"
    return "is the checkpoint of a run with other data or settings"
