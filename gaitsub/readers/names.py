"""What the names of files say, and their natural order."""

import re
from collections.abc import Iterable
from functools import lru_cache

from natsort import natsort_keygen, ns

IMAGE_ENDINGS = (".png", ".pbm", ".pgm", ".ppm", ".pnm", ".bmp", ".tif", ".tiff", ".jpg", ".jpeg")
PICKLE_ENDINGS = (".pkl",)
VIDEO_ENDINGS = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm")
AVERAGE_NAME = re.compile(r"(?<![a-z])(?:gei|avg|average|mean)[\d _-]*\.\w+$", re.IGNORECASE)
DIGITS_AS_ZERO = str.maketrans("123456789", "0" * 9)

# The same names recur in every subject's folder.
_cached_key = lru_cache(maxsize=1024)(natsort_keygen(alg=ns.IGNORECASE))


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def with_endings(names: Iterable[str], *endings: str) -> list[str]:
    return [name for name in names if name.lower().endswith(endings) and not is_clutter(name)]


def without_averages(images: list[str]) -> list[str]:
    """Some data sets keep a walk's average, such as `SEQ_gei.png`, among or beside its frames."""
    return [name for name in images if not AVERAGE_NAME.search(name)]


def in_natural_order(names: Iterable[str]) -> list[str]:
    """2 before 10."""
    ordered = sorted(names)
    # Most frames are named alike but for digits in fixed places, and the natural key is slow.
    if len({name.translate(DIGITS_AS_ZERO) for name in ordered}) > 1:
        ordered.sort(key=_cached_key)
    return ordered
