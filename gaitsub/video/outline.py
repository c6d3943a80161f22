"""The walkers' mask in one frame: find what has changed, and show each such patch to the network."""

from typing import NamedTuple

import cv2
import numpy as np

from gaitsub.video.changes import Region, changed_regions
from gaitsub.video.light import Light, light_between
from gaitsub.video.network import MULTIPLE, cues, trained_network
from gaitsub.video.shake import enlarged, reduction, steadied, thumbnail
from gaitsub.video.shots import Placed

MARGIN = 0.08  # of a region's height, on each side
LEAST_HEIGHT = 24  # pixels of a region that could be a walker
PATCH_HEIGHT = 144  # a taller patch is reduced, as the network knows walkers of up to 128 pixels


class Box(NamedTuple):
    """In a frame's pixels, without `bottom` and `right` themselves."""

    top: int
    left: int
    bottom: int
    right: int

    def meets(self, other: "Box") -> bool:
        rows_meet = self.top < other.bottom and other.top < self.bottom
        return rows_meet and self.left < other.right and other.left < self.right

    def joined(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def window(self, side: int = 1) -> tuple[slice, slice]:
        """Its rows and columns in a picture that is `side` times smaller."""
        return slice(self.top // side, -(-self.bottom // side)), slice(self.left // side, -(-self.right // side))


class Outliner:
    """Masks the frames of one stretch against its background."""

    def __init__(self, background: np.ndarray) -> None:
        self._background = background
        self._small = thumbnail(background)
        self._side = reduction(background.shape)

    def mask(self, placed: Placed) -> np.ndarray:
        mask = np.zeros(self._background.shape[1:], bool)
        to_background = cv2.invertAffineTransform(placed.pose)
        expected = steadied(self._small, to_background)
        light = light_between(expected, placed.small)
        regions = changed_regions(placed.small, light.on(expected))
        for box in _merged([self._box(region) for region in regions]):
            if box.bottom - box.top >= LEAST_HEIGHT:
                seen = placed.frame.pixels[:, *box.window()]
                mask[box.window()] = _log_odds(seen, self._behind(box, to_background), self._on(box, light)) > 0
        return mask

    def _box(self, region: Region) -> Box:
        height, width = self._background.shape[1:]
        margin = round(MARGIN * self._side * len(region.inside))
        return Box(
            max(region.rows.start * self._side - margin, 0),
            max(region.columns.start * self._side - margin, 0),
            min(region.rows.stop * self._side + margin, height),
            min(region.columns.stop * self._side + margin, width),
        )

    def _behind(self, box: Box, to_background: np.ndarray) -> np.ndarray:
        """The background's planes within a box of the frame."""
        matrix = enlarged(to_background, self._side)
        matrix[:, 2] += matrix[:, :2] @ (box.left, box.top)
        return steadied(self._background, matrix, (box.bottom - box.top, box.right - box.left))

    def _on(self, box: Box, light: Light) -> Light:
        return light._replace(gain=light.gain[box.window(self._side)])


def _merged(boxes: list[Box]) -> list[Box]:
    """Boxes that cover these and do not meet."""
    apart: list[Box] = []
    for box in boxes:
        while met := next((other for other in apart if other.meets(box)), None):
            apart.remove(met)
            box = box.joined(met)
        apart.append(box)
    return apart


def _log_odds(seen: np.ndarray, behind: np.ndarray, light: Light) -> np.ndarray:
    """Of each pixel of a patch being a walker's. A reduced patch still gives an outline between its pixels."""
    height, width = seen.shape[1:]
    scale = min(PATCH_HEIGHT / height, 1)
    size = (max(round(scale * width), 1), round(scale * height))
    seen, behind = (
        np.array([cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in planes], np.float32)
        for planes in (seen, behind)
    )
    patch = cues(seen, light.on(behind))
    padded = cv2.copyMakeBorder(patch, 0, -size[1] % MULTIPLE, 0, -size[0] % MULTIPLE, cv2.BORDER_CONSTANT)
    odds = trained_network().log_odds(padded)[: size[1], : size[0]]
    return cv2.resize(odds, (width, height))
