"""Learn what strangers would score against a gallery.

With a cohort, a measured prior says so, and the enrolled people refine it as strangers to each other.
Without one, they are the only evidence, and there must be enough of them.

Someone that the model never saw is a true stranger to everyone else. Someone that it was trained on
is not: training pushed them away from the others. Where their scores are needed, a copy of the method is
trained without them, and they meet the people whom that copy did learn. The gallery's model never changes.
"""

import logging
from dataclasses import dataclass, field

import numpy as np

from gaitsub.data.cohort import LEAST_COHORT, Cohort
from gaitsub.data.enrolled import Enrolled
from gaitsub.data.model import Model
from gaitsub.data.provenance import SamplesProvenance
from gaitsub.data.samples import Samples
from gaitsub.evaluation.calibration import LEAST_PEOPLE, LEAST_SCORES, Tail, fit_tail, similarity
from gaitsub.evaluation.matching import Index
from gaitsub.evaluation.normalisation import Normalisation
from gaitsub.evaluation.priors import ENOUGH_TRAINING, GRAIN_NOVELTIES, SHAPE_NOVELTIES, ModelKind, prior_for
from gaitsub.evaluation.strangers import Strangers
from gaitsub.methods import DEFAULT_METHOD
from gaitsub.pipeline.project import project_in_memory
from gaitsub.pipeline.scoring import outline_gaps, score_walks
from gaitsub.pipeline.train import fit
from gaitsub.runtime.progress import progress
from gaitsub.walks.table import Walks

log = logging.getLogger(__name__)

FOLDS = 3
MOST_PEOPLE = 120  # of those that the model was trained on
MOST_WALKS = 500  # of the others
MOST_SKETCHES = 200
COHORT_WALKS_EACH = (2, 4)  # as many as an enrolled person has, within these bounds


@dataclass(frozen=True, eq=False)
class Calibration:
    """What strangers score.

    Attributes:
        strangers: Their distribution, or None if too little is known.
        normalisation: What makes the scores. With None they are the matcher's own.
        first_rule: Whether the gallery began in format 1, and keeps that format's threshold.
        held_out: The scores that took retraining, kept so that they are not made twice.
        behind: The digests of the walks that those came from.
    """

    strangers: Strangers | Tail | None
    normalisation: Normalisation | None = None
    first_rule: bool = False
    held_out: np.ndarray = field(default_factory=lambda: np.zeros(0))
    behind: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))


def calibrate(model: Model, enrolled: Enrolled, earlier: Calibration | None) -> Calibration:
    cohort = matching_cohort(model, enrolled)
    if cohort is None:
        return _without_cohort(model, enrolled, earlier)
    foreign = foreignness(model, enrolled)
    prior = prior_for(model_kind(model), foreign, cohort.people)
    normalisation = first_normalisation(model, foreign)
    scores, pairs = _unseen_scores(model, enrolled, cohort, normalisation)
    strangers = prior.refined(scores, pairs)
    return Calibration(strangers, normalisation.at_level(prior.level(scores, pairs), strangers))


def matching_cohort(model: Model, enrolled: Enrolled) -> Cohort | None:
    """The walks of the model's cohort that were filmed most like the enrolled ones, if it is large enough."""
    if model.cohort is None or model.cohort.people < LEAST_COHORT or not len(enrolled.walks):
        return None
    walks_each = round(len(enrolled.walks) / len(set(enrolled.walks.subjects)))
    return model.cohort.like(_some_sketches(enrolled), int(np.clip(walks_each, *COHORT_WALKS_EACH)))


def model_kind(model: Model) -> ModelKind:
    learnt = model.provenance
    if learnt.method != DEFAULT_METHOD or learnt.training.subjects < ENOUGH_TRAINING:
        return "other"
    return "synthetic" if model.cohort and model.cohort.synthetic else "default"


def foreignness(model: Model, enrolled: Enrolled) -> float:
    """From 0, for walks that were filmed and segmented like the cohort's, to 1."""
    if model.cohort is None:
        return 1.0
    sketches = _some_sketches(enrolled)
    by_shape = np.interp(model.cohort.shape_novelty(sketches), SHAPE_NOVELTIES, (0, 1))
    by_grain = np.interp(model.cohort.grain_novelty(sketches), GRAIN_NOVELTIES, (0, 1))
    return float(max(by_shape, by_grain))


def first_normalisation(model: Model, foreign: float) -> Normalisation:
    """All of it that does not depend on strangers' scores."""
    return (
        Normalisation.for_synthetic(foreign)
        if model_kind(model) == "synthetic"
        else Normalisation(scaled=True)
    )


def _some_sketches(enrolled: Enrolled) -> np.ndarray:
    return enrolled.sketches[:: 1 + len(enrolled.walks) // MOST_SKETCHES]


def _without_cohort(model: Model, enrolled: Enrolled, earlier: Calibration | None) -> Calibration:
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
        held_out = _held_out_scores(model, enrolled)
    unseen, _ = _unseen_scores(model, enrolled, None, None)
    scores = np.concatenate([held_out, unseen])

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


def _unseen_scores(
    model: Model, enrolled: Enrolled, cohort: Cohort | None, normalisation: Normalisation | None
) -> tuple[np.ndarray, int]:
    """Walks of people that the model never saw, each against a gallery that lacks its own person.

    Returns the scores, and the number of pairs of people behind them.
    """
    walks = enrolled.walks
    subjects, owners = np.unique(walks.subjects, return_inverse=True)
    unseen = np.flatnonzero(~model.knows(walks))
    if not len(unseen) or len(subjects) < 2:
        return np.zeros(0), 0
    probes = walks.spans(unseen[:: 1 + len(unseen) // MOST_WALKS])
    own = owners[probes.walks]
    features = enrolled.templates[probes.rows()]
    _, scores = score_walks(model, enrolled, cohort, normalisation, features, probes.counts, own)
    if normalisation and normalisation.allowance:
        scores += normalisation.allowances(outline_gaps(enrolled.sketches[probes.walks], enrolled))
    probing = len(set(own))
    pairs = probing * (probing - 1) // 2 + probing * (len(subjects) - probing)
    return scores[np.arange(len(subjects)) != own[:, None]], pairs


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
