"""Make the most of passes that are short, as on either side of a crossing."""

import numpy as np

from gaitsub.silhouettes.cycles import find_period
from gaitsub.silhouettes.passes import Pass
from gaitsub.silhouettes.templates import frames_at
from gaitsub.silhouettes.walk import SampledPass

LONGEST_GAP = 40  # aligned frames, over which a walker is taken to keep their rhythm
LONGEST_WHOLE = 200  # aligned frames; a longer track has passes that can speak for themselves
ENOUGH_CYCLES = 1.5  # for a pass to keep its own period
ENOUGH_HALF_CYCLES = 2
LEAST_ENDS = 0.85  # of a step


def with_shared_period(passes: list[Pass], ticks: np.ndarray, side_on: bool) -> list[Pass]:
    """The short passes of one track take the period of all together. `ticks` are the track's times."""
    if len(passes) < 2:
        return passes
    starts = np.rint([ticks[each.members[0]] - ticks[passes[0].members[0]] for each in passes]).astype(int)
    stops = starts + [len(each.aligned) for each in passes]
    if (starts[1:] - stops[:-1]).max() > LONGEST_GAP or stops[-1] > LONGEST_WHOLE:
        return passes

    whole = np.zeros((stops[-1], *passes[0].aligned.shape[1:]), np.float32)
    seen = np.zeros(len(whole), bool)
    for each, start, stop in zip(passes, starts, stops, strict=True):
        whole[start:stop] = each.aligned[:, :, ::-1] if each.needs_turning else each.aligned
        seen[start:stop] = True
    whole[~seen] = whole[seen].mean(axis=0)
    period = find_period(whole, side_on, seen=seen)
    if period is None:
        return passes
    return [
        each if len(each.aligned) >= ENOUGH_CYCLES * period else each._replace(period=period)
        for each in passes
    ]


def with_joined_ends(sampled: SampledPass, frames: int) -> SampledPass:
    """If half cycles are scarce, one more: what follows the last cut, and then what precedes the first."""
    if len(sampled.samples) >= ENOUGH_HALF_CYCLES or not len(sampled.cuts) or not sampled.period:
        return sampled
    step = sampled.period / 2
    last = len(sampled.source.aligned) - 1
    before = sampled.cuts[0] / step
    after = (last - sampled.cuts[-1]) / step
    if before + after < LEAST_ENDS:
        return sampled

    phases = np.linspace(0, 1, frames)
    seam = (after + 1 - before) / 2
    times = np.where(phases <= seam, sampled.cuts[-1] + phases * step, sampled.cuts[0] - (1 - phases) * step)
    joined = frames_at(sampled.source.aligned, times.clip(0, last))
    return sampled._replace(samples=np.concatenate([sampled.samples, joined[None]]))
