"""The seal at the start of an artifact: its kind, and a checksum of that word and of every byte that follows.

It lies in HDF5's user block, which other readers pass over. HDF5's own checksums leave out text, and
its library can crash on a damaged file, so the seal is checked before HDF5 sees anything.
"""

import re
from typing import BinaryIO

from isal import isal_zlib

SEAL_BYTES = 512
READ_BYTES = 1 << 20


def make_seal(file: BinaryIO, kind: str) -> bytes:
    """The seal that the file's present content should have."""
    file.seek(SEAL_BYTES)
    checksum = isal_zlib.crc32(kind.encode())
    while block := file.read(READ_BYTES):
        checksum = isal_zlib.crc32(block, checksum)
    line = f"gaitsub {kind} size {file.tell()} crc32 {checksum:08x}\n"
    return line.encode().ljust(SEAL_BYTES, b"\0")


def read_seal(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read(SEAL_BYTES)


def sealed_kind(seal: bytes) -> str | None:
    """None if these bytes are not a seal."""
    found = re.match(rb"gaitsub ([a-z]+) size \d+ crc32 ", seal)
    return found[1].decode() if found else None
