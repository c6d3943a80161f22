"""Read ready-made average silhouettes, which are never thresholded."""

import numpy as np

from gaitsub.errors import DataError
from gaitsub.readers.frames import decode, walk_files
from gaitsub.readers.source import Content
from gaitsub.silhouettes.mask import PHOTOGRAPH, on_light_ground
from gaitsub.silhouettes.templates import grey_levels

DARK = 30  # of 255; an average is darker than this along most of its left and right edges


def read_averages(content: Content) -> list[np.ndarray]:
    """The walk's images (height, width), as 255 grey levels with a bright walker."""
    if isinstance(content, np.ndarray):
        return [_as_average(content)]
    folder, names = walk_files(content)
    return [_as_average(decode(folder / name)) for name in names]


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
