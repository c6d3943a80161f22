"""Judge whether two passes show one person, by clothes, size and gait. Over 1, they do not.

The constants were set on the passes of KTH's people 01-12.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaitsub.silhouettes.runs import Boxes
from gaitsub.silhouettes.series import drift, median
from gaitsub.video.looks import unlikeness

# Gives the likeness of two sets of half cycles, as a cosine.
CompareGaits = Callable[[np.ndarray, np.ndarray], float]

USUAL_DISTANCE = 4  # statures from the camera, to turn growth into travel
SAME_VIEW = np.radians(30)
LOWEST_CAMERA = 0.5  # statures; from there, a walker grows by twice what their feet descend
SIZE_SLACK = 0.06  # in the logarithm of the height
SIZE_UNIT = 0.12
LEAST_HALF_CYCLES = 2  # for a pass's gait to be trusted

# What clothes and size alone may differ by: after a return to view, and within one track.
MOST_UNLIKE = 1.4
MOST_UNLIKE_FOLLOWED = 2.0
# A gait's cosine at or below the first figure rules a person out, and at the second it allows the above.
# The two sides of one body differ, so a mirrored view needs less.
SAME_WAY = (0.66, 0.88)
MIRRORED = (0.42, 0.72)
# Someone who goes the same way again, and was not seen to come back, is more likely the next person.
FOLLOWING = (0.76, 0.88)


class Traits(NamedTuple):
    """What tells the walker of one pass from others.

    Attributes:
        track: The number of the frame where its episode began, and its track's place in that.
        look: The colours of the clothes.
        height: Of the body in pixels.
        feet: The row of the feet.
        heading: In radians: 0 towards the camera, and positive to the right.
        steps: Packed half cycles of the default size. There are none if the masks are in doubt.
    """

    track: tuple[int, int]
    look: np.ndarray
    height: float
    feet: float
    heading: float
    steps: np.ndarray

    @classmethod
    def of(cls, track: tuple[int, int], look: np.ndarray, boxes: Boxes, steps: np.ndarray) -> "Traits":
        height = median(boxes.heights)
        heading = np.arctan2(drift(boxes.centres), USUAL_DISTANCE * drift(boxes.heights))
        return cls(track, look, height, median(boxes.bottom), float(heading), steps)

    @property
    def is_sound(self) -> bool:
        """Whether it holds a whole cycle, in masks that are not in doubt."""
        return len(self.steps) >= LEAST_HALF_CYCLES


def distance(new: Traits, known: Sequence[Traits], compare_gaits: CompareGaits) -> float:
    """From a pass to the nearest of one walker's. Those that were seen as it was say most, and decide.

    The last of the `known` is their latest.
    """
    outward = [_outward_unlikeness(new, each) for each in known]
    if any(each.track == new.track for each in known):
        return 0 if min(outward) < MOST_UNLIKE_FOLLOWED else np.inf
    sound = [each for each in known if each.is_sound]
    if new.is_sound != bool(sound):  # the poorer of the two will not be used, so a mistake costs little
        return min(outward) / MOST_UNLIKE_FOLLOWED
    nearest = min(outward) / MOST_UNLIKE
    if nearest > 1:
        return nearest
    follows = _turn(new.heading, known[-1].heading, or_mirrored=False) < SAME_VIEW
    for or_mirrored, (lowest, enough) in ((False, FOLLOWING if follows else SAME_WAY), (True, MIRRORED)):
        alike = [each.steps for each in sound if _turn(new.heading, each.heading, or_mirrored) < SAME_VIEW]
        if alike:
            cosine = max(compare_gaits(new.steps, steps) for steps in alike)
            return nearest + max(enough - cosine, 0) / (enough - lowest)
    return nearest


def _outward_unlikeness(one: Traits, other: Traits) -> float:
    by_perspective = abs(one.feet - other.feet) / min(one.height, other.height) / LOWEST_CAMERA
    by_size = max(abs(np.log(one.height / other.height)) - by_perspective - SIZE_SLACK, 0) / SIZE_UNIT
    return float(np.hypot(unlikeness(one.look, other.look), by_size))


def _turn(heading: float, other: float, or_mirrored: bool) -> float:
    if or_mirrored:
        return abs(abs(heading) - abs(other))
    return abs((heading - other + np.pi) % (2 * np.pi) - np.pi)
