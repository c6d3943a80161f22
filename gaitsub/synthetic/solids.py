"""What walkers are made of: ellipsoids that move, and the convex hulls of a few of them."""

from enum import IntEnum
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

MOST_BLOBS = 4  # in one solid
UPRIGHT = np.eye(3)

Radii = float | tuple[float, float, float]


class Part(IntEnum):
    """What a solid is. A hole takes from the mask whatever it covers."""

    BACKGROUND = 0
    SKIN = 1
    HAIR = 2
    TOP = 3
    TROUSERS = 4
    SHOES = 5
    COAT = 6
    BAG = 7
    SHADOW = 8
    HOLE = 9


class Solids:
    """A scene in every frame of a walk.

    Attributes:
        centres: For each blob, (frames, 3).
        axes: For each blob, its three half axes as columns, (frames, 3, 3) or (3, 3).
        members: For each solid, the numbers of MOST_BLOBS blobs, of which some may be repeats.
        parts: For each solid, what it is.
    """

    def __init__(self) -> None:
        self.centres: list[np.ndarray] = []
        self.axes: list[np.ndarray] = []
        self.members: list[tuple[int, ...]] = []
        self.parts: list[Part] = []

    def blob(self, centre: np.ndarray, radii: Radii, turn: np.ndarray = UPRIGHT) -> int:
        """Add an ellipsoid, which shows only as a member of a solid, and return its number."""
        self.centres.append(centre)
        self.axes.append(turn * radii)
        return len(self.centres) - 1

    def hull(self, part: Part, *blobs: int) -> None:
        self.members.append((blobs * MOST_BLOBS)[:MOST_BLOBS])
        self.parts.append(part)

    def chain(self, part: Part, *blobs: int) -> None:
        """A hull for each blob and the next."""
        for pair in pairwise(blobs):
            self.hull(part, *pair)


def between(start: np.ndarray, stop: np.ndarray, share: float) -> np.ndarray:
    return start + share * (stop - start)


def pitch(degrees: ArrayLike) -> np.ndarray:
    """Rotations (..., 3, 3) that swing forward what hangs down."""
    return _rotation(degrees, 0, 1)


def yaw(degrees: ArrayLike) -> np.ndarray:
    """Rotations that turn to the left what points forward."""
    return _rotation(degrees, 2, 0)


def roll(degrees: ArrayLike) -> np.ndarray:
    """Rotations that tip to the right what stands up."""
    return _rotation(degrees, 1, 2)


def _rotation(degrees: ArrayLike, source: int, target: int) -> np.ndarray:
    """Turn the axis `source` towards `target`."""
    angles = np.radians(degrees)
    sines = np.sin(angles)
    fixed = 3 - source - target
    matrices = np.zeros((*angles.shape, 3, 3))
    matrices[..., fixed, fixed] = 1
    matrices[..., source, source] = matrices[..., target, target] = np.cos(angles)
    matrices[..., target, source] = sines
    matrices[..., source, target] = -sines
    return matrices
