"""The samples artifact. A sample is one row of bytes: packed bits, or 255 grey levels."""

import hashlib
import json
from collections import Counter
from functools import cached_property
from itertools import pairwise
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from isal import isal_zlib

from gaitsub.algebra.stacks import LazyStack
from gaitsub.steps.stored_artifact import Reader, Writer
from gaitsub.steps.stored_walks import read_walks, write_walks
from gaitsub.walks.sampled import SampledWalk
from gaitsub.walks.table import Walks

PREVIEW_FRAMES = 8
BUFFER_BYTES = 1 << 19
GZIP = {"compression": "gzip", "compression_opts": 1}


def encode(samples: np.ndarray) -> np.ndarray:
    """Rows of bytes, from boolean samples or from grey levels."""
    flat = samples.reshape(len(samples), prod(samples.shape[1:]))
    return np.packbits(flat, axis=1) if samples.dtype == bool else flat


def decode(rows: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Samples from 0 to 1: uint8 from bits, float32 from grey levels."""
    if rows.shape[1] < prod(shape):
        return np.unpackbits(rows, axis=1, count=prod(shape)).reshape(-1, *shape)
    return np.divide(rows, 255, dtype=np.float32).reshape(-1, *shape)


def decoded(rows: np.ndarray, shape: tuple[int, ...]) -> LazyStack:
    return LazyStack((len(rows), *shape), lambda part: decode(rows[part], shape))


def printable(text: str) -> str:
    """A file name need not be valid Unicode."""
    return text.encode(errors="backslashreplace").decode()


def walk_table(labels: list[dict[str, str]], counts: Any = 0, digests: Any = 0) -> Walks:
    columns = {name: np.array([printable(each[name]) for each in labels]) for name in labels[0]}
    return Walks(columns, np.full(len(labels), counts), np.full(len(labels), digests, np.uint64))


class SamplesWriter:
    """Streams samples to the file, and keeps the account of what was left out."""

    def __init__(self, writer: Writer, labels: list[dict[str, str]], strays: list[tuple[str, str]]) -> None:
        self.writer, self.labels, self.strays = writer, labels, strays
        self.done: list[SampledWalk] = []
        self.counts: list[int] = []
        self.excluded_walks: list[tuple[str, str]] = []
        self.excluded_frames: list[tuple[str, str]] = []
        self._written = self._waiting = 0

    def add(self, walk: SampledWalk) -> None:
        path = self.labels[len(self.done)]["path"]
        self.done.append(walk)
        self.counts.append(len(walk.rows))
        self.excluded_walks += [(path, walk.fault)] if walk.fault else []
        self.excluded_frames += [
            (f"{path}/{name}", reason) for name, reason in walk.faults if reason != walk.fault
        ]
        self._waiting += walk.rows.nbytes
        if self._waiting > BUFFER_BYTES:
            self._flush()

    def _flush(self) -> None:
        used = [walk for walk in self.done[self._written :] if not walk.fault]
        if used:
            self.writer.append("samples", np.concatenate([walk.rows for walk in used]), **GZIP)
        if previews := [walk.aligned for walk in used if walk.aligned is not None]:
            self.writer.append("aligned", np.concatenate(previews), **GZIP)
        for walk in used:
            walk.rows, walk.aligned = walk.rows[:0].copy(), None
        self._written, self._waiting = len(self.done), 0

    def finish(self, **about: Any) -> dict[str, Any]:
        self._flush()
        done, left_out = self.done, self.excluded_walks + self.strays
        walks = walk_table(self.labels, self.counts, np.array([walk.digest for walk in done], np.uint64))
        write_walks(self.writer, walks)
        frames, unused = [walk.frames for walk in done], [len(walk.faults) for walk in done]
        columns = {"frames": frames, "excluded_frames": unused, "period": [walk.period for walk in done]}
        self.writer.put_all("walks", {name: np.array(values) for name, values in columns.items()})
        for name in ("signal", "cuts"):
            self.writer.put(name, np.concatenate([getattr(walk, name) for walk in done], dtype=np.float32))
            self.writer.put(f"walks/{name}", np.array([len(getattr(walk, name)) for walk in done]))
        excluded = [(*each, "walk") for each in left_out] + [
            (*each, "frame") for each in self.excluded_frames
        ]
        self.writer.put(
            "excluded", np.array([list(map(printable, row)) for row in excluded], object).reshape(-1, 3)
        )

        digest = hashlib.sha256(json.dumps([self.labels, about["shape"], about["synthetic"]]).encode())
        digest.update(walks.digests.tobytes())
        used = int(np.count_nonzero(walks.counts))
        about |= {
            "sequences": used,
            "subjects": len(set(walks.subjects[walks.counts > 0])),
            "samples": sum(self.counts),
            "accounting": {
                "walks": _account(used + len(left_out), [reason for _, reason in left_out]),
                "frames": _account(sum(frames), [reason for walk in done for _, reason in walk.faults]),
            },
            "digest": digest.hexdigest(),
        }
        self.writer.describe(about)
        return about


def _account(found: int, reasons: list[str]) -> dict[str, Any]:
    kinds = Counter(reason.partition(" as ")[0] for reason in reasons)
    return {
        "found": found,
        "used": found - len(reasons),
        "excluded": len(reasons),
        "reasons": dict(kinds.most_common()),
    }


class SamplesFile(Reader):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "samples")
        self.shape = tuple(self.about["shape"])

    @cached_property
    def walks(self) -> Walks:
        return read_walks(self)

    def encoded(self, rows: np.ndarray | slice) -> np.ndarray:
        """HDF5 inflates under a lock. ISA-L does it twice as fast, and in every thread at once."""
        rows = np.arange(*rows.indices(self.about["samples"])) if isinstance(rows, slice) else rows
        with self.undamaged(also=isal_zlib.error):
            dataset = self.file["samples"]
            size, width = dataset.chunks
            found, (chunks, places) = np.empty((len(rows), width), np.uint8), np.divmod(rows, size)
            for start, stop in pairwise([*np.flatnonzero(np.diff(chunks, prepend=-1)), len(rows)]):
                inflated = isal_zlib.decompress(
                    dataset.id.read_direct_chunk((chunks[start] * size, 0))[1], bufsize=size * width
                )
                found[start:stop] = np.frombuffer(inflated, np.uint8).reshape(size, width)[places[start:stop]]
        return found

    def load(self, rows: np.ndarray) -> LazyStack:
        """Hold these samples in memory, still packed, for many passes."""
        return decoded(self.encoded(rows), self.shape)

    def stream(self) -> LazyStack:
        """Every sample, read from the file on demand."""
        shape = (self.about["samples"], *self.shape)
        return LazyStack(shape, lambda part: decode(self.encoded(part), self.shape))
