"""Use the whole of a track to find the frames that are flawed, and to steady the rest."""

import numpy as np

from gaitsub.silhouettes.series import median, running_median, stretches
from gaitsub.silhouettes.walker import Walker
from gaitsub.video.reasons import MISSHAPEN

STEADYING_FRAMES = 3  # on either side
USUAL_HEIGHT_FRAMES = 12  # on either side
LARGEST_JUMP = 0.2  # of the height
AREAS = (0.55, 1.5)  # as shares of the usual area; a stride changes it by a fifth


def steadied(walker: Walker) -> Walker:
    """A segmenter's hair and soles flicker, which would shake the scale of the whole body."""
    faults = walker.faults.copy()
    (usable,) = (faults == "").nonzero()
    if not len(usable):
        return walker
    faults[usable[_are_misshapen(walker, usable)]] = MISSHAPEN

    top = walker.boxes.top.copy()
    bottom = walker.boxes.bottom.copy()
    for stretch in stretches(faults == ""):
        top[stretch] = running_median(top[stretch], STEADYING_FRAMES)
        bottom[stretch] = running_median(bottom[stretch], STEADYING_FRAMES)
    return walker._replace(boxes=walker.boxes._replace(top=top, bottom=bottom), faults=faults)


def _are_misshapen(walker: Walker, frames: np.ndarray) -> np.ndarray:
    """Which of these frames have lost much of the body, or gained something that was not followed."""
    heights = walker.boxes.heights[frames]
    usual_heights = running_median(heights, USUAL_HEIGHT_FRAMES)
    areas = walker.runs.areas(len(walker.faults))[frames] / usual_heights**2
    shares = areas / median(areas)
    least, most = AREAS
    return (np.abs(heights / usual_heights - 1) > LARGEST_JUMP) | (shares < least) | (shares > most)
