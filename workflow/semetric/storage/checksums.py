"""A checksum of a whole file, in its last four bytes. HDF5 has none for texts."""

import os
import zlib
from pathlib import Path
from typing import IO

CHECKSUM_BYTES = 4
BLOCK_BYTES = 2**22


def append_checksum(path: Path) -> None:
    with open(path, "r+b") as stream:
        stream.write(_checksum(stream, stream.seek(0, os.SEEK_END)))


def has_right_checksum(stream: IO[bytes]) -> bool:
    return _checksum(stream, stream.seek(0, os.SEEK_END) - CHECKSUM_BYTES) == stream.read()


def _checksum(stream: IO[bytes], length: int) -> bytes:
    """The CRC-32 of the first bytes. The stream is left at their end."""
    stream.seek(0)
    value = 0
    for start in range(0, length, BLOCK_BYTES):
        value = zlib.crc32(stream.read(min(BLOCK_BYTES, length - start)), value)
    return value.to_bytes(CHECKSUM_BYTES, "little")
