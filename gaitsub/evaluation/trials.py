"""The trials that a protocol holds, and what became of each.

A trial is one probe walk against one gallery. A probe set has a gallery for each view, or just one.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitsub.errors import DataError
from gaitsub.evaluation.protocol import Rules
from gaitsub.evaluation.ranking import MISS
from gaitsub.evaluation.sets import Split
from gaitsub.evaluation.verification import BINS
from gaitsub.walks.spans import Spans
from gaitsub.walks.table import Walks


@dataclass
class Trials:
    """What became of each probe against each gallery."""

    probes: Spans
    sets: np.ndarray  # (probes,) the name of each one's set
    views: np.ndarray  # (probes,)
    galleries: np.ndarray  # (galleries,) each one's view
    candidates: np.ndarray  # (probes, galleries) the number of usable subjects or walks that were ranked
    last_rank: int  # the number of subjects or walks that the largest gallery lists
    mated: np.ndarray  # (probes,) whether the gallery lists the subject, in a walk that is not excluded
    counted: np.ndarray  # (probes,) whether it is in the rates
    held: np.ndarray  # (probes, galleries) whether the protocol holds this trial
    ranks: np.ndarray  # (probes, galleries) of the true subject
    sample_ranks: np.ndarray  # (probe samples, galleries) the same, with each sample judged alone
    precisions: np.ndarray  # (probes,) average precision, if the rules ask for retrieval
    penalties: np.ndarray  # (probes,) inverse negative penalty, likewise
    subjects: np.ndarray  # those of all galleries, sorted, and then each distractor's path
    matches: np.ndarray  # (probes, galleries, top) places in `subjects`, best first, or -1
    scores: np.ndarray  # (probes, galleries, top) their z-scores
    histograms: np.ndarray  # (2, BINS) of impostor and genuine z-scores

    def set_names(self) -> list[str]:
        return list(dict.fromkeys(self.sets.tolist()))

    @cached_property
    def by_view(self) -> dict[str, np.ndarray]:
        """The places of each view's probes."""
        return {view: np.flatnonzero(self.views == view) for view in np.unique(self.views).tolist()}


def places_in(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Where each value stands in a sorted array, or -1."""
    places = np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)
    return np.where(ordered[places] == values, places, -1)


class Plan:
    """The trials that the protocol holds, from the labels alone.

    Attributes:
        views, cameras, owners: For each walk of the table, its view, its value of the label that
            `exclude_same` names, and its place in `subjects` or -1.
        galleries: The distinct ones in all their views, with the distractors.
        gallery_numbers: For each probe, the place of its gallery among them.
        listed, excluded: For each probe, how many walks of its subject count there, and how many do not.
    """

    def __init__(self, walks: Walks, split: Split, rules: Rules) -> None:
        self.rules = rules
        labels = rules.labels(walks)
        blank = np.full(len(walks), "")
        self.views = blank if rules.views == "pooled" else labels["view"]
        self.cameras = labels[rules.exclude_same] if rules.exclude_same else blank

        named = np.unique(walks.subjects[split.gallery.walks])
        distractors = split.distractors.walks
        self.subjects = np.concatenate([named, walks.paths[distractors]])
        self.owners = places_in(walks.subjects, named)
        self.owners[distractors] = len(named) + np.arange(len(distractors))

        self.probes = Spans.joined(*split.probes.values())
        set_sizes = [len(spans.walks) for spans in split.probes.values()]
        self.sets = np.repeat(list(split.probes), set_sizes)
        own = [split.gallery_of(name) for name in split.probes]
        distinct = {id(spans): spans for spans in own}
        self.galleries = [Spans.joined(spans, split.distractors) for spans in distinct.values()]
        self.gallery_numbers = np.repeat([list(distinct).index(id(spans)) for spans in own], set_sizes)
        self.listed, self.excluded = self._count_mates(list(distinct.values()))

    def _count_mates(self, galleries: list[Spans]) -> tuple[np.ndarray, np.ndarray]:
        def described(walks: np.ndarray) -> Iterator[tuple[int, str]]:
            return zip(self.owners[walks].tolist(), self.cameras[walks].tolist(), strict=True)

        mates = np.zeros(len(self.sets), int)
        excluded = np.zeros_like(mates)
        for number, gallery in enumerate(galleries):
            members = self.gallery_numbers == number
            probes = self.probes.walks[members]
            walks_each = np.bincount(self.owners[gallery.walks], minlength=len(self.subjects))
            mates[members] = np.where(self.owners[probes] >= 0, walks_each[self.owners[probes]], 0)
            if self.rules.exclude_same:
                from_each_camera = Counter(described(gallery.walks))
                excluded[members] = [from_each_camera[probe] for probe in described(probes)]
        return mates - excluded, excluded

    def trials(self, top: int) -> Trials:
        """Each is a miss until it is matched."""
        probe_views = self.views[self.probes.walks]
        galleries = np.unique(self.views[Spans.joined(*self.galleries).walks])
        if self.rules.views == "within":  # a probe in a view that the gallery lacks still counts
            galleries = np.union1d(galleries, probe_views)
        held = probe_views[:, None] == galleries
        if self.rules.views == "across":
            filmed = np.array([np.isin(galleries, self.views[spans.walks]) for spans in self.galleries])
            held = ~held & filmed[self.gallery_numbers]
        mated = self.listed > 0
        if not held[mated].any():
            raise DataError(
                "no probe can be scored: none has its subject in a gallery that it is matched against"
            )
        most_walks = max(len(spans.walks) for spans in self.galleries)
        best_shape = (*held.shape, min(top, len(self.subjects)))
        return Trials(
            probes=self.probes,
            sets=self.sets,
            views=probe_views,
            galleries=galleries,
            candidates=np.zeros(held.shape, np.int32),
            last_rank=most_walks if self.rules.ranking == "walks" else len(self.subjects),
            mated=mated,
            counted=mated | (self.rules.unmated == "miss"),
            held=held,
            ranks=np.full(held.shape, MISS, np.int32),
            sample_ranks=np.full((self.probes.counts.sum(), len(galleries)), MISS, np.int32),
            precisions=np.zeros(len(held)),
            penalties=np.zeros(len(held)),
            subjects=self.subjects,
            matches=np.full(best_shape, -1, np.int32),
            scores=np.full(best_shape, -np.inf, np.float32),
            histograms=np.zeros((2, BINS), np.int64),
        )
