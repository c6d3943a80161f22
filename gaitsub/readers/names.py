"""What the names of files say, and their natural order."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

IMAGE_ENDINGS = (".png", ".pbm", ".pgm", ".ppm", ".pnm", ".bmp", ".tif", ".tiff", ".jpg", ".jpeg")
PICKLE_ENDINGS = (".pkl",)
MANIFEST_ENDINGS = (".csv", ".tsv", ".txt")
MANIFEST_NAME = "manifest.csv"  # is found anywhere in a tree
# These are not decoded. They count as videos so that each is reported, with the advice to convert it.
UNREAD_VIDEO_ENDINGS = (".mts", ".m2ts", ".mpg", ".mpeg", ".wmv", ".flv", ".ogv", ".mxf", ".h264")
VIDEO_ENDINGS = (".mp4", ".m4v", ".3gp", ".mov", ".avi", ".mkv", ".webm", *UNREAD_VIDEO_ENDINGS)
MOST_STILLS = 8  # portraits, previews and empty scenes that may lie among walks, beside a thumbnail of each
AVERAGE_NAME = re.compile(r"(?<![a-z])(?:gei|avg|average|mean)[\d _-]*\.\w+$", re.IGNORECASE)
CASIA_B_VIDEO = re.compile(r"(\d{3})-(?:nm|bg|cl)-\d\d-(\d{3}\.\w+)", re.IGNORECASE)
CASIA_B_EMPTY_SCENE = re.compile(r"\d{3}-bkgrd-\d{3}\.\w+", re.IGNORECASE)
DIGITS_AS_ZERO = str.maketrans("123456789", "0" * 9)


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def with_endings(names: Iterable[str], *endings: str) -> list[str]:
    return [name for name in names if name.lower().endswith(endings) and not is_clutter(name)]


def is_video_name(name: str) -> bool:
    return name.lower().endswith(VIDEO_ENDINGS) and not is_clutter(name)


def names_a_view(text: str) -> bool:
    """Whether a `background` is a file. Otherwise it is a label, such as grass."""
    return text.lower().endswith(IMAGE_ENDINGS + VIDEO_ENDINGS)


def filmed_walks(files: list[str], folders: list[str]) -> list[str]:
    """The videos in a folder that are walks.

    One among the frames of a walk is a preview. One that is named like a folder or a pickle beside it is
    the source of those masks.
    """
    videos = [name for name in files if is_video_name(name) and not CASIA_B_EMPTY_SCENE.fullmatch(name)]
    if not videos or len(with_endings(files, *IMAGE_ENDINGS)) > len(videos) + MOST_STILLS:
        return []
    made = {*folders, *(name.rpartition(".")[0] for name in with_endings(files, *PICKLE_ENDINGS))}
    return [name for name in videos if name.rpartition(".")[0] not in made]


def are_previews(images: list[str], pickles: list[str]) -> bool:
    """Whether the images beside pickles are too few to be frames, each of which may have a pickled pose."""
    return bool(pickles) and len(images) <= MOST_STILLS


def empty_scene_beside(video: Path) -> Path | None:
    """CASIA-B has 001-bkgrd-090.avi beside 001-nm-01-090.avi."""
    named = CASIA_B_VIDEO.fullmatch(video.name)
    if not named or not is_video_name(video.name):
        return None
    empty = video.with_name(f"{named[1]}-bkgrd-{named[2]}")
    return empty if empty.is_file() else None


def without_averages(images: list[str]) -> list[str]:
    """Some data sets keep a walk's average, such as `SEQ_gei.png`, among or beside its frames."""
    return [name for name in images if not AVERAGE_NAME.search(name)]


def in_natural_order(names: Iterable[str]) -> list[str]:
    """2 before 10."""
    ordered = sorted(names)
    # Most frames are named alike but for digits in fixed places, and the natural key is slow.
    shapes = {name.translate(DIGITS_AS_ZERO) for name in ordered}
    if len(shapes) > 1:
        are_words = all(shape.isascii() and "0" not in shape for shape in shapes)
        ordered.sort(key=str.casefold if are_words else _natural_key())
    return ordered


@cache
def _natural_key() -> Callable[[str], Any]:
    """It remembers its answers, since the same names recur in every subject's folder."""
    from natsort import natsort_keygen, ns

    return lru_cache(maxsize=1024)(natsort_keygen(alg=ns.IGNORECASE))
