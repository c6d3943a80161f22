"""Write an artifact, to its place or to a temporary file that lasts as long as the object that reads it."""

import io
import json
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import h5py
import msgspec
import numpy as np
from isal import isal_zlib

from gaitsub import __version__
from gaitsub.store.artifact import Artifact, check_artifact_output
from gaitsub.store.atomic import replacing, temporary_folder
from gaitsub.store.migrations import FORMAT_VERSION
from gaitsub.store.seal import SEAL_BYTES, make_seal

CHUNK_BYTES = 1 << 17
# The oldest HDF5 format that checks its own headers, so that old readers, such as MATLAB's, still work.
HDF5_FORMAT = ("v108", "v108")


class _PatientFile(io.FileIO):
    """HDF5 may crash while closing a file that it failed to write, so the failure waits here instead."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        unwritten = memoryview(data).cast("B")
        size = len(unwritten)
        try:
            while len(unwritten) and not self.failure:
                unwritten = unwritten[super().write(unwritten) :]
        except OSError as error:
            self.failure = error
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
            return 0

    def raise_failure(self) -> None:
        if self.failure:
            raise self.failure


class _GrowingDataset:
    """Gzip chunks, which any HDF5 reader can open. ISA-L deflates them several times faster than HDF5."""

    def __init__(self, file: h5py.File, name: str, width: int) -> None:
        self._chunk = np.empty((max(1, CHUNK_BYTES // width), width), np.uint8)
        self._filled = 0
        self._written = 0
        self._dataset = file.create_dataset(
            name, (0, width), np.uint8, maxshape=(None, width), chunks=self._chunk.shape, compression=1
        )

    def append(self, rows: np.ndarray) -> None:
        while len(rows):
            fitting = rows[: len(self._chunk) - self._filled]
            self._chunk[self._filled : self._filled + len(fitting)] = fitting
            self._filled += len(fitting)
            rows = rows[len(fitting) :]
            if self._filled == len(self._chunk):
                self.write_chunk()

    def write_chunk(self) -> None:
        """Only the last chunk may be written before it is full."""
        if not self._filled:
            return
        self._chunk[self._filled :] = 0
        self._dataset.resize(self._written + self._filled, 0)
        self._dataset.id.write_direct_chunk((self._written, 0), isal_zlib.compress(self._chunk.data))
        self._written += self._filled
        self._filled = 0


class Writer:
    """An artifact being written. Once `writing` has ended, `artifact` reads it."""

    artifact: Artifact

    def __init__(self, file: h5py.File, raw: _PatientFile) -> None:
        self._file = file
        self._raw = raw
        self._growing: dict[str, _GrowingDataset] = {}

    def describe(self, provenance: msgspec.Struct) -> None:
        self._file.attrs["about"] = json.dumps(msgspec.to_builtins(provenance))

    def put(self, name: str, array: np.ndarray) -> None:
        if array.dtype.kind in "UO":
            self._file.create_dataset(name, data=array.astype(object), dtype=h5py.string_dtype())
        else:
            self._file.create_dataset(name, data=array)
        self._raw.raise_failure()

    def put_all(self, group: str, arrays: dict[str, np.ndarray]) -> None:
        for name, array in arrays.items():
            self.put(f"{group}/{name}", array)

    def fill(self, name: str, count: int, blocks: Iterable[np.ndarray]) -> None:
        """A dataset of `count` rows, from blocks of them."""
        start = 0
        for block in blocks:
            if not start:
                dataset = self._file.create_dataset(name, (count, *block.shape[1:]), block.dtype)
            dataset[start : start + len(block)] = block
            start += len(block)
            self._raw.raise_failure()  # now, and not at the end of a long job

    def append(self, name: str, rows: np.ndarray) -> None:
        """Add rows of bytes (n, width) to a compressed dataset whose length is not known beforehand."""
        if name not in self._growing:
            self._growing[name] = _GrowingDataset(self._file, name, rows.shape[1])
        self._growing[name].append(rows)
        self._raw.raise_failure()

    def flush(self) -> None:
        for each in self._growing.values():
            each.write_chunk()


@contextmanager
def writing(kind: str, path: Path | None) -> Iterator[Writer]:
    """The file appears at `path` only when it is whole. With no path it is temporary."""
    with ExitStack() as temporary:
        if path is None:
            path = temporary.enter_context(temporary_folder()) / f"{kind}.h5"
        check_artifact_output(path, kind)
        with replacing(path) as unfinished, _PatientFile(unfinished, "w+") as raw:
            try:
                with h5py.File(raw, "w", libver=HDF5_FORMAT, userblock_size=SEAL_BYTES) as file:
                    writer = Writer(file, raw)
                    yield writer
                    writer.flush()
                    file.attrs.update(kind=kind, format_version=FORMAT_VERSION, gaitsub_version=__version__)
                seal = make_seal(raw, kind)
                raw.seek(0)
                raw.write(seal)
            finally:
                raw.raise_failure()
        writer.artifact = Artifact(path, seal)
        weakref.finalize(writer.artifact, temporary.pop_all().close)
