"""What every artifact shares: its kind, format version and provenance. docs/format.md has the layout."""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from gaitsub import __version__
from gaitsub.errors import DataError
from gaitsub.store.atomic import check_output, replacing

FORMAT_VERSION = 1
MADE_BY = {"samples": "preprocess", "model": "train", "features": "project", "gallery": "enroll"}


class _PatientFile(io.FileIO):
    """HDF5 may crash while closing a file that it failed to write, so the failure waits here instead."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        view = memoryview(data).cast("B")
        size = len(view)
        try:
            while len(view) and not self.failure:
                view = view[super().write(view) :]
        except OSError as error:
            self.failure = error
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
            return 0


class Writer:
    """An artifact being written."""

    def __init__(self, file: h5py.File, raw: _PatientFile) -> None:
        self.file, self._raw = file, raw

    def check(self) -> None:
        """Raise a failed write now, not at the end of a long job."""
        if self._raw.failure:
            raise self._raw.failure

    def describe(self, about: dict[str, Any]) -> None:
        self.file.attrs["about"] = json.dumps(about)

    def put(self, name: str, array: np.ndarray) -> None:
        if array.dtype.kind in "UO":
            self.file.create_dataset(name, data=array.astype(object), dtype=h5py.string_dtype())
        else:
            self.file.create_dataset(name, data=array, fletcher32=bool(array.ndim and array.size))
        self.check()

    def put_all(self, group: str, arrays: dict[str, np.ndarray]) -> None:
        for name, array in arrays.items():
            self.put(f"{group}/{name}", array)

    def fill(self, name: str, count: int, blocks: Iterable[np.ndarray]) -> None:
        """A plain array of `count` rows, from blocks of them."""
        start = 0
        for block in blocks:
            if not start:
                dataset = self.file.create_dataset(name, (count, *block.shape[1:]), block.dtype)
            dataset[start : start + len(block)] = block
            start += len(block)
            self.check()

    def append(self, name: str, rows: np.ndarray, **filters: Any) -> None:
        if name not in self.file:
            shape, chunk = rows.shape[1:], max(1, (1 << 17) // rows[0].nbytes)
            self.file.create_dataset(
                name, (0, *shape), rows.dtype, maxshape=(None, *shape), chunks=(chunk, *shape), **filters
            )
        dataset = self.file[name]
        dataset.resize(len(dataset) + len(rows), 0)
        dataset[-len(rows) :] = rows
        self.check()


def kind_of(path: Path) -> str | None:
    try:
        with h5py.File(path, locking=False) as file:
            return str(file.attrs["kind"]) if "gaitsub_version" in file.attrs else None
    except (OSError, KeyError):
        return None


def check_artifact_output(path: Path, kind: str, inputs: Iterable[Path]) -> None:
    check_output(path, inputs, lambda old: kind_of(old) == kind, f"a whole {kind} file")


@contextmanager
def writing(path: Path, kind: str, inputs: Iterable[Path] = ()) -> Iterator[Writer]:
    check_artifact_output(path, kind, inputs)
    with replacing(path) as partial, _PatientFile(partial, "w+") as raw:
        try:
            with h5py.File(raw, "w") as file:
                yield Writer(file, raw)
                file.attrs.update(kind=kind, format_version=FORMAT_VERSION, gaitsub_version=__version__)
        finally:
            if raw.failure:
                raise raw.failure


class Reader:
    """An open artifact. Artifacts are replaced, never changed, so it needs no lock."""

    def __init__(self, path: Path, *kinds: str) -> None:
        self.path = path
        path.open("rb").close()  # a missing or forbidden file gets the system's own words
        with self.undamaged("not a gaitsub artifact, or truncated"):
            self.file = h5py.File(path, locking=False)
            self.kind, self.version = str(self.file.attrs["kind"]), int(self.file.attrs["format_version"])
        if self.version > FORMAT_VERSION:
            raise DataError(
                f"{path}: format version {self.version} is newer than this gaitsub reads; upgrade gaitsub"
            )
        if self.kind not in (kinds or MADE_BY):
            wanted = " or ".join(f"a {kind} file from `gaitsub {MADE_BY[kind]}`" for kind in kinds or MADE_BY)
            raise DataError(f"{path}: this is a {self.kind} file; expected {wanted}")
        with self.undamaged():
            self.about: dict[str, Any] = json.loads(self.file.attrs["about"])

    @contextmanager
    def undamaged(self, cause: str = "damaged", also: Any = OSError) -> Iterator[None]:
        try:
            yield
        except (OSError, KeyError, RuntimeError, ValueError, also):
            raise DataError(f"{self.path}: {cause}; make it again") from None

    def __contains__(self, name: str) -> bool:
        return name in self.file

    def get(self, name: str, part: Any = ()) -> np.ndarray:
        with self.undamaged():
            dataset = self.file[name]
            if dataset.dtype.kind == "O":
                return np.asarray(dataset.asstr()[part], str)
            return np.asarray(dataset[part])

    def names(self, group: str) -> list[str]:
        names: list[str] = []
        with self.undamaged():
            self.file[group].visititems(
                lambda name, item: names.append(name) if hasattr(item, "shape") else None
            )
        return names

    def get_all(self, group: str) -> dict[str, np.ndarray]:
        return {name: self.get(f"{group}/{name}") for name in self.names(group)}

    def rows(self, name: str, rows: np.ndarray | slice) -> np.ndarray:
        """Rows in any order, read as few consecutive stretches."""
        if isinstance(rows, slice):
            return self.get(name, rows)
        with self.undamaged():
            dataset = self.file[name]
            found = np.empty((len(rows), *dataset.shape[1:]), dataset.dtype)
            starts = np.flatnonzero(np.diff(rows, prepend=-2) != 1)
            for start, stop in zip(starts, [*starts[1:], len(rows)], strict=False):
                for first in range(start, stop, 1024):  # short reads keep Ctrl-C prompt
                    last = min(first + 1024, stop)
                    found[first:last] = dataset[rows[first] : rows[last - 1] + 1]
        return found
