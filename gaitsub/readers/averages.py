"""Read ready-made average silhouettes, which are never thresholded."""

import numpy as np

from gaitsub.errors import DataError
from gaitsub.readers.frames import FRAME_SOURCES, folder_files
from gaitsub.readers.images import read_image
from gaitsub.readers.source import Content
from gaitsub.silhouettes.mask import PHOTOGRAPH, on_light_ground
from gaitsub.silhouettes.templates import grey_levels

FRAMES_AMONG_AVERAGES = (
    "holds frames, but most of the walks are ready-made averages; give the two kinds apart"
)
DARK = 30  # of 255; an average is darker than this along most of its left and right edges


def read_averages(content: Content) -> list[np.ndarray]:
    """The walk's images (height, width), as 255 grey levels with a bright walker."""
    if isinstance(content, np.ndarray):
        if content.ndim != 2:
            raise DataError(FRAMES_AMONG_AVERAGES)
        return [_as_average(content)]
    if not content.exists():
        raise DataError("no such folder or file")
    paths = [content / name for name in folder_files(content)] if content.is_dir() else [content]
    if any(source.holds(paths[0]) for source in FRAME_SOURCES.values()):
        raise DataError(FRAMES_AMONG_AVERAGES)
    images = [read_image(path) for path in paths]
    if len(images) > 1 and all(len(np.unique(image)) <= 2 for image in images):
        raise DataError(FRAMES_AMONG_AVERAGES)
    return [_as_average(image) for image in images]


def _as_average(image: np.ndarray) -> np.ndarray:
    if image.dtype != np.uint8:
        white = next((level for level in (1, 255) if image.max() <= level), 65535)
        image = grey_levels(image / white)
    if on_light_ground(image[None], 127).item():
        image = 255 - image
    sides = image[:, [0, -1]]
    if np.mean(sides > DARK) > 0.5:
        raise DataError(PHOTOGRAPH)
    if not image.any():
        raise DataError("blank image")
    return image
