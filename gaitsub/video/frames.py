"""What passes between reading a clip, segmenting it and following its walkers."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

WORKING_SIDE = 400  # frames are halved until their shorter side is at most this
NO_COLOUR = 128  # in Cb and Cr


class Luma(NamedTuple):
    """The shares of red and of blue in Y, which define Cb and Cr too."""

    red: float
    blue: float


BT_601 = Luma(0.299, 0.114)  # of JPEG and of standard definition
BT_709 = Luma(0.2126, 0.0722)
BT_2020 = Luma(0.2627, 0.0593)


class Frame(NamedTuple):
    """One upright picture, reduced to the working size.

    Attributes:
        number: Its place in the clip, from 0.
        time: Seconds from the clip's start.
        pixels: uint8 planes of Y, Cb and Cr, (3, height, width). A grey clip has 128 in the last two.
    """

    number: int
    time: float
    pixels: np.ndarray


class Clip(NamedTuple):
    """A video, or a folder of photographs.

    Attributes:
        frames: Each call decodes the clip anew, a frame at a time.
        size: The upright height and width as filmed.
        working_size: The height and width of its `Frame`s.
        rate: Its usual number of frames in a second.
        damage: What was lost of a truncated or damaged file. It is known once `frames` has run to its end.
        luma: How its planes stand for colours.
    """

    frames: Callable[[], Iterator[Frame]]
    size: tuple[int, int]
    working_size: tuple[int, int]
    rate: float
    damage: Sequence[str] = ()
    luma: Luma = BT_601


class Foreground(NamedTuple):
    """What moves in one frame.

    Attributes:
        mask: Boolean, at the working size.
        fault: Why the frame gives no mask, such as a moving camera, or "".
        pixels: The frame's own.
    """

    number: int
    time: float
    mask: np.ndarray
    fault: str
    pixels: np.ndarray
