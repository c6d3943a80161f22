"""Imitate other cameras and segmenters, by spoiling the masks of half cycles (n, height, width, frames)."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import ndimage

from gaitsub.data.samples import Samples
from gaitsub.silhouettes.spoiling import FLAWS, coarse, thickened, with_holes, with_shadow, without_feet
from gaitsub.walks.packing import pack

Spoiling = Callable[[np.ndarray], np.ndarray]

MOST_FLAWS = 3  # of one invented camera


def rounded(masks: np.ndarray, level: float) -> np.ndarray:
    """As from a segmenter that smooths. A lower level also fills gaps."""
    blurred = ndimage.uniform_filter(masks.astype(np.float32), (1, 3, 3, 1))
    return (blurred > level).astype(masks.dtype)


def ragged(masks: np.ndarray, share: float) -> np.ndarray:
    """This share of the rows slip by a pixel."""
    count, height, _, frames = masks.shape
    slips = np.random.default_rng(0).random((count, height, 1, frames)) < share
    return np.where(slips, np.roll(masks, 1, axis=2), masks)


def smeared(masks: np.ndarray, frames: float) -> np.ndarray:
    """As from a long exposure."""
    return ndimage.maximum_filter1d(masks, int(frames), axis=3)


# No model is shown these, since real cameras will also have flaws that nobody foresaw.
UNFORESEEN_FLAWS = {rounded: (0.4, 0.5), ragged: (0.15, 0.4), smeared: (2, 3)}

# One flaw each, for checking. No prior is measured with them.
CHECKS: list[Spoiling] = [
    *(partial(thickened, pixels=pixels) for pixels in (2, 4, -2)),
    *(partial(with_shadow, rows=rows) for rows in (2, 5)),
    *(partial(with_holes, share=share) for share in (0.05, 0.15)),
    *(partial(without_feet, share=share) for share in (0.04, 0.08)),
    partial(coarse, factor=2),
]


def invent_camera(random: np.random.Generator) -> Spoiling:
    """A few flaws together."""
    flaws = list((FLAWS | UNFORESEEN_FLAWS).items())
    places = random.choice(len(flaws), random.integers(1, MOST_FLAWS + 1), replace=False)
    chosen = [(flaws[place][0], random.choice(flaws[place][1])) for place in places]

    def spoil(masks: np.ndarray) -> np.ndarray:
        for flaw, strength in chosen:
            masks = flaw(masks, strength)
        return masks

    return spoil


def spoilt(samples: Samples, spoilings: list[Spoiling]) -> Iterator[Samples]:
    """The same walks, spoilt in each way."""
    masks = samples.array()
    for spoil in spoilings:
        yield replace(samples, packed=pack(spoil(masks) > 0))
