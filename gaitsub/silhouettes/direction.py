"""Which way a walker goes, and where they turn round, from their travel or from their gait.

In frames centred on the upper body, the foot on the ground slides backwards. That shows the direction
even in crops and on a treadmill. From the front or the back no foot slides. Camera frames then stay as
filmed. Crops may have been mirrored since, so they are turned by the way that the body leans.
"""

from functools import cache
from itertools import pairwise

import numpy as np

from gaitsub.algebra.resample import resize_weights
from gaitsub.silhouettes.align import LEAST_TRAVEL, Aligned
from gaitsub.silhouettes.runs import Boxes
from gaitsub.silhouettes.series import median, reversals, running_median, stretches

LEFT = -1
UNDECIDED = 0
RIGHT = 1

FEET = 0.1  # the lowest share of the frame
COLUMNS_PER_HEIGHT = 64  # the slide is measured at one scale, whatever the size of the samples
SHIFTS = (1, 2, 3)  # columns that a foot may slide between frames

# The gait decides if the slide is clear and fairly steady, or faint (as at a high frame rate) and very
# steady. Steadiness is the mean slide in standard errors.
CLEAR_SLIDE = 0.22
FAIRLY_STEADY = 1.5
VERY_STEADY = 3.0

LEAST_LEAN = 1e-4  # body heights; less is rounding, in a body that is its own mirror image

SURE_TRAVEL = 1.5  # body heights; a crop that follows its walker loosely wanders less
LEAST_RETURN = 0.4  # body heights across the view, before and after a turn
LEAST_DEPTH_RETURN = 0.3  # the same towards the camera, as a change in the logarithm of the height
LEAST_DEPTH_FRAMES = 20  # a quicker change of height is a mask that has lost its legs
STEP_SLIDE = 6  # the summed slides of a step seen from the side
LEAST_SLIDE_RETURN = 2 * STEP_SLIDE  # from the front, clean masks sway to and fro by more than one step's
TURNING_SHARE = 0.12  # of those returns: so near the furthest point, the walker is still turning
TURNING_FRAMES = 2  # on either side of a turn, at the least


def foot_slides(frames: np.ndarray) -> np.ndarray:
    """How much the feet slide to the left between aligned frames (n, height, width): (n - 1,).

    It is the correlation of the feet with those of the next frame shifted one way, less that with
    them shifted the other way. Its mean is about 0.8 in size from the side, and 0 from the front.
    """
    _, height, width = frames.shape
    feet = frames[:, -max(1, round(FEET * height)) :].mean(1)
    profiles = feet @ resize_weights(width, max(1, round(width * COLUMNS_PER_HEIGHT / height)))
    profiles -= profiles.mean(0)
    slides = np.vecdot(profiles[:-1] @ _left_less_right(profiles.shape[1]), profiles[1:])
    power = np.vdot(profiles, profiles) / len(profiles)
    return slides.astype(np.float64) / (power + 1e-6)


@cache
def _left_less_right(width: int) -> np.ndarray:
    """A matrix (width, width) that sums a row's shifts to the left, less its shifts to the right."""
    left = np.sum([np.eye(width, k=-shift, dtype=np.float32) for shift in SHIFTS], axis=0)
    return left - left.T


def gait_direction(slides: np.ndarray) -> int:
    """LEFT, RIGHT or UNDECIDED. Feet that slide left belong to someone who walks right."""
    if not slides.any():
        return UNDECIDED
    steadiness = _steadiness(slides)
    clear = abs(slides.mean()) > CLEAR_SLIDE and steadiness > FAIRLY_STEADY
    if clear or steadiness > VERY_STEADY:
        return RIGHT if slides.sum() > 0 else LEFT
    return UNDECIDED


def _steadiness(slides: np.ndarray) -> float:
    return float(abs(slides.sum()) / (np.linalg.norm(slides) + 1e-9))


def lean(frames: np.ndarray) -> float:
    """How far the legs lie to the right of the upper body in aligned frames, in body heights."""
    _, height, width = frames.shape
    legs = frames[:, height // 2 :].sum((0, 1), dtype=np.float64)
    offsets = np.arange(width) - (width - 1) / 2
    return float(legs @ offsets / (legs.sum() + 1e-9) / height)


def needs_turning(aligned: Aligned, slides: np.ndarray, cropped: bool) -> bool:
    """Whether aligned frames must be mirrored: to walk left, or else to lean one way or be as filmed."""
    if abs(aligned.travel) > SURE_TRAVEL and not cropped:
        return False
    direction = gait_direction(slides)
    if direction != UNDECIDED:
        return direction == RIGHT
    if cropped:
        return lean(aligned.frames) > LEAST_LEAN
    really_travels = aligned.travel > LEAST_TRAVEL
    return aligned.mirrored and not really_travels


def turns_in_travel(boxes: Boxes) -> np.ndarray:
    """Which frames show the walker turning back, across the view or in depth: (frames,)."""
    across = running_median(boxes.centres, 3) / median(boxes.heights)
    if np.ptp(across) > LEAST_RETURN:
        return _around(across, reversals(across, LEAST_RETURN), LEAST_RETURN)
    depth = np.log(running_median(boxes.heights, 7))
    turns = reversals(depth, LEAST_DEPTH_RETURN)
    turns = [turn for turn in turns if LEAST_DEPTH_FRAMES <= turn < len(depth) - LEAST_DEPTH_FRAMES]
    return _around(depth, turns, LEAST_DEPTH_RETURN)


def turns_in_gait(slides: np.ndarray) -> np.ndarray:
    """Which frames lie between two stretches whose feet slide steadily in opposite ways: (frames,)."""
    path = np.concatenate([[0], slides.cumsum()])
    candidates = reversals(path, LEAST_SLIDE_RETURN)
    pieces = [slides[start:stop] for start, stop in pairwise([0, *candidates, len(slides)])]
    turns = [
        place
        for place, (before, after) in zip(candidates, pairwise(pieces), strict=True)
        if min(_steadiness(before), _steadiness(after)) > VERY_STEADY
    ]
    return _around(path, turns, STEP_SLIDE)


def _around(path: np.ndarray, turns: list[int], least_return: float) -> np.ndarray:
    turning = np.zeros(len(path), bool)
    for turn in turns:
        turning[max(0, turn - TURNING_FRAMES) : turn + TURNING_FRAMES + 1] = True
        for near in stretches(np.abs(path - path[turn]) < TURNING_SHARE * least_return):
            if near.start <= turn < near.stop:
                turning[near] = True
    return turning
