"""Score walks against the enrolled people and the cohort."""

from itertools import pairwise

import numpy as np

from gaitsub.algebra.stacks import floating
from gaitsub.data.cohort import Cohort
from gaitsub.data.enrolled import Enrolled
from gaitsub.data.model import Model
from gaitsub.evaluation.calibration import similarity
from gaitsub.evaluation.matching import Index
from gaitsub.evaluation.normalisation import Normalisation
from gaitsub.runtime.threads import thread_map
from gaitsub.walks.sketch import OUTLINE, sketch_distances
from gaitsub.walks.spans import first_rows, reduce_spans

BLOCK_TEMPLATES = 512


def scales_over_people(model: Model) -> bool:
    """Whether a score depends on who else is compared with the probe."""
    return model.provenance.matcher.fusion != "sum"


def score_walks(
    model: Model,
    enrolled: Enrolled,
    cohort: Cohort | None,
    normalisation: Normalisation | None,
    features: np.ndarray,
    counts: np.ndarray,
    without: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The matcher's similarities (probes, people), and the same against the cohort, if there is one.

    The probes' `features` lie end to end, `counts` to a walk. `without` is as in `Index.distances`, and
    that person's score is minus infinity.
    """
    matcher = model.provenance.matcher
    weights = model.method.match_weights()
    walks = enrolled.walks
    _, first_walks, people = np.unique(walks.subjects, return_index=True, return_inverse=True)
    starts = first_rows(walks.counts)

    # The templates are read a few people at a time, so that a large gallery takes little memory.
    block = starts[first_walks] // BLOCK_TEMPLATES
    if scales_over_people(model):
        block = np.zeros_like(block)
    block_firsts = first_walks[np.diff(block, prepend=-1) > 0]

    def distances(edges: tuple[int, int]) -> np.ndarray:
        some = slice(*edges)
        sizes = walks.counts[some]
        owners = people[some]
        first = starts[some][0]
        templates = enrolled.templates[first : first + sizes.sum()]
        if cohort and some.stop == len(walks):  # it follows the last person
            _, members = np.unique(cohort.subjects, return_inverse=True)
            templates = np.concatenate([templates, floating(cohort.templates)])
            sizes = np.concatenate([sizes, cohort.counts])
            owners = np.concatenate([owners, len(first_walks) + members])
        left_out = None
        if without is not None:
            left_out = np.where(np.isin(without, owners), without - owners[0], -1)
        return Index(matcher, templates, sizes, owners, weights).distances(features, counts, left_out)

    parts = thread_map(distances, pairwise([*block_firsts, len(walks)]))
    similarities, cohort_similarities = np.hsplit(
        similarity(np.hstack(list(parts)), matcher), [len(first_walks)]
    )
    if normalisation is None:
        return similarities, similarities
    return similarities, normalisation.against_cohort(similarities, cohort_similarities)


def outline_gaps(sketches: np.ndarray, enrolled: Enrolled) -> np.ndarray:
    """How far each probe's outline is from the nearest of each person's: (probes, people)."""
    _, walks_each = np.unique(enrolled.walks.subjects, return_counts=True)
    gaps = sketch_distances(enrolled.sketches[:, OUTLINE], sketches[:, OUTLINE])
    return reduce_spans(gaps, walks_each, np.min).T
