"""Score walks against the enrolled people, on the scale that the model's cohort allows."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from gaitsub.algebra.stacks import Stack, floating
from gaitsub.data.cohort import LEAST_COHORT, Cohort
from gaitsub.data.enrolled import Enrolled
from gaitsub.data.model import Model
from gaitsub.evaluation.calibration import similarity
from gaitsub.evaluation.matching import Index, Matcher
from gaitsub.evaluation.normalisation import (
    against_cohort,
    change_allowance,
    fisher,
    parts_or_whole,
    turn_between,
)
from gaitsub.evaluation.priors import ModelKind, novelty
from gaitsub.runtime.threads import thread_map
from gaitsub.walks.sketch import CHEST, sketch_distances
from gaitsub.walks.spans import first_rows, reduce_spans

BLOCK_TEMPLATES = 512
MOST_JUDGED = 200  # of the enrolled walks, to tell how they were filmed
COHORT_WALKS_EACH = (3, 4)  # as many as an enrolled person has, within these bounds


def scales_over_people(model: Model) -> bool:
    """Whether a score depends on who else is compared with the probe."""
    return model.provenance.matcher.fusion != "sum"


@dataclass(frozen=True, eq=False)
class Scorer:
    """A model and the people enrolled with it. Results have a column for each person, in sorted order."""

    model: Model
    enrolled: Enrolled

    @cached_property
    def cohort(self) -> Cohort | None:
        """The model's, if it is large enough."""
        cohort = self.model.cohort
        return cohort if cohort and cohort.people >= LEAST_COHORT and len(self.enrolled.walks) else None

    @property
    def kind(self) -> ModelKind:
        """Which prior applies."""
        if self.cohort is None or not self.cohort.drift_axes.size:
            return "other"
        if not self.cohort.has_templates:
            return "synthetic"
        return "other" if self.cohort.synthetic else "real"

    def novelty(self) -> float:
        if self.cohort is None:
            return np.inf
        remoteness = self.cohort.remoteness(_some(self.enrolled.sketches))
        if not self.cohort.drift_axes.size:
            return novelty(remoteness)
        templates = _some(self.enrolled.templates)
        drift = self.cohort.drift(templates)
        members = self._members
        if members is None:
            return novelty(remoteness, drift)
        usual_drift = members.drift(members.templates)  # anyone's features lie partly along the axes
        return novelty(remoteness, drift - usual_drift, members.resemblance(templates))

    def scores(
        self,
        features: np.ndarray,
        counts: np.ndarray,
        sketches: np.ndarray,
        without: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The matcher's similarities (probes, people), and the scores that are made from them.

        The probes' `features` lie end to end, `counts` to a walk. `without` is as in `Index.distances`.
        """
        matcher = self.model.provenance.matcher
        similarities, to_cohort = self._similarities(matcher, features, counts, without)
        if self.cohort is None:
            return similarities, similarities
        chest_gaps = self._nearest(sketch_distances(self.enrolled.sketches[:, CHEST], sketches[:, CHEST]))

        to_people = similarities
        if matcher.distance == "angle":
            to_people = fisher(similarities)
            to_cohort = fisher(to_cohort)
            if self.model.provenance.synthetic:  # it cannot tell which parts a real coat or bag covers
                by_parts = replace(matcher, distance="best-groups")
                best_parts, cohort_parts = self._similarities(by_parts, features, counts, without)
                if not self.cohort.has_templates:
                    turns = self._turns(self.cohort, sketches)
                    return similarities, parts_or_whole(best_parts, similarities, chest_gaps, turns)
                to_people += fisher(best_parts)
                to_cohort += fisher(cohort_parts)
        return similarities, against_cohort(to_people, to_cohort) + change_allowance(chest_gaps)

    def _turns(self, cohort: Cohort, sketches: np.ndarray) -> np.ndarray:
        """(probes, people), in degrees."""
        enrolled_views = cohort.estimate_views(self.enrolled.sketches)
        return self._nearest(turn_between(enrolled_views[:, None], cohort.estimate_views(sketches)))

    def _nearest(self, gaps: np.ndarray) -> np.ndarray:
        """From (enrolled walks, probes) to the least of each person's walks, (probes, people)."""
        _, walks_each = np.unique(self.enrolled.walks.subjects, return_counts=True)
        return reduce_spans(gaps, walks_each, np.min).T

    @cached_property
    def _members(self) -> Cohort | None:
        """The cohort's walks that were filmed most like the enrolled ones."""
        if self.cohort is None or not self.cohort.has_templates:
            return None
        walks = self.enrolled.walks
        walks_each = round(len(walks) / len(set(walks.subjects)))
        return self.cohort.like(_some(self.enrolled.sketches), int(np.clip(walks_each, *COHORT_WALKS_EACH)))

    def _similarities(
        self, matcher: Matcher, features: np.ndarray, counts: np.ndarray, without: np.ndarray | None
    ) -> list[np.ndarray]:
        """To the enrolled people, and to the cohort's members.

        The templates are read a few people at a time, so that a large gallery takes little memory.
        """
        weights = self.model.method.match_weights()
        members = self._members
        walks = self.enrolled.walks
        _, first_walks, people = np.unique(walks.subjects, return_index=True, return_inverse=True)
        starts = first_rows(walks.counts)
        block = starts[first_walks] // BLOCK_TEMPLATES
        if scales_over_people(self.model):
            block = np.zeros_like(block)
        block_firsts = first_walks[np.diff(block, prepend=-1) > 0]

        def distances(edges: tuple[int, int]) -> np.ndarray:
            some = slice(*edges)
            sizes = walks.counts[some]
            owners = people[some]
            first = starts[some][0]
            templates = self.enrolled.templates[first : first + sizes.sum()]
            if members and some.stop == len(walks):  # they follow the last person
                _, numbers = np.unique(members.subjects, return_inverse=True)
                templates = np.concatenate([templates, floating(members.templates)])
                sizes = np.concatenate([sizes, members.counts])
                owners = np.concatenate([owners, len(first_walks) + numbers])
            left_out = None
            if without is not None:
                left_out = np.where(np.isin(without, owners), without - owners[0], -1)
            return Index(matcher, templates, sizes, owners, weights).distances(features, counts, left_out)

        parts = thread_map(distances, pairwise([*block_firsts, len(walks)]))
        return np.hsplit(similarity(np.hstack(list(parts)), matcher), [len(first_walks)])


def _some(rows: Stack) -> np.ndarray:
    return rows[:: 1 + len(rows) // MOST_JUDGED]
