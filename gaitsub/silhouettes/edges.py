"""Tell a walker who is cut by the frame's edge from one who touches it by design."""

import numpy as np

from gaitsub.silhouettes.runs import Boxes, Runs
from gaitsub.silhouettes.series import median

# A crop is filled by its walker, and holds them in one place. Lengths are in body heights.
CROP_LEAST_FILL = 0.7  # of the frame's height
CROP_MOST_WIDTH = 1.3
CROP_MOST_WANDER = 0.4

ALWAYS = 0.75  # of the frames

# A whole body tapers to the crown and the soles. A sliced one is as wide at the edge as a little way in.
A_LITTLE_WAY = 0.05
SLICED_WIDTHS = (0.7, 1.25)  # at the edge, as shares of the width further in
SLICED_FRAMES = 0.65
WIDEST_SLICE = 0.45  # anything wider on the lower edge is a shadow
FURTHEST_SLICE = 0.1  # from the body's centre; and so is anything that keeps to one side


def are_cropped(boxes: Boxes, sizes: np.ndarray) -> bool:
    """Whether frames of `sizes` (frames, 2) were cut out around the walker in `boxes` (frames,)."""
    frame_heights, frame_widths = sizes.T
    if median(boxes.heights / frame_heights) < CROP_LEAST_FILL:
        return False
    if median(frame_widths / boxes.heights) > CROP_MOST_WIDTH:
        return False
    offsets = np.sort(boxes.centres - frame_widths / 2)
    extremes = len(offsets) // 20  # these may be bad masks
    wander = offsets[-1 - extremes] - offsets[extremes]
    return bool(wander < CROP_MOST_WANDER * median(boxes.heights))


def are_cut(runs: Runs, boxes: Boxes, sizes: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Which camera frames lack some of the walker. `seen` says which hold a walker at all, (frames,)."""
    frame_heights, frame_widths = sizes.T
    cut = (boxes.left == 0) | (boxes.right == frame_widths)
    at_top = boxes.top == 0
    at_bottom = boxes.bottom == frame_heights
    if np.mean((at_top & at_bottom)[seen]) >= ALWAYS:  # every frame was scaled to the walker's height
        return cut

    inwards = np.ceil(A_LITTLE_WAY * boxes.heights)
    lowest = boxes.bottom - 1
    ends = [
        (at_top, boxes.top, boxes.top + inwards),
        (at_bottom, lowest, lowest - inwards),
    ]
    for touching, edge_rows, inner_rows in ends:
        # Frames may have been trimmed to the walker's path, so that a whole walker always touches them.
        always = touching[seen].mean() >= ALWAYS
        if not always or _is_sliced(runs, boxes, edge_rows, inner_rows, touching & seen):
            cut |= touching
    return cut


def _is_sliced(
    runs: Runs, boxes: Boxes, edge_rows: np.ndarray, inner_rows: np.ndarray, touching: np.ndarray
) -> bool:
    """Whether the body goes on beyond the edge that it touches. Arrays have the shape (frames,)."""
    count = len(touching)
    on_edge = runs.where(runs.row == edge_rows[runs.frame])
    further_in = runs.where(runs.row == inner_rows[runs.frame])
    edge_widths = on_edge.areas(count)[touching]
    inner_widths = further_in.areas(count)[touching]
    heights = boxes.heights[touching]

    upper = runs.where(runs.row < (boxes.top + boxes.heights / 2)[runs.frame])
    offsets = on_edge.boxes(on_edge.frame, count).centres - upper.boxes(upper.frame, count).centres
    if abs(median(offsets[touching] / heights)) > FURTHEST_SLICE:
        return False

    least, most = SLICED_WIDTHS
    alike = (edge_widths >= least * inner_widths) & (edge_widths <= most * inner_widths)
    return bool(np.mean(alike & (edge_widths < WIDEST_SLICE * heights)) > SLICED_FRAMES)
