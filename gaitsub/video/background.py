"""Learn the empty scene from a stretch of frames in which people walk."""

import cv2
import numpy as np

from gaitsub.video.changes import changed_regions
from gaitsub.video.light import WHITE, light_between
from gaitsub.video.shake import enlarged, reduction, steadied, thumbnail
from gaitsub.video.shots import Placed

SAMPLES = 15  # odd, so that the median is one of them
MOTION_SECONDS = 0.3  # in which every part of a walker's outline moves
ENOUGH_VIEWS = 6  # of a pixel, for the median to overrule an earlier background
INPAINT_RADIUS = 3


def learn_background(frames: list[Placed], earlier: np.ndarray | None) -> np.ndarray:
    """uint8 planes (3, height, width), placed as the shot's first frame is.

    Each pixel is the median of the sampled frames in which nothing moves over it. A plain median would
    keep whoever walks towards the camera. `earlier` is a background that fills in what is seldom seen.
    """
    chosen = np.linspace(0, len(frames) - 1, SAMPLES).round().astype(int).tolist()
    size = frames[0].frame.pixels.shape[1:]
    middle = _steady_thumbnail(frames[len(frames) // 2])
    samples = [_relit(_steady_frame(frames[place]), middle) for place in chosen]
    moving = np.array([_moving(frames, place) for place in chosen])
    views = SAMPLES - moving.sum(axis=0, dtype=np.uint8)

    never_clear = views == 0
    background = _median(samples, [_grown(each & ~never_clear, size) for each in moving])
    if earlier is not None:
        seldom_clear = _grown(views < ENOUGH_VIEWS, size)
        return np.where(seldom_clear, _relit(earlier, thumbnail(background)), background)
    return _painted_over(background, _upright(never_clear))


def _steady_thumbnail(placed: Placed) -> np.ndarray:
    return steadied(placed.small, placed.pose)


def _steady_frame(placed: Placed) -> np.ndarray:
    pixels = placed.frame.pixels
    return steadied(pixels, enlarged(placed.pose, reduction(pixels.shape)))


def _relit(planes: np.ndarray, like: np.ndarray) -> np.ndarray:
    light = light_between(thumbnail(planes), like)
    return np.rint(light.on(planes.astype(np.float32))).astype(np.uint8)


def _grown(marks: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """A thumbnail's boolean marks, at the frames' size."""
    return cv2.resize(marks.view(np.uint8), size[::-1], interpolation=cv2.INTER_NEAREST).view(bool)


def _moving(frames: list[Placed], place: int) -> np.ndarray:
    """The pixels of a thumbnail that lie within something that moves. Plain clothes change only at their edges."""
    times = np.array([each.frame.time for each in frames])
    neighbour = np.abs(np.abs(times - times[place]) - MOTION_SECONDS).argmin()
    picture = _steady_thumbnail(frames[place])
    other = _steady_thumbnail(frames[neighbour])
    changed = np.zeros(picture.shape[1:], np.uint8)
    for region in changed_regions(picture, light_between(other, picture).on(other)):
        changed[region.rows, region.columns] |= region.inside
    outlines, _ = cv2.findContours(changed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for outline in outlines:
        cv2.fillConvexPoly(changed, cv2.convexHull(outline), 1)
    return changed.view(bool)


def _median(samples: list[np.ndarray], hidden: list[np.ndarray]) -> np.ndarray:
    """The median of each pixel's samples that are not hidden. The samples are overwritten."""
    # Hidden values become black and white by turns, which leaves the median among the others.
    white_next = np.zeros_like(hidden[0])
    for sample, unseen in zip(samples, hidden, strict=True):
        np.copyto(sample, white_next * np.uint8(WHITE), where=unseen)
        white_next ^= unseen
    # Bubbling whole pictures is many times faster than sorting each pixel's values.
    for end in range(len(samples) - 1, len(samples) // 2 - 1, -1):
        for place in range(end):
            lower = np.minimum(samples[place], samples[place + 1])
            np.maximum(samples[place], samples[place + 1], out=samples[place + 1])
            samples[place] = lower
    return samples[len(samples) // 2]


def _upright(marks: np.ndarray) -> np.ndarray:
    """The marked regions that are taller than wide, as a walker is. Water or a hedge keeps its median."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(marks.view(np.uint8))
    tall = boxes[:, cv2.CC_STAT_HEIGHT] > boxes[:, cv2.CC_STAT_WIDTH]
    return marks & tall[labels]


def _painted_over(background: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    """Guess, from around it, the scene that a walker hides throughout."""
    if not unseen.any():
        return background
    size = background.shape[1:]
    small = thumbnail(background).astype(np.uint8)
    guessed = [cv2.inpaint(plane, unseen.view(np.uint8), INPAINT_RADIUS, cv2.INPAINT_NS) for plane in small]
    return np.where(_grown(unseen, size), [cv2.resize(plane, size[::-1]) for plane in guessed], background)
