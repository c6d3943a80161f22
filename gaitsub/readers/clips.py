"""Videos and folders of photographs as clips of upright frames at the working size."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from math import isclose
from pathlib import Path

import numpy as np
from av.video.reformatter import VideoReformatter

from gaitsub.errors import DataError, RefusalError
from gaitsub.readers.decoding import COPY_AGAIN, USUAL_RATE, decode, frame_rate, opened
from gaitsub.readers.images import UNDECODABLE, read_photograph
from gaitsub.readers.numbering import number_frames
from gaitsub.readers.planes import luma_of, planes_of, reduced_size, shrink, turn_of
from gaitsub.video.colours import to_picture, to_planes
from gaitsub.video.frames import BT_601, Clip, Frame

STILL_FRAMES = 45  # at the start of a clip of the empty scene
STILL_STEP = 3  # neighbouring frames share their compression noise
SHAPE_TOLERANCE = 0.02
MOST_PIXEL_SHAPE = 4  # no camera's pixels are longer, so the header is wrong


def video_clip(path: Path, most_side: int) -> Clip:
    with opened(path) as stream:
        rate = frame_rate(stream)
        pixel_shape = float(stream.sample_aspect_ratio or 1)
    with closing(decode(path, [])) as decoded:
        first = next(decoded, None)
    if first is None:
        raise DataError(f"the video is truncated or damaged, and no frame can be decoded; {COPY_AGAIN}")
    if not 1 / MOST_PIXEL_SHAPE <= pixel_shape <= MOST_PIXEL_SHAPE:
        pixel_shape = 1
    turn = turn_of(first.frame)
    stored_size = (first.frame.height, max(1, round(first.frame.width * pixel_shape)))
    small_size = reduced_size(stored_size, most_side)
    damage: list[str] = []

    def frames() -> Iterator[Frame]:
        converter = VideoReformatter()
        for number, time, frame in decode(path, damage):
            yield Frame(number, time, turn.apply(planes_of(frame, small_size, converter)))

    return Clip(frames, turn.size(stored_size), turn.size(small_size), rate, damage, luma_of(first.frame))


def photographs_clip(folder: Path, names: list[str], most_side: int) -> Clip:
    """The files say nothing of their rate, so the usual step between their numbers is taken for 1/25 s."""
    numbering = number_frames(names)
    step = np.median(np.diff(numbering.numbers)) if len(numbering.names) > 1 else 1
    times = (numbering.numbers - numbering.numbers[0]) / (step * USUAL_RATE)
    pictures = (_read(folder / name) for name in numbering.names)
    first = next((picture for picture in pictures if picture is not None), None)
    if first is None:
        raise DataError(UNDECODABLE)
    size = (first.shape[0], first.shape[1])
    small_size = reduced_size(size, most_side)
    damage: list[str] = []

    def frames() -> Iterator[Frame]:
        lost = list(numbering.strays)
        for number, name in enumerate(numbering.names):
            picture = _read(folder / name)
            if picture is None or picture.shape[:2] != size:
                lost.append(name)
            else:
                yield Frame(number, float(times[number]), to_planes(shrink(picture, small_size), BT_601))
        if lost:
            damage[:] = [
                f"{len(lost)} of its {len(names)} images, such as {lost[0]}, are undecodable, "
                "or unlike the others in size or name"
            ]

    return Clip(frames, size, small_size, USUAL_RATE, damage)


def still_of(empty: Clip, like: Clip) -> np.ndarray:
    """The median of the first frames of `empty`, in the size and the colours of `like`'s frames."""
    height, width = empty.size
    if not isclose(width / height, like.size[1] / like.size[0], rel_tol=SHAPE_TOLERANCE):
        raise DataError(
            f"it is {width}x{height} and the video is {like.size[1]}x{like.size[0]}, so they do not show "
            "the same view; film it with the same camera and settings"
        )
    first = [frame.pixels for frame in islice(empty.frames(), 0, STILL_FRAMES, STILL_STEP)]
    still = np.rint(np.median(first, axis=0)).astype(np.uint8)
    if empty.luma != like.luma:
        still = to_planes(to_picture(still, empty.luma), like.luma)
    return np.stack([shrink(plane, like.working_size) for plane in still])


def _read(path: Path) -> np.ndarray | None:
    try:
        return read_photograph(path)
    except RefusalError:
        raise
    except DataError:
        return None
