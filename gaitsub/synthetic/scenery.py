"""An invented place to film in, and the colours of the people who walk there."""

import cv2
import numpy as np

from gaitsub.synthetic.solids import Part

WALLS = ((196, 176, 150), (170, 118, 98), (172, 178, 184), (205, 200, 186))
GROUNDS = ((142, 140, 136), (158, 146, 126), (124, 130, 126))
SKINS = ((232, 190, 160), (200, 150, 114), (150, 102, 72), (98, 66, 48))
BRICK = (0.045, 0.12)  # the height and width of one, in heights of the frame
SLAB = (0.09, 0.3)
WINDOW = (0.16, 0.2)


def mottling(size: tuple[int, int], cells: int, random: np.random.Generator) -> np.ndarray:
    """Smooth noise (height, width) of about unit spread, with so many cells from top to bottom."""
    height, width = size
    coarse = random.standard_normal((cells, max(2, cells * width // height)), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def invent_scenery(size: tuple[int, int], horizon: float, random: np.random.Generator) -> np.ndarray:
    """A brick wall with windows above paving, float32 RGB (height, width, 3). They meet at row `horizon`."""
    height, width = size
    wall = _blocks(size, BRICK, random)[..., None] * random.choice(WALLS)
    for centre in np.arange(random.uniform(0.1, 0.4), width / height, 0.55):
        corner = np.array([centre * height, 0.08 * height])
        corners = [tuple(map(int, each)) for each in (corner, corner + np.multiply(WINDOW[::-1], height))]
        cv2.rectangle(wall, corners[0], corners[1], (104, 124, 142), cv2.FILLED)
        cv2.rectangle(wall, corners[0], corners[1], (226, 224, 216), max(1, height // 120))
    ground = _blocks(size, SLAB, random)[..., None] * random.choice(GROUNDS)
    scenery = np.where(np.arange(height)[:, None, None] < horizon, wall, ground)
    stains = 1 + 0.04 * mottling(size, 6, random) + 0.025 * mottling(size, 90, random)
    return cv2.GaussianBlur((scenery * stains[..., None]).astype(np.float32), (0, 0), 0.6)


def invent_colours(random: np.random.Generator) -> np.ndarray:
    """RGB (parts, 3). Clothes have any colour, so some are close to the scene's."""
    colours = random.uniform(20, 220, (len(Part), 3))
    colours[Part.SKIN] = random.choice(SKINS)
    colours[Part.HAIR] = random.uniform(0.2, 1) * np.array([110, 80, 55])
    colours[Part.TROUSERS] = random.uniform(25, 90) + random.uniform(-20, 25, 3)
    colours[Part.SHOES] = random.uniform(20, 70)
    return colours.astype(np.float32)


def _blocks(size: tuple[int, int], block: tuple[float, float], random: np.random.Generator) -> np.ndarray:
    """The brightness (height, width) of staggered courses of blocks with dark joints."""
    height, width = size
    rows = np.arange(height)[:, None] / (block[0] * height)
    course = rows.astype(int)
    columns = np.arange(width) / (block[1] * height) + course % 2 / 2
    place = columns.astype(int)
    tones = random.normal(1, 0.04, (course.max() + 1, place.max() + 1))
    joints = (rows % 1 < 0.005 / block[0]) | (columns % 1 < 0.005 / block[1])
    return np.where(joints, 0.8, tones[course, place])
