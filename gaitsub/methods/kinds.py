"""The kinds of sample that a method can declare in `takes`, and the conversions between them.

An array does not carry its kind, so this is the one place that reads it from the shape.
"""

import numpy as np

from gaitsub.algebra.stacks import Stack, blocks, floating
from gaitsub.algebra.tensor import last_mode_mean
from gaitsub.errors import DataError

AVERAGES = "averages"  # (n, height, width); half cycles are averaged first
HALF_CYCLES = "half-cycles"  # (n, height, width, frames)
SEQUENCES = "sequences"  # one walk at a time: (T, height, width)
EITHER = "either"  # averages or half cycles, as they were preprocessed
KINDS = (AVERAGES, HALF_CYCLES, SEQUENCES, EITHER)

FRAME_MODE = 2
CACHED_VALUES = 1 << 18  # converted to floats this many at a time, the frames never leave the cache


def has_frames(samples: Stack) -> bool:
    """Whether these are half cycles (n, height, width, frames)."""
    return len(samples.shape) == 4


def check_kind(name: str, takes: str, samples: Stack) -> None:
    """Frames cannot be had back from averages."""
    if takes in (HALF_CYCLES, SEQUENCES) and not has_frames(samples):
        raise DataError(
            f"{name} works on frames, so it needs samples (n, height, width, frames), not {samples.shape}; "
            "preprocess with --kind half-cycle"
        )


def averaged(block: np.ndarray) -> np.ndarray:
    """Half cycles averaged over time, as floats. Samples without frames keep their shape."""
    if not has_frames(block):
        return floating(block)
    return np.concatenate([last_mode_mean(block[rows]) for rows in blocks(block, CACHED_VALUES)])


def joined_frames(half_cycles: np.ndarray) -> np.ndarray:
    """One walk's half cycles (n, height, width, frames) as a new array (n * frames, height, width)."""
    check_kind("a sequence", SEQUENCES, half_cycles)
    return floating(np.concatenate(list(as_pictures(half_cycles))))


def image_shape(samples: Stack) -> tuple[int, int]:
    """The height and width of averages, for a method that is defined on matrices alone."""
    if len(samples.shape) != 3:
        raise DataError(f"this method needs samples (n, height, width), not {samples.shape}")
    _, height, width = samples.shape
    return height, width


def as_pictures(samples: np.ndarray) -> np.ndarray:
    """A view of half cycles or averages as (n, frames, height, width). An average is one frame."""
    if has_frames(samples):
        return samples.transpose(0, 3, 1, 2)
    if samples.ndim != 3:
        raise DataError(f"this needs silhouettes (n, height, width[, frames]), not an array {samples.shape}")
    return samples[:, None]
