"""Read the frames of one walk, from a folder of images, a file that holds them all, or an array."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from gaitsub import limits
from gaitsub.errors import DataError, RefusalError
from gaitsub.readers.images import is_stack, one_channel, read_image, read_pages, stack_pages
from gaitsub.readers.names import (
    IMAGE_ENDINGS,
    PICKLE_ENDINGS,
    are_previews,
    filmed_walks,
    in_natural_order,
    is_clutter,
    with_endings,
    without_averages,
)
from gaitsub.readers.numbering import number_frames
from gaitsub.readers.opengait import read_pickle
from gaitsub.readers.source import Content

STACK_PIXELS = 1 << 20  # so that a stack fits in the processor's cache


class FrameStream(NamedTuple):
    """The frames of one walk, which are decoded as they are asked for.

    Attributes:
        names: What each frame is called in the list of exclusions.
        numbers: Each frame's place in time, in any unit, (frames,).
        images: Stacks (n, height, width) of neighbouring frames, or why one frame cannot be used.
    """

    names: list[str]
    numbers: np.ndarray
    images: Iterator[np.ndarray | str]


class FrameSource(NamedTuple):
    """One way of keeping a walk on disk."""

    holds: Callable[[Path], bool]
    read: Callable[[Path], FrameStream]


def read_frames(content: Content, frame_range: tuple[int, int] | None = None) -> FrameStream:
    """Raises DataError if the walk as a whole cannot be read."""
    if frame_range:
        return _within(content, *frame_range)
    if isinstance(content, np.ndarray):
        return _from_array(content)
    if not content.exists():
        raise DataError("no such folder or file")
    for source in FRAME_SOURCES.values():
        if source.holds(content):
            return source.read(content)
    if not content.name.lower().endswith(IMAGE_ENDINGS):
        raise DataError(
            f"{content.name} is in no form of a walk; "
            "give a folder of frames, a video, a pickle or a multi-page image"
        )
    return _from_images(content.parent, [content.name])


def folder_files(folder: Path) -> list[str]:
    """The images of a walk's folder in natural order, or else the one file that holds the walk."""
    with os.scandir(folder) as listing:
        entries = {entry.name: entry.is_dir() for entry in listing if not is_clutter(entry.name)}
    files = [name for name, is_folder in entries.items() if not is_folder]
    inner = [name for name, is_folder in entries.items() if is_folder]
    images = with_endings(files, *IMAGE_ENDINGS)
    limits.enforce(folder, len(images), limits.WALK_FRAMES, "frames in a walk")

    videos = filmed_walks(files, inner)
    pickles = with_endings(files, *PICKLE_ENDINGS)
    frames = in_natural_order(without_averages(images))
    if videos or are_previews(images, pickles):
        frames = [name for name in frames if is_stack(folder / name)]
    if frames and not is_stack(folder / frames[0]):
        return frames
    walks = (frames or pickles) + videos
    if len(walks) == 1:
        return walks
    if images and not walks and not inner:
        return in_natural_order(images)
    if not walks and not inner:
        unread = f", as {min(files)} is of a type that is not read" if files else ""
        raise DataError(f"no frames in the folder{unread}")
    inside = in_natural_order(walks or inner)
    if len(inside) == 1:
        raise DataError(f"holds a folder and no frames; give the walk itself, as {folder.name}/{inside[0]}")
    raise DataError(
        f"holds several walks ({inside[0]}, {inside[1]}{', ...' if inside[2:] else ''}), not one walk's "
        f"frames; give each by its own path, as with {folder.name}/*"
    )


def _within(content: Content, first: int, last: int) -> FrameStream:
    """Images go by the numbers in their names. The frames of one file or array count from 1."""
    if isinstance(content, Path) and content.is_dir() and len(names := folder_files(content)) > 1:
        frames, numbers, _ = number_frames(names)
        kept = [name for name, number in zip(frames, numbers, strict=True) if first <= number <= last]
        stream = _from_images(content, kept) if kept else None
    else:
        whole = read_frames(content)
        part = slice(max(first - 1, 0), last)
        images = chain.from_iterable([each] if isinstance(each, str) else each for each in whole.images)
        stream = FrameStream(whole.names[part], whole.numbers[part], _stacked(list(images)[part]))
    if not (stream and stream.names):
        raise DataError("no frames in the range")
    return stream


def _from_folder(folder: Path) -> FrameStream:
    names = folder_files(folder)
    return read_frames(folder / names[0]) if len(names) == 1 else _from_images(folder, names)


def _from_images(folder: Path, names: list[str]) -> FrameStream:
    frames, numbers, strays = number_frames(names)
    images = (_image_or_fault(os.path.join(folder, name)) for name in frames)
    # Strays come last, where they break no pass.
    faults = repeat("not numbered like the other frames", len(strays))
    numbers = np.pad(numbers, (0, len(strays)), "edge") if strays else numbers
    return FrameStream(frames + strays, numbers, chain(_stacked(images), faults))


def _from_stack(path: Path) -> FrameStream:
    pages = stack_pages(path)
    names = [f"{path.name}[{page}]" for page in pages]
    return FrameStream(names, np.array(pages), _stacked(read_pages(path, pages)))


def _from_pickle(path: Path) -> FrameStream:
    return _from_array(read_pickle(path), path.name)


def _from_array(array: np.ndarray, name: str = "") -> FrameStream:
    """From one picture, or frames (n, height, width[, channels])."""
    frames = array[None] if array.ndim == 2 else array
    frames = frames.view(np.uint8) if frames.dtype == bool else frames
    if frames.ndim == 4:
        stacks = _stacked(map(_frame_in_one_channel, frames))
    else:
        step = max(1, STACK_PIXELS // frames[0].size)
        stacks = (frames[start : start + step] for start in range(0, len(frames), step))
    return FrameStream([f"{name}[{place}]" for place in range(len(frames))], np.arange(len(frames)), stacks)


def _frame_in_one_channel(frame: np.ndarray) -> np.ndarray:
    """From (height, width, channels), as if it had been saved as an image."""
    if frame.shape[2] == 1:
        return frame[..., 0]
    if frame.dtype != np.uint8:
        levels = np.maximum(frame, 0).astype(np.float32)
        if not 1 < levels.max() <= 255:
            levels *= 255 / max(levels.max(), 1)
        frame = np.rint(levels).astype(np.uint8)
    return one_channel(Image.fromarray(frame))


def _image_or_fault(path: str) -> np.ndarray | str:
    try:
        return read_image(path)
    except RefusalError:
        raise
    except DataError as error:
        return str(error)


def _stacked(images: Iterable[np.ndarray | str]) -> Iterator[np.ndarray | str]:
    """Join neighbours of one size and type."""

    def layout(image: np.ndarray | str) -> tuple[int, tuple[int, ...], np.dtype] | None:
        return None if isinstance(image, str) else (image.size, image.shape, image.dtype)

    for shared, alike in groupby(images, layout):
        if shared is None:
            yield from alike
            continue
        pixels, _, _ = shared
        count = max(1, STACK_PIXELS // pixels)
        while len(stack := np.array(list(islice(alike, count)))):
            yield stack


FRAME_SOURCES = {
    "folder": FrameSource(Path.is_dir, _from_folder),
    "pickle": FrameSource(lambda path: path.name.lower().endswith(PICKLE_ENDINGS), _from_pickle),
    "stack": FrameSource(is_stack, _from_stack),
}
