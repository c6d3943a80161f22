"""Open a video, or a folder of photographs, as a clip. PyAV and OpenCV are imported only then."""

from pathlib import Path

import numpy as np

from gaitsub.errors import DataError
from gaitsub.readers.names import VIDEO_ENDINGS
from gaitsub.video.frames import WORKING_SIDE, Clip


def is_video(path: Path) -> bool:
    """Whether it is a video file, or a folder of photographs as opposed to masks."""
    return path.name.lower().endswith(VIDEO_ENDINGS) and not path.is_dir()


def open_clip(path: Path, most_side: int = WORKING_SIDE) -> Clip:
    """Its frames are halved until their shorter side is `most_side` or less.

    Raises DataError if there is not one sound frame, and RefusalError past the limits.
    """
    from gaitsub.readers.clips import video_clip

    if not path.exists():
        raise DataError("no such folder or file")
    return video_clip(path, most_side)


def read_empty_scene(path: Path, clip: Clip) -> np.ndarray:
    """A picture or a clip of the scene with nobody in it, as planes like those of the `clip`'s frames."""
    from gaitsub.readers.clips import empty_scene

    return empty_scene(path, clip)
