"""Where the true matches stand among the candidates. A true match stands behind all that tie with it."""

import numpy as np

MISS = np.iinfo(np.int32).max  # the rank of a subject who was not among the candidates
TIE = 1e-6  # distances this close, relative to their size, differ by rounding alone


def true_ranks(distances: np.ndarray, own: np.ndarray, tie: float = TIE) -> np.ndarray:
    """The rank of each probe's nearest true match, (probes,).

    `distances` is (probes, candidates). `own` (probes, most) repeats those of the true matches, and is
    infinite where a probe has fewer.
    """
    nearest = own.min(axis=1, keepdims=True)
    reach = nearest + tie * np.abs(nearest) if tie else nearest
    wrong_ahead = np.count_nonzero(distances <= reach, axis=1) - np.count_nonzero(own <= reach, axis=1)
    return np.where(np.isfinite(nearest[:, 0]), wrong_ahead + 1, MISS)


def retrieval_scores(
    distances: np.ndarray, own: np.ndarray, listed: np.ndarray, last_place: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each probe's average precision and inverse negative penalty (Ye et al. 2021), both (probes,).

    Args:
        distances, own: As for `true_ranks`.
        listed: Each probe's number of true matches, with those whose walks could not be used.
        last_place: The length of each probe's ranking. The true matches that were lost stand at its end.
    """
    own = np.sort(own, axis=1)
    ordered = np.array(distances, order="C")
    ordered.sort(axis=1)
    precisions = np.zeros(len(own))
    penalties = np.zeros(len(own))
    for probe, usable in enumerate(np.isfinite(own).sum(axis=1).tolist()):
        if not usable:
            continue
        found = own[probe, :usable]
        as_near = ordered[probe].searchsorted(found, "right")
        right_as_near = found.searchsorted(found, "right")
        wrong_ahead = np.full(listed[probe], last_place[probe] - listed[probe])
        wrong_ahead[:usable] = as_near - right_as_near
        right_so_far = np.arange(1, listed[probe] + 1)
        precision_at_each = right_so_far / (right_so_far + wrong_ahead)
        precisions[probe] = precision_at_each.sum() / listed[probe]
        penalties[probe] = precision_at_each[-1]
    return precisions, penalties


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's highest scores, best first: (rows, count)."""
    if count == 1:
        return scores.argmax(axis=1)[:, None]
    columns = np.sort(np.argpartition(-scores, count - 1, axis=1)[:, :count], axis=1)
    order = np.argsort(-np.take_along_axis(scores, columns, axis=1), axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1)
