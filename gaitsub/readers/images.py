"""Decode image files to one channel, in which the walker still differs from the background."""

import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from gaitsub import limits
from gaitsub.errors import DataError, RefusalError

FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF")
STACK_ENDINGS = (".png", ".tif", ".tiff")
UNDECODABLE = "truncated or undecodable image"
PNG_SIGNATURE_BYTES = 8
TIFF_SUBFILE_TYPE = 254  # its lowest bit marks a thumbnail
LEAST_BRIGHTNESS_RANGE = 32  # with less, colours are numbers of body parts or differ only in hue

# Pillow warns of odd but usable files. Those that cannot be used are reported by name.
warnings.filterwarnings("ignore", module=r"PIL\.")


def read_image(path: str | Path) -> np.ndarray:
    """The one picture in a file, upright, (height, width), in the file's own levels."""
    with _opened(path) as image:
        if _has_pages(image):
            raise DataError("a multi-page image, which is a walk of its own")
        _check_checksums(image)
        return _decode_page(path, image)


def is_stack(path: Path) -> bool:
    """Whether a file is a multi-page TIFF or an animated PNG. Only its header is read."""
    if not path.name.lower().endswith(STACK_ENDINGS):
        return False
    try:
        with _opened(path) as image:
            return _has_pages(image)
    except DataError:  # it is reported when it is read
        return False


def stack_pages(path: Path) -> range:
    """The pages that are frames. An animated PNG may begin with a cover for viewers that cannot play it."""
    with _opened(path) as image:
        limits.enforce(path, image.n_frames, limits.WALK_FRAMES, "frames in a walk")
        _check_checksums(image)
        return range(1 if image.info.get("default_image") else 0, image.n_frames)


def read_pages(path: Path, pages: range) -> Iterator[np.ndarray | str]:
    """Each page (height, width), or why it cannot be used."""
    with _opened(path) as image:
        broken = False
        for page in pages:
            try:
                with _decoding(path):
                    image.seek(page)
                    frame = _decode_page(path, image)
            except RefusalError:
                raise
            except DataError:
                broken = image.format == "PNG"  # whose pages are drawn over one another
                yield UNDECODABLE
            else:
                yield UNDECODABLE if broken else frame


def one_channel(image: Image.Image) -> np.ndarray:
    """A mask may be in the alpha channel, behind a palette, or in one channel of a colour image."""
    if image.mode == "L" or image.mode.startswith(("I", "F")):
        return np.asarray(image)
    if image.has_transparency_data:
        alpha = np.asarray(image.convert("RGBA").getchannel("A"))
        if alpha.min() < alpha.max():
            return alpha
    brightness = np.asarray(image.convert("L"))
    if image.mode == "1" or np.ptp(brightness) >= LEAST_BRIGHTNESS_RANGE:
        return brightness
    channels = [np.asarray(channel) for channel in image.convert("RGB").split()]
    return max(channels, key=np.ptp)


@contextmanager
def _decoding(path: str | Path) -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        raise RefusalError(f"{path}: the image is past the limit of {limits.IMAGE_PIXELS:,} pixels") from None
    except (DataError, MemoryError):
        raise
    except Exception as error:  # Pillow's decoders raise many types on damaged files
        raise DataError(getattr(error, "strerror", None) or UNDECODABLE) from None


@contextmanager
def _opened(path: str | Path) -> Iterator[Any]:
    # Given a name, Pillow maps plain TIFFs into memory, and then scrambles those that it has to turn.
    with _decoding(path), open(path, "rb") as file, Image.open(file, formats=FORMATS) as image:
        yield image


def _has_pages(image: Any) -> bool:
    if image.format not in ("PNG", "TIFF") or not image.is_animated:
        return False
    if image.format == "PNG":
        return True
    image.seek(1)
    is_thumbnail = image.tag_v2.get(TIFF_SUBFILE_TYPE, 0) & 1
    image.seek(0)
    return not is_thumbnail


def _decode_page(path: str | Path, image: Image.Image) -> np.ndarray:
    limits.enforce(path, image.width * image.height, limits.IMAGE_PIXELS, "pixels")
    if image.format == "JPEG":  # its colour bleeds into the background, but its brightness is sharp
        image.draft("L", None)
    image.load()  # which turns a TIFF upright, and finds a PNG's EXIF
    if "exif" in image.info:
        image = ImageOps.exif_transpose(image)
    return one_channel(image)


def _check_checksums(image: Any) -> None:
    """Pillow skips the checksums of a PNG's pixels, and its `verify` would mean opening each file twice."""
    if image.format != "PNG":
        return
    position = image.fp.tell()
    image.fp.seek(PNG_SIGNATURE_BYTES)
    chunks = memoryview(image.fp.read())
    image.fp.seek(position)
    while len(chunks) >= 8:
        length, kind = struct.unpack_from(">I4s", chunks)
        if kind == b"IEND":
            return
        checked = chunks[4 : 8 + length]
        checksum = chunks[8 + length : 12 + length]
        if len(checksum) < 4:
            raise DataError(UNDECODABLE)
        if kind in (b"IDAT", b"fdAT") and zlib.crc32(checked) != int.from_bytes(checksum):
            raise DataError("damaged image: its checksum is wrong")
        chunks = chunks[12 + length :]
