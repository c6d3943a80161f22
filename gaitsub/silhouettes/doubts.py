"""Judge whether the masks of a walk have the build of one whole person.

Places and widths are shares of the body's height. Each is a median over frames spread through the walk.
"""

import numpy as np

from gaitsub.silhouettes import reasons
from gaitsub.silhouettes.runs import Runs
from gaitsub.silhouettes.series import median, spread_places
from gaitsub.silhouettes.walker import Walker

JUDGED_FRAMES = 11
HEAD = (0.03, 0.12)
TORSO = (0.2, 0.5)

WIDEST_HEAD = 0.18  # heads are 0.09 to 0.15 wide
TWO_HEADS = 0.28  # from end to end, as of people who walk abreast
WIDEST_TORSO = 0.45  # from the front and in a coat, a torso is up to 0.37 wide
HEADLESS = 0.8  # of the torso's width: a top so wide is no head
LEAST_AREA = 0.1  # in squared heights; whole bodies have 0.13 to 0.25
LEAST_SOLIDITY = 0.6  # the share of foreground between the two ends of the rows above the hips


def find_doubt(walker: Walker, used: np.ndarray) -> str:
    """Why the frames `used` may not show a whole walker, or ""."""
    frames = used[spread_places(len(used), JUDGED_FRAMES)]
    runs = walker.runs.of_frames(frames)
    boxes = walker.boxes.at(frames)
    heights = boxes.heights
    depths = (runs.row + 0.5 - boxes.top[runs.frame]) / heights[runs.frame]

    def width(band: tuple[float, float]) -> float:
        top, bottom = band
        areas = np.bincount(runs.frame, runs.lengths * ((depths >= top) & (depths < bottom)))
        return median(areas / heights**2) / (bottom - top)

    head = width(HEAD)
    torso = width(TORSO)
    if width((0, 1)) < LEAST_AREA or _solidity(runs.where(depths < TORSO[1])) < LEAST_SOLIDITY:
        return reasons.SHREDS
    if head > WIDEST_HEAD and head > HEADLESS * torso:
        return reasons.LEGS_ALONE
    if head > WIDEST_HEAD or torso > WIDEST_TORSO:
        return reasons.STRETCHED
    heads = runs.where((depths >= HEAD[0]) & (depths < HEAD[1]))
    if median(heads.boxes(heads.frame, JUDGED_FRAMES).widths / heights) > TWO_HEADS:
        return reasons.STRETCHED
    if walker.among_walkers:
        return reasons.SEVERAL_WALKERS
    return ""


def _solidity(runs: Runs) -> float:
    """The share of foreground between the first and last pixel of each row."""
    same_row = (runs.row[1:] == runs.row[:-1]) & (runs.frame[1:] == runs.frame[:-1])
    gaps = (runs.start[1:] - runs.stop[:-1]) @ same_row
    area = runs.lengths.sum()
    return float(area / (area + gaps))
