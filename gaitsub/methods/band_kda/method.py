"""Kernel discriminant analysis of body bands, which vote: the default method (docs/band-kda.md)."""

import logging
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import linalg

from gaitsub.algebra.eigen import unit
from gaitsub.algebra.stacks import Stack
from gaitsub.errors import DataError, UsageError, choose
from gaitsub.methods.band_kda.augmentation import MOST_COPIES, Augmented
from gaitsub.methods.band_kda.kernel_discriminant import Discriminant, Kernel, fit_discriminant, fit_kernel
from gaitsub.methods.base import Method
from gaitsub.methods.kinds import EITHER, has_frames
from gaitsub.methods.parameters import HUGE, parameter
from gaitsub.methods.stages.descriptors import ROWS, STREAMS, describe
from gaitsub.methods.stages.phases import phase_means
from gaitsub.methods.training_set import TrainingSet
from gaitsub.runtime.threads import thread_map

log = logging.getLogger(__name__)

PILOT = 6000  # the items that fix the row bases, the whitening and the landmarks
PILOT_SUBJECTS = PILOT // 16  # of very many subjects the pilot takes these, so that each has several items
ROW_COMPONENTS = 48
# Described at once, so that the work stays in the cache.
HALF_CYCLES_AT_ONCE = 32
AVERAGES_AT_ONCE = 128


class Group(NamedTuple):
    """One band of one stream."""

    stream: int
    rows: slice

    def vectors(self, compressed: np.ndarray) -> np.ndarray:
        """(n, D), from the components of every row (n, streams, ROWS, ROW_COMPONENTS)."""
        return compressed[:, self.stream, self.rows].reshape(len(compressed), -1)


@dataclass(eq=False)
class BandKDA(Method):
    """A kernel discriminant for each band of each stream of descriptors, learnt with distorted copies.

    row_means_, row_bases_ : for each stream, (ROWS, 1, features) and (ROWS, features, ROW_COMPONENTS)
        The principal components of each row's descriptors.
    whitenings_, landmarks_ : for each group, (D, D) and (L, D)
        Its `Kernel`.
    centres_, axes_ : for each group, (L,) and (L, d)
        Its `Discriminant`.
    scatter_ratios_ : (groups, d)
    band_ratios_ : (bands, streams)
        The mean scatter ratio of each group, for `show`.

    The method is this toolkit's own, and docs/band-kda.md is its reference.
    """

    takes = EITHER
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
    ridge: float = parameter(
        1e-3, "Added to S_W, as a share of its trace.", low=0, high=HUGE, search=(3e-4, 1e-3, 1e-2)
    )
    seed: int = parameter(0, "Seeds the distortions and the landmarks.", low=0)

    def idle_parameters(self) -> dict[str, str]:
        return {} if self.landmarks else {"gamma": "without landmarks"}

    def learn(self, data: TrainingSet) -> None:
        self._check_streams(data.samples)
        items = Augmented(data, self.distortions, self.people, self.seed)
        pilot = self._choose_pilot(items.labels)
        compressed = self._learn_rows(items, pilot)

        def learn_group(group: Group) -> tuple[Kernel, Discriminant]:
            vectors = group.vectors(compressed)
            random = np.random.default_rng([self.seed, group.stream, group.rows.stop])
            landmarks = random.permutation(len(pilot))[: self.landmarks]
            kernel = fit_kernel(vectors[pilot], items.labels[pilot], landmarks, self.gamma)
            discriminant = fit_discriminant(
                kernel, vectors, items.labels, items.walks, self.features, self.ridge, self.gamma
            )
            return kernel, discriminant

        kernels, discriminants = zip(*thread_map(learn_group, self._groups()), strict=True)
        kept = min(len(each.ratios) for each in discriminants)
        self.whitenings_ = [kernel.whitening for kernel in kernels]
        self.landmarks_ = [kernel.landmarks for kernel in kernels]
        self.centres_ = [each.centre for each in discriminants]
        self.axes_ = [each.axes[:, :kept] for each in discriminants]
        self.scatter_ratios_ = np.array([each.ratios[:kept] for each in discriminants])
        self.band_ratios_ = self.scatter_ratios_.mean(axis=1).reshape(len(self.row_bases_), -1).T

    def project(self, block: np.ndarray) -> np.ndarray:
        """(n, groups, d), of unit length in each group."""
        step = _at_once(block)
        parts = [block[start : start + step] for start in range(0, len(block), step)]
        compressed = np.concatenate([self._compress(self._describe(phase_means(part))) for part in parts])
        features = []
        for number, group in enumerate(self._groups()):
            kernel = Kernel(self.whitenings_[number], self.landmarks_[number])
            values = kernel(group.vectors(compressed))
            features.append((values - self.centres_[number]) @ self.axes_[number])
        return unit(np.stack(features, axis=1))

    def _stream_names(self) -> list[str]:
        return [name.strip() for name in self.streams.split(",")]

    def _check_streams(self, samples: Stack) -> None:
        names = self._stream_names()
        for name in names:
            choose(dict.fromkeys(STREAMS), name, "stream")
            if names.count(name) > 1:
                raise UsageError(f"streams names {name} more than once")
        if "motion" in names and not has_frames(samples):
            if names == ["motion"]:
                raise DataError("the motion stream needs half cycles; preprocess with --kind half-cycle")
            if tuple(names) != STREAMS:
                log.warning("the motion stream is left out, because it needs half cycles")

    def _choose_pilot(self, labels: np.ndarray) -> np.ndarray:
        random = np.random.default_rng([self.seed, 0, 0])
        turn_of_subject = random.permutation(labels.max() + 1)
        eligible = np.flatnonzero(turn_of_subject[labels] < PILOT_SUBJECTS)
        return random.permutation(eligible)[:PILOT]

    def _learn_rows(self, items: Augmented, pilot: np.ndarray) -> np.ndarray:
        """Learn each row's principal components from the pilot, and return `_compress` of every item."""

        def describe_items(part: np.ndarray) -> list[np.ndarray]:
            return self._describe(items.phase_means(part))

        step = _at_once(items.samples)
        pilot_parts = items.blocks(pilot, step)
        described = list(thread_map(describe_items, pilot_parts))
        stream_count = len(described[0])
        self.row_means_ = []
        self.row_bases_ = []
        for stream in range(stream_count):
            by_row = thread_map(partial(_row_components, described, stream), range(ROWS))
            means, bases = zip(*by_row, strict=True)
            self.row_means_.append(np.array(means))
            self.row_bases_.append(np.array(bases))

        compressed = np.empty((len(items.labels), stream_count, ROWS, ROW_COMPONENTS), np.float32)
        for part, components in zip(pilot_parts, thread_map(self._compress, described), strict=True):
            compressed[part] = components
        described.clear()  # the largest arrays of the whole fit

        other_parts = items.blocks(np.setdiff1d(np.arange(len(compressed)), pilot), step)
        others = thread_map(lambda part: self._compress(describe_items(part)), other_parts)
        for part, components in zip(other_parts, others, strict=True):
            compressed[part] = components
        return compressed

    def _describe(self, means: np.ndarray) -> list[np.ndarray]:
        return describe(means, self._stream_names())

    def _compress(self, streams: list[np.ndarray]) -> np.ndarray:
        """From (ROWS, n, features) for each stream to (n, streams, ROWS, ROW_COMPONENTS)."""
        learnt = zip(streams, self.row_means_, self.row_bases_, strict=True)
        components = np.array([(rows - mean) @ basis for rows, mean, basis in learnt])
        return components.transpose(2, 0, 1, 3)

    def _groups(self) -> list[Group]:
        """Each stream's bands. They overlap by half, and half bands at the head and feet stand alone."""
        half = self.band_rows // 2
        tops = [0] if self.band_rows == ROWS else range(-half, ROWS - half + 1, half)
        bands = [slice(max(0, top), top + self.band_rows) for top in tops]
        return [Group(stream, band) for stream in range(len(self.row_bases_)) for band in bands]


def _at_once(samples: Stack) -> int:
    return HALF_CYCLES_AT_ONCE if has_frames(samples) else AVERAGES_AT_ONCE


def _row_components(
    described: list[list[np.ndarray]], stream: int, row: int
) -> tuple[np.ndarray, np.ndarray]:
    """The mean (1, features) and leading principal axes (features, ROW_COMPONENTS) of one row of a stream."""
    vectors = np.concatenate([streams[stream][row] for streams in described])
    mean = vectors.mean(axis=0, keepdims=True)
    vectors -= mean
    size = vectors.shape[1]
    _, axes = linalg.eigh(vectors.T @ vectors, subset_by_index=(size - ROW_COMPONENTS, size - 1))
    return mean, axes
