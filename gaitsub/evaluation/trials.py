"""Match every probe against the gallery, a block at a time, keeping ranks and histograms, not scores.

A trial is one probe walk against one gallery. A protocol has a gallery for each view, or just one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaitsub.algebra.scatter import sample_mean
from gaitsub.algebra.stacks import Stack, take
from gaitsub.errors import DataError
from gaitsub.evaluation.matching import Index, Matcher
from gaitsub.evaluation.protocol import Split
from gaitsub.evaluation.verification import BINS, GENUINE, histograms, z_normalise
from gaitsub.runtime.threads import thread_map
from gaitsub.walks.spans import Spans, first_rows, span_rows
from gaitsub.walks.table import Walks

MISS = np.iinfo(np.int32).max  # the rank of a subject who was not among the candidates
TIE = 1e-6  # distances this close, relative to their size, differ by rounding alone
BLOCK_SAMPLES = 768  # enough for a fast matrix product, and few enough for a huge gallery


@dataclass
class Trials:
    """What became of each probe against each gallery."""

    probes: Spans
    sets: np.ndarray  # (probes,) the name of each one's set
    views: np.ndarray  # (probes,)
    galleries: np.ndarray  # (galleries,) each one's view
    candidates: np.ndarray  # (galleries,) each one's number of subjects with a usable walk
    mated: np.ndarray  # (probes,) whether the gallery lists the subject
    held: np.ndarray  # (probes, galleries) whether the protocol holds this trial
    ranks: np.ndarray  # (probes, galleries) of the true subject
    sample_ranks: np.ndarray  # (probe samples, galleries) the same, with each sample judged alone
    subjects: np.ndarray  # those of all galleries, sorted
    matches: np.ndarray  # (probes, galleries, top) places in `subjects`, best first, or -1
    scores: np.ndarray  # (probes, galleries, top) their z-scores
    histograms: np.ndarray  # (2, BINS) of impostor and genuine z-scores

    def set_names(self) -> list[str]:
        return list(dict.fromkeys(self.sets.tolist()))


class _Block(NamedTuple):
    """Probes of one set and one view, which are matched together."""

    members: np.ndarray  # places among the trials' probes
    centre: np.ndarray | None  # what adaptation subtracts


def true_ranks(distances: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The rank of column `truth` in each row, last among ties. MISS where `truth` is negative."""
    own = np.take_along_axis(distances, truth[:, None], axis=1)
    ranks = np.count_nonzero(distances <= own + TIE * np.abs(own), axis=1)
    return np.where((truth >= 0) & (ranks > 0), ranks, MISS)


def run_trials(
    features: Stack,
    walks: Walks,
    split: Split,
    view_rule: str,
    matcher: Matcher,
    weights: np.ndarray | None,
    adapt: bool = False,
    top: int = 1,
) -> Trials:
    """`features` is (samples, groups, d). With `adapt`, each set's own mean in each view is removed."""
    views = np.full(len(walks), "") if view_rule == "pooled" else walks.labels["view"]
    trials = _plan(walks, split, views, view_rule, top)
    subject_codes = _places(walks.subjects, trials.subjects)
    sample_starts = first_rows(trials.probes.counts)

    def centre_of(spans: Spans) -> np.ndarray | None:
        if not adapt:
            return None
        return sample_mean(take(features, spans.rows())).astype(np.float32)

    def read(spans: Spans, centre: np.ndarray | None) -> np.ndarray:
        rows = features[spans.rows()]
        return rows if centre is None else rows - centre

    def index_of(view: str) -> Index | None:
        spans = split.gallery.where(views[split.gallery.walks] == view).usable()
        if not len(spans.walks):
            return None
        return Index(
            matcher, read(spans, centre_of(spans)), spans.counts, subject_codes[spans.walks], weights
        )

    def blocks() -> Iterator[_Block]:
        usable = trials.probes.counts > 0
        for name, view in dict.fromkeys(zip(trials.sets[usable], trials.views[usable], strict=True)):
            members = np.flatnonzero(usable & (trials.sets == name) & (trials.views == view))
            centre = centre_of(trials.probes.where(members))
            block_numbers = first_rows(trials.probes.counts[members]) // BLOCK_SAMPLES
            for part in np.split(members, 1 + np.flatnonzero(np.diff(block_numbers))):
                yield _Block(part, centre)

    def match(block: _Block) -> np.ndarray:
        """Fill in the block's trials against every gallery, and return their histograms."""
        spans = trials.probes.where(block.members)
        probes = read(spans, block.centre)
        sample_rows = span_rows(sample_starts[block.members], spans.counts)
        counted = np.zeros_like(trials.histograms)
        for column, index in enumerate(indexes):
            if index is None or not trials.held[block.members[0], column]:
                continue
            truth = _places(subject_codes[spans.walks], index.subjects)
            by_walk, by_sample = index.distances_with_samples(probes, spans.counts)
            ranks = true_ranks(by_walk, truth)
            trials.ranks[block.members, column] = ranks
            if by_sample is not by_walk:
                ranks = true_ranks(by_sample, truth.repeat(spans.counts))
            trials.sample_ranks[sample_rows, column] = ranks
            scores = z_normalise(by_walk)
            _keep_best(trials, block.members, column, scores, index.subjects)
            counted += histograms(scores, truth)
        return counted

    indexes = list(thread_map(index_of, trials.galleries))
    if not any(indexes):
        raise DataError("none of the gallery's walks could be used; `gaitsub info` gives the reasons")
    trials.candidates[:] = [len(index.subjects) if index else 0 for index in indexes]
    for counted in thread_map(match, blocks()):
        trials.histograms += counted
    # A mated probe that was never scored is rejected at every threshold.
    unscored = trials.held[trials.mated].sum() - trials.histograms[GENUINE].sum()
    trials.histograms[GENUINE, 0] += unscored
    return trials


def _places(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Where each value stands in a sorted array, or -1."""
    return np.where(np.isin(values, ordered), np.searchsorted(ordered, values), -1)


def _plan(walks: Walks, split: Split, views: np.ndarray, view_rule: str, top: int) -> Trials:
    """The trials that the protocol holds, each a miss until it is matched."""
    probes = Spans.joined(*split.probes.values())
    probe_views = views[probes.walks]
    subjects = np.unique(walks.subjects[split.gallery.walks])
    galleries = np.unique(views[split.gallery.walks])
    if view_rule == "within":  # a probe in a view that the gallery lacks still counts
        galleries = np.union1d(galleries, probe_views)
    same_view = probe_views[:, None] == galleries
    held = ~same_view if view_rule == "across" else same_view
    mated = np.isin(walks.subjects[probes.walks], subjects)
    if not held[mated].any():
        raise DataError(
            "no probe can be scored: none has its subject in a gallery that it is matched against"
        )
    set_sizes = [len(spans.walks) for spans in split.probes.values()]
    best_shape = (*held.shape, min(top, len(subjects)))
    return Trials(
        probes=probes,
        sets=np.repeat(list(split.probes), set_sizes),
        views=probe_views,
        galleries=galleries,
        candidates=np.zeros(len(galleries), int),
        mated=mated,
        held=held,
        ranks=np.full(held.shape, MISS, np.int32),
        sample_ranks=np.full((probes.counts.sum(), len(galleries)), MISS, np.int32),
        subjects=subjects,
        matches=np.full(best_shape, -1, np.int32),
        scores=np.full(best_shape, -np.inf, np.float32),
        histograms=np.zeros((2, BINS), np.int64),
    )


def _keep_best(
    trials: Trials, members: np.ndarray, column: int, scores: np.ndarray, subjects: np.ndarray
) -> None:
    """Note the highest of one block's scores (members, subjects) against one gallery."""
    top = min(trials.matches.shape[2], len(subjects))
    best = scores.argmax(axis=1)[:, None]  # much faster than a sort
    if top > 1:
        best = np.argsort(-scores, axis=1, kind="stable")[:, :top]
    trials.matches[members, column, :top] = subjects[best]
    trials.scores[members, column, :top] = np.take_along_axis(scores, best, axis=1)
