"""Tell a pass of a walker from one of anything else that moves. Distances are in body heights."""

import numpy as np

from gaitsub.silhouettes.direction import UNDECIDED, foot_slides, gait_direction
from gaitsub.silhouettes.passes import Pass
from gaitsub.silhouettes.runs import Boxes
from gaitsub.silhouettes.tracks import goes_steadily
from gaitsub.video import reasons

CYCLE_SECONDS = (0.5, 3.0)  # from a run to a shuffle
LEAST_SECONDS = 1.0  # for which something must stay in one place to be said to


def why_not_walking(found: Pass, boxes: Boxes, times: np.ndarray, doubt: str, in_place: bool) -> str:
    """ "" for a pass that shows someone walking, or is too short to tell."""
    duration = times[-1] - times[0]
    steps = gait_direction(foot_slides(found.aligned)) != UNDECIDED
    if not goes_steadily(boxes.centres, boxes.heights) and not (in_place and steps and not doubt):
        if duration < LEAST_SECONDS and not found.period:
            return ""
        return reasons.IN_PLACE
    if doubt and not steps:
        return reasons.NOT_A_WALKER
    return ""
