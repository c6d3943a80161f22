"""Open a video, or a folder of photographs, as a clip. PyAV and OpenCV are imported only then."""

import os
from pathlib import Path

import numpy as np

from gaitsub.errors import DataError, concerning
from gaitsub.readers.frames import folder_files
from gaitsub.readers.images import read_image
from gaitsub.readers.names import IMAGE_ENDINGS, is_video_name
from gaitsub.silhouettes.mask import binarise
from gaitsub.video.frames import WORKING_SIDE, Clip

LEAST_PHOTOGRAPHS = 10  # fewer are no recording
EXAMINED_PLACES = (0.5, 0.25, 0.75)


def is_video(path: Path) -> bool:
    """Whether it is a video file, a folder with one alone, or a folder of photographs as opposed to masks."""
    if not path.is_dir():
        return is_video_name(path.name)
    try:
        names = os.listdir(path)
        if any(map(is_video_name, names)) and is_video_name(folder_files(path)[0]):
            return True
        images = sorted(name for name in names if name.lower().endswith(IMAGE_ENDINGS) and name[0] != ".")
    except (DataError, OSError):  # it is reported when it is read
        return False
    return len(images) >= LEAST_PHOTOGRAPHS and _are_photographs(path, images)


def open_clip(path: Path, most_side: int = WORKING_SIDE) -> Clip:
    """Its frames are halved until their shorter side is `most_side` or less.

    Raises DataError if there is not one sound frame, and RefusalError past the limits.
    """
    from gaitsub.readers.clips import photographs_clip, video_clip

    if not path.exists():
        raise DataError("no such folder or file")
    if not path.is_dir():
        return video_clip(path, most_side)
    names = folder_files(path)
    if is_video_name(names[0]):
        return video_clip(path / names[0], most_side)
    return photographs_clip(path, names, most_side)


def read_empty_scene(path: Path, clip: Clip) -> np.ndarray:
    """A picture or a clip of the scene with nobody in it, as planes like those of the `clip`'s frames."""
    from gaitsub.readers.clips import photographs_clip, still_of

    # Within a factor of two of the working size, and not under it.
    most_side = 2 * min(clip.working_size) - 1
    with concerning(f"the empty scene {path}"):
        if path.is_file() and path.name.lower().endswith(IMAGE_ENDINGS):
            return still_of(photographs_clip(path.parent, [path.name], most_side), clip)
        return still_of(open_clip(path, most_side), clip)


def _are_photographs(folder: Path, images: list[str]) -> bool:
    """A folder of masks is told by the first frame that is read."""
    seen = False
    for place in EXAMINED_PLACES:
        try:
            _, photographs = binarise(read_image(folder / images[int(place * len(images))])[None])
        except DataError:
            continue
        if not photographs[0]:
            return False
        seen = True
    return seen
