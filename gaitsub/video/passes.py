"""Divide one track into passes, which go on through the moments in which the walker is hidden."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from gaitsub.silhouettes import reasons
from gaitsub.silhouettes.align import crosses_the_view
from gaitsub.silhouettes.passes import Pass, find_passes
from gaitsub.silhouettes.runs import Runs
from gaitsub.silhouettes.series import median
from gaitsub.silhouettes.walker import Walker
from gaitsub.video.crossings import own_outlines, with_outlines
from gaitsub.video.episodes import Episode
from gaitsub.video.likeness import MOST_UNLIKE_FOLLOWED
from gaitsub.video.looks import describe_look, unlikeness
from gaitsub.video.reasons import MISSHAPEN
from gaitsub.video.short_passes import is_short, joined_over_gaps, period_of_both, with_shared_period
from gaitsub.video.steadying import steadied
from gaitsub.video.walking import facing_its_travel, with_likely_period

SHORTEST_TICK = 1 / 32  # seconds; quicker clips are resampled, so that gaps and pauses mean the same in all
ROUNDING = 0.1  # of a tick
HIDDEN = {reasons.MERGED, reasons.SPECKS, MISSHAPEN}  # faults through which someone walks on


@dataclass(frozen=True, eq=False)
class Tracked:
    """One body that was followed through an episode.

    Attributes:
        places: Of its frames in the episode, (frames,).
        walker: The body in those frames.
    """

    episode: Episode
    places: np.ndarray
    walker: Walker

    @cached_property
    def times(self) -> np.ndarray:
        return self.episode.times[self.places]

    def look_of(self, found: Pass) -> np.ndarray:
        swatches = [self.episode.swatches[place] for place in self.places[found.members]]
        return describe_look(swatches, self.walker.boxes.at(found.members))

    def passes(self, size: tuple[int, int]) -> tuple[list[Pass], np.ndarray]:
        """With why each frame (frames,) is in none of them, or ""."""
        passes, faults = self._unbroken_passes(size)
        if outlines := self._outlines_in_crossings(passes, faults):
            parted = replace(self, walker=with_outlines(self.walker, outlines))
            passes, faults = parted._unbroken_passes(size)
            # Those outlines are partly guessed, so they serve the samples but are never given out as masks.
            faults[list(outlines)] = reasons.MERGED
            alone = faults == ""
            passes = [_within(each, alone, self._ticks) for each in passes if alone[each.members].any()]
        return joined_over_gaps(passes, self._ticks, partial(self._worth_joining, faults)), faults

    @cached_property
    def _tick(self) -> float:
        """The seconds between aligned frames: the clip's usual interval, or a multiple of it."""
        usual = median(np.diff(self.times))
        return usual * np.ceil(SHORTEST_TICK / usual) if usual > 0 else SHORTEST_TICK

    @cached_property
    def _ticks(self) -> np.ndarray:
        """The times. They are whole where the rate is steady, however the file has rounded them."""
        ticks = (self.times - self.times[0]) / self._tick
        whole = np.rint(np.diff(ticks))
        if whole.all() and np.abs(np.diff(ticks) - whole).max() < ROUNDING:
            return np.concatenate([[0], whole.cumsum()])
        return ticks

    def _unbroken_passes(self, size: tuple[int, int]) -> tuple[list[Pass], np.ndarray]:
        boxes = self.walker.boxes
        passes, faults = find_passes(steadied(self.walker), self._ticks, size)
        passes = [facing_its_travel(each, boxes.at(each.members), self._tick) for each in passes]
        passes = with_shared_period(passes, self._ticks, side_on=crosses_the_view(boxes))
        return [with_likely_period(each, boxes.at(each.members), self._tick) for each in passes], faults

    def _outlines_in_crossings(self, passes: list[Pass], faults: np.ndarray) -> dict[int, Runs]:
        outlines: dict[int, Runs] = {}
        for earlier, later in pairwise(passes):
            if self._worth_joining(faults, earlier, later):
                foreground = self.episode.parts.runs.of_frames(self.places)
                gap = np.arange(earlier.members[-1] + 1, later.members[0])
                alone = np.r_[earlier.members, later.members]
                period = period_of_both(earlier, later)
                outlines |= own_outlines(self.walker, foreground, self._ticks, gap, alone, period)
        return outlines

    def _worth_joining(self, faults: np.ndarray, earlier: Pass, later: Pass) -> bool:
        """Whether either pass is short, and the walker was only hidden between them, for a cycle or less.

        Long passes have no need of guessed frames. The clothes are compared, since two tracks may have been
        exchanged where they met.
        """
        last = earlier.members[-1]
        first = later.members[0]
        period = period_of_both(earlier, later)
        hidden_ticks = self._ticks[first] - self._ticks[last] - 1
        same_way = earlier.mirrored ^ earlier.needs_turning == later.mirrored ^ later.needs_turning
        return (
            (is_short(earlier, period) or is_short(later, period))
            and 0 < hidden_ticks <= period
            and same_way
            and HIDDEN.issuperset(faults[last + 1 : first])
            and unlikeness(self.look_of(earlier), self.look_of(later)) < MOST_UNLIKE_FOLLOWED
        )


def _within(found: Pass, kept: np.ndarray, ticks: np.ndarray) -> Pass:
    """With only the members that are `kept` (frames,), and the aligned frames from the first to the last."""
    members = found.members[kept[found.members]]
    first, last = (ticks[members[[0, -1]]] - ticks[found.members[0]]).astype(int)
    return found._replace(members=members, aligned=found.aligned[first : last + 1])
