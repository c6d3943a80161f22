"""Read the frames of one walk: a folder of images, or an OpenGait pickle."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from gaitsub import limits
from gaitsub.errors import DataError, RefusalError
from gaitsub.readers.opengait import read_pickle
from gaitsub.readers.source import Content, Form

IMAGE_ENDINGS = (".png", ".pbm", ".pgm", ".ppm", ".pnm", ".bmp", ".tif", ".tiff", ".jpg", ".jpeg")
FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF")
STACK_PIXELS = 1 << 20
DIGITS = re.compile(r"(\d+)")

# Pillow warns of odd but usable files. Those that cannot be used are reported by name.
warnings.filterwarnings("ignore", module=r"PIL\.")


class Frames(NamedTuple):
    names: list[str]
    numbers: np.ndarray
    images: Iterator[np.ndarray | str]  # stacks (n, height, width), or why one frame cannot be used


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def in_natural_order(names: Iterable[str]) -> list[str]:
    """2 before 10. A library's general key would cost a tenth of decoding the frame."""

    def key(name: str) -> tuple[list[Any], str]:
        pieces: list[Any] = DIGITS.split(name.lower())
        pieces[1::2] = map(int, pieces[1::2])
        return pieces, name

    return sorted(names, key=key)


def with_endings(names: list[str], *endings: str) -> list[str]:
    return [name for name in names if name.lower().endswith(endings) and not is_clutter(name)]


def walk_files(place: Path) -> tuple[Path, list[str]]:
    """The folder of a walk, and its images in order or else its pickles."""
    if place.is_file():
        return place.parent, [place.name]
    if not place.is_dir():
        raise DataError("no such folder or file")
    names = os.listdir(place)
    found = with_endings(names, *IMAGE_ENDINGS) or with_endings(names, ".pkl")
    if not found:
        raise DataError("no frames in the folder")
    limits.enforce(place, len(found), limits.WALK_FRAMES, "frames in a walk")
    return place, in_natural_order(found)


def form_of(contents: list[Content]) -> Form:
    single = [
        c.ndim == 2 if isinstance(c, np.ndarray) else c.suffix.lower() in IMAGE_ENDINGS for c in contents
    ]
    return "averages" if 2 * sum(single) > len(single) else "frames"


def read_frames(place: Content) -> Frames:
    if isinstance(place, np.ndarray):
        stack = place.view(np.uint8) if place.dtype == bool else place
        return Frames([f"[{n}]" for n in range(len(place))], np.arange(len(place)), iter([stack]))
    folder, names = walk_files(place)
    if not names[0].lower().endswith(".pkl"):
        numbers, strays = _frame_numbers(names)
        images = (
            "not numbered like the other frames" if stray else _try_decode(os.path.join(folder, name))
            for name, stray in zip(names, strays, strict=True)
        )
        return Frames(names, numbers, _stacks(images))
    if len(names) > 1:
        raise DataError("several pickles in one walk's folder")
    array = read_pickle(folder / names[0])
    step = max(1, STACK_PIXELS // array[0].size)
    stacks = (array[start : start + step] for start in range(0, len(array), step))
    return Frames([f"{names[0]}[{n}]" for n in range(len(array))], np.arange(len(array)), stacks)


def _frame_numbers(names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The last number that varies between the names, and which names lack it."""
    digits = [DIGITS.findall(name) for name in names]
    lengths = np.array([len(each) for each in digits])
    strays = (lengths == 0) & (np.mean(lengths == 0) < 0.5)
    for back in range(1, lengths[~strays].min() + 1):
        numbers = np.array([float(each[-back]) if each else np.nan for each in digits])
        if np.ptp(numbers[~strays]):
            return np.interp(np.arange(len(names)), np.flatnonzero(~strays), numbers[~strays]), strays
    return np.arange(len(names)), strays


def decode(path: str | Path) -> np.ndarray:
    """One channel, in the file's own levels. A mask may be in the alpha channel or behind a palette."""
    try:
        with Image.open(path, formats=FORMATS) as image:
            limits.enforce(path, image.width * image.height, limits.IMAGE_PIXELS, "pixels")
            if image.mode == "L" or image.mode.startswith(("I", "F")):
                return np.asarray(image)
            if image.has_transparency_data:
                alpha = np.asarray(image.convert("RGBA").getchannel("A"))
                if alpha.min() < alpha.max():
                    return alpha
            return np.asarray(image.convert("L"))
    except Image.DecompressionBombError:
        raise RefusalError(f"{path}: the image is past the limit of {limits.IMAGE_PIXELS:,} pixels") from None
    except (RefusalError, MemoryError):
        raise
    except Exception as error:  # Pillow's decoders raise many types on damaged files
        raise DataError(getattr(error, "strerror", None) or "truncated or undecodable image") from None


def _try_decode(path: str) -> np.ndarray | str:
    try:
        return decode(path)
    except RefusalError:
        raise
    except DataError as error:
        return str(error)


def _stacks(images: Iterator[np.ndarray | str]) -> Iterator[np.ndarray | str]:
    """Join neighbours of one size into stacks that still fit in the processor's cache."""
    for form, alike in groupby(
        images, lambda each: None if isinstance(each, str) else (each.shape, each.dtype)
    ):
        if form is None:
            yield from alike
            continue
        while stack := list(islice(alike, max(1, STACK_PIXELS // (form[0][0] * form[0][1])))):
            yield np.array(stack)
