"""Correct classification rates (CCR) from trials, in per cent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitsub.evaluation.statistics import interval, mean_rate
from gaitsub.evaluation.summary import (
    ByRank,
    OpenSet,
    ProbeSet,
    Retrieval,
    SampleRates,
    Subset,
    ViewTable,
    rank_key,
)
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
    """The fewest candidates that a mated probe among the chosen (probes,) is matched against.

    From this rank on, such a probe is a hit whatever the method does, unless a walk could not be used.
    """
    met = trials.held & (chosen & trials.mated)[:, None]
    sizes = trials.candidates[met & (trials.candidates > 0)]
    return int(sizes.min()) if len(sizes) else np.inf


def trial_weights(trials: Trials, name: str, across: bool) -> np.ndarray:
    """Each trial's share (probes, galleries) of a set's rate. Across views, each pair counts equally."""
    counted = trials.counted & (trials.sets == name)
    weights = (trials.held & counted[:, None]).astype(float)
    if across:
        for rows in trials.by_view.values():
            weights[rows] /= np.maximum(1, weights[rows].sum(axis=0))
    return weights / (weights.sum() or 1)


def _mean(sets: list[ByRank], ranks: Sequence[int], weights: list[float] | None = None) -> ByRank:
    means: ByRank = {}
    for key in map(rank_key, ranks):
        rates = [each[key] for each in sets]
        known = bool(rates) and None not in rates
        means[key] = float(np.average(np.array(rates), weights=weights)) if known else None
    return means


def _rates(found: np.ndarray, weights: np.ndarray, ranks: Sequence[int]) -> list[float]:
    """The weighted share of trials whose true match was `found` within each of the ranks."""
    if not ranks:
        return []
    weights = weights / weights.max()  # equal weights become ones, so the rate is exactly hits over total
    beyond = max(ranks) + 1
    within = np.bincount(np.minimum(found, beyond), weights, minlength=beyond + 1).cumsum()
    return (100 * within[list(ranks)] / within[-1]).tolist()


def _probe_set(trials: Trials, name: str, ranks: Sequence[int], across: bool) -> ProbeSet:
    members = trials.sets == name
    rated = members & trials.counted
    weights = trial_weights(trials, name, across)
    counted = weights > 0
    walk_ranks = trials.ranks[counted]
    shares = weights[counted]
    sample_ranks = trials.sample_ranks[counted.repeat(trials.probes.counts, axis=0)]
    smallest = smallest_gallery(trials, members)
    can_miss = [rank for rank in ranks if rank < smallest]
    no_figures = dict.fromkeys(map(rank_key, ranks))

    def rates(found: np.ndarray, weights: np.ndarray) -> ByRank:
        if not len(found):
            return dict(no_figures)
        return no_figures | dict(zip(map(rank_key, can_miss), _rates(found, weights, can_miss), strict=True))

    cmc_length = min(trials.last_rank, LONGEST_CMC) if len(walk_ranks) else 0
    return ProbeSet(
        total=int(rated.sum()),
        unmated=int(np.sum(members & ~trials.mated)),
        failed=int(np.sum(rated & (trials.probes.counts == 0))),
        rates=rates(walk_ranks, shares),
        trials=len(walk_ranks),
        hits=no_figures | {rank_key(rank): int(np.sum(walk_ranks <= rank)) for rank in can_miss},
        samples=SampleRates(
            total=int(trials.probes.counts[rated].sum()),
            rates=rates(sample_ranks, np.ones(len(sample_ranks))),
        ),
        cmc=_rates(walk_ranks, shares, range(1, cmc_length + 1)),
        views=_view_table(trials, weights) if across else None,
    )


def _view_table(trials: Trials, weights: np.ndarray) -> ViewTable:
    """Rank-1 of each pair of views. A gallery of one candidate cannot be missed, so it has no figure."""
    table = []
    for rows in trials.by_view.values():
        counted = (weights[rows] > 0) & (trials.candidates[rows] != 1)
        hits = np.sum(counted & (trials.ranks[rows] == 1), axis=0).tolist()
        totals = counted.sum(axis=0).tolist()
        table.append([100 * hit / total if total else None for hit, total in zip(hits, totals, strict=True)])
    return ViewTable(list(trials.by_view), trials.galleries.tolist(), table)


def add_retrieval(probes: dict[str, ProbeSet], pooled: Trials, apart: bool) -> Retrieval | None:
    """Give each set its mAP and mINP, and return their means. Only mated probes have them.

    With `apart`, the sets' rates come from other trials, so rank-1 of these is given as well.
    """
    figures = []
    for name, probe_set in probes.items():
        mated = pooled.mated & (pooled.sets == name)
        if mated.any():
            probe_set.map = float(100 * pooled.precisions[mated].mean())
            probe_set.minp = float(100 * pooled.penalties[mated].mean())
            probe_set.pooled_rank1 = float(100 * np.mean(pooled.ranks[mated] == 1)) if apart else None
            figures.append([probe_set.map, probe_set.minp])
    return Retrieval(*np.mean(figures, axis=0).tolist()) if figures else None


def open_set_rates(trials: Trials) -> OpenSet:
    """Verification from every score, and open-set detection from each trial's best."""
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
    """The rank-1 figures of a `subject_tally`."""
    summed = tally.sum(axis=1)
    by_set = {
        name: float(100 * hits / weight) if weight else None
        for name, hits, weight in zip(set_names, *summed, strict=True)
    }
    return Subset(tally.shape[1], float(mean_rate(summed)), interval(tally), by_set)
