"""Cut off shadows on the ground that reach further from the body than a leg can.

Shorter shadows stay, since a mask cannot tell them from feet. Lengths are shares of the body's height.
"""

import numpy as np

from gaitsub.silhouettes.runs import Boxes, Runs, label_runs

UPPER_BODY = 0.4  # the share of the body that no shadow on the ground comes up to
LONGEST_REACH = 0.55  # of a foot from the upper body's centre, even in a run
USUAL_REACH = 0.4  # of a foot or a hand in a walk
UNDERFOOT = 0.25  # a shadow this near the centre is the ground that the walker stands on
WIDEST_FEET = 0.3
SHINS = 0.8  # below the top; a coat may be wider than the feet, but ends higher up
HIGHEST_GROUND = 0.6  # below the top
LEAST_FRAMES = 8  # a shadow lasts, unlike a flaw of the masks
DEEPEST_SOLE = 0.04  # below the upper edge of the shadow


def without_shadows(runs: Runs, boxes: Boxes) -> tuple[Runs, Boxes]:
    """The runs and boxes (frames,) of one body in each frame, without long shadows."""
    count = len(boxes.top)
    heights = boxes.heights
    if np.count_nonzero(boxes.widths > LONGEST_REACH * heights) < LEAST_FRAMES:
        return runs, boxes
    upper = runs.where(runs.row < (boxes.top + UPPER_BODY * heights)[runs.frame])
    upper_boxes = upper.boxes(upper.frame, count)
    centres = upper_boxes.centres
    reach = np.maximum(centres - boxes.left, boxes.right - centres)
    upright = (heights > 0) & (upper_boxes.widths < 2 * USUAL_REACH * heights)
    if np.count_nonzero(upright & (reach > LONGEST_REACH * heights)) < LEAST_FRAMES:
        return runs, boxes

    shadowed = upright & (reach > USUAL_REACH * heights)
    pieces = [runs.where(~shadowed[runs.frame])]
    for frame in np.flatnonzero(shadowed):
        own = slice(*np.searchsorted(runs.frame, [frame, frame + 1]))
        pieces.append(_trim(runs.at(own), centres[frame], heights[frame]))
    trimmed = Runs.joined(pieces).in_frame_order()
    return trimmed, trimmed.boxes(trimmed.frame, count)


def _trim(body: Runs, centre: float, height: int) -> Runs:
    """One frame's body without its shadow."""
    left = int(centre - USUAL_REACH * height)
    right = int(centre + USUAL_REACH * height)
    depths = (body.row - body.row[0]) / height
    widest = np.where(depths > SHINS, WIDEST_FEET, USUAL_REACH) * height
    too_far = (body.start < left) | (body.stop > right)
    # A foot that reaches far is a short run, unlike a shadow.
    too_long = (body.lengths > widest) | (too_far & (body.lengths > WIDEST_FEET * height))
    underfoot = (body.start < centre + UNDERFOOT * height) & (body.stop > centre - UNDERFOOT * height)
    ground_rows = body.row[too_long & underfoot & (depths > HIGHEST_GROUND)]

    body = body.where(underfoot | ~(too_long & too_far))
    body = body._replace(start=np.maximum(body.start, left), stop=np.minimum(body.stop, right))
    body = body.where(body.lengths > 0)
    if not len(ground_rows):
        return body

    # The soles are hidden in the shadow, so the feet are continued to about its middle.
    ground = ground_rows[0]
    depth = min((ground_rows[-1] + 1 - ground) // 2, int(DEEPEST_SOLE * height))
    feet = body.where(body.row == ground - 1)
    soles = [feet._replace(row=feet.row + 1 + step) for step in range(depth)]
    return _without_stubs(Runs.joined([body.where(body.row < ground), *soles]), left, right, height)


def _without_stubs(body: Runs, left: int, right: int, height: int) -> Runs:
    """A shadow that slopes upwards leaves a low, loose piece where it was cut, at `left` or `right`."""
    count, parts = label_runs(body)
    boxes = body.boxes(parts, count)
    low = boxes.top > body.row[0] + HIGHEST_GROUND * height
    cut = (boxes.left == left) | (boxes.right == right)
    return body.where(~(low & cut)[parts])
