"""Make the cohort that a model carries, of a bounded number of walks."""

from dataclasses import replace
from math import prod

import numpy as np

from gaitsub.algebra.stacks import floating
from gaitsub.data.cohort import LEAST_COHORT, Cohort
from gaitsub.data.enrolled import Enrolled
from gaitsub.data.model import Model
from gaitsub.data.samples import Samples
from gaitsub.errors import DataError
from gaitsub.evaluation.calibration import similarity
from gaitsub.evaluation.matching import Index
from gaitsub.evaluation.normalisation import fisher
from gaitsub.evaluation.priors import ENOUGH_TRAINING
from gaitsub.evaluation.rules import RULES
from gaitsub.methods import DEFAULT_METHOD
from gaitsub.pipeline.drift import drift_axes
from gaitsub.pipeline.project import BLOCK_VALUES
from gaitsub.pipeline.templates import walk_templates
from gaitsub.walks.spans import Spans, first_rows
from gaitsub.walks.table import Walks

MOST_PEOPLE = 100
MOST_WALKS = 800
MOST_VALUES = 1 << 22  # of all the templates together
SAMPLES_EACH = 3  # of a walk
# It is projected in blocks of this share of the samples, so that it does not raise training's peak memory.
BLOCK_SHARE = 0.01

# So that training takes hardly longer, its cohort has this share of the walks, or else two for each person.
TRAINING_SHARE = 0.08
LEAST_WALKS_EACH = 2

SAME_PERSON = 8.0  # standard deviations above the rest of the cohort
WALKS_AT_ONCE = 256

HALF_PRECISION_ERROR = 1e-3  # relative to the largest value


def with_cohort(model: Model, samples: Samples, most_walks: int = MOST_WALKS) -> Model:
    """The same model, carrying these people as its cohort."""
    spans = _chosen_spans(model, samples.walks, samples.walks.spans().usable(), most_walks)
    people = len(set(samples.walks.subjects[spans.walks]))
    if people < LEAST_COHORT:
        raise DataError(
            f"{samples.name}: a cohort needs usable walks of {LEAST_COHORT} people, and this gives {people}"
        )
    cohort = _make_cohort(model, samples, spans)
    learnt = model.provenance
    if (
        cohort.synthetic
        and learnt.synthetic
        and learnt.matcher.distance == "angle"
        and np.isfinite(cohort.views).all()
    ):
        # It serves only to tell how real walks were filmed (see `parts_or_whole`).
        cohort = replace(cohort, templates=cohort.templates[:0], counts=np.zeros_like(cohort.counts))
    return replace(model, cohort=cohort)


def with_training_cohort(model: Model, samples: Samples, training: Spans) -> Model:
    """The same model, carrying the people who trained it, unless they are too few."""
    people = min(model.provenance.training.subjects, MOST_PEOPLE)
    walks = max(round(TRAINING_SHARE * len(training.walks)), LEAST_WALKS_EACH * people)
    spans = _chosen_spans(model, samples.walks, training, min(walks, MOST_WALKS))
    if len(set(samples.walks.subjects[spans.walks])) < LEAST_COHORT:
        return model
    return replace(model, cohort=_make_cohort(model, samples, spans))


def without_enrolled(model: Model, enrolled: Enrolled) -> Model:
    """The same model, with none of these people in its cohort.

    They are known by name, by a walk, or, under another name, by standing far nearer than anyone else.
    """
    cohort = model.cohort
    if cohort is None or not len(enrolled.walks):
        return model
    same_walk = np.isin(cohort.digests, enrolled.walks.digests)
    cohort = cohort.without(np.concatenate([enrolled.walks.subject_digests(), cohort.subjects[same_walk]]))
    if not cohort.synthetic and cohort.people >= LEAST_COHORT:
        cohort = cohort.without(_doubles(model, cohort, enrolled))
    return replace(model, cohort=cohort if cohort.people else None)


def _doubles(model: Model, cohort: Cohort, enrolled: Enrolled) -> np.ndarray:
    """The members who can only be one of the enrolled people."""
    matcher = model.provenance.matcher
    weights = model.method.match_weights()
    index = Index(matcher, floating(cohort.templates), cohort.counts, cohort.subjects, weights)
    doubles = []
    for first in range(0, len(enrolled.walks), WALKS_AT_ONCE):
        some = enrolled.walks.spans(slice(first, first + WALKS_AT_ONCE))
        scores = similarity(index.distances(enrolled.templates[some.rows()], some.counts), matcher)
        if matcher.distance == "angle":
            scores = fisher(scores)
        ordered = np.sort(scores, axis=1)
        rest = ordered[:, :-1]
        stands_out = ordered[:, -1] > rest.mean(axis=1) + SAME_PERSON * rest.std(axis=1, ddof=1)
        doubles.append(scores.argmax(axis=1)[stands_out])
    return index.subjects[np.concatenate(doubles)]


def _chosen_spans(model: Model, walks: Walks, spans: Spans, most_walks: int) -> Spans:
    """Walks drawn at random, from each person in turn."""
    random = np.random.default_rng(0)
    _, people = np.unique(walks.subjects[spans.walks], return_inverse=True)
    people = random.permutation(len(np.unique(people)))[people]
    by_person = np.lexsort([random.random(len(people)), people])
    walks_each = np.bincount(people)
    turns = np.arange(len(people)) - first_rows(walks_each).repeat(walks_each)
    in_turn = by_person[np.argsort(turns, kind="stable")]
    chosen = spans.where(in_turn[people[in_turn] < MOST_PEOPLE][:most_walks])

    if model.method.takes != "sequences":  # the middle of a walk is its best part
        counts = np.minimum(chosen.counts, SAMPLES_EACH)
        chosen = Spans(chosen.walks, chosen.starts + (chosen.counts - counts) // 2, counts)
    rows = (
        np.ones_like(chosen.counts) if RULES[model.provenance.matcher.rule].averages_probe else chosen.counts
    )
    chosen = chosen.where(np.cumsum(rows) * prod(model.provenance.features) <= MOST_VALUES)
    return chosen.where(np.argsort(chosen.starts))


def _make_cohort(model: Model, samples: Samples, spans: Spans) -> Cohort:
    with samples.opened():
        chosen = samples.pick(spans).in_memory()
    block_values = min(round(BLOCK_SHARE * prod(samples.shape)), BLOCK_VALUES)
    templates, counts, sketches = walk_templates(model, chosen, block_values)
    subjects = chosen.walks.subject_digests()
    cohort = Cohort(
        templates=_compact(templates),
        counts=counts,
        subjects=subjects,
        digests=chosen.walks.digests,
        sketches=sketches,
        views=_views(chosen.walks),
        synthetic=samples.provenance.synthetic,
    )
    learnt = model.provenance
    if learnt.method == DEFAULT_METHOD and learnt.training.subjects >= ENOUGH_TRAINING:
        cohort = replace(cohort, drift_axes=drift_axes(model, chosen).astype(np.float16))
    return cohort.pick(np.argsort(subjects, kind="stable"))


def _views(walks: Walks) -> np.ndarray:
    try:
        return walks.labels["view"].astype(np.float32)
    except (KeyError, ValueError):
        return np.full(len(walks), np.nan, np.float32)


def _compact(templates: np.ndarray) -> np.ndarray:
    """In half precision, if their range allows."""
    with np.errstate(over="ignore"):
        halved = templates.astype(np.float16)
    error = np.abs(halved - templates).max()
    return halved if error <= HALF_PRECISION_ERROR * np.abs(templates).max() else templates
