"""Distorted copies of walks. A gallery shows one condition; the copies show a discriminant what others do.

Pictures are (n, frames, height, width). Places down the body run from 0 at the head to 1 at the feet.
Lengths are in pixels of a picture FULL_HEIGHT high, and scale with it. Each distortion states the ranges
that it draws from, and the order of its draws is part of what a seed means.
"""

from collections.abc import Callable
from math import ceil

import numpy as np

from gaitsub.algebra.resample import resize
from gaitsub.algebra.stacks import Stack, blocks
from gaitsub.methods.kinds import as_pictures
from gaitsub.methods.stages.warps import heights, offsets, sample_columns, sample_rows
from gaitsub.runtime.threads import thread_map

Range = tuple[float, float]

FULL_HEIGHT = 64
SOFT_EDGE = 1.5  # pixels over which an ellipse fades out

SHOULDER_SLOPE = 0.08  # of the height, from a coat's collar to its full width
HEM_SHARPNESS = 32  # a coat ends within 1/32 of the height
CHEST = 0.35  # where a coat's flare neither widens nor narrows it
WIDEST_COAT = 5  # pixels on each side

FRAGMENT_GRID = (12, 6)  # independent patches, down and across
SHOULDERS = 0.2  # where a shear moves nothing
MOST_GROWTH = 2  # pixels


class Draws:
    """Random numbers shaped (n, 1, 1, 1), to give each of some pictures its own.

    `y` (height, 1) and `x` (width,) are the places of the rows and columns, and `pixel` is how many of
    the pictures' pixels make one at FULL_HEIGHT.
    """

    def __init__(self, random: np.random.Generator, pictures: np.ndarray) -> None:
        self.random = random
        self.shape = (len(pictures), 1, 1, 1)
        self.pixel = pictures.shape[2] / FULL_HEIGHT
        self.y = heights(pictures)
        self.x = offsets(pictures)

    def uniform(self, low: float, high: float) -> np.ndarray:
        return self.random.uniform(low, high, self.shape).astype(np.float32)

    def normal(self, deviation: float) -> np.ndarray:
        return deviation * self.random.standard_normal(self.shape, np.float32)

    def ellipse(self, place: Range, offset: Range, half_height: Range, half_width: Range) -> np.ndarray:
        """A filled ellipse with a soft edge for each picture: (n, 1, height, width)."""
        centre_y = self.uniform(*place)
        centre_x = self.uniform(*offset)
        radius_y = self.uniform(*half_height)
        radius_x = self.uniform(*half_width)
        down = (self.y - centre_y) * FULL_HEIGHT / radius_y
        across = (self.x / self.pixel - centre_x) / radius_x
        depth = (1 - np.sqrt(down**2 + across**2)) * np.minimum(radius_y, radius_x)
        return np.clip(depth / SOFT_EDGE + 0.5, 0, 1)


def coat(body: np.ndarray, draw: Draws) -> np.ndarray:
    """Widen each side between a collar and a hem."""
    collar = draw.uniform(0.1, 0.2)
    hem = draw.uniform(0.48, 0.75)
    flare = draw.uniform(-1, 2)
    below_collar = np.clip((draw.y - collar) / SHOULDER_SLOPE, 0, 1)
    above_hem = np.clip((hem - draw.y) * HEM_SHARPNESS, 0, 1)
    profile = below_collar * above_hem
    profile *= draw.pixel * (1 + flare * (draw.y - CHEST))
    left = profile * draw.uniform(0, 3.5)
    right = profile * draw.uniform(0, 3.5)

    dressed = body.copy()
    for reach in range(1, 1 + ceil(WIDEST_COAT * draw.pixel)):
        moved_right = body[..., :-reach] * np.clip(right - reach + 1, 0, 1)
        np.maximum(dressed[..., reach:], moved_right, out=dressed[..., reach:])
        moved_left = body[..., reach:] * np.clip(left - reach + 1, 0, 1)
        np.maximum(dressed[..., :-reach], moved_left, out=dressed[..., :-reach])
    return dressed


def bag(body: np.ndarray, draw: Draws) -> np.ndarray:
    """Add a lump somewhere between the shoulders and the thighs."""
    lump = draw.ellipse(place=(0.25, 0.65), offset=(-9, 9), half_height=(4, 9), half_width=(3, 7))
    return np.maximum(body, lump)


def hole(body: np.ndarray, draw: Draws) -> np.ndarray:
    """Fade one part, as where clothes have the background's colour."""
    part = draw.ellipse(place=(0.05, 1), offset=(-6, 6), half_height=(2, 7), half_width=(3, 10))
    strength = draw.uniform(0.3, 1)
    return body * (1 - part * strength)


def fragments(body: np.ndarray, draw: Draws) -> np.ndarray:
    """Patches missing all over, as poor segmentation leaves them."""
    coarse_noise = draw.random.standard_normal((len(body), *FRAGMENT_GRID), np.float32)
    noise = resize(coarse_noise, body.shape[2:])
    level = draw.uniform(0.9, 1.8)
    return body * np.clip(level - noise[:, None], 0, 1)


def misalignment(body: np.ndarray, draw: Draws) -> np.ndarray:
    """A misplaced foot line, which rescales the body, with a small shift, shear and change of stride."""
    head = draw.normal(0.01)
    feet = draw.normal(0.09)
    girth = draw.normal(0.06)
    stride = draw.normal(0.1)
    shift = draw.normal(0.7)
    shear = draw.normal(0.03)

    down_the_legs = np.clip(2 * draw.y - 1, 0, 1)
    stretch = 1 + feet + girth + stride * down_the_legs
    sideways = draw.pixel * (shift + shear * (draw.y - SHOULDERS) * FULL_HEIGHT)
    rescaled = sample_rows(body, head + draw.y * (1 + feet - head))
    return sample_columns(rescaled, draw.x * stretch + sideways)


def shadow(body: np.ndarray, draw: Draws) -> np.ndarray:
    """Add a flat patch at the feet."""
    patch = draw.ellipse(place=(0.95, 1), offset=(-8, 8), half_height=(1.5, 4), half_width=(8, 20))
    strength = draw.uniform(0.4, 1)
    return body + (1 - body) * (patch * strength)


def thickness(body: np.ndarray, draw: Draws) -> np.ndarray:
    """Grey dilation or erosion, a pixel at a time and by a fraction at the last."""
    growth = draw.normal(1.3 * draw.pixel)
    for step in range(ceil(MOST_GROWTH * draw.pixel)):
        for wanted, extreme in ((growth, np.maximum), (-growth, np.minimum)):
            chosen = np.flatnonzero(wanted > step)
            old = body[chosen]
            new = _extreme_of_neighbours(old, extreme)
            fraction = np.minimum(wanted[chosen] - step, 1)
            body[chosen] = old + fraction * (new - old)
    return body


def _extreme_of_neighbours(pictures: np.ndarray, extreme: np.ufunc) -> np.ndarray:
    """The largest or smallest of each pixel and its four neighbours."""
    result = pictures.copy()
    extreme(result[..., 1:], pictures[..., :-1], out=result[..., 1:])
    extreme(result[..., :-1], pictures[..., 1:], out=result[..., :-1])
    extreme(result[:, :, 1:], pictures[:, :, :-1], out=result[:, :, 1:])
    extreme(result[:, :, :-1], pictures[:, :, 1:], out=result[:, :, :-1])
    return result


Shares = dict[Callable[[np.ndarray, Draws], np.ndarray], float]

# In the order applied, each with the share of the copies that get it.
DISTORTIONS: Shares = {
    coat: 0.4,
    bag: 0.3,
    hole: 0.5,
    fragments: 0.2,
    misalignment: 1,
    shadow: 0.3,
    thickness: 1,
}


COVERINGS = (coat, bag, shadow)


def distort(pictures: np.ndarray, random: np.random.Generator, shares: Shares | None = None) -> np.ndarray:
    """A copy of the pictures, each with its own choice of distortions."""
    distorted, _ = distort_and_measure(pictures, random, shares)
    return distorted


def distort_and_measure(
    pictures: np.ndarray, random: np.random.Generator, shares: Shares | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """As `distort`, and the pixels that the coverings added to each row: (n, height)."""
    pictures = pictures.astype(np.float32, order="C")
    covered = np.zeros((len(pictures), pictures.shape[2]), np.float32)
    for change, share in (shares or DISTORTIONS).items():
        chosen = np.flatnonzero(random.random(len(pictures)) < share)
        if len(chosen):
            some = pictures[chosen]
            pictures[chosen] = changed = change(some, Draws(random, some))
            if change in COVERINGS:
                covered[chosen] += (changed[:, 0] - some[:, 0]).sum(axis=2)
    return pictures, covered


def distorted_copies(samples: Stack, copies: int, seed: int) -> np.ndarray:
    """`copies` distorted versions of the whole stack, one after another. Binary samples stay binary."""
    binary = samples[:1].dtype == np.uint8
    made = np.empty((copies, *samples.shape), np.uint8 if binary else np.float32)

    def fill(task: tuple[int, slice]) -> None:
        copy, rows = task
        random = np.random.default_rng([seed, copy, rows.start])
        changed = distort(as_pictures(samples[rows]), random)
        as_pictures(made[copy, rows])[:] = changed > 0.5 if binary else changed

    tasks = [(copy, rows) for copy in range(copies) for rows in blocks(samples)]
    list(thread_map(fill, tasks))
    return made.reshape(-1, *samples.shape[1:])
