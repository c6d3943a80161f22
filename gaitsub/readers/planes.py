"""Turn a decoded frame into upright planes of Y, Cb and Cr, at a smaller size and in full range."""

from functools import cache
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from gaitsub.video.frames import BT_601, BT_709, BT_2020, NO_COLOUR, Luma

# The formats of cameras, whose planes are read where the decoder left them. Each has its bits.
PLANAR = {f"yuv{j}{layout}p": 8 for j in ("", "j") for layout in (420, 422, 444)}
PLANAR |= {f"yuv{layout}p10le": 10 for layout in (420, 422, 444)}
LIMITED_LUMA = (16, 219)  # black, and the steps from there to white
LIMITED_CHROMA_STEPS = 224
LUMAS = {1: BT_709, 9: BT_2020, 10: BT_2020}  # by their codes in ITU-T H.273


class Turn(NamedTuple):
    """How a stored frame is made upright: first transposed, then flipped."""

    transpose: bool = False
    flip_rows: bool = False
    flip_columns: bool = False

    def size(self, size: tuple[int, int]) -> tuple[int, int]:
        return (size[1], size[0]) if self.transpose else size

    def apply(self, planes: np.ndarray) -> np.ndarray:
        if self.transpose:
            planes = np.stack([cv2.transpose(plane) for plane in planes])
        if self.flip_rows:
            planes = planes[:, ::-1]
        if self.flip_columns:
            planes = np.stack([cv2.flip(plane, 1) for plane in planes])
        return np.ascontiguousarray(planes)


def turn_of(frame: av.VideoFrame) -> Turn:
    """Phones store frames as the sensor lay, with a matrix that takes (x, y) to (ax + cy, bx + dy)."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return Turn()
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        return Turn(True, b < 0, c < 0)
    return Turn(False, d < 0, a < 0)


def luma_of(frame: av.VideoFrame) -> Luma:
    return LUMAS.get(frame.colorspace, BT_601)


def reduced_size(size: tuple[int, int], most_side: int) -> tuple[int, int]:
    """Halved until the shorter side is `most_side` or less, since halving is the cheapest way to shrink."""
    height, width = size
    while min(height, width) > most_side:
        height //= 2
        width //= 2
    return height, width


def planes_of(frame: av.VideoFrame, size: tuple[int, int], converter: VideoReformatter) -> np.ndarray:
    """uint8 (3, *size), as stored. The `converter` keeps its tables from frame to frame."""
    interlaced = frame.interlaced_frame
    full_range = frame.color_range == ColorRange.JPEG or frame.format.name.startswith("yuvj")
    if frame.format.name not in PLANAR:
        frame = converter.reformat(
            frame,
            format="yuv444p",
            dst_colorspace=Colorspace.ITU601 if frame.format.is_rgb else None,
            src_color_range=frame.color_range,
            dst_color_range=ColorRange.JPEG,
        )
        full_range = True
    bits = PLANAR[frame.format.name]

    planes = np.empty((3, *size), np.uint8)
    for place, plane in enumerate(frame.planes):
        stored = np.frombuffer(plane, np.uint8 if bits == 8 else np.uint16)  # type: ignore[call-overload]
        stored = stored.reshape(plane.height, -1)[:, : plane.width]
        if interlaced:  # odd and even rows were taken at different times, which combs a swinging leg
            stored = stored[::2]
        gain, offset = _to_full_range(place == 0, full_range, bits)
        small = shrink(stored, size)
        cv2.addWeighted(small, gain, small, 0, offset, planes[place], cv2.CV_8U)
    return planes


def shrink(plane: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """OpenCV halves a picture several times faster than it averages over any other area."""
    height, width = size
    while plane.shape[0] >= 2 * height and plane.shape[1] >= 2 * width:
        half = (plane.shape[1] // 2, plane.shape[0] // 2)
        plane = cv2.resize(plane[: 2 * half[1], : 2 * half[0]], half, interpolation=cv2.INTER_AREA)
    if plane.shape[:2] == size:
        return plane
    return cv2.resize(plane, (width, height), interpolation=cv2.INTER_LINEAR)


@cache
def _to_full_range(is_luma: bool, full_range: bool, bits: int) -> tuple[float, float]:
    """The gain and the offset."""
    per_level = 2.0 ** (8 - bits)
    if full_range:
        return per_level, 0
    if is_luma:
        black, steps = LIMITED_LUMA
        return per_level * 255 / steps, -black * 255 / steps
    gain = 255 / LIMITED_CHROMA_STEPS
    return per_level * gain, NO_COLOUR * (1 - gain)
