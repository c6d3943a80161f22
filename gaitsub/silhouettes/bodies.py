"""Group the parts of each frame into bodies: whatever might be a person."""

from typing import NamedTuple

import numpy as np

from gaitsub.silhouettes.parts import Parts
from gaitsub.silhouettes.runs import Boxes, Runs
from gaitsub.silhouettes.shadows import without_shadows

MOST_BODIES = 5  # in a frame
LEAST_AREA = 0.05  # of the frame's largest part, for a part to begin another body

# The gap that a part may leave to its body, in units of the square root of the part's area. It is wider
# above and below than beside, which keeps a detached head and drops a bystander.
GAP_ABOVE = 2
GAP_BESIDE = 0.5
WIDEST_GAP_BESIDE = 0.075  # in body heights, however large the part is


class Bodies(NamedTuple):
    """At most one body in each frame. Where there is none, the box has a negative height."""

    runs: Runs
    boxes: Boxes  # (frames,)


def find_bodies(parts: Parts) -> list[Bodies]:
    """The body around each frame's largest part, then the body around the largest that is left, and so on."""
    frame_count = len(parts.sizes)
    areas = np.bincount(parts.labels, parts.runs.lengths)
    boxes = parts.runs.boxes(parts.labels, len(areas))
    frames = np.empty(len(areas), np.intp)
    frames[parts.labels] = parts.runs.frame
    largest = np.zeros(frame_count)
    np.maximum.at(largest, frames, areas)

    found = []
    free = np.ones(len(areas), bool)
    large = areas >= LEAST_AREA * largest[frames]
    for _ in range(MOST_BODIES):
        members = _largest_of_each_frame(free & large, areas, frames)
        while True:
            around = boxes.at(members).merged(frames[members], frame_count)
            joining = free & ~members & _are_near(boxes, areas, around.at(frames))
            if not joining.any():
                break
            members |= joining
        found.append(Bodies(*without_shadows(parts.runs.where(members[parts.labels]), around)))
        free &= ~members
        if not np.any(free & large):
            break
    return found


def _largest_of_each_frame(candidates: np.ndarray, areas: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Which parts are the largest candidates of their frames. All arrays have the shape (parts,)."""
    (places,) = candidates.nonzero()
    order = places[np.lexsort((-areas[places], frames[places]))]  # by frame, and the largest first
    firsts = frames[order].searchsorted(frames[order])
    chosen = np.zeros(len(areas), bool)
    chosen[order[firsts]] = True
    return chosen


def _are_near(parts: Boxes, areas: np.ndarray, bodies: Boxes) -> np.ndarray:
    """Whether each part is near enough to the body of its frame to belong to it."""
    above = np.maximum(bodies.top - parts.bottom, parts.top - bodies.bottom)
    beside = np.maximum(bodies.left - parts.right, parts.left - bodies.right)
    extents = np.sqrt(areas)
    allowed_beside = np.minimum(GAP_BESIDE * extents, WIDEST_GAP_BESIDE * bodies.heights)
    return (above <= GAP_ABOVE * extents) & (beside <= allowed_beside)
