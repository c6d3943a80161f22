"""Kernel discriminant analysis of body bands, which vote: the default method (docs/band-kda.md)."""

import logging
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gaitsub.algebra.eigen import unit
from gaitsub.algebra.stacks import Stack
from gaitsub.errors import DataError, UsageError, choose
from gaitsub.methods.band_kda.augmentation import FEW_WALKS, MOST_COPIES, Augmented
from gaitsub.methods.band_kda.cadence import Cadence, fit_cadence, with_cadence
from gaitsub.methods.band_kda.class_scores import added_streams, shared_axes
from gaitsub.methods.band_kda.context import context_inputs
from gaitsub.methods.band_kda.cover import distrust, fit_cover
from gaitsub.methods.band_kda.decorrelation import decorrelated, fit_decorrelation
from gaitsub.methods.band_kda.discriminant import Discriminant
from gaitsub.methods.band_kda.foot_line import correct_foot_line, fit_foot_line
from gaitsub.methods.band_kda.groups import Group, Settings, learn_groups
from gaitsub.methods.band_kda.kernels import Experts, Kernel, Landmarks
from gaitsub.methods.band_kda.reliability import log_weights
from gaitsub.methods.band_kda.rows import RowBases, compress_items
from gaitsub.methods.base import Method
from gaitsub.methods.kinds import EITHER, has_frames
from gaitsub.methods.parameters import HUGE, parameter
from gaitsub.methods.stages.descriptors import NEED_FRAMES, ROWS, STREAMS, describe
from gaitsub.methods.stages.phases import merged_into_phases, phase_means
from gaitsub.methods.training_set import TrainingSet
from gaitsub.runtime.threads import scipy_threads

log = logging.getLogger(__name__)

USUAL_STREAMS = ["outline", "peak", "motion", "shape"]
# It withstands flaws of the masks that the training walks do not show, and adds nothing where they do.
SAFEGUARD_STREAM = "texture"
PILOT = 6000  # the items that fix the row bases, the whitening and the landmarks
PILOT_SUBJECTS = PILOT // 16  # of very many subjects the pilot takes these, so that each has several items
DECORRELATION_EXAMPLES = 16_000
# Described at once, so that the work stays in the cache.
HALF_CYCLES_AT_ONCE = 50
AVERAGES_AT_ONCE = 128


@dataclass(eq=False)
class BandKDA(Method):
    """A kernel discriminant for each band of each stream of descriptors, weighted by how far it is trusted.

    shows_variation_
        Whether the training subjects had many walks, which settles the parameters that are "auto".
    foot_line_ : (inputs + 1,), or empty if samples keep their size
        The regression of the foot line's error.
    row_means_, row_bases_ : for each stream
        Its `RowBases`.
    context_axes_ : (D, CONTEXT_SIZE)
        From the whole body to its context.
    whitenings_, landmarks_ : for each group
        Its `Landmarks` or `Experts`.
    centres_, axes_ : for each group, (L,) and (L, d)
        Its `Discriminant`. With `add_streams`, the axes of one band's groups mean the same.
    reliability_ : (CONTEXT_SIZE + 1, groups)
        From a context and a 1 to the logarithm of each group's weight.
    cover_ : (D + 1, bands)
        From the whole body and a 1 to the pixels that a coat, bag or shadow adds to each band.
    cadence_shift_, cadence_width_ : (D + 1,) and a number, or empty and 0 if cadence is not used
        The `Cadence`.
    shared_directions_ : (groups * d, decorrelate), or empty
        What `decorrelated` takes from the features.
    scatter_ratios_ : (groups, d)
    band_ratios_ : (bands, streams)
        The mean scatter ratio of each group, for `show`.

    The method is this toolkit's own, and docs/band-kda.md is its reference.
    """

    takes = EITHER
    lazy = True

    features: int = parameter(24, "The most discriminants for each band of each stream.", low=1)
    streams: str = parameter("auto", f"The descriptions to use: auto, or some of {', '.join(STREAMS)}.")
    band_rows: int = parameter(
        2, f"A band's height, in {ROWS}ths of the body; {ROWS} is one band.", low=2, high=ROWS
    )
    centring: Literal["phases", "frames"] = parameter(
        "phases", "What is centred on the head and chest. Frames take longer."
    )
    foot_line: Literal["auto", "always", "never"] = parameter(
        "auto", f"Rescale by where the feet seem to be; auto does so up to {FEW_WALKS} walks a subject."
    )
    distortions: int = parameter(20, f"Distorted copies of each sample, up to {MOST_COPIES:,} in all.", low=0)
    people: int = parameter(48, "Fill a smaller training set up to this many with invented people.", low=0)
    landmarks: int = parameter(400, "Landmarks of the kernel; 0 is a linear discriminant.", low=0)
    gamma: float = parameter(
        0.5, "The kernel is exp(gamma * cosine).", low=0.01, high=20, search=(0.25, 0.5, 1.0)
    )
    experts: int = parameter(10, "Experts of every second group; 0 gives all landmarks.", low=0, high=100)
    reliability: bool = parameter(True, "Weigh each group by what the sample shows of its view and clothes.")
    add_streams: Literal["auto", "always", "never"] = parameter(
        "auto", f"Add each band's streams into one group; auto does so above {FEW_WALKS} walks a subject."
    )
    cadence: Literal["auto", "always", "never"] = parameter(
        "auto", f"Compare the walks' periods too; auto does so above {FEW_WALKS} walks a subject."
    )
    decorrelate: int = parameter(
        0, "Shrink this many directions that the groups share. It needs hundreds of subjects.", low=0
    )
    ridge: float = parameter(
        1e-3, "Added to S_W, as a share of its trace.", low=0, high=HUGE, search=(3e-4, 1e-3, 1e-2)
    )
    seed: int = parameter(0, "Seeds the distortions, the landmarks and the experts.", low=0)

    def idle_parameters(self) -> dict[str, str]:
        return {} if self.landmarks else {"gamma": "without landmarks"}

    def learn(self, data: TrainingSet) -> None:
        with scipy_threads("linalg", "sparse", "cluster.vq", "optimize"):
            self._learn(data)

    def _learn(self, data: TrainingSet) -> None:
        items = Augmented(data, self.distortions, self.people, self.seed)
        self.shows_variation_ = bool(items.shows_variation)
        self._check_streams(data.samples)
        labels = items.labels[items.taught]
        walks = items.walks[items.taught]
        pilot = self._choose_pilot(labels)

        self.foot_line_ = np.zeros(0, np.float32)
        if self.foot_line == "always" or (self.foot_line == "auto" and not items.shows_variation):
            self.foot_line_ = fit_foot_line(data.samples, self._phase_means, self.seed)

        def describe_items(part: np.ndarray) -> list[np.ndarray]:
            return self._describe(items.pictures(part, self._phase_means))

        row_bases, compressed = compress_items(items, pilot, describe_items, _at_once(data.samples))
        self.row_means_, self.row_bases_ = row_bases

        settings = self._settings()
        learnt = learn_groups(self._groups(), compressed[items.taught], labels, walks, pilot, settings)
        kept = min(len(each.ratios) for each in learnt.discriminants)
        self.context_axes_ = learnt.context_axes
        self.reliability_ = learnt.reliability
        whole_body = context_inputs(compressed)
        self.cover_ = fit_cover(whole_body, items, self._bands())
        self._learn_cadence(whole_body[: len(data.labels)], data)
        self.whitenings_ = [kernel.whitening for kernel in learnt.kernels]
        self.landmarks_ = [kernel.points for kernel in learnt.kernels]
        self.centres_ = [each.centre for each in learnt.discriminants]
        self.axes_ = self._axes(learnt.discriminants, kept)
        self.scatter_ratios_ = np.array([each.ratios[:kept] for each in learnt.discriminants])
        self.band_ratios_ = self.scatter_ratios_.mean(axis=1).reshape(len(self.row_bases_), -1).T

        framed = has_frames(data.samples)
        self.shared_directions_ = np.zeros(0, np.float32)
        if self.decorrelate:
            examples = compressed[: len(data.labels) : 1 + len(data.labels) // DECORRELATION_EXAMPLES]
            features = self._band_features(examples, context_inputs(examples), framed)
            self.shared_directions_ = fit_decorrelation(features, self.decorrelate)

        if data.offer and data.periods is not None:
            periods = data.periods
            data.offer(lambda rows: self._features(compressed[rows], periods[rows], framed))

    def _settings(self) -> Settings:
        added = self._applies(self.add_streams)
        return Settings(
            # Streams that are added pool their allowances.
            features=self.features * (len(self.row_bases_) if added else 1),
            landmarks=self.landmarks,
            gamma=self.gamma,
            experts=self.experts,
            # Trials among distorted copies would only teach which bands withstand our own distortions.
            holds_trials=self.reliability and self.shows_variation_,
            class_scores=added,
            ridge=self.ridge,
            seed=self.seed,
        )

    def _applies(self, choice: str) -> bool:
        """Of a parameter whose "auto" means yes if the training subjects had many walks."""
        return choice == "always" or (choice == "auto" and bool(self.shows_variation_))

    def _learn_cadence(self, whole_body: np.ndarray, data: TrainingSet) -> None:
        """A few walks of one day cannot show whether people keep their pace."""
        found = None
        if self._applies(self.cadence) and data.periods is not None:
            found = fit_cadence(whole_body, data.periods, data.labels)
        if self.cadence == "always" and not found:
            raise DataError("cadence needs the walks' periods, which only samples made from frames have")
        self.cadence_shift_, self.cadence_width_ = found or Cadence(np.zeros(0, np.float32), 0.0)

    def _axes(self, discriminants: tuple[Discriminant, ...], count: int) -> list[np.ndarray]:
        if not self._applies(self.add_streams):
            return [each.axes[:, :count] for each in discriminants]
        bands = len(self._bands())
        by_band = [shared_axes(discriminants[band::bands], count) for band in range(bands)]
        return [by_band[band][stream] for stream in range(len(self.row_bases_)) for band in range(bands)]

    def project(self, block: np.ndarray) -> np.ndarray:
        return self.project_timed(block, np.full(len(block), np.nan))

    def project_timed(self, block: np.ndarray, periods: np.ndarray) -> np.ndarray:
        """(n, groups, d). Each group's length is its weight."""
        step = _at_once(block)
        row_bases = RowBases(self.row_means_, self.row_bases_)
        parts = (self._phase_means(block[start : start + step]) for start in range(0, len(block), step))
        compressed = np.concatenate([row_bases.compress(self._describe(means)) for means in parts])
        return self._features(compressed, periods, has_frames(block))

    def _features(self, compressed: np.ndarray, periods: np.ndarray, framed: bool) -> np.ndarray:
        """From the components of every row, of half cycles if `framed` and else of averages."""
        whole_body = context_inputs(compressed)
        features = self._band_features(compressed, whole_body, framed)
        if self.decorrelate:
            features = decorrelated(features, self.shared_directions_)
        if self._applies(self.cadence) and len(self.cadence_shift_):
            cadence = Cadence(self.cadence_shift_, self.cadence_width_)
            features = with_cadence(features, cadence(whole_body, periods, features.shape[2]))
        return features

    def _band_features(self, compressed: np.ndarray, whole_body: np.ndarray, framed: bool) -> np.ndarray:
        contexts = whole_body @ self.context_axes_ if self.experts or self.reliability else whole_body

        by_group = []
        for number, group in enumerate(self._groups()):
            kind = Experts if group.has_experts else Landmarks
            kernel: Kernel = kind(self.whitenings_[number], self.landmarks_[number])
            values = kernel(group.vectors(compressed), contexts)
            by_group.append((values - self.centres_[number]) @ self.axes_[number])
        features = unit(np.stack(by_group, axis=1))
        if self.reliability:
            features *= self._weights(whole_body, contexts, self.streams_of(framed))[..., None]
        if self._applies(self.add_streams):
            features = added_streams(features, len(self.row_bases_))
        return features

    def _weights(self, whole_body: np.ndarray, contexts: np.ndarray, streams: list[str]) -> np.ndarray:
        """(n, groups), whose squares add up to 1."""
        logarithms = log_weights(contexts, self.reliability_)
        logarithms -= distrust(whole_body, self.cover_, self._bands(), streams)
        return unit(np.exp(logarithms - logarithms.max(axis=1, keepdims=True)))

    def _phase_means(self, samples: np.ndarray) -> np.ndarray:
        return phase_means(merged_into_phases(samples) if self.centring == "phases" else samples)

    def _describe(self, means: np.ndarray) -> list[np.ndarray]:
        if self.foot_line != "never" and len(self.foot_line_):
            means = correct_foot_line(means, self.foot_line_)
        return describe(means, self._stream_names())

    def streams_of(self, framed: bool) -> list[str]:
        """The streams that half cycles get if `framed`, and else those that averages get."""
        return [name for name in self._stream_names() if framed or name not in NEED_FRAMES]

    def _stream_names(self) -> list[str]:
        if self.streams == "auto":
            return USUAL_STREAMS if self.shows_variation_ else [*USUAL_STREAMS, SAFEGUARD_STREAM]
        return [name.strip() for name in self.streams.split(",")]

    def _check_streams(self, samples: Stack) -> None:
        names = self._stream_names()
        for name in names:
            choose(dict.fromkeys(STREAMS), name, "stream")
            if names.count(name) > 1:
                raise UsageError(f"streams names {name} more than once")
        lost = [] if has_frames(samples) else [name for name in names if name in NEED_FRAMES]
        if lost == names:
            raise DataError(f"the {lost[0]} stream needs half cycles; preprocess with --kind half-cycle")
        if self.streams != "auto":
            for name in lost:
                log.warning("the %s stream is left out, because it needs half cycles", name)

    def _choose_pilot(self, labels: np.ndarray) -> np.ndarray:
        random = np.random.default_rng([self.seed, 0, 0])
        turn_of_subject = random.permutation(labels.max() + 1)
        eligible = np.flatnonzero(turn_of_subject[labels] < PILOT_SUBJECTS)
        return random.permutation(eligible)[:PILOT]

    def _bands(self) -> list[slice]:
        """They overlap by half, and half bands at the head and feet stand alone."""
        half = self.band_rows // 2
        tops = [0] if self.band_rows == ROWS else range(-half, ROWS - half + 1, half)
        return [slice(max(0, top), min(top + self.band_rows, ROWS)) for top in tops]

    def _groups(self) -> list[Group]:
        """Each stream's bands. Landmarks and experts alternate like the squares of a chessboard."""
        return [
            Group(stream, band, has_experts=self.experts > 0 and (stream + place) % 2 == 1)
            for stream in range(len(self.row_bases_))
            for place, band in enumerate(self._bands())
        ]


def _at_once(samples: Stack) -> int:
    return HALF_CYCLES_AT_ONCE if has_frames(samples) else AVERAGES_AT_ONCE
