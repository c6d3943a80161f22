"""Learn the empty scene from a stretch of frames in which people walk."""

import cv2
import numpy as np

from gaitsub.video.changes import SQUARE, changed_regions
from gaitsub.video.light import WHITE, light_between
from gaitsub.video.outline import Background, Outliner, from_canvas
from gaitsub.video.shake import STILL, enlarged, reduction, steadied, thumbnail
from gaitsub.video.shots import LEAST_SECONDS, Placed, seconds

SAMPLES = 15  # odd, so that the median is one of them
MOTION_SECONDS = 0.3  # in which every part of a walker's outline moves
ENOUGH_VIEWS = 6  # of a pixel, for the median to overrule what was known before
MANY_FRAMES = 45  # a stretch of slow motion fills its memory in a moment, and must still be learnt from
INPAINT_RADIUS = 3
UNCOVERING_ROUNDS = 3


def learn_background(frames: list[Placed], known: np.ndarray | None) -> Background:
    """Each pixel is the median of the sampled frames in which nothing moves over it.

    A plain median would keep whoever walks towards the camera. `known` is the empty scene as the first
    frame would show it, and fills in what is seldom clear.
    """
    side = reduction(frames[0].frame.pixels.shape)
    if known is not None and seconds(frames) < LEAST_SECONDS and len(frames) < MANY_FRAMES:
        return Background(known, 0, side)
    canvas = _Canvas(frames, side)
    chosen = [frames[round(place)] for place in np.linspace(0, len(frames) - 1, SAMPLES)]
    middle = canvas.small(chosen[SAMPLES // 2])
    samples = [canvas.relit(each.frame.pixels, each.pose, middle) for each in chosen]
    in_view = np.array([canvas.in_view(each.pose) for each in chosen])
    moving = in_view & [_moving(canvas.small(each), canvas.small(_near(each, frames))) for each in chosen]
    clear = in_view & ~moving
    views = clear.sum(axis=0)

    hidden = ~clear & (views > 0)
    planes = _median(samples, [_grown(each, canvas.size) for each in hidden])
    background = Background(planes, canvas.margin, side)
    if known is not None:
        seldom_clear = (views < ENOUGH_VIEWS) & moving.any(axis=0) & canvas.in_view(STILL)
        return _filled_in(background, canvas.relit(known, STILL, thumbnail(planes, side)), seldom_clear)
    never_clear = (views == 0) & (moving.sum(axis=0) > SAMPLES // 2)
    if never_clear.any():
        return _uncovered(background, _grown(never_clear, canvas.size), chosen, samples, canvas)
    return background


def _filled_in(background: Background, known: np.ndarray, seldom_clear: np.ndarray) -> Background:
    """On a treadmill the trunk hardly moves, so a change that touches what is seldom clear is undone too."""
    undone = seldom_clear.copy()
    for region in changed_regions(*(thumbnail(each, background.side) for each in (background.planes, known))):
        if seldom_clear[region.rows, region.columns][region.inside].any():
            undone[region.rows, region.columns] |= region.inside
    return background._replace(planes=np.where(_grown(undone, known.shape[1:]), known, background.planes))


def _uncovered(
    background: Background,
    doubtful: np.ndarray,
    chosen: list[Placed],
    samples: list[np.ndarray],
    canvas: "_Canvas",
) -> Background:
    """Guess the scene where something always moves, mask the walker against the guess, and learn it again.

    A mask is tighter than a hull, so each round sees more of the scene. Leaves get their median back.
    """
    planes = _painted_over(background.planes, doubtful)
    for _ in range(UNCOVERING_ROUNDS):
        outliner = Outliner(background._replace(planes=planes))
        masks = [outliner.foreground(each).mask.view(np.uint8) for each in chosen]
        laid = [
            canvas.laid(cv2.dilate(mask, SQUARE)[None], each.pose)[0]
            for mask, each in zip(masks, chosen, strict=True)
        ]
        covered = np.array(laid, bool)
        unseen = covered.sum(axis=0) >= SAMPLES - 1  # one clear view may be a flaw in a mask
        learnt = np.where(doubtful, _median(samples, list(covered & ~unseen)), planes)
        planes = _painted_over(learnt, doubtful & unseen)
    return background._replace(planes=planes)


class _Canvas:
    """Lays frames where the background will be."""

    def __init__(self, frames: list[Placed], side: int) -> None:
        height, width = frames[0].small.shape[1:]
        corners = np.array([[0, 0, width, width], [0, height, 0, height], [1, 1, 1, 1]])
        self.margin = round(max(np.abs((each.pose - STILL) @ corners).max() for each in frames))
        self._side = side
        self._whole = np.ones((height, width), np.uint8)
        self._small_size = (height + 2 * self.margin, width + 2 * self.margin)
        height, width = frames[0].frame.pixels.shape[1:]
        self.size = (height + 2 * side * self.margin, width + 2 * side * self.margin)

    def small(self, placed: Placed) -> np.ndarray:
        return steadied(placed.small, from_canvas(placed.pose, self.margin), self._small_size)

    def in_view(self, pose: np.ndarray) -> np.ndarray:
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        matrix = from_canvas(pose, self.margin)
        return cv2.warpAffine(self._whole, matrix, self._small_size[::-1], flags=flags).view(bool)

    def laid(self, planes: np.ndarray, pose: np.ndarray) -> np.ndarray:
        return steadied(planes, enlarged(from_canvas(pose, self.margin), self._side), self.size)

    def relit(self, planes: np.ndarray, pose: np.ndarray, like: np.ndarray) -> np.ndarray:
        """A frame's planes, laid down and brought to the light of a thumbnail."""
        laid = self.laid(planes, pose)
        light = light_between(thumbnail(laid, self._side), like)
        return np.rint(light.on(laid.astype(np.float32))).astype(np.uint8)


def _near(placed: Placed, frames: list[Placed]) -> Placed:
    """The frame with which to compare another, to see what moves."""
    return min(frames, key=lambda each: abs(abs(each.frame.time - placed.frame.time) - MOTION_SECONDS))


def _grown(marks: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """A thumbnail's boolean marks, at the frames' size."""
    return cv2.resize(marks.view(np.uint8), size[::-1], interpolation=cv2.INTER_NEAREST).view(bool)


def _moving(picture: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The hull of what moves between two thumbnails, as plain clothes change only at their edges."""
    changed = np.zeros(picture.shape[1:], np.uint8)
    for region in changed_regions(picture, light_between(other, picture).on(other)):
        changed[region.rows, region.columns] |= region.inside
    outlines, _ = cv2.findContours(changed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for outline in outlines:
        cv2.fillConvexPoly(changed, cv2.convexHull(outline), 1)
    return changed.view(bool)


def _median(samples: list[np.ndarray], hidden: list[np.ndarray]) -> np.ndarray:
    """The median of each pixel's samples that are not hidden."""
    # Hidden values become black and white by turns, which leaves the median among the others.
    white_next = np.zeros_like(hidden[0])
    samples = [sample.copy() for sample in samples]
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


def _painted_over(planes: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    return np.array(
        [cv2.inpaint(each, unseen.view(np.uint8), INPAINT_RADIUS, cv2.INPAINT_NS) for each in planes]
    )
