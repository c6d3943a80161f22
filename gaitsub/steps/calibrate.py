"""Scores that strangers would get, made from the enrolled people alone.

Someone that the model never saw is a true stranger to everyone else. Someone that it was trained on
is not: training pushed them away from the others. For those, a copy of the method is trained without
them, and they meet the people whom that copy did learn. The gallery's own model never changes.
"""

import logging

import numpy as np

from gaitsub.evaluation.bags import Bags, bag_rows, bag_starts
from gaitsub.evaluation.calibration import similarity
from gaitsub.evaluation.matching import Index
from gaitsub.methods import make_method
from gaitsub.steps.project import projected_blocks
from gaitsub.steps.stored_gallery import Enrolled
from gaitsub.steps.stored_model import Model
from gaitsub.steps.stored_samples import decoded

log = logging.getLogger(__name__)

FOLDS = 3
MOST_PEOPLE = 120  # of those that the model was trained on
MOST_WALKS = 500  # of the others


def unseen_scores(model: Model, enrolled: Enrolled) -> np.ndarray:
    """Walks of people that the model never saw, against everyone else."""
    subjects = enrolled.walks.subjects
    unseen = np.flatnonzero(~model.knows(enrolled.walks))
    unseen = unseen[:: 1 + len(unseen) // MOST_WALKS]
    if not len(unseen):
        return np.zeros(0)
    index = Index(model.method.matcher, enrolled.bags(), subjects, model.method.match_weights())
    scores = similarity(index.distances(enrolled.bags().pick(unseen)), model.method.matcher)
    return scores[index.subjects != subjects[unseen, None]]


def held_out_scores(model: Model, enrolled: Enrolled) -> np.ndarray:
    """Walks of people that the model was trained on, each under a copy that was not."""
    counts, kept = enrolled.sample_counts, np.flatnonzero(enrolled.sample_counts)
    people, codes = np.unique(enrolled.walks.subjects[kept], return_inverse=True)
    if len(people) < 2 * FOLDS:
        return np.zeros(0)
    log.info("calibrating: the model was trained on these people, so %d copies learn without some", FOLDS)
    samples, scores = decoded(enrolled.samples, tuple(model.about["shape"])), []
    for fold in range(FOLDS):
        known = codes % FOLDS != fold
        rows, walks = bag_rows(bag_starts(counts)[kept[known]], counts[kept[known]]), np.flatnonzero(known)
        labels = codes[known].repeat(counts[kept[known]])
        copy = make_method(model.method.name, **model.method.get_params())
        copy.fit(
            decoded(enrolled.samples[rows], samples.shape[1:]), labels, walks.repeat(counts[kept[known]])
        )
        bags = Bags(np.concatenate(list(projected_blocks(copy, samples))), counts[kept])
        index = Index(copy.matcher, bags.pick(walks), codes[known], copy.match_weights())
        scores.append(similarity(index.distances(bags.pick(np.flatnonzero(~known))), copy.matcher).ravel())
    return np.concatenate(scores)
