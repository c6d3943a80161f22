"""Tell ready-made average silhouettes from frames, and read them. They are never thresholded."""

import os
from itertools import islice
from pathlib import Path

import numpy as np

from gaitsub.errors import DataError
from gaitsub.readers.frames import FRAME_SOURCES, folder_files
from gaitsub.readers.images import is_stack, read_image
from gaitsub.readers.names import IMAGE_ENDINGS, without_averages
from gaitsub.readers.source import Content, Form
from gaitsub.silhouettes.mask import PHOTOGRAPH, from_background, on_light_ground
from gaitsub.silhouettes.templates import grey_levels, white_level
from gaitsub.walks.packing import WHITE

FRAMES_AMONG_AVERAGES = (
    "holds frames, but most of the walks are ready-made averages; give the two kinds apart"
)
EXAMINED_WALKS = 200  # enough to tell the form of a source
EXAMINED_PICTURES = 8
DARK = 30  # of 255; an average is darker than this along most of its left and right edges
MID_GREY = (0.25, 0.75)  # of the walker's level
LEAST_BLUR = 0.05  # mid-grey pixels for each bright one; even from the front, an average has over 0.1


def form_of(contents: list[Content]) -> Form:
    """Where most walks are one picture, the pictures are ready-made averages."""
    examined = contents[:: 1 + len(contents) // EXAMINED_WALKS]
    present = [each for each in examined if isinstance(each, np.ndarray) or os.path.exists(each)]
    pictured = [each for each in present if _holds_averages(each)]
    if 2 * len(pictured) <= len(present):
        return "frames"
    _refuse_frames(pictured[0], contents)
    return "averages"


def _holds_averages(content: Content) -> bool:
    """Whether it is one picture, or several that have the names and the blur of averages."""
    if isinstance(content, np.ndarray):
        return content.ndim == 2
    try:
        paths = [content / name for name in folder_files(content)[:2]] if content.is_dir() else [content]
        if len(paths) > 1:
            are_named = not without_averages([path.name for path in paths])
            return are_named and not _are_masks([read_image(path) for path in paths])
    except (DataError, OSError):  # it is reported when it is read
        return False
    return paths[0].name.lower().endswith(IMAGE_ENDINGS) and not is_stack(paths[0])


def _refuse_frames(first: Content, contents: list[Content]) -> None:
    """The frames of a walk, listed one by one, must not pass for the averages of as many walks."""
    if isinstance(first, np.ndarray):
        arrays = (each for each in contents if isinstance(each, np.ndarray) and each.ndim == 2)
        if _are_masks(list(islice(arrays, EXAMINED_PICTURES))):
            raise DataError("the pictures are one walk's frames, not averages; give each walk as one array")
        return
    beside = (each for each in contents if isinstance(each, Path) and each.parent == first.parent)
    try:
        pictures = [read_image(path) for path in islice(beside, EXAMINED_PICTURES)]
    except DataError:  # a walk's own folder, or a fault that is reported when it is read
        return
    if _are_masks(pictures):
        raise DataError(
            f"{first.parent.name}/{first.name} and its neighbours are one walk's frames, not averages; "
            "name the walks' folders, and not the images in them"
        )


def _are_masks(pictures: list[np.ndarray]) -> bool:
    """Whether there are several, and none has the blur of moving limbs."""
    return len(pictures) > 1 and not any(map(_is_blurred, pictures))


def _is_blurred(picture: np.ndarray) -> bool:
    contrast = from_background(picture)
    dim, bright = (np.count_nonzero(contrast > share * contrast.max()) for share in MID_GREY)
    return bool(dim - bright > LEAST_BLUR * bright)


def read_averages(content: Content) -> list[np.ndarray]:
    """The walk's images (height, width), as 255 grey levels with a bright walker."""
    if isinstance(content, np.ndarray):
        if content.ndim != 2:
            raise DataError(FRAMES_AMONG_AVERAGES)
        return [_as_average(content)]
    if not content.exists():
        raise DataError("no such folder or file")
    paths = [content / name for name in folder_files(content)] if content.is_dir() else [content]
    if any(source.holds(paths[0]) for source in FRAME_SOURCES.values()):
        raise DataError(FRAMES_AMONG_AVERAGES)
    images = [read_image(path) for path in paths]
    if _are_masks(images):
        raise DataError(FRAMES_AMONG_AVERAGES)
    return [_as_average(image) for image in images]


def _as_average(image: np.ndarray) -> np.ndarray:
    if image.dtype != np.uint8:
        image = grey_levels(image / white_level(image.max()))
    if on_light_ground(image[None], WHITE // 2).item():
        image = WHITE - image
    sides = image[:, [0, -1]]
    if np.mean(sides > DARK) > 0.5:
        raise DataError(PHOTOGRAPH)
    if not image.any():
        raise DataError("blank image")
    return image
