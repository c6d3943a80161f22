"""Make the most of passes that are short, as on either side of a crossing."""

from collections.abc import Callable

import numpy as np

from gaitsub.silhouettes.cycles import find_period
from gaitsub.silhouettes.passes import Pass
from gaitsub.silhouettes.templates import frames_at
from gaitsub.silhouettes.walk import SampledPass

LONGEST_GAP = 40  # aligned frames, over which a walker is taken to keep their rhythm
LONGEST_WHOLE = 200  # aligned frames; a longer track has passes that can speak for themselves
ENOUGH_CYCLES = 1.5  # for a pass to keep its own period
ENOUGH_HALF_CYCLES = 8  # beside so many, the loose ends add little
LEAST_STEP = 0.85  # the share of a step that a pass must hold
BORROWED_CYCLES = (1, 0.5, 1.5)  # how far off a hidden frame's stand-in is sought, the best first
LEAST_END = 0.25  # of a step; fewer frames beyond a cut add little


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
    return [each._replace(period=period) if is_short(each, period) else each for each in passes]


def is_short(found: Pass, period: float) -> bool:
    return len(found.aligned) < ENOUGH_CYCLES * period


def period_of_both(one: Pass, other: Pass) -> float:
    """The longer one's, if it has one. It is 0 if neither has."""
    shorter, longer = sorted([one, other], key=lambda each: len(each.aligned))
    return longer.period or shorter.period or 0


def joined_over_gaps(
    passes: list[Pass], ticks: np.ndarray, worth_joining: Callable[[Pass, Pass], bool]
) -> list[Pass]:
    """Such neighbours become one pass. `ticks` are the track's times."""
    joined = passes[:1]
    for later in passes[1:]:
        earlier = joined[-1]
        gap = round(ticks[later.members[0]] - ticks[earlier.members[0]]) - len(earlier.aligned)
        if gap > 0 and worth_joining(earlier, later):
            joined[-1] = _bridged(earlier, later, gap, period_of_both(earlier, later))
        else:
            joined.append(later)
    return joined


def _bridged(earlier: Pass, later: Pass, gap: int, period: float) -> Pass:
    """Each hidden frame is replaced by the one that shows the same moment of another stride or step."""
    following = later.aligned if later.mirrored == earlier.mirrored else later.aligned[:, :, ::-1]
    frames = np.concatenate([earlier.aligned, following])
    hidden = np.arange(gap) + len(earlier.aligned)
    seen = np.delete(np.arange(len(frames) + gap), hidden)

    leaps = period * np.outer(BORROWED_CYCLES, (-1, 1)).ravel()
    wanted = np.rint(hidden[:, None] + leaps)
    misses = np.abs(wanted[..., None] - seen).reshape(gap, -1)
    stand_ins = misses.argmin(axis=1) % len(seen)  # the first of equals, so a whole cycle is preferred
    aligned = np.concatenate([earlier.aligned, frames[stand_ins], following])
    return earlier._replace(members=np.r_[earlier.members, later.members], aligned=aligned, period=period)


def with_loose_ends(sampled: SampledPass, frames: int) -> SampledPass:
    """If half cycles are scarce, the first and last step's worth of frames each give one more.

    Those frames are rolled, so that the sample begins at a cut as the others do.
    """
    if len(sampled.samples) >= ENOUGH_HALF_CYCLES or not len(sampled.cuts) or not sampled.period:
        return sampled
    step = sampled.period / 2
    last = len(sampled.source.aligned) - 1
    if last < LEAST_STEP * step:
        return sampled
    first_cut = sampled.cuts[0]
    last_cut = sampled.cuts[-1]
    windows: list[tuple[float, float]] = []  # where each starts, and the cut within it
    if first_cut > LEAST_END * step:
        windows.append((0, first_cut))
    if last - last_cut > LEAST_END * step and (last > (1 + LEAST_END) * step or not windows):
        windows.append((last - step, last_cut))

    phases = np.linspace(0, step, frames)
    rolled = [
        frames_at(sampled.source.aligned, (start + (cut - start + phases) % step).clip(0, last))[None]
        for start, cut in windows
    ]
    return sampled._replace(samples=np.concatenate([sampled.samples, *rolled]))
