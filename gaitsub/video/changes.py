"""Where two thumbnails of a scene differ by more than noise and shake explain."""

from typing import NamedTuple

import cv2
import numpy as np

from gaitsub.video.shake import typical

LEAST_CHANGE = 5  # levels
CHANGE_OVER_TYPICAL = 8  # about 3.5 deviations of Gaussian noise
EDGE_SLACK = 0.15  # of the range of levels around a pixel, for what is left of a shake
CLEAR_CHANGE = 2  # times the threshold
LEAST_CLEAR_PIXELS = 6
LINK = np.ones((9, 5), np.uint8)  # joins a body's pieces, which lie above one another
SQUARE = np.ones((3, 3), np.uint8)


class Region(NamedTuple):
    """A changed part of a thumbnail: its box, and which pixels in the box belong to it."""

    rows: slice
    columns: slice
    inside: np.ndarray


def changed_regions(picture: np.ndarray, other: np.ndarray) -> list[Region]:
    """A region needs some clear change, and then reaches as far as the faint change around it."""
    luma, blue, red = (cv2.blur(plane, (3, 3)) for plane in picture - other)
    change = np.maximum(np.abs(luma), np.abs(blue) + np.abs(red))
    threshold = max(LEAST_CHANGE, CHANGE_OVER_TYPICAL * typical(luma[::3, ::3]))
    change -= EDGE_SLACK * cv2.morphologyEx(other[0], cv2.MORPH_GRADIENT, SQUARE)
    clear = change > CLEAR_CHANGE * threshold
    if np.count_nonzero(clear) < LEAST_CLEAR_PIXELS:
        return []
    linked = cv2.dilate((change > threshold).view(np.uint8), LINK)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(linked)
    regions = []
    for label in np.flatnonzero(np.bincount(labels[clear], minlength=count) >= LEAST_CLEAR_PIXELS):
        left, top, width, height = boxes[label, :4].tolist()
        rows = slice(top, top + height)
        columns = slice(left, left + width)
        regions.append(Region(rows, columns, labels[rows, columns] == label))
    return regions
