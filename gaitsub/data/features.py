"""Projected samples, with the labels of their walks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from gaitsub.algebra.stacks import Stack, blocks, take
from gaitsub.data.provenance import FeaturesProvenance
from gaitsub.data.rows import PathName, WalkRows
from gaitsub.store.artifact import Artifact
from gaitsub.store.walks import read_walks, write_walks
from gaitsub.store.writer import Writer, writing
from gaitsub.walks.spans import Spans


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Features(WalkRows):
    """What `project` gives: features (n, groups, d), best first within each group.

    They are indexed, labelled and split as `Samples` are.

    Attributes:
        weights: Each feature's weight in the cosine distance, (groups, d), if the method has any.
        trained: Which walks trained the model.
    """

    provenance: FeaturesProvenance
    rows: Stack
    weights: np.ndarray | None
    trained: np.ndarray

    @classmethod
    def read(cls, artifact: Artifact, name: str | None = None) -> Self:
        with artifact.opened():
            return cls(
                name=name or str(artifact.path),
                provenance=artifact.provenance(FeaturesProvenance),
                walks=read_walks(artifact),
                excluded=artifact.lazy("excluded"),
                artifact=artifact,
                rows=artifact.lazy("features"),
                weights=artifact.get("weights") if "weights" in artifact else None,
                trained=artifact.get("walks/trained") > 0,
            )

    def save(self, path: PathName) -> None:
        if self.artifact:
            self.artifact.copy_to(Path(path))
            return
        with writing("features", Path(path)) as writer:
            self.write(writer, (self.rows[part] for part in blocks(self.rows)))

    def write(self, writer: Writer, feature_blocks: Iterable[np.ndarray]) -> None:
        """The features come as blocks, so that `project` need never hold them all."""
        writer.fill("features", len(self), feature_blocks)
        if self.weights is not None:
            writer.put("weights", self.weights)
        write_walks(writer, self.walks)
        writer.put("walks/trained", self.trained.astype(np.uint8))
        writer.put("excluded", self.excluded[:])
        writer.describe(self.provenance)

    def stack(self) -> Stack:
        return self.rows

    def pick(self, spans: Spans) -> Self:
        rows = spans.rows()
        used = int(np.count_nonzero(spans.counts))
        return replace(
            self,
            provenance=msgspec.structs.replace(self.provenance, sequences=used, samples=len(rows)),
            walks=self.walks.pick(spans),
            artifact=None,
            rows=take(self.rows, rows),
            trained=self.trained[spans.walks],
        )

    def __repr__(self) -> str:
        groups, size = self.provenance.shape
        return (
            f"{self.provenance.method} features of {self.provenance.sequences:,} walks: "
            f"{len(self):,} rows of {groups} x {size}"
        )
