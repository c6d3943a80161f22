"""The cohort: people who are not enrolled, whose scores show what a walk scores against just anyone."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from math import ceil
from typing import Self

import numpy as np

from gaitsub.algebra.eigen import squared_lengths, unit
from gaitsub.algebra.stacks import floating
from gaitsub.store.artifact import Artifact
from gaitsub.store.writer import Writer
from gaitsub.walks.sketch import GRAIN, LEGS, OUTLINE, SHAPE, sketch_distances
from gaitsub.walks.spans import Spans

LEAST_COHORT = 8  # people: fewer give no usable deviation
VIEW_KERNEL_WIDTH = 0.15
VIEW_RIDGE = 0.1
VIEWS_AT_ONCE = 1024
NEAREST_SHARE = 0.1
REMOTENESS_FOLDS = 4
# Added to each variance, so that a very uniform cohort does not find everything new.
OUTLINE_RIDGE = 2e-4
GRAIN_RIDGE = 1e-3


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
        drift_axes: (axes, groups * d), along which other cameras move the features, if they were measured.
    """

    templates: np.ndarray
    counts: np.ndarray
    subjects: np.ndarray
    digests: np.ndarray
    sketches: np.ndarray
    views: np.ndarray
    synthetic: bool
    drift_axes: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float16))

    @classmethod
    def read(cls, artifact: Artifact) -> Self | None:
        if "cohort" not in artifact:
            return None
        arrays = artifact.get_all("cohort")
        synthetic = bool(arrays.pop("synthetic"))
        return cls(**arrays, synthetic=synthetic)

    def write(self, writer: Writer) -> None:
        arrays = {each.name: getattr(self, each.name) for each in fields(self)}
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
        blocks = np.split(sketches, range(VIEWS_AT_ONCE, len(sketches), VIEWS_AT_ONCE))
        offsets = [self._legs_kernel(block) @ self._view_weights for block in blocks]
        return np.concatenate(offsets) + self.views.mean()

    @cached_property
    def _view_weights(self) -> np.ndarray:
        kernel = self._legs_kernel(self.sketches)
        ridge = VIEW_RIDGE * np.eye(len(kernel))
        return np.linalg.solve(kernel + ridge, self.views - self.views.mean()).astype(np.float32)

    def _legs_kernel(self, sketches: np.ndarray) -> np.ndarray:
        """exp(-(distance / width)^2) to each of the cohort's walks, in place because it can be large."""
        ours = _scaled_legs(self.sketches)
        theirs = _scaled_legs(sketches)
        exponents = 2 * theirs @ ours.T
        exponents -= np.sum(ours**2, axis=1)
        exponents -= np.sum(theirs**2, axis=1, keepdims=True)
        return np.exp(exponents, out=exponents)

    def drift(self, templates: np.ndarray) -> float:
        """The mean share of the squared length of templates (n, groups, d) that lies along the drift axes."""
        return float(squared_lengths(_directions(templates) @ floating(self.drift_axes).T).mean())

    def resemblance(self, templates: np.ndarray) -> float:
        """Their mean cosine to the nearest of its own. Another camera takes a walk away from everyone."""
        cosines = np.sort(_directions(templates) @ _directions(self.templates).T)
        return float(cosines[:, -ceil(NEAREST_SHARE * len(self.templates)) :].mean())

    def remoteness(self, sketches: np.ndarray) -> float:
        """How unlike the cohort's these walks' masks are, in outline or in grain. Its own walks give 1."""
        outline = self._relative_distance(sketches, OUTLINE, OUTLINE_RIDGE)
        grain = self._relative_distance(sketches, GRAIN, GRAIN_RIDGE)
        return max(outline, grain**0.5)  # the grain has few values, and so varies far more by chance

    def _relative_distance(self, sketches: np.ndarray, part: slice, ridge: float) -> float:
        """Their median Mahalanobis distance from some of the members, over that of the other members."""
        members = self.sketches[:, part].astype(float)
        folds = np.unique(self.subjects, return_inverse=True)[1] % REMOTENESS_FOLDS
        theirs = []
        ours = []
        for fold in range(REMOTENESS_FOLDS):
            known = members[folds != fold]
            covariance = np.cov(known.T) + ridge * np.eye(known.shape[1])
            offsets = np.concatenate([sketches[:, part], members[folds == fold]]) - known.mean(axis=0)
            distances = np.sqrt(np.sum(offsets.T * np.linalg.solve(covariance, offsets.T), axis=0))
            theirs.append(distances[: len(sketches)])
            ours.append(distances[len(sketches) :])
        return float(np.median(theirs) / max(np.median(np.concatenate(ours)), np.finfo(np.float32).tiny))


def _directions(templates: np.ndarray) -> np.ndarray:
    """(n, groups * d), of unit length."""
    return unit(floating(templates).reshape(len(templates), -1))


def _scaled_legs(sketches: np.ndarray) -> np.ndarray:
    """So that the length of a difference is its root mean square, in widths of the kernel."""
    legs = sketches[:, LEGS].astype(np.float32)
    return legs / (VIEW_KERNEL_WIDTH * legs.shape[1] ** 0.5)
