"""Match every probe against the gallery, a block at a time, keeping ranks and histograms, not scores.

A trial is one probe walk against one gallery. A protocol has a gallery for each view, or just one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gaitsub.algebra.scatter import sample_mean
from gaitsub.algebra.stacks import Stack, take
from gaitsub.errors import DataError
from gaitsub.evaluation.bags import Bags, bag_rows, bag_starts
from gaitsub.evaluation.matching import Index, Matcher
from gaitsub.evaluation.protocol import Split
from gaitsub.evaluation.verification import BINS, histograms, z_normalise
from gaitsub.runtime.threads import thread_map
from gaitsub.walks.spans import Spans
from gaitsub.walks.table import Walks

MISS = np.iinfo(np.int32).max
TIE = 1e-6  # distances this close, relative to their size, differ by rounding alone
BLOCK_SAMPLES = 768


@dataclass
class Trials:
    """Arrays have a row for each probe and a column for each gallery."""

    probes: Spans
    sets: np.ndarray  # the name of each probe's set
    views: np.ndarray  # each probe's view
    galleries: np.ndarray  # each gallery's view
    mated: np.ndarray  # whether the gallery lists the probe's subject
    held: np.ndarray  # whether the protocol holds this trial
    ranks: np.ndarray  # of the true subject
    sample_ranks: np.ndarray  # the same, with a row for each probe sample
    subjects: np.ndarray  # of all galleries
    matches: np.ndarray  # (..., top) places in `subjects`, best first, or -1
    scores: np.ndarray  # (..., top) their z-scores
    histograms: np.ndarray  # (2, BINS) of impostor and genuine z-scores


def true_ranks(distances: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The rank of column `truth` in each row, last among ties. MISS where `truth` is negative."""
    own = np.take_along_axis(distances, truth[:, None], 1)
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
    views = walks.labels["view"] if view_rule != "pooled" else np.full(len(walks.counts), "")
    trials = _plan(walks, split, views, view_rule, top)
    codes = np.where(
        np.isin(walks.subjects, trials.subjects), np.searchsorted(trials.subjects, walks.subjects), -1
    )

    def mean(spans: Spans) -> np.ndarray | float:
        return sample_mean(take(features, spans.rows())).astype(np.float32) if adapt else 0

    def bags(spans: Spans, shift: np.ndarray | float) -> Bags:
        return Bags(features[spans.rows()] - shift if adapt else features[spans.rows()], spans.counts)

    def index_of(view: str) -> Index | None:
        spans = split.gallery.where(views[split.gallery.walks] == view).usable()
        return (
            Index(matcher, bags(spans, mean(spans)), codes[spans.walks], weights)
            if len(spans.walks)
            else None
        )

    def probe_blocks() -> Iterator[tuple[np.ndarray, np.ndarray | float]]:
        for name, view in dict.fromkeys(zip(trials.sets, trials.views, strict=True)):
            members = np.flatnonzero(
                (trials.sets == name) & (trials.views == view) & (trials.probes.counts > 0)
            )
            shift = mean(trials.probes.where(members)) if len(members) else 0
            block = bag_starts(trials.probes.counts[members]) // BLOCK_SAMPLES
            for start, stop in pairwise([*np.flatnonzero(np.diff(block, prepend=-1)), len(members)]):
                yield members[start:stop], shift

    def match(block: tuple[np.ndarray, np.ndarray | float]) -> np.ndarray:
        members, shift = block
        spans, counted = trials.probes.where(members), np.zeros_like(trials.histograms)
        probes, rows = bags(spans, shift), bag_rows(first_rows[members], spans.counts)
        for column, index in enumerate(indexes):
            if index and trials.held[members[0], column]:
                counted += _record(trials, members, rows, column, index, probes, codes[spans.walks])
        return counted

    indexes, first_rows = list(thread_map(index_of, trials.galleries)), bag_starts(trials.probes.counts)
    if not any(indexes):
        raise DataError("none of the gallery's walks could be used; `gaitsub info` gives the reasons")
    for counted in thread_map(match, probe_blocks()):
        trials.histograms += counted
    # A mated probe that was never scored is rejected at every threshold.
    trials.histograms[1, 0] += trials.held[trials.mated].sum() - trials.histograms[1].sum()
    return trials


def _plan(walks: Walks, split: Split, views: np.ndarray, view_rule: str, top: int) -> Trials:
    """The trials that the protocol holds, each a miss until it is matched."""
    probes = Spans(*map(np.concatenate, zip(*split.probes.values(), strict=True)))
    galleries, subjects = (
        np.unique(views[split.gallery.walks]),
        np.unique(walks.subjects[split.gallery.walks]),
    )
    if view_rule == "within":  # a probe in a view that the gallery lacks still counts
        galleries = np.union1d(galleries, views[probes.walks])
    held = (views[probes.walks, None] == galleries) != (view_rule == "across")
    mated = np.isin(walks.subjects[probes.walks], subjects)
    if not held[mated].any():
        raise DataError(
            "no probe can be scored: none has its subject in a gallery that it is matched against"
        )
    shape = (*held.shape, min(top, len(subjects)))
    return Trials(
        probes=probes,
        sets=np.repeat(list(split.probes), [len(spans.walks) for spans in split.probes.values()]),
        views=views[probes.walks],
        galleries=galleries,
        mated=mated,
        held=held,
        ranks=np.full(held.shape, MISS, np.int32),
        sample_ranks=np.full((probes.counts.sum(), len(galleries)), MISS, np.int32),
        subjects=subjects,
        matches=np.full(shape, -1, np.int32),
        scores=np.full(shape, -np.inf, np.float32),
        histograms=np.zeros((2, BINS), np.int64),
    )


def _record(
    trials: Trials,
    members: np.ndarray,
    rows: np.ndarray,
    column: int,
    index: Index,
    probes: Bags,
    codes: np.ndarray,
) -> np.ndarray:
    """Match one block against one gallery, fill in its trials, and return its histograms."""
    truth = np.where(np.isin(codes, index.subjects), np.searchsorted(index.subjects, codes), -1)
    distances, alone = index.distances_with_samples(probes)
    trials.ranks[members, column] = ranks = true_ranks(distances, truth)
    trials.sample_ranks[rows, column] = (
        ranks if alone is distances else true_ranks(alone, truth.repeat(probes.counts))
    )

    scores, top = z_normalise(distances), min(trials.matches.shape[2], len(index.subjects))
    best = scores.argmax(1)[:, None] if top == 1 else np.argsort(-scores, axis=1, kind="stable")[:, :top]
    trials.matches[members, column, :top] = index.subjects[best]
    trials.scores[members, column, :top] = np.take_along_axis(scores, best, 1)
    return histograms(scores, truth)
