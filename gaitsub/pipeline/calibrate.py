"""Learn what strangers would score against a gallery.

With a cohort, a measured prior says so, and the enrolled people refine it as strangers to each other.
Without one, they are the only evidence, and there must be enough of them.

Someone that the model never saw is a true stranger to everyone else. Someone that it was trained on
is not: training pushed them away from the others. Where their scores are needed, a copy of the method is
trained without them, and they meet the people whom that copy did learn. The gallery's model never changes.
"""

import logging
from dataclasses import dataclass, field, replace

import numpy as np

from gaitsub.data.enrolled import Enrolled
from gaitsub.data.model import Model
from gaitsub.data.provenance import SamplesProvenance
from gaitsub.data.samples import Samples
from gaitsub.evaluation.calibration import LEAST_PEOPLE, LEAST_SCORES, Tail, fit_tail, similarity
from gaitsub.evaluation.matching import Index
from gaitsub.evaluation.normalisation import STEADYING_RIVALS, against_rivals
from gaitsub.evaluation.priors import allowing_for_cohort, prior_for
from gaitsub.evaluation.strangers import Strangers
from gaitsub.pipeline.project import project_in_memory
from gaitsub.pipeline.scoring import Scorer
from gaitsub.pipeline.train import fit
from gaitsub.runtime.progress import progress

log = logging.getLogger(__name__)

FOLDS = 3
MOST_PEOPLE = 120  # of those that the model was trained on
MOST_WALKS = 500  # of the others


@dataclass(frozen=True, eq=False)
class Calibration:
    """What strangers score.

    Attributes:
        strangers: Their distribution, or None if too little is known.
        level: With a cohort, their mean score, by which the other enrolled people correct a probe's.
        first_rule: Whether the gallery began in format 1, and keeps that format's threshold.
        held_out: The scores that took retraining, kept so that they are not made twice.
        behind: The digests of the walks that those came from.
    """

    strangers: Strangers | Tail | None
    level: float | None = None
    first_rule: bool = False
    held_out: np.ndarray = field(default_factory=lambda: np.zeros(0))
    behind: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))


def calibrate(scorer: Scorer, earlier: Calibration | None) -> Calibration:
    if scorer.cohort is None:
        return _without_cohort(scorer, earlier)
    prior = prior_for(scorer.kind, scorer.novelty())
    scores, pairs = _unseen_scores(scorer)
    level = prior.level(scores.ravel(), pairs)
    if scorer.cohort.has_templates:
        strangers = allowing_for_cohort(prior.refined(scores.ravel(), pairs), scorer.cohort.people)
        return Calibration(strangers, level)

    # A synthetic cohort cannot tell that a walk scores high or low against everyone, so the prior's
    # deviation includes that. Enough rivals can, and their correction narrows it.
    if scores.shape[1] > STEADYING_RIVALS and scores.std():
        steadied = against_rivals(scores, level, prior.deviation)
        prior = prior.scaled(float(steadied.std() / scores.std()))
        scores = steadied
    return Calibration(prior.refined(scores.ravel(), pairs), level)


def _without_cohort(scorer: Scorer, earlier: Calibration | None) -> Calibration:
    enrolled = scorer.enrolled
    first_rule = earlier is not None and earlier.first_rule
    people = len(set(enrolled.walks.subjects))
    if people < LEAST_PEOPLE:
        if people:
            _warn(
                f"the model has no cohort apart from the enrolled, so a threshold needs {LEAST_PEOPLE} "
                f"people, and the gallery has {people}; enrol with the built-in model, or give --cohort"
            )
        return Calibration(None, first_rule=first_rule)

    behind = enrolled.walks.digests[enrolled.sample_counts > 0]
    if earlier and np.array_equal(earlier.behind, behind):
        held_out = earlier.held_out
    else:
        held_out = _held_out_scores(scorer.model, enrolled)
    unseen, _ = _unseen_scores(scorer)
    scores = np.concatenate([held_out, unseen.ravel()])

    strangers: Strangers | Tail | None = fit_tail(scores)
    if len(scores) < LEAST_SCORES:
        _warn(
            f"a threshold needs {LEAST_SCORES} scores of one person's walk against another person, and "
            f"these {len(enrolled.walks)} walks give {len(scores)}; enrol more walks of each"
        )
    elif not strangers:
        _warn("the highest scores between different people are all the same, so they give no threshold")
    elif not first_rule:
        pairs = min(people * (people - 1), len(scores)) // 2
        strangers = Strangers.vague(scores).refined(scores, pairs)
    return Calibration(strangers, first_rule=first_rule, held_out=held_out, behind=behind)


def _warn(shortage: str) -> None:
    log.warning("cannot calibrate, so `identify` will name no one without --closed-set: %s", shortage)


def _unseen_scores(scorer: Scorer) -> tuple[np.ndarray, int]:
    """Walks of people that the model never saw, each against a gallery that lacks its own person.

    Returns the scores (walks, people - 1), and the number of pairs of people behind them.
    """
    enrolled = scorer.enrolled
    walks = enrolled.walks
    subjects, owners = np.unique(walks.subjects, return_inverse=True)
    unseen = np.flatnonzero(~scorer.model.knows(walks))
    if not len(unseen) or len(subjects) < 2:
        return np.zeros((0, 1)), 0
    probes = walks.spans(unseen[:: 1 + len(unseen) // MOST_WALKS])
    own = owners[probes.walks]
    features = enrolled.templates[probes.rows()]
    _, scores = scorer.scores(features, probes.counts, enrolled.sketches[probes.walks], own)
    probing = len(set(own))
    pairs = probing * (probing - 1) // 2 + probing * (len(subjects) - probing)
    is_other = np.arange(len(subjects)) != own[:, None]
    return scores[is_other].reshape(len(own), -1), pairs


def _held_out_scores(model: Model, enrolled: Enrolled) -> np.ndarray:
    """Walks of people that the model was trained on, each under a copy that was not."""
    samples = _kept_samples(model, enrolled)
    people, codes = np.unique(samples.walks.subjects, return_inverse=True)
    if len(people) < 2 * FOLDS:
        return np.zeros(0)
    log.info("calibrating: the model was trained on these people, so %d copies learn without some", FOLDS)
    scores = []
    for fold in progress(range(FOLDS), FOLDS, "copies"):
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
    walks = replace(enrolled.walks, counts=enrolled.sample_counts)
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
