"""Videos as clips of upright frames at the working size."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
from av.video.reformatter import VideoReformatter

from gaitsub.errors import DataError
from gaitsub.readers.decoding import COPY_AGAIN, decode, frame_rate, opened
from gaitsub.readers.planes import planes_of, reduced_size, shrink, turn_of
from gaitsub.video.frames import Clip, Frame

EMPTY_FRAMES = 15


def video_clip(path: Path, most_side: int) -> Clip:
    with opened(path) as stream:
        rate = frame_rate(stream)
        pixel_shape = float(stream.sample_aspect_ratio or 1)
    with closing(decode(path, [])) as decoded:
        first = next(decoded, None)
    if first is None:
        raise DataError(f"the video is truncated or damaged, and no frame can be decoded; {COPY_AGAIN}")
    turn = turn_of(first.frame)
    stored_size = (first.frame.height, max(1, round(first.frame.width * pixel_shape)))
    small_size = reduced_size(stored_size, most_side)
    damage: list[str] = []

    def frames() -> Iterator[Frame]:
        converter = VideoReformatter()
        for number, time, frame in decode(path, damage):
            yield Frame(number, time, turn.apply(planes_of(frame, small_size, converter)))

    return Clip(frames, turn.size(stored_size), turn.size(small_size), rate, damage)


def empty_scene(path: Path, clip: Clip) -> np.ndarray:
    own = video_clip(path, min(clip.working_size))
    middle = np.median([frame.pixels for frame in islice(own.frames(), EMPTY_FRAMES)], axis=0)
    return np.stack([shrink(plane, clip.working_size) for plane in middle.astype(np.uint8)])
