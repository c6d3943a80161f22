"""Distorted copies of walks. A gallery shows one condition; the copies show a discriminant what others do.

Pictures are (n, frames, height, width). Lengths are in pixels of a picture 64 high, and scale with it.
"""

from collections.abc import Callable

import numpy as np

from gaitsub.algebra.resample import resize
from gaitsub.algebra.stacks import Stack, blocks
from gaitsub.errors import DataError
from gaitsub.methods.stages.warps import heights, offsets, sample_columns, sample_rows
from gaitsub.runtime.threads import thread_map

Range = tuple[float, float]


class Draws:
    """Random numbers shaped to give each of some pictures its own."""

    def __init__(self, random: np.random.Generator, pictures: np.ndarray) -> None:
        self.random, self.shape, self.pixel = random, (len(pictures), 1, 1, 1), pictures.shape[2] / 64
        self.y, self.x = heights(pictures), offsets(pictures)

    def uniform(self, low: float, high: float) -> np.ndarray:
        return self.random.uniform(low, high, self.shape).astype(np.float32)

    def normal(self, deviation: float) -> np.ndarray:
        return deviation * self.random.standard_normal(self.shape, np.float32)

    def ellipse(self, height: Range, offset: Range, tall: Range, wide: Range) -> np.ndarray:
        y, x, half_tall, half_wide = (self.uniform(*each) for each in (height, offset, tall, wide))
        radius = np.sqrt(((self.y - y) * 64 / half_tall) ** 2 + ((self.x / self.pixel - x) / half_wide) ** 2)
        return np.clip((1 - radius) * np.minimum(half_tall, half_wide) / 1.5 + 0.5, 0, 1)


def coat(body: np.ndarray, draw: Draws) -> np.ndarray:
    """Widen each side between a collar and a hem."""
    cut = np.clip((draw.y - draw.uniform(0.1, 0.2)) / 0.08, 0, 1) * np.clip(
        (draw.uniform(0.48, 0.75) - draw.y) * 32, 0, 1
    )
    cut *= draw.pixel * (1 + draw.uniform(-1, 2) * (draw.y - 0.35))
    left, right, dressed = cut * draw.uniform(0, 3.5), cut * draw.uniform(0, 3.5), body.copy()
    for reach in range(1, 1 + int(np.ceil(5 * draw.pixel))):
        np.maximum(
            dressed[..., reach:],
            body[..., :-reach] * np.clip(right - reach + 1, 0, 1),
            out=dressed[..., reach:],
        )
        np.maximum(
            dressed[..., :-reach],
            body[..., reach:] * np.clip(left - reach + 1, 0, 1),
            out=dressed[..., :-reach],
        )
    return dressed


def bag(body: np.ndarray, draw: Draws) -> np.ndarray:
    return np.maximum(body, draw.ellipse((0.25, 0.65), (-9, 9), (4, 9), (3, 7)))


def hole(body: np.ndarray, draw: Draws) -> np.ndarray:
    return body * (1 - draw.ellipse((0.05, 1), (-6, 6), (2, 7), (3, 10)) * draw.uniform(0.3, 1))


def fragments(body: np.ndarray, draw: Draws) -> np.ndarray:
    """Patches missing all over, as poor segmentation leaves them."""
    field = resize(draw.random.standard_normal((len(body), 12, 6), np.float32), body.shape[2:])
    return body * np.clip(draw.uniform(0.9, 1.8) - field[:, None], 0, 1)


def misalignment(body: np.ndarray, draw: Draws) -> np.ndarray:
    """A misplaced foot line, which rescales the body, with a small shift, shear and change of stride."""
    head, feet = draw.normal(0.01), draw.normal(0.09)
    stretch = 1 + feet + draw.normal(0.06) + draw.normal(0.1) * np.clip(2 * draw.y - 1, 0, 1)
    shift = draw.pixel * (draw.normal(0.7) + draw.normal(0.03) * (draw.y - 0.2) * 64)
    return sample_columns(sample_rows(body, head + draw.y * (1 + feet - head)), draw.x * stretch + shift)


def shadow(body: np.ndarray, draw: Draws) -> np.ndarray:
    return body + (1 - body) * (draw.ellipse((0.95, 1), (-8, 8), (1.5, 4), (8, 20)) * draw.uniform(0.4, 1))


def thickness(body: np.ndarray, draw: Draws) -> np.ndarray:
    """Grey dilation or erosion, by up to two pixels."""
    growth = draw.normal(1.3 * draw.pixel)
    for step in range(int(np.ceil(2 * draw.pixel))):
        for sign, extreme in ((1, np.maximum), (-1, np.minimum)):
            chosen = np.flatnonzero(sign * growth > step)
            old, new = body[chosen], body[chosen]
            extreme(new[..., 1:], old[..., :-1], out=new[..., 1:])
            extreme(new[..., :-1], old[..., 1:], out=new[..., :-1])
            extreme(new[:, :, 1:], old[:, :, :-1], out=new[:, :, 1:])
            extreme(new[:, :, :-1], old[:, :, 1:], out=new[:, :, :-1])
            body[chosen] = old + np.minimum(sign * growth[chosen] - step, 1) * (new - old)
    return body


# In the order applied, each with the share of the copies that get it.
DISTORTIONS: dict[Callable[[np.ndarray, Draws], np.ndarray], float] = {
    coat: 0.4,
    bag: 0.3,
    hole: 0.5,
    fragments: 0.2,
    misalignment: 1,
    shadow: 0.3,
    thickness: 1,
}


def distort(pictures: np.ndarray, random: np.random.Generator) -> np.ndarray:
    pictures = pictures.astype(np.float32, order="C")
    for change, share in DISTORTIONS.items():
        chosen = random.random(len(pictures)) < share
        if len(some := pictures[chosen]):
            pictures[chosen] = change(some, Draws(random, some))
    return pictures


def as_pictures(samples: np.ndarray) -> np.ndarray:
    """Half cycles or averages as (n, frames, height, width)."""
    if samples.ndim not in (3, 4):
        raise DataError(f"this needs silhouettes (n, height, width[, frames]), not an array {samples.shape}")
    return samples[:, None] if samples.ndim == 3 else samples.transpose(0, 3, 1, 2)


def distorted_copies(samples: Stack, copies: int, seed: int) -> np.ndarray:
    """`copies` distorted versions of the whole stack, one after another. Binary samples stay binary."""
    made = np.empty((copies, *samples.shape), np.uint8 if samples[:1].dtype == np.uint8 else np.float32)

    def fill(task: tuple[int, slice]) -> None:
        copy, rows = task
        changed = distort(as_pictures(samples[rows]), np.random.default_rng([seed, copy, rows.start]))
        as_pictures(made[copy, rows])[:] = changed > 0.5 if made.dtype == np.uint8 else changed

    list(thread_map(fill, [(copy, rows) for copy in range(copies) for rows in blocks(samples)]))
    return made.reshape(-1, *samples.shape[1:])
