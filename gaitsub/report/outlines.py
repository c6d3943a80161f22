"""Draw walkers' outlines and names on the frames of a clip."""

import textwrap
from collections.abc import Sequence
from functools import lru_cache
from math import ceil
from pathlib import Path
from typing import NamedTuple

import cv2
import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont

from gaitsub.report.figures import new_figure

# Bright colours that stay apart for the colour-blind. The first is for what is no walker.
COLOURS = ((255, 255, 255), (255, 214, 10), (86, 200, 255), (255, 140, 200), (70, 230, 160), (255, 150, 50))
FONT = Path(mpl.get_data_path(), "fonts", "ttf", "DejaVuSans-Bold.ttf")
LETTERS_IN_HEIGHT = 24
LEAST_LETTER = 9  # pixels
LINES_IN_HEIGHT = 300
MOST_LETTERS = 40
SUBPIXEL_BITS = 4
HEAD_SHARE = 0.15  # of an outline's points, from the top. Their middle is steadier than the box's
TAG_RISE = 1.3  # from the head to the top of its tag, in heights of the tag

SHEET_WIDTH = 13  # inches
SHEET_LETTERS = 135  # in a line of its heading


class Outlined(NamedTuple):
    """One figure in one frame.

    Attributes:
        mask: Boolean, of the whole frame, at any size.
        walker: Their number, which picks the colour, or 0.
    """

    mask: np.ndarray
    walker: int
    label: str


def draw_outlines(picture: np.ndarray, figures: Sequence[Outlined]) -> None:
    """On uint8 RGB (height, width, 3), in place."""
    height, width = picture.shape[:2]
    side = min(height, width)
    labels = []
    for mask, walker, label in figures:
        colour = COLOURS[1 + (walker - 1) % (len(COLOURS) - 1)] if walker else COLOURS[0]
        contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        scale = np.array([width / mask.shape[1], height / mask.shape[0]])
        lines = [(contour[:, 0] + 0.5) * scale - 0.5 for contour in contours]
        fixed_point = [np.rint(line * 2**SUBPIXEL_BITS).astype(np.int32) for line in lines]
        thickness = max(1, round(side / LINES_IN_HEIGHT))
        cv2.polylines(picture, fixed_point, True, colour, thickness, cv2.LINE_AA, SUBPIXEL_BITS)
        if label and lines:
            points = np.concatenate(lines)
            head = points[points[:, 1] <= np.quantile(points[:, 1], HEAD_SHARE)]
            tag = _tag(label, colour, max(LEAST_LETTER, side // LETTERS_IN_HEIGHT))
            labels.append((tag[:height, :width], head[:, 0].mean(), head[:, 1].min()))
    for tag, column, row in labels:
        tall, wide = tag.shape[:2]
        top = int(np.clip(row - TAG_RISE * tall, 0, height - tall))
        left = int(np.clip(column - wide / 2, 0, width - wide))
        picture[top : top + tall, left : left + wide] = tag


@lru_cache(maxsize=64)
def _tag(label: str, colour: tuple[int, int, int], letter: int) -> np.ndarray:
    """The label in black on the colour, as RGB."""
    text = " ".join(label.split())
    if len(text) > MOST_LETTERS:
        text = text[: MOST_LETTERS - 1] + "…"
    font = ImageFont.truetype(FONT, letter)
    size = (ceil(font.getlength(text) + 0.6 * letter), ceil(1.35 * letter))
    tag = Image.new("RGB", size, colour)
    ImageDraw.Draw(tag).text((size[0] / 2, size[1] / 2), text, "black", font, anchor="mm")
    return np.asarray(tag)


def frames_figure(sentences: Sequence[str], pictures: Sequence[tuple[str, np.ndarray]]) -> Figure:
    """A sheet of titled frames under a heading."""
    height, width = pictures[0][1].shape[:2]
    columns = 6 if height > width else 4
    rows = ceil(len(pictures) / columns)
    heading = [line for sentence in sentences for line in textwrap.wrap(sentence, SHEET_LETTERS)]
    row_height = SHEET_WIDTH / columns * min(height / width, 2) + 0.25
    figure = new_figure(SHEET_WIDTH, rows * row_height + 0.2 * len(heading))
    figure.suptitle("\n".join(heading), x=0.005, ha="left", weight="bold")
    for place, (title, picture) in enumerate(pictures, 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.imshow(picture)
        axes.set_title(title)
        axes.set_axis_off()
    return figure
