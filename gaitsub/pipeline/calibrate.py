"""Scores that strangers would get, made from the enrolled people alone.

Someone that the model never saw is a true stranger to everyone else. Someone that it was trained on
is not: training pushed them away from the others. For those, a copy of the method is trained without
them, and they meet the people whom that copy did learn. The gallery's own model never changes.
"""

import logging
from dataclasses import dataclass

import numpy as np

from gaitsub.data.enrolled import Enrolled
from gaitsub.data.model import Model
from gaitsub.data.provenance import SamplesProvenance
from gaitsub.data.samples import Samples
from gaitsub.evaluation.calibration import LEAST_PEOPLE, LEAST_SCORES, Tail, fit_tail, similarity
from gaitsub.evaluation.matching import Index
from gaitsub.pipeline.project import project_in_memory
from gaitsub.pipeline.train import fit
from gaitsub.walks.table import Walks

log = logging.getLogger(__name__)

FOLDS = 3
MOST_PEOPLE = 120  # of those that the model was trained on
MOST_WALKS = 500  # of the others


@dataclass(frozen=True, eq=False)
class Calibration:
    """The tail of strangers' scores, or None if there are too few.

    Attributes:
        held_out: The scores that took retraining, kept so that they are not made twice.
        behind: The digests of the walks that they came from.
    """

    tail: Tail | None
    held_out: np.ndarray
    behind: np.ndarray


def calibrate(model: Model, enrolled: Enrolled, earlier: Calibration | None) -> Calibration:
    behind = enrolled.walks.digests[enrolled.sample_counts > 0]
    if earlier and np.array_equal(earlier.behind, behind):
        held_out = earlier.held_out
    else:
        held_out = _held_out_scores(model, enrolled)

    people = len(set(enrolled.walks.subjects))
    if people < LEAST_PEOPLE:
        _warn(f"a threshold needs {LEAST_PEOPLE} people, and the gallery has {people}")
        return Calibration(None, held_out, behind)
    scores = np.concatenate([held_out, _unseen_scores(model, enrolled)])
    tail = fit_tail(scores)
    if len(scores) < LEAST_SCORES:
        _warn(
            f"a threshold needs {LEAST_SCORES} scores of one person's walk against another person, and "
            f"these {len(enrolled.walks)} walks give {len(scores)}; enrol more walks of each"
        )
    elif not tail:
        _warn("the highest scores between different people are all the same, so they give no threshold")
    return Calibration(tail, held_out, behind)


def _warn(shortage: str) -> None:
    log.warning("cannot calibrate, so `identify` will name no one: %s", shortage)


def _unseen_scores(model: Model, enrolled: Enrolled) -> np.ndarray:
    """Walks of people that the model never saw, each against a gallery that lacks its own person."""
    walks = enrolled.walks
    unseen = np.flatnonzero(~model.knows(walks))
    if not len(unseen):
        return np.zeros(0)
    probes = walks.spans(unseen[:: 1 + len(unseen) // MOST_WALKS])
    method = model.method
    templates = enrolled.templates[:]
    index = Index(method.matcher, templates, walks.counts, walks.subjects, method.match_weights())
    own = np.searchsorted(index.subjects, walks.subjects[probes.walks])
    distances = index.distances(templates[probes.rows()], probes.counts, without=own)
    others = np.arange(len(index.subjects)) != own[:, None]
    return similarity(distances[others], method.matcher)


def _held_out_scores(model: Model, enrolled: Enrolled) -> np.ndarray:
    """Walks of people that the model was trained on, each under a copy that was not."""
    samples = _kept_samples(model, enrolled)
    people, codes = np.unique(samples.walks.subjects, return_inverse=True)
    if len(people) < 2 * FOLDS:
        return np.zeros(0)
    log.info("calibrating: the model was trained on these people, so %d copies learn without some", FOLDS)
    scores = []
    for fold in range(FOLDS):
        known = codes % FOLDS != fold
        copy = fit(model.method, samples, spans=samples.walks.spans(known))
        features = project_in_memory(copy, samples)
        gallery = features.pick(features.walks.spans(known))
        strangers = features.pick(features.walks.spans(~known))
        matcher = copy.provenance.matcher
        index = Index(matcher, gallery.array(), gallery.walks.counts, codes[known], features.weights)
        distances = index.distances(strangers.array(), strangers.walks.counts)
        scores.append(similarity(distances, matcher).ravel())
    return np.concatenate(scores)


def _kept_samples(model: Model, enrolled: Enrolled) -> Samples:
    learnt = model.provenance
    walks = Walks(enrolled.walks.labels, enrolled.sample_counts, enrolled.walks.digests)
    provenance = SamplesProvenance(
        source="gallery",
        layout="gallery",
        synthetic=learnt.synthetic,
        shape=learnt.shape,
        preprocessing=learnt.preprocessing,
        direction=learnt.direction,
        protocol=None,
    )
    return Samples.of(provenance, walks.pick(walks.spans().usable()), enrolled.samples[:])
