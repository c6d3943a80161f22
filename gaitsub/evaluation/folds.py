"""Cross-validation folds made from the training walks alone."""

from collections.abc import Iterator

import numpy as np

from gaitsub.errors import DataError
from gaitsub.evaluation.sets import Split
from gaitsub.walks.spans import Spans, first_rows

SAME_WALK = "distorted copies of held-out stretches of the same walk"
LEAST_SHARE_WITH_SEVERAL = 0.5  # of the subjects must have several walks, for whole walks to be held out
LEAST_SUBJECTS_IN_FOLD = 4  # with fewer, nearly every setting ranks them all first


def make_folds(train: Spans, subjects: np.ndarray, count: int, new_people: bool) -> tuple[str, list[Split]]:
    """What is held out, and the folds. `new_people` says that the model will match people it never saw.

    There are fewer than `count` folds if some would have nothing to validate on.
    """
    _, codes, walks_each = np.unique(subjects[train.walks], return_inverse=True, return_counts=True)
    has_several = walks_each > 1
    if np.mean(has_several) < LEAST_SHARE_WITH_SEVERAL:
        return SAME_WALK, list(_held_out_stretches(train, count))

    order = np.argsort(codes, kind="stable")
    turns = np.empty_like(codes)  # each walk's place among its subject's
    turns[order] = np.arange(len(codes)) - first_rows(walks_each)[codes[order]]

    folds = []
    if new_people and np.sum(has_several) >= LEAST_SUBJECTS_IN_FOLD * count:
        first_half = 2 * turns < walks_each[codes]
        for fold in range(count):
            held = codes % count == fold
            gallery = train.where(held & first_half)
            probes = train.where(held & ~first_half)
            if len(probes.walks):
                folds.append(_split(train.where(~held), gallery, probes))
        return "held-out subjects", folds

    for fold in range(count):
        held = has_several[codes] & ((turns + codes) % count == fold)
        if held.any():
            folds.append(_split(train.where(~held), train.where(~held), train.where(held)))
    return "held-out walks", folds


def _held_out_stretches(train: Spans, count: int) -> Iterator[Split]:
    """Neighbouring samples are alike, so each fold holds out one contiguous stretch of each walk."""
    if train.counts.max() < 2:
        raise DataError("each subject has a single sample, so nothing can be held out")
    divisible = np.where(train.counts > 1, train.counts, 0)  # a walk's only sample always trains
    for fold in range(count):
        start = divisible * fold // count
        stop = divisible * (fold + 1) // count
        before = Spans(train.walks, train.starts, start)
        held = Spans(train.walks, train.starts + start, stop - start)
        after = Spans(train.walks, train.starts + stop, train.counts - stop)
        if held.counts.any():
            rest = Spans.joined(before, after)
            yield _split(rest, rest, held)


def _split(train: Spans, gallery: Spans, probes: Spans) -> Split:
    return Split(train.usable(), gallery.usable(), {"validation": probes.usable()}, [])
