"""The cohort: people who are not enrolled, whose scores show what a walk scores against just anyone."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaitsub.store.artifact import Artifact
from gaitsub.store.writer import Writer
from gaitsub.walks.sketch import GRAIN, SHAPE, sketch_distances
from gaitsub.walks.spans import Spans

LEAST_COHORT = 8  # people: fewer give no usable deviation
GRAIN_RIDGE = 1e-3  # densities that differ by a few per cent are alike, however uniform the cohort


@dataclass(frozen=True, eq=False)
class Cohort:
    """Walks in order of subject. It holds no name and no path.

    Attributes:
        templates: (rows, groups, d), as in a gallery.
        counts: Each walk's number of templates.
        subjects: The digest of each walk's subject.
        digests: The digest of each walk.
        sketches: (walks, SKETCH_SIZE).
        synthetic: Whether the people are synthetic.
    """

    templates: np.ndarray
    counts: np.ndarray
    subjects: np.ndarray
    digests: np.ndarray
    sketches: np.ndarray
    synthetic: bool

    @classmethod
    def read(cls, artifact: Artifact) -> Self | None:
        if "cohort" not in artifact:
            return None
        arrays = artifact.get_all("cohort")
        synthetic = bool(arrays.pop("synthetic"))
        return cls(**arrays, synthetic=synthetic)

    def write(self, writer: Writer) -> None:
        writer.put_all("cohort", vars(self) | {"synthetic": np.array(self.synthetic, np.uint8)})

    @property
    def people(self) -> int:
        return len(np.unique(self.subjects))

    def pick(self, places: np.ndarray) -> Self:
        spans = Spans.end_to_end(self.counts).where(places)
        return replace(
            self,
            templates=self.templates[spans.rows()],
            counts=spans.counts,
            subjects=self.subjects[places],
            digests=self.digests[places],
            sketches=self.sketches[places],
        )

    def without(self, subjects: np.ndarray) -> Self:
        """With nothing of the people whose names have these digests."""
        return self.pick(~np.isin(self.subjects, subjects))

    def like(self, sketches: np.ndarray, walks_each: int) -> Self:
        """Each person's walks that were filmed most like these."""
        distances = sketch_distances(sketches[:, SHAPE], self.sketches[:, SHAPE])
        chosen = []
        for subject in np.unique(self.subjects):
            own = np.flatnonzero(self.subjects == subject)
            votes = np.bincount(distances[:, own].argmin(axis=1), minlength=len(own))
            best_first = np.lexsort([distances[:, own].min(axis=0), -votes])
            chosen.append(own[best_first[:walks_each]])
        return self.pick(np.sort(np.concatenate(chosen)))

    def shape_novelty(self, sketches: np.ndarray) -> float:
        """How far these walks lie from the cohort's nearest. Its own, each without its person, give 1."""
        ours = self.sketches[:, SHAPE]
        between = sketch_distances(ours, ours)
        between[self.subjects[:, None] == self.subjects] = np.inf
        nearest = sketch_distances(sketches[:, SHAPE], ours).min(axis=1)
        return _ratio_of_medians(nearest, between.min(axis=1))

    def grain_novelty(self, sketches: np.ndarray) -> float:
        """The Mahalanobis distance of these walks' grain from the cohort's. Its own walks give 1."""
        ours = self.sketches[:, GRAIN].astype(float)
        middle = np.median(ours, axis=0)
        variances, axes = np.linalg.eigh(np.cov(ours.T))
        whitening = axes / np.sqrt(variances + GRAIN_RIDGE)

        def distances(grains: np.ndarray) -> np.ndarray:
            return np.linalg.norm((grains - middle) @ whitening, axis=1)

        return _ratio_of_medians(distances(sketches[:, GRAIN]), distances(ours))


def _ratio_of_medians(theirs: np.ndarray, ours: np.ndarray) -> float:
    return float(np.median(theirs) / max(np.median(ours), np.finfo(np.float32).tiny))
