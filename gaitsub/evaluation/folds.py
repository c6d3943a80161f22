"""Cross-validation folds made from the training walks alone."""

from collections.abc import Iterator

import numpy as np

from gaitsub.errors import DataError
from gaitsub.evaluation.protocol import Split
from gaitsub.walks.spans import Spans

SAME_WALK = "distorted copies of held-out stretches of the same walk"


def make_folds(train: Spans, subjects: np.ndarray, count: int, new_people: bool) -> tuple[str, list[Split]]:
    """What is held out, and the folds. `new_people` says that the model will match people it never saw."""
    codes = np.unique(subjects[train.walks], return_inverse=True)[1]
    walks_each = np.bincount(codes)
    order = np.argsort(codes, kind="stable")
    turn = np.empty_like(codes)  # each walk's place among its subject's
    turn[order] = np.arange(len(codes)) - (np.cumsum(walks_each) - walks_each)[codes[order]]
    several = walks_each[codes] > 1
    if np.mean(walks_each > 1) < 0.5:
        return SAME_WALK, list(_stretches(train, count))
    if new_people and np.sum(walks_each > 1) >= 4 * count:
        first = 2 * turn < walks_each[codes]
        outside = [codes % count == fold for fold in range(count)]
        return "held-out subjects", [
            _split(train.where(~out), train.where(out & first), train.where(out & ~first)) for out in outside
        ]
    outside = [several & ((turn + codes) % count == fold) for fold in range(count)]
    return "held-out walks", [
        _split(train.where(~out), train.where(~out), train.where(out)) for out in outside if out.any()
    ]


def _stretches(train: Spans, count: int) -> Iterator[Split]:
    """Neighbouring samples are alike, so each fold holds out one contiguous stretch of each walk."""
    if train.counts.max() < 2:
        raise DataError("each subject has a single sample, so nothing can be held out")
    for fold in range(count):
        start, stop = (train.counts * edge // count * (train.counts > 1) for edge in (fold, fold + 1))
        rest = (
            np.r_[train.walks, train.walks],
            np.r_[train.starts, train.starts + stop],
            np.r_[start, train.counts - stop],
        )
        if (stop > start).any():
            yield _split(Spans(*rest), Spans(*rest), Spans(train.walks, train.starts + start, stop - start))


def _split(train: Spans, gallery: Spans, probes: Spans) -> Split:
    return Split(train.usable(), gallery.usable(), {"validation": probes.usable()}, [])
