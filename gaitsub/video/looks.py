"""What a walker's clothes look like, to know them again when they come back into view."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitsub.silhouettes.runs import Boxes, Runs

MOST_POINTS = 400  # in a frame
BANDS = ((0.2, 0.35), (0.35, 0.5), (0.55, 0.7), (0.7, 0.88))  # chest, waist, thighs and shins, from the top
LEAST_LIGHT = 40  # added to the luma, since the ratio of two dark levels is mostly noise

# Differences between two passes that count as one unit of unlikeness.
LIGHT_UNIT = 0.4  # in the logarithm of the luma of the whole body, which changes with the side that is lit
CONTRAST_UNIT = 0.25  # the same, of one band against the others
COLOUR_UNIT = 12  # levels of Cb and Cr


class Swatch(NamedTuple):
    """Some points of a frame's foreground: their rows and columns (points,), and colours (points, 3)."""

    rows: np.ndarray
    columns: np.ndarray
    colours: np.ndarray


def take_swatch(runs: Runs, pixels: np.ndarray) -> Swatch:
    """The middles of one frame's runs, which lie well inside the outline."""
    some = runs.at(slice(None, None, 1 + len(runs.row) // MOST_POINTS))
    columns = (some.start + some.stop) // 2
    return Swatch(some.row.astype(np.int16), columns.astype(np.int16), pixels[:, some.row, columns].T)


def describe_look(swatches: Sequence[Swatch], boxes: Boxes) -> np.ndarray:
    """The median colour (bands, 3) of the body in `boxes` (frames,). A band that was never seen is NaN."""
    rows, columns, colours = (np.concatenate(each) for each in zip(*swatches, strict=True))
    own = boxes.at(np.arange(len(swatches)).repeat([len(swatch.rows) for swatch in swatches]))
    depths = (rows - own.top) / own.heights
    inside = (columns >= own.left) & (columns < own.right)
    look = np.full((len(BANDS), 3), np.nan)
    for band, (top, bottom) in enumerate(BANDS):
        chosen = inside & (depths >= top) & (depths < bottom)
        if chosen.any():
            look[band] = np.median(colours[chosen], axis=0)
    return look


def unlikeness(look: np.ndarray, other: np.ndarray) -> float:
    """Over 1 for people in different clothes."""
    seen = ~np.isnan(look + other).any(axis=1)
    if not seen.any():
        return np.inf
    lighter = np.log((look[seen, 0] + LEAST_LIGHT) / (other[seen, 0] + LEAST_LIGHT))
    light = abs(lighter.mean()) / LIGHT_UNIT
    contrast = lighter.std() / CONTRAST_UNIT
    colour = np.linalg.norm(look[seen, 1:] - other[seen, 1:], axis=1).mean() / COLOUR_UNIT
    return float(np.linalg.norm([light, contrast, colour]))
