"""Match every probe against its galleries, a block at a time, keeping ranks and histograms, not scores."""

from collections.abc import Iterator
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from gaitsub.algebra.scatter import sample_mean
from gaitsub.algebra.stacks import Stack, blocks, take
from gaitsub.errors import DataError
from gaitsub.evaluation.candidates import NO_USABLE_GALLERY, Candidates, probe_blocks, samples_in_part
from gaitsub.evaluation.matching import Matcher
from gaitsub.evaluation.protocol import Rules
from gaitsub.evaluation.ranking import MISS, TIE, highest, retrieval_scores, true_ranks
from gaitsub.evaluation.sets import Split
from gaitsub.evaluation.trials import Plan, Trials, places_in
from gaitsub.evaluation.verification import GENUINE, histograms, z_normalise
from gaitsub.runtime.threads import thread_map
from gaitsub.walks.spans import Spans, first_rows, span_rows
from gaitsub.walks.table import Walks


def run_trials(
    features: Stack,
    walks: Walks,
    split: Split,
    rules: Rules,
    matcher: Matcher,
    weights: np.ndarray | None,
    adapt: bool = False,
    top: int = 1,
    tie: float = TIE,
) -> Trials:
    """`features` is (samples, groups, d). With `adapt`, each set's own mean in each view is removed.

    Retrieval is scored only where the views are pooled.
    """

    def under(rules: Rules) -> Trials:
        plan = Plan(walks, split, rules)
        trials = plan.trials(top)
        _Matching(features, plan, trials, adapt, tie).run(matcher, weights)
        # A mated probe that was never scored is rejected at every threshold.
        unscored = trials.held[trials.mated].sum() - trials.histograms[GENUINE].sum()
        trials.histograms[GENUINE, 0] += unscored
        return trials

    trials = under(rules)
    if not _retrieves(rules) or _keeps_walks_apart(rules):
        return trials
    # Retrieval measured each gallery walk alone, but a matcher may join a subject's walks to rank them.
    of_subjects = under(replace(rules, retrieval=False))
    of_subjects.precisions = trials.precisions
    of_subjects.penalties = trials.penalties
    return of_subjects


def _retrieves(rules: Rules) -> bool:
    return rules.retrieval and rules.views == "pooled"


def _keeps_walks_apart(rules: Rules) -> bool:
    """Whether the ranks need each gallery walk's own distance."""
    return rules.ranking == "walks" or bool(rules.exclude_same)


class _Block(NamedTuple):
    """Probes of one view and with the same galleries, which are matched together."""

    members: np.ndarray  # places among the trials' probes
    centre: np.ndarray | None  # what adaptation subtracts


class _Matching:
    """Fills in the trials."""

    def __init__(self, features: Stack, plan: Plan, trials: Trials, adapt: bool, tie: float) -> None:
        self.features = features
        self.plan = plan
        self.trials = trials
        self.adapt = adapt
        self.tie = tie
        self.rules = plan.rules
        self.retrieves = _retrieves(self.rules)
        self.sample_starts = first_rows(trials.probes.counts)
        # By the gallery's number and the place of its view.
        self.galleries: dict[tuple[int, int], Candidates] = {}

    def run(self, matcher: Matcher, weights: np.ndarray | None) -> None:
        plan = self.plan
        usable = {}
        for number, listed in enumerate(plan.galleries):
            for column, view in enumerate(self.trials.galleries):
                spans = listed.where(plan.views[listed.walks] == view).usable()
                if len(spans.walks):
                    usable[number, column] = spans
        if not usable:
            raise DataError(NO_USABLE_GALLERY)
        part_samples = samples_in_part(list(usable.values()), prod(self.features.shape[1:]), matcher)
        by_walk = self.retrieves or _keeps_walks_apart(self.rules)

        def prepare(spans: Spans) -> Candidates:
            read = partial(self._read, centre=self._centre_of(spans))
            return Candidates(read, spans, plan.owners[spans.walks], matcher, weights, by_walk, part_samples)

        self.galleries = dict(zip(usable, thread_map(prepare, usable.values()), strict=True))
        for (number, column), gallery in self.galleries.items():
            size = len(gallery) if self.rules.ranking == "walks" else len(gallery.subjects)
            self.trials.candidates[plan.gallery_numbers == number, column] = size
        # A block's distances to a large gallery are large too, so there the threads share one block.
        each_block = map if part_samples else thread_map
        for counted in each_block(self._match, self._blocks()):
            self.trials.histograms += counted

    def _centre_of(self, spans: Spans) -> np.ndarray | None:
        if not self.adapt:
            return None
        return sample_mean(take(self.features, spans.rows())).astype(np.float32)

    def _read(self, spans: Spans, centre: np.ndarray | None) -> np.ndarray:
        rows = self.features[spans.rows()]
        return rows if centre is None else rows - centre

    def _blocks(self) -> Iterator[_Block]:
        probes = self.trials.probes
        alike = self.trials.sets if self.adapt else self.plan.gallery_numbers
        most_columns = max(map(len, self.galleries.values()))
        for in_view in self.trials.by_view.values():
            usable = in_view[probes.counts[in_view] > 0]
            for kind in np.unique(alike[usable]):
                members = usable[alike[usable] == kind]
                centre = self._centre_of(probes.where(members))
                for places in probe_blocks(probes.counts[members], most_columns):
                    yield _Block(members[places], centre)

    def _match(self, block: _Block) -> np.ndarray:
        """Fill in the block's trials against every gallery, and return their histograms."""
        first = block.members[0]
        spans = self.trials.probes.where(block.members)
        probes = self._read(spans, block.centre)
        counted = np.zeros_like(self.trials.histograms)
        for (number, column), gallery in self.galleries.items():
            if number == self.plan.gallery_numbers[first] and self.trials.held[first, column]:
                counted += self._match_against(gallery, column, block.members, probes)
        return counted

    def _match_against(
        self, gallery: Candidates, column: int, members: np.ndarray, probes: np.ndarray
    ) -> np.ndarray:
        trials = self.trials
        counts = trials.probes.counts[members]
        starts = first_rows(counts)
        by_walk, by_sample = gallery.distances(probes, counts)

        def judge(part: slice) -> np.ndarray:
            own = members[part]
            counted = self._judge(gallery, column, own, by_walk[part])
            ranks = trials.ranks[own, column]
            if by_sample is not by_walk:
                distances = by_sample[starts[part.start] :][: counts[part].sum()]
                of_samples = own.repeat(counts[part])
                ranks = self._ranks(gallery, distances, self._true_matches(gallery, of_samples, distances))
            trials.sample_ranks[span_rows(self.sample_starts[own], counts[part]), column] = ranks
            return counted

        parts = thread_map(judge, blocks(by_walk))
        return sum(parts, next(parts))

    def _judge(
        self, gallery: Candidates, column: int, members: np.ndarray, distances: np.ndarray
    ) -> np.ndarray:
        """Note the ranks and best matches of a few probes, and return their histograms."""
        trials = self.trials
        plan = self.plan
        own = self._true_matches(gallery, members, distances)
        ranks = self._ranks(gallery, distances, own)
        trials.ranks[members, column] = ranks
        if self.retrieves:
            listed_walks = len(plan.galleries[plan.gallery_numbers[members[0]]].walks)
            trials.precisions[members], trials.penalties[members] = retrieval_scores(
                distances, own, plan.listed[members], listed_walks - plan.excluded[members]
            )

        by_subject = gallery.by_subject(distances)
        if self.rules.exclude_same:  # a subject with no walk left is as far as the farthest
            has_walk = np.isfinite(by_subject)
            farthest = by_subject.max(axis=1, keepdims=True, where=has_walk, initial=by_subject.min())
            by_subject = np.minimum(by_subject, farthest)
        scores = z_normalise(by_subject)
        top = min(trials.matches.shape[2], len(gallery.subjects))
        best = highest(scores, top)
        trials.matches[members, column, :top] = gallery.subjects[best]
        trials.scores[members, column, :top] = np.take_along_axis(scores, best, axis=1)
        return histograms(scores, np.where(ranks == MISS, -1, self._truth(gallery, members)))

    def _truth(self, gallery: Candidates, members: np.ndarray) -> np.ndarray:
        """The place of each probe's subject among the gallery's, or -1."""
        return places_in(self.plan.owners[self.trials.probes.walks[members]], gallery.subjects)

    def _true_matches(self, gallery: Candidates, members: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """The distances to them, (probes, most). The walks that are excluded become infinitely far."""
        columns, real = gallery.own_columns(self._truth(gallery, members))
        if self.rules.exclude_same:
            cameras = self.plan.cameras
            of_probes = cameras[self.trials.probes.walks[members]]
            same = cameras[gallery.spans.walks[columns]] == of_probes[:, None]
            rows, places = np.nonzero(real & same)
            distances[rows, columns[rows, places]] = np.inf
        return np.where(real, np.take_along_axis(distances, columns, axis=1), np.inf)

    def _ranks(self, gallery: Candidates, distances: np.ndarray, own: np.ndarray) -> np.ndarray:
        if self.rules.ranking == "walks":
            return true_ranks(distances, own, self.tie)
        return true_ranks(gallery.by_subject(distances), own.min(axis=1, keepdims=True), self.tie)
