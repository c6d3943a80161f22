"""The walkers' mask in one frame: find what has changed, and show each such patch to the network."""

from typing import NamedTuple

import cv2
import numpy as np

from gaitsub.video.changes import Region, changed_regions
from gaitsub.video.frames import Foreground
from gaitsub.video.light import Light, light_between
from gaitsub.video.matting import with_matted_edge
from gaitsub.video.network import MULTIPLE, cues, trained_network
from gaitsub.video.shadows import with_dark_feet
from gaitsub.video.shake import enlarged, steadied, thumbnail
from gaitsub.video.shots import Placed

MARGIN = 0.08  # of a region's height, on each side
LEAST_HEIGHT = 24  # pixels of a region that could be a walker
SMOOTHING = 0.4  # pixels of a patch, against single pixels that differ from their neighbours
PATCH_HEIGHT = 144  # a taller patch is reduced, as the network knows walkers of up to 128 pixels


def from_canvas(pose: np.ndarray, margin: int) -> np.ndarray:
    """A pose from a first frame, as one from a picture that has a margin round that frame."""
    return np.column_stack([pose[:, :2], pose @ (-margin, -margin, 1)])


class Background(NamedTuple):
    """The scene as a stretch's first frame shows it, with a margin all round for the camera to drift into.

    Attributes:
        planes: uint8 (3, height, width).
        margin: In pixels of a thumbnail.
        side: The `reduction` of the frames.
    """

    planes: np.ndarray
    margin: int
    side: int

    def from_frame(self, pose: np.ndarray) -> np.ndarray:
        """The matrix that takes the thumbnail of a frame with this pose to the background's."""
        return cv2.invertAffineTransform(from_canvas(pose, self.margin))

    def seen_from(self, pose: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        return steadied(self.planes, enlarged(self.from_frame(pose), self.side), size)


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
        return slice(self.top // side, -(-self.bottom // side)), slice(
            self.left // side, -(-self.right // side)
        )


class Outliner:
    """Masks the frames of one stretch against its background."""

    def __init__(self, background: Background) -> None:
        self._background = background
        self._side = background.side
        self._small = thumbnail(background.planes, background.side)

    def foreground(self, placed: Placed) -> Foreground:
        frame = placed.frame
        mask = np.zeros(frame.pixels.shape[1:], bool)
        to_background = self._background.from_frame(placed.pose)
        expected = steadied(self._small, to_background, placed.small.shape[1:])
        light = light_between(expected, placed.small)
        regions = changed_regions(placed.small, light.on(expected))
        for box in _merged([self._box(region, mask.shape) for region in regions]):
            if box.bottom - box.top >= LEAST_HEIGHT:
                seen = frame.pixels[:, *box.window()]
                own_light = light._replace(gain=light.gain[box.window(self._side)])
                mask[box.window()] = _log_odds(seen, self._behind(box, to_background), own_light) > 0
        return Foreground(frame.number, frame.time, mask, "", frame.pixels)

    def _box(self, region: Region, size: tuple[int, ...]) -> Box:
        height, width = size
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
        return steadied(self._background.planes, matrix, (box.bottom - box.top, box.right - box.left))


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
    """Of each pixel of a patch being a walker's. They are enlarged before the outline is drawn."""
    height, width = seen.shape[1:]
    scale = min(PATCH_HEIGHT / height, 1)
    size = (max(round(scale * width), 1), round(scale * height))
    seen, behind = (
        np.array([cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in planes], np.float32)
        for planes in (seen, behind)
    )
    behind = light.on(behind)
    patch = cues(seen, behind)
    padded = cv2.copyMakeBorder(patch, 0, -size[1] % MULTIPLE, 0, -size[0] % MULTIPLE, cv2.BORDER_CONSTANT)
    odds = trained_network().log_odds(padded)[: size[1], : size[0]]
    odds = with_dark_feet(odds, seen[0], behind[0])
    odds = with_matted_edge(odds, seen, behind)
    return cv2.resize(cv2.GaussianBlur(odds, (3, 3), SMOOTHING), (width, height))
