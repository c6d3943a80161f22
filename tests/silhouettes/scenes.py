"""Synthetic walkers in awkward scenes, and short ways to sample them."""

import numpy as np
from PIL import Image
from scipy import ndimage

from gaitsub.silhouettes.walk import process_walk
from gaitsub.walks.packing import unpack

SIZE = (64, 44)


def process(frames, numbers=None, length=20):
    numbers = np.arange(len(frames)) if numbers is None else numbers
    return process_walk([np.asarray(frames, np.uint8)], numbers, SIZE, length)


def half_cycles(sampled):
    return unpack(sampled.rows, (*SIZE, 20))


def preview(sampled):
    return unpack(sampled.aligned, (8, *SIZE))[0]


def left_out(sampled, reason=None):
    """The places of the frames that were left out, for one reason or for any."""
    return [int(name) for name, fault in sampled.faults if reason in (None, fault)]


def overlaps(sampled, clean):
    """For each half cycle, its greatest intersection over union with a clean one."""
    ours = half_cycles(sampled).reshape(len(sampled.rows), 1, -1)
    theirs = half_cycles(clean).reshape(1, len(clean.rows), -1)
    return ((ours & theirs).sum(2) / (ours | theirs).sum(2)).max(1)


def body_box(frame):
    """The rows and columns of all but the specks."""
    parts, _ = ndimage.label(frame, np.ones((3, 3)))
    areas = np.bincount(parts.ravel())
    areas[0] = 0
    (box,) = ndimage.find_objects((areas >= 0.05 * areas.max())[parts].astype(int))
    return box


def followed(frames, width=96, shifts=0):
    """Crops of the full height that follow the walker, each off by its shift."""
    crops = []
    for frame, shift in zip(frames, np.broadcast_to(shifts, len(frames)), strict=True):
        _, columns = body_box(frame)
        middle = (columns.start + columns.stop) // 2 + int(shift) + width
        crops.append(np.pad(frame, ((0, 0), (width, width)))[:, middle - width // 2 : middle + width // 2])
    return np.array(crops)


def resized(frame, height, width):
    return np.asarray(Image.fromarray(frame.astype(np.uint8)).resize((width, height), Image.NEAREST)) > 0


def flickering(frame, count, share=0.3):
    """Someone standing, with some pixels of their outline wrong in each frame."""
    outline = ndimage.binary_dilation(frame) ^ ndimage.binary_erosion(frame)
    return frame ^ (outline & (np.random.default_rng(0).random((count, *frame.shape)) < share))


def facing_walker(period, count=90):
    """Seen from the front, the legs never part; each foot lifts once a cycle."""
    frames = np.zeros((count, 64, 44), bool)
    frames[:, :9, 18:26] = True
    frames[:, 9:34, 13:31] = True
    for time, frame in enumerate(frames):
        lift = round(7 * np.sin(2 * np.pi * time / period))
        frame[34 : 64 - max(0, lift), 14:21] = True
        frame[34 : 64 - max(0, -lift), 23:30] = True
    return frames
