"""A perspective camera, and the outlines in which it sees solids."""

from typing import NamedTuple

import numpy as np

from gaitsub.synthetic.solids import MOST_BLOBS, Solids, roll

AIM = 0.5  # the height that the camera points at
CORNERS = 16  # of an outline: from the top, down its right side, and up its left
_ANGLES = 2 * np.pi * np.arange(CORNERS) / CORNERS
OUTWARDS = np.array([np.sin(_ANGLES), -np.cos(_ANGLES)], np.float32)  # (column and row, CORNERS)
LEAST_SPREAD = 1e-6  # square pixels, so that a flat blob seen from its edge still has corners


class Camera(NamedTuple):
    """A fixed camera that points at the middle of the walker's path.

    Attributes:
        view: 0 faces the walker, 90 sees them walk left, 180 is behind them, and 270 sees them walk right.
        distance: Along the ground to the middle of the path, in statures.
        height: Above the ground, in statures.
        stature: Of the walker at the middle of the path, in pixels.
        size: The height and width of a frame.
        tilt: Of the horizon.
    """

    view: float = 90
    distance: float = 5
    height: float = 0.9
    stature: float = 108
    size: tuple[int, int] = (144, 288)
    tilt: float = 0

    def place(self) -> np.ndarray:
        angle = np.radians(self.view)
        return np.array([self.distance * np.cos(angle), self.height, -self.distance * np.sin(angle)])

    def axes(self) -> np.ndarray:
        """Rows (3, 3): the directions of the picture's columns and rows, and of depth."""
        ahead = (0, AIM, 0) - self.place()
        ahead /= np.linalg.norm(ahead)
        right = np.array([-ahead[2], 0, ahead[0]]) / np.hypot(ahead[0], ahead[2])
        down = ahead[1] * ahead - (0, 1, 0)
        down /= np.linalg.norm(down)
        _, down, right = roll(self.tilt) @ np.array([ahead, down, right])
        return np.array([right, down, ahead])


class Outlines(NamedTuple):
    """Each solid as a convex polygon, (frames, solids, CORNERS), and its depth, (frames, solids)."""

    columns: np.ndarray
    rows: np.ndarray
    depths: np.ndarray


class _Ellipses(NamedTuple):
    """Each blob in the picture.

    Attributes:
        centres: Column and row, (frames, blobs, 2).
        spreads: The half axes times their transpose, (frames, blobs, 2, 2).
        depths: (frames, blobs).
    """

    centres: np.ndarray
    spreads: np.ndarray
    depths: np.ndarray


def outlines(solids: Solids, camera: Camera, travel: np.ndarray, growth: float = 0) -> Outlines:
    """`travel` (frames,) is how far along the path the solids are, and `growth` adds pixels all round."""
    ellipses = _project(solids, camera, travel)
    members = np.array(solids.members)
    columns, rows = _hulls(*_corners(ellipses, growth), members)
    return Outlines(columns, rows, ellipses.depths[:, members].mean(axis=2))


def _project(solids: Solids, camera: Camera, travel: np.ndarray) -> _Ellipses:
    centres = np.stack(solids.centres, axis=1)
    centres[..., 0] += travel[:, None]
    axes = np.empty((*centres.shape, 3), np.float32)
    for number, own in enumerate(solids.axes):
        axes[:, number] = own

    directions = camera.axes().astype(np.float32)
    seen = (centres - camera.place()).astype(np.float32) @ directions.T
    depths = seen[..., 2:]
    slopes = seen[..., :2] / depths
    focal = float(camera.stature * np.hypot(camera.distance, camera.height - AIM))
    middle = np.array(camera.size[::-1], np.float32) / 2

    # A blob is small beside its distance, so the projection is linear across it and gives an ellipse.
    linear = (directions[:2] - slopes[..., None] * directions[2]) * (focal / depths[..., None])
    half_axes = linear @ axes
    spreads = np.einsum("fbik,fbjk->fbij", half_axes, half_axes)
    return _Ellipses(focal * slopes + middle, spreads, depths[..., 0])


def _corners(ellipses: _Ellipses, growth: float) -> tuple[np.ndarray, np.ndarray]:
    """The columns and rows (frames, blobs, CORNERS) of the points that lie furthest OUTWARDS.

    In the direction u, that of an ellipse with the spread S is S u / sqrt(u' S u) from its centre.
    """
    centres = ellipses.centres
    pulls = (ellipses.spreads.reshape(-1, 2) @ OUTWARDS).reshape(*centres.shape, CORNERS)
    radii = np.sqrt(pulls[:, :, 0] * OUTWARDS[0] + pulls[:, :, 1] * OUTWARDS[1] + LEAST_SPREAD)
    columns = centres[..., :1] + pulls[:, :, 0] / radii + growth * OUTWARDS[0]
    rows = centres[..., 1:] + pulls[:, :, 1] / radii + growth * OUTWARDS[1]
    return columns, rows


def _hulls(columns: np.ndarray, rows: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the blobs' corners to the solids', given their `members` (solids, MOST_BLOBS).

    In each direction, the hull's corner is that of the blob which reaches furthest.
    """
    reaches = columns * OUTWARDS[0] + rows * OUTWARDS[1]
    hull_reaches, hull_columns, hull_rows = (each[:, members[:, 0]] for each in (reaches, columns, rows))
    for place in range(1, MOST_BLOBS):
        is_repeat = (members[:, place, None] == members[:, :place]).any(axis=1)
        solids = np.flatnonzero(~is_repeat)
        blobs = members[solids, place]
        further = reaches[:, blobs] > hull_reaches[:, solids]
        for kept, offered in [(hull_reaches, reaches), (hull_columns, columns), (hull_rows, rows)]:
            kept[:, solids] = np.where(further, offered[:, blobs], kept[:, solids])
    return hull_columns, hull_rows
