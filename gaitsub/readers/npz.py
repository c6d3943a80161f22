"""The arrays of a NumPy .npz file. Nothing is ever unpickled, and a large array is read on demand."""

import shutil
import struct
import tempfile
import threading
import weakref
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from gaitsub import limits
from gaitsub.algebra.stacks import LazyStack, Stack
from gaitsub.errors import DataError
from gaitsub.store.atomic import temporary_place

HELD_BYTES = 512 << 20  # a larger array stays on disk
PIECE_BYTES = 1 << 18
LOCAL_HEADER = struct.Struct("<26xHH")  # of a zip member; it ends with the lengths of two fields that follow
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, SyntaxError, RuntimeError)


class PickledArrayError(DataError):
    """An array of Python objects, which could run code if it were read."""


class _Header(NamedTuple):
    shape: tuple[int, ...]
    fortran_order: bool
    dtype: np.dtype

    @property
    def size(self) -> int:
        """In bytes."""
        return prod(self.shape) * self.dtype.itemsize

    @property
    def order(self) -> Any:
        return "F" if self.fortran_order else "C"


def is_npz(path: Path) -> bool:
    """A lone .npy array counts, so that it is told what it lacks."""
    return path.suffix.lower() in (".npz", ".npy") or (path.is_file() and _begins_like_zip(path))


def _begins_like_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PK\3\4"


class Npz(Mapping[str, Stack]):
    """Each array is read when it is asked for, and the file is not kept open."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() == ".npy":
            raise DataError(
                "one array has no labels; save them too: np.savez(file, features=..., subject=...)"
            )
        self._path = path
        with self._opened() as archive:
            self._names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, name: str) -> Stack:
        with self._opened() as archive, archive.open(f"{name}.npy") as member:
            entry = archive.getinfo(member.name)
            header = _read_header(member)
            if header.dtype.hasobject:
                raise PickledArrayError(
                    f"{name} holds Python objects, which are never unpickled; save it as a plain array, "
                    f"with np.array({name}, dtype=str) for text"
                )
            limits.enforce(name, header.size, limits.ARCHIVE_BYTES, "bytes")
            if member.tell() + header.size != entry.file_size:
                raise zipfile.BadZipFile
            if header.size <= HELD_BYTES:
                return _whole(member, header)
            if entry.compress_type != zipfile.ZIP_STORED:
                return _unpacked(member, header)
            offset = self._start_of(entry) + member.tell()
            while member.read(PIECE_BYTES):  # reading to the end verifies the checksum
                pass
        return self._in_place(offset, header)

    @contextmanager
    def _opened(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self._path) as archive:
                yield archive
        except DataError:
            raise
        except DAMAGE:
            raise DataError(
                "not an .npz file, or truncated or damaged; save it again with np.savez"
            ) from None

    def _start_of(self, entry: zipfile.ZipInfo) -> int:
        with self._path.open("rb") as file:
            file.seek(entry.header_offset)
            field_lengths = LOCAL_HEADER.unpack(file.read(LOCAL_HEADER.size))
        return entry.header_offset + LOCAL_HEADER.size + sum(field_lengths)

    def _in_place(self, offset: int, header: _Header) -> LazyStack:
        path = self._path.absolute()
        version = _version(path)

        def read(rows: slice | np.ndarray) -> np.ndarray:
            if _version(path) != version:
                raise DataError(f"{self._path}: has changed since it was opened; open it again")
            return _mapped_rows(path, offset, header, rows)

        return LazyStack(header.shape, read)


def _version(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _read_header(member: IO[bytes]) -> _Header:
    major, _ = npy.read_magic(member)
    read = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
    return _Header(*read(member))


def _whole(member: IO[bytes], header: _Header) -> np.ndarray:
    content = np.empty(header.size, np.uint8)
    for start in range(0, header.size, PIECE_BYTES):
        content[start : start + PIECE_BYTES] = np.frombuffer(member.read(PIECE_BYTES), np.uint8)
    return np.ndarray(header.shape, header.dtype, content, order=header.order)


def _unpacked(member: IO[bytes], header: _Header) -> LazyStack:
    """A compressed array can be read only from its start, so it is unpacked into a nameless file."""
    file = tempfile.TemporaryFile(dir=temporary_place())  # noqa: SIM115
    lock = threading.Lock()  # mapping a file moves its position

    def read(rows: slice | np.ndarray) -> np.ndarray:
        with lock:
            return _mapped_rows(file, 0, header, rows)

    weakref.finalize(read, file.close)
    shutil.copyfileobj(member, file, PIECE_BYTES)
    file.flush()
    return LazyStack(header.shape, read)


def _mapped_rows(file: Any, offset: int, header: _Header, rows: slice | np.ndarray) -> np.ndarray:
    """The file is mapped anew for each read, or every page that was touched would stay in memory."""
    return np.array(np.memmap(file, header.dtype, "r", offset, header.shape, header.order)[rows])
