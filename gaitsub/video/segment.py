"""What moves in each frame of a fixed camera."""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from gaitsub.video.frames import Clip, Foreground


def segment(clip: Clip, empty_scene: np.ndarray | None = None) -> Iterator[Foreground]:
    """The foreground of each frame. `empty_scene` is planes like a `Frame`'s, at the working size."""
    if empty_scene is None:
        empty_scene = np.median([frame.pixels for frame in islice(clip.frames(), 0, 400, 8)], axis=0)
    background = empty_scene.astype(np.float32)
    for frame in clip.frames():
        difference = frame.pixels - background
        difference[0] -= np.median(difference[0, ::4, ::4])
        moved = (np.abs(difference).sum(axis=0) > 18).astype(np.uint8)
        moved = cv2.morphologyEx(moved, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        yield Foreground(frame.number, frame.time, cv2.medianBlur(moved, 3).astype(bool), "", frame.pixels)
