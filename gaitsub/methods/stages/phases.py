"""A sample as a few mean pictures of one size, which is what the descriptors work on."""

import numpy as np

from gaitsub.algebra.resample import resize_weights
from gaitsub.methods.kinds import as_pictures, has_frames
from gaitsub.methods.stages.warps import offsets, tent

HEIGHT = 64
WIDTH = 44
PHASES = 5  # of a half cycle; an average has one
HEAD_AND_CHEST = 0.4  # of the height: the part that swinging legs and bags do not move
EMPTY_MASS = 1e-3  # added to a frame's mass, so that an empty one has a centre


def phase_means(samples: np.ndarray) -> np.ndarray:
    """Means (n, phases, HEIGHT, WIDTH) of runs of frames, each frame centred on the head and chest."""
    frames = np.ascontiguousarray(as_pictures(samples)).astype(np.float32, copy=False)
    count, length, height, width = frames.shape
    reach = max(1, width / WIDTH)  # the old columns that a new one covers
    frames = frames @ _centring_weights(frames, reach)

    phases = PHASES if has_frames(samples) else 1
    weights = _phase_shares(phases, length) / (length * reach)
    means = weights @ frames.reshape(count, length, -1)
    means = means.reshape(count, phases, height, WIDTH)
    return means if height == HEIGHT else resize_weights(height, HEIGHT).T @ means


def merged_into_phases(samples: np.ndarray) -> np.ndarray:
    """Half cycles with one mean frame for each phase, which leaves `phase_means` less to centre."""
    if not has_frames(samples):
        return samples
    count, height, width, length = samples.shape
    shares = _phase_shares(PHASES, length) / length
    merged = np.empty((count, PHASES, height * width), np.float32)  # as `phase_means` will want them
    for sample, phases in zip(samples, merged, strict=True):
        np.matmul(shares, sample.reshape(-1, length).astype(np.float32).T, out=phases)
    return merged.reshape(count, PHASES, height, width).transpose(0, 2, 3, 1)


def _centring_weights(frames: np.ndarray, reach: float) -> np.ndarray:
    """For each frame, a matrix (width, WIDTH) that centres it and resizes its width."""
    _, _, height, width = frames.shape
    column_mass = frames[:, :, : round(height * HEAD_AND_CHEST)].sum(axis=2)
    centres = column_mass @ offsets(frames) / (column_mass.sum(axis=2) + EMPTY_MASS)
    sources = (np.arange(WIDTH, dtype=np.float32) + 0.5) * width / WIDTH - 0.5 + centres[..., None]
    old_columns = np.arange(width, dtype=np.float32)[:, None]
    return tent((old_columns - sources[:, :, None]) / reach)


def _phase_shares(phases: int, length: int) -> np.ndarray:
    """(phases, length): cut into `phases` slivers each, how many of a frame's fall in each phase."""
    phase_of_sliver = np.eye(phases, dtype=np.float32).repeat(length, axis=1)
    return phase_of_sliver.reshape(phases, length, phases).sum(axis=2)
