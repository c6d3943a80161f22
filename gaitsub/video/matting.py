"""Move the network's outline to where the colour is halfway between the walker's and the scene's.

A codec smears colour, so the network draws vivid clothes a little too wide. That is only a part of a pixel,
but it is the same in every frame, and a model takes it for the walker's build.
"""

import cv2
import numpy as np

from gaitsub.video.changes import SQUARE

NEAR = (7, 7)  # pixels, over which the walker's colour is averaged
LEAST_SUPPORT = 0.01  # the share of those that must lie inside the outline
PLANE_WEIGHTS = np.array([[1], [0.45], [0.45]], np.float32)  # Y is sharper than Cb and Cr
FAINT = 12  # levels; a smaller contrast says little of where the edge is
CLEAR_HUE = 10  # levels of Cb and Cr. A grey edge may be a shadow's, which the network judges better
EVIDENCE = 20  # in log odds, for each share of a pixel that the walker covers


def with_matted_edge(odds: np.ndarray, seen: np.ndarray, behind: np.ndarray) -> np.ndarray:
    """The log odds (height, width) of a patch, given its planes and the background's (3, height, width)."""
    mask = (odds > 0).view(np.uint8)
    inside = cv2.erode(mask, SQUARE)
    support = cv2.GaussianBlur(inside.astype(np.float32), NEAR, 0)
    edge = np.flatnonzero((cv2.dilate(mask, SQUARE) > inside) & (support > LEAST_SUPPORT))

    # The colours (3, pixels) along the edge.
    walker = np.array([cv2.GaussianBlur(plane * inside, NEAR, 0).take(edge) for plane in seen])
    walker /= support.take(edge)
    scene = behind.reshape(3, -1).take(edge, axis=1)
    mixed = seen.reshape(3, -1).take(edge, axis=1)

    contrast = PLANE_WEIGHTS * (walker - scene)
    past_halfway = PLANE_WEIGHTS * (mixed - (walker + scene) / 2)
    excess_cover = np.sum(contrast * past_halfway, axis=0) / (np.sum(contrast**2, axis=0) + FAINT**2)
    hue_change = np.hypot(*(walker - scene)[1:])
    trust = np.minimum(hue_change / CLEAR_HUE, 1)

    matted = odds.copy()
    matted.flat[edge] += EVIDENCE * trust * excess_cover.clip(-0.5, 0.5)
    return matted
