"""Kernel discriminant analysis of body bands, which vote: the default method (docs/band-kda.md)."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from gaitsub.algebra.eigen import unit
from gaitsub.errors import DataError, choose
from gaitsub.methods.band_kda.augmentation import MOST_COPIES, Augmented
from gaitsub.methods.band_kda.kernel_discriminant import Kernel, fit_discriminant, fit_kernel
from gaitsub.methods.base import Method
from gaitsub.methods.parameters import parameter
from gaitsub.methods.stages.descriptors import ROWS, STREAMS, describe, phase_templates
from gaitsub.methods.training_set import TrainingSet
from gaitsub.runtime.threads import thread_map

PILOT = 6000  # the items that fix the row bases, the whitening and the landmarks
ROW_COMPONENTS = 48
BLOCK = 32  # half cycles described at once, so that the work stays in the cache


@dataclass(eq=False)
class BandKDA(Method):
    takes = "either"
    lazy = True

    features: int = parameter(69, "The most discriminants for each band of each stream.", low=1)
    streams: str = parameter(",".join(STREAMS), "The descriptions to use.")
    band_rows: int = parameter(
        4, f"A band's height, in {ROWS}ths of the body; {ROWS} is one band.", low=2, high=ROWS
    )
    distortions: int = parameter(20, f"Distorted copies of each sample, up to {MOST_COPIES:,} in all.", low=0)
    people: int = parameter(48, "Fill a smaller training set up to this many with invented people.", low=0)
    landmarks: int = parameter(800, "Landmarks of the kernel; 0 is a linear discriminant.", low=0)
    gamma: float = parameter(
        0.5, "The kernel is exp(gamma * cosine).", low=0.01, high=20, search=(0.25, 0.5, 1.0)
    )
    ridge: float = parameter(1e-3, "Added to S_W, as a share of its trace.", low=0, search=(3e-4, 1e-3, 1e-2))
    seed: int = parameter(0, "Seeds the distortions and the landmarks.", low=0)

    def learn(self, data: TrainingSet) -> None:
        items = Augmented(data, self.distortions, self.people, self.seed)
        random = np.random.default_rng([self.seed, 0, 0])
        # With very many subjects the pilot comes from a few hundred, so that each has several items in it.
        eligible = np.flatnonzero(random.permutation(items.labels.max() + 1)[items.labels] < PILOT // 16)
        pilot = random.permutation(eligible)[:PILOT]
        rows = self._learn_rows(items, pilot)

        def learn_group(group: tuple[int, slice]) -> tuple[np.ndarray, ...]:
            vectors = rows[:, *group].reshape(len(rows), -1)
            landmarks = np.random.default_rng([self.seed, group[0], group[1].stop]).permutation(len(pilot))
            kernel = fit_kernel(vectors[pilot], items.labels[pilot], landmarks[: self.landmarks], self.gamma)
            return *kernel, *fit_discriminant(
                kernel, vectors, items.labels, items.walks, self.features, self.ridge, self.gamma
            )

        whitenings, landmarks, centres, axes, ratios = zip(
            *thread_map(learn_group, self._groups()), strict=True
        )
        self.whitenings_, self.landmarks_, self.centres_ = list(whitenings), list(landmarks), list(centres)
        kept = min(map(len, ratios))
        self.axes_, self.scatter_ratios_ = (
            [each[:, :kept] for each in axes],
            np.array([each[:kept] for each in ratios]),
        )
        self.band_ratios_ = self.scatter_ratios_.mean(1).reshape(len(self.row_bases_), -1).T

    def project(self, block: np.ndarray) -> np.ndarray:
        """(n, groups, d), of unit length in each group."""
        step = self._step(block.ndim)
        parts = (phase_templates(block[start : start + step]) for start in range(0, len(block), step))
        rows = np.concatenate([self._compress(self._describe(templates)) for templates in parts])
        groups = zip(
            self._groups(),
            map(Kernel, self.whitenings_, self.landmarks_),
            self.centres_,
            self.axes_,
            strict=True,
        )
        features = [
            (kernel(rows[:, *group].reshape(len(rows), -1)) - centre) @ axes
            for group, kernel, centre, axes in groups
        ]
        return unit(np.stack(features, 1))

    def _step(self, dimensions: int) -> int:
        return BLOCK if dimensions == 4 else 4 * BLOCK

    def _describe(self, templates: np.ndarray) -> list[np.ndarray]:
        names = [
            choose({name: name for name in STREAMS}, name.strip(), "stream")
            for name in self.streams.split(",")
        ]
        if not (streams := describe(templates, names)):
            raise DataError("the motion stream needs half cycles; preprocess with --kind half-cycle")
        return streams

    def _learn_rows(self, items: Augmented, pilot: np.ndarray) -> np.ndarray:
        """Learn each row's principal components from the pilot, and return them for every item."""
        step = self._step(len(items.samples.shape))
        parts = items.blocks(pilot, step)
        described = list(thread_map(lambda part: self._describe(items.templates(part)), parts))

        def components(place: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
            vectors = np.concatenate([streams[place[0]][place[1]] for streams in described])
            vectors -= (mean := vectors.mean(0, keepdims=True))
            size = vectors.shape[1]
            return mean, linalg.eigh(vectors.T @ vectors, subset_by_index=(size - ROW_COMPONENTS, size - 1))[
                1
            ]

        self.row_means_, self.row_bases_ = [], []
        for stream in range(len(described[0])):
            means, bases = zip(*thread_map(components, [(stream, row) for row in range(ROWS)]), strict=True)
            self.row_means_.append(np.array(means))
            self.row_bases_.append(np.array(bases))

        rows = np.empty((len(items.labels), len(self.row_bases_), ROWS, ROW_COMPONENTS), np.float32)
        for part, compressed in zip(parts, thread_map(self._compress, described), strict=True):
            rows[part] = compressed
        described.clear()
        parts = items.blocks(np.setdiff1d(np.arange(len(rows)), pilot), step)
        rest = thread_map(lambda part: self._compress(self._describe(items.templates(part))), parts)
        for part, compressed in zip(parts, rest, strict=True):
            rows[part] = compressed
        return rows

    def _compress(self, streams: list[np.ndarray]) -> np.ndarray:
        """(n, streams, ROWS, ROW_COMPONENTS)."""
        learnt = zip(streams, self.row_means_, self.row_bases_, strict=True)
        return np.array([(rows - mean) @ basis for rows, mean, basis in learnt]).transpose(2, 0, 1, 3)

    def _groups(self) -> list[tuple[int, slice]]:
        """Each stream's bands. They overlap by half, and half bands at the head and feet stand alone."""
        half = self.band_rows // 2
        tops = [0] if self.band_rows == ROWS else range(-half, ROWS - half + 1, half)
        return [
            (stream, slice(max(0, top), top + self.band_rows))
            for stream in range(len(self.row_bases_))
            for top in tops
        ]
