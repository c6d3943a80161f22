"""The cohort: people who are not enrolled, whose scores show what a walk scores against just anyone."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from gaitsub.store.artifact import Artifact
from gaitsub.store.writer import Writer
from gaitsub.walks.sketch import GRAIN, LEGS, SHAPE, sketch_distances
from gaitsub.walks.spans import Spans

LEAST_COHORT = 8  # people: fewer give no usable deviation
VIEW_KERNEL_WIDTH = 0.15
VIEW_RIDGE = 0.1
GRAIN_RIDGE = 1e-3  # densities that differ by a few per cent are alike, however uniform the cohort


@dataclass(frozen=True, eq=False)
class Cohort:
    """Walks in order of subject. It holds no name and no path.

    Attributes:
        templates: (rows, groups, d), as in a gallery. The built-in model's cohort has none.
        counts: Each walk's number of templates.
        subjects: The digest of each walk's subject.
        digests: The digest of each walk.
        sketches: (walks, SKETCH_SIZE).
        views: Each walk's view in degrees, or NaN.
        synthetic: Whether the people are synthetic.
    """

    templates: np.ndarray
    counts: np.ndarray
    subjects: np.ndarray
    digests: np.ndarray
    sketches: np.ndarray
    views: np.ndarray
    synthetic: bool

    @classmethod
    def read(cls, artifact: Artifact) -> Self | None:
        if "cohort" not in artifact:
            return None
        arrays = artifact.get_all("cohort")
        synthetic = bool(arrays.pop("synthetic"))
        return cls(**arrays, synthetic=synthetic)

    def write(self, writer: Writer) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        writer.put_all("cohort", arrays | {"synthetic": np.array(self.synthetic, np.uint8)})

    @property
    def people(self) -> int:
        return len(np.unique(self.subjects))

    @property
    def has_templates(self) -> bool:
        return len(self.templates) > 0

    def pick(self, places: np.ndarray) -> Self:
        spans = Spans.end_to_end(self.counts).where(places)
        return replace(
            self,
            templates=self.templates[spans.rows()],
            counts=spans.counts,
            subjects=self.subjects[places],
            digests=self.digests[places],
            sketches=self.sketches[places],
            views=self.views[places],
        )

    def without(self, subjects: np.ndarray) -> Self:
        """With nothing of the people whose names have these digests."""
        leaving = np.isin(self.subjects, subjects)
        return self.pick(~leaving) if leaving.any() else self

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

    def estimate_views(self, sketches: np.ndarray) -> np.ndarray:
        """In degrees, by kernel ridge regression from the legs, which bags and coats leave alone."""
        mean = self.views.mean()
        return _legs_kernel(sketches, self.sketches) @ self._view_weights + mean

    @cached_property
    def _view_weights(self) -> np.ndarray:
        kernel = _legs_kernel(self.sketches, self.sketches)
        return np.linalg.solve(kernel + VIEW_RIDGE * np.eye(len(kernel)), self.views - self.views.mean())

    def shape_novelty(self, sketches: np.ndarray) -> float:
        """How far these walks lie from the cohort's nearest. Its own, each without its person, give 1."""
        nearest = sketch_distances(sketches[:, SHAPE], self.sketches[:, SHAPE]).min(axis=1)
        return _ratio_of_medians(nearest, self._nearest_others)

    @cached_property
    def _nearest_others(self) -> np.ndarray:
        between = sketch_distances(self.sketches[:, SHAPE], self.sketches[:, SHAPE])
        between[self.subjects[:, None] == self.subjects] = np.inf
        return between.min(axis=1)

    def grain_novelty(self, sketches: np.ndarray) -> float:
        """The Mahalanobis distance of these walks' grain from the cohort's. Its own walks give 1."""
        ours = self.sketches[:, GRAIN].astype(float)
        middle = np.median(ours, axis=0)
        variances, axes = np.linalg.eigh(np.cov(ours.T))
        whitening = axes / np.sqrt(variances + GRAIN_RIDGE)

        def distances(grains: np.ndarray) -> np.ndarray:
            return np.linalg.norm((grains - middle) @ whitening, axis=1)

        return _ratio_of_medians(distances(sketches[:, GRAIN]), distances(ours))


def _legs_kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.exp(-((sketch_distances(first[:, LEGS], second[:, LEGS]) / VIEW_KERNEL_WIDTH) ** 2))


def _ratio_of_medians(theirs: np.ndarray, ours: np.ndarray) -> float:
    return float(np.median(theirs) / max(np.median(ours), np.finfo(np.float32).tiny))
