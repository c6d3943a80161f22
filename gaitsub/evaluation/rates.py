"""Correct classification rates (CCR) from trials, in per cent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitsub.evaluation.statistics import interval, mean_rate
from gaitsub.evaluation.summary import ByRank, OpenSet, ProbeSet, SampleRates, Subset, ViewTable, rank_key
from gaitsub.evaluation.trials import Trials
from gaitsub.evaluation.verification import detection_rates, verification_rates

LONGEST_CMC = 200


class Rates(NamedTuple):
    """Each probe set's rates, and their means over the sets that have a mated probe."""

    probes: dict[str, ProbeSet]
    mean: ByRank
    weighted_mean: ByRank
    sample_mean: ByRank
    cmc: list[float]


def summarise(trials: Trials, ranks: Sequence[int], across: bool) -> Rates:
    """A rank at which some trials could not miss has no figure: see `smallest_gallery`."""
    probes = {name: _probe_set(trials, name, ranks, across) for name in trials.set_names()}
    scored = [each for each in probes.values() if each.trials]
    by_walk = [each.rates for each in scored]
    by_sample = [each.samples.rates for each in scored if each.samples.total]
    return Rates(
        probes=probes,
        mean=_mean(by_walk, ranks),
        weighted_mean=_mean(by_walk, ranks, [each.total for each in scored]),
        sample_mean=_mean(by_sample, ranks),
        cmc=np.mean([each.cmc for each in scored], axis=0).tolist(),
    )


def smallest_gallery(trials: Trials, chosen: np.ndarray) -> float:
    """The fewest subjects that a mated probe among the chosen (probes,) is matched against.

    From this rank on, such a probe is a hit whatever the method does, unless a walk could not be used.
    """
    met = trials.held[chosen & trials.mated].any(axis=0)
    sizes = trials.candidates[met & (trials.candidates > 0)]
    return min(sizes.tolist(), default=np.inf)


def trial_weights(trials: Trials, name: str, across: bool) -> np.ndarray:
    """Each trial's share (probes, galleries) of a set's rate. Across views, each pair counts equally."""
    counted = trials.mated & (trials.sets == name)
    weights = (trials.held & counted[:, None]).astype(float)
    if across:
        for view in np.unique(trials.views):
            rows = trials.views == view
            weights[rows] /= np.maximum(1, weights[rows].sum(axis=0))
    return weights / (weights.sum() or 1)


def _mean(sets: list[ByRank], ranks: Sequence[int], weights: list[float] | None = None) -> ByRank:
    means: ByRank = {}
    for key in map(rank_key, ranks):
        rates = [each[key] for each in sets]
        known = bool(rates) and None not in rates
        means[key] = float(np.average(np.array(rates), weights=weights)) if known else None
    return means


def _rate(ranks: np.ndarray, weights: np.ndarray, rank: int) -> float:
    weights = weights / weights.max()  # equal weights become ones, so the rate is exactly hits over total
    return float(100 * weights[ranks <= rank].sum() / weights.sum())


def _probe_set(trials: Trials, name: str, ranks: Sequence[int], across: bool) -> ProbeSet:
    members = trials.sets == name
    mated = members & trials.mated
    weights = trial_weights(trials, name, across)
    counted = weights > 0
    walk_ranks = trials.ranks[counted]
    shares = weights[counted]
    sample_ranks = trials.sample_ranks[counted.repeat(trials.probes.counts, axis=0)]
    can_miss = [rank for rank in ranks if rank < smallest_gallery(trials, members)]
    no_figures = dict.fromkeys(map(rank_key, ranks))

    def rates(found: np.ndarray, weights: np.ndarray) -> ByRank:
        if not len(found):
            return dict(no_figures)
        return no_figures | {rank_key(rank): _rate(found, weights, rank) for rank in can_miss}

    cmc_length = min(len(trials.subjects), LONGEST_CMC) if len(walk_ranks) else 0
    return ProbeSet(
        total=int(mated.sum()),
        unmated=int(np.sum(members & ~trials.mated)),
        failed=int(np.sum(mated & (trials.probes.counts == 0))),
        rates=rates(walk_ranks, shares),
        trials=len(walk_ranks),
        hits=no_figures | {rank_key(rank): int(np.sum(walk_ranks <= rank)) for rank in can_miss},
        samples=SampleRates(
            total=int(trials.probes.counts[mated].sum()),
            rates=rates(sample_ranks, np.ones(len(sample_ranks))),
        ),
        cmc=[_rate(walk_ranks, shares, rank) for rank in range(1, cmc_length + 1)],
        views=_view_table(trials, weights) if across else None,
    )


def _view_table(trials: Trials, weights: np.ndarray) -> ViewTable:
    def rank1(view: str, gallery: int) -> float | None:
        rows = trials.views == view
        if not weights[rows, gallery].any() or trials.candidates[gallery] == 1:
            return None
        return _rate(trials.ranks[rows, gallery], weights[rows, gallery], 1)

    views = np.unique(trials.views).tolist()
    table = [[rank1(view, gallery) for gallery in range(len(trials.galleries))] for view in views]
    return ViewTable(views, trials.galleries.tolist(), table)


def open_set_rates(trials: Trials) -> OpenSet:
    best = trials.scores[..., 0]
    identified = np.where(trials.ranks == 1, best, -np.inf)
    mated = identified[trials.held & trials.mated[:, None]]
    unmated = best[trials.held & ~trials.mated[:, None] & np.isfinite(best)]
    equal_error, verification = verification_rates(trials.histograms)
    return OpenSet(equal_error, verification, len(unmated), detection_rates(mated, unmated))


def subject_tally(
    trials: Trials, subjects: np.ndarray, across: bool, chosen: np.ndarray | None = None
) -> np.ndarray:
    """Rank-1 hits and weights (2, subjects, probe sets), of all probes or of the chosen (probes,)."""
    names, codes = np.unique(subjects, return_inverse=True)
    hits = np.zeros((len(names), len(trials.set_names())))
    totals = np.zeros_like(hits)
    for column, name in enumerate(trials.set_names()):
        weights = trial_weights(trials, name, across)
        if chosen is not None:
            weights[~chosen] = 0
        hits[:, column] = np.bincount(codes, np.where(trials.ranks == 1, weights, 0).sum(axis=1))
        totals[:, column] = np.bincount(codes, weights.sum(axis=1))
    scored = totals.any(axis=1)
    return np.stack([hits[scored], totals[scored]])


def subset_rates(tally: np.ndarray, set_names: Sequence[str]) -> Subset:
    summed = tally.sum(axis=1)
    by_set = {
        name: float(100 * hits / weight) if weight else None
        for name, hits, weight in zip(set_names, *summed, strict=True)
    }
    return Subset(tally.shape[1], float(mean_rate(summed)), interval(tally), by_set)
