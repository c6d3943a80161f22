"""Half cycles or average silhouettes, with the labels of their walks."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from gaitsub.algebra.stacks import LazyStack, Stack, take
from gaitsub.data.provenance import Direction, SamplesProvenance
from gaitsub.data.rows import PathName, WalkRows
from gaitsub.data.samples_file import SamplesWriter, read_doubts, read_trace
from gaitsub.data.summary import samples_summary
from gaitsub.digests import sha256
from gaitsub.store.artifact import Artifact
from gaitsub.store.walks import read_walks
from gaitsub.store.writer import writing
from gaitsub.walks.packing import mirror, unpacked
from gaitsub.walks.sampled import SampledWalk
from gaitsub.walks.spans import Spans
from gaitsub.walks.table import Walks


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Samples(WalkRows):
    """What `preprocess` gives: samples (n, height, width[, frames]), with the walker 1 and the background 0.

    `array()` gives them all, and indexing gives some. `subjects`, `labels` and `walk_numbers` have an
    entry for each sample. `split()` and `select()` give parts, which are `Samples` too.

    Attributes:
        packed: One row of bytes for each sample.
        turned: Which samples were mirrored on the evidence of the gait alone.
        doubted: The `doubts` of samples that are not a whole file.
        file: The one that they are read from, also if they are only a part of it.
    """

    provenance: SamplesProvenance
    packed: Stack
    turned: np.ndarray
    doubted: dict[str, str] = field(default_factory=dict)
    file: Path | None = None

    @classmethod
    def read(cls, artifact: Artifact, name: str | None = None) -> Self:
        with artifact.opened():
            walks = read_walks(artifact)
            turned = artifact.get("turned") if "turned" in artifact else np.zeros(walks.counts.sum())
            return cls(
                name=name or str(artifact.path),
                provenance=artifact.provenance(SamplesProvenance),
                walks=walks,
                excluded=artifact.lazy("excluded"),
                artifact=artifact,
                packed=artifact.lazy("samples"),
                turned=turned.astype(bool),
                file=artifact.path.absolute(),
            )

    @classmethod
    def of(cls, provenance: SamplesProvenance, walks: Walks, packed: np.ndarray) -> Self:
        """Samples that are in no file."""
        return cls(
            name=provenance.source,
            provenance=provenance,
            walks=walks,
            excluded=np.zeros((0, 3), str),
            packed=packed,
            turned=np.zeros(len(packed), bool),
        )

    def save(self, path: PathName) -> None:
        if self.artifact:
            self.artifact.copy_to(Path(path))
            return
        with writing("samples", Path(path)) as writer:
            samples = SamplesWriter(writer, self.provenance, self.walks)
            for number in range(len(self.walks)):
                samples.add(self.walk(number))
            samples.finish()

    def stack(self) -> LazyStack:
        return unpacked(self.packed, self.provenance.shape)

    def pick(self, spans: Spans) -> Self:
        rows = spans.rows()
        walks = self.walks.pick(spans)
        digest = sha256(self.provenance.digest.encode() + rows.astype(np.int64).tobytes())
        provenance = msgspec.structs.replace(
            self.provenance,
            sequences=int(np.count_nonzero(walks.counts)),
            subjects=len(set(walks.subjects[walks.counts > 0])),
            samples=len(rows),
            digest=digest.hexdigest(),
        )
        return replace(
            self,
            provenance=provenance,
            walks=walks,
            artifact=None,
            packed=take(self.packed, rows),
            turned=self.turned[rows],
            doubted=self.doubts,
        )

    def in_memory(self) -> Self:
        """The same samples, still packed, for work that passes over them many times."""
        return replace(self, packed=self.packed[:], excluded=np.zeros((0, 3), str), artifact=None)

    def facing(self, direction: Direction) -> Self:
        """The samples as a model or gallery with this rule of direction has always seen them."""
        if direction == "gait" or not self.turned.any():
            return self

        def as_filmed(part: slice | np.ndarray) -> np.ndarray:
            rows = self.packed[part].copy()
            turned = self.turned[part]
            rows[turned] = mirror(rows[turned], self.provenance.shape)
            return rows

        return replace(
            self,
            provenance=msgspec.structs.replace(self.provenance, direction=direction),
            artifact=None,
            packed=LazyStack(self.packed.shape, as_filmed),
            turned=np.zeros_like(self.turned),
        )

    def walk(self, number: int) -> SampledWalk:
        """One walk's samples and, where the file is at hand, what happened on the way to them."""
        rows = self.walks.spans(np.array([number])).rows()
        trace = read_trace(self.artifact, self.walks, number) if self.artifact else SampledWalk()
        fault = "" if len(rows) else trace.fault or "lost in preprocessing"
        return replace(
            trace,
            rows=self.packed[rows],
            turned=self.turned[rows],
            fault=fault,
            doubt=trace.doubt or self.doubted.get(self.walks.paths[number], ""),
            period=float(self.walks.periods[number]),
            digest=int(self.walks.digests[number]),
        )

    @property
    def doubts(self) -> dict[str, str]:
        """The path of each walk that was used but may not show a whole walker, and why."""
        if self.artifact:
            return read_doubts(self.artifact)
        paths = set(self.walks.paths.tolist()) if self.doubted else set()
        return {path: why for path, why in self.doubted.items() if path in paths}

    def __repr__(self) -> str:
        return samples_summary(self.provenance)
