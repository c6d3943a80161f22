"""How far the camera has moved between two pictures of a scene, measured on thumbnails."""

from typing import NamedTuple

import cv2
import numpy as np

THUMBNAIL_PIXELS = 160 * 120
SMOOTHING = 1.0  # pixels of a thumbnail
SURROUND = (9, 9)  # pixels of a thumbnail, whose mean is light and not detail
FAINT_DETAIL = 1.5  # levels
FITTED_PIXELS = 2500
ITERATIONS = 8
SETTLED = 0.03  # the step, in pixels of a thumbnail, that ends the iterations
DAMPING = 0.02  # of the best-decided motion's evidence: it holds still what a scene leaves undecided
BANDS = 8  # upright strips of the picture. A walker and their shadow fill a few, and a shake moves them all
BETTER = 0.93  # of a band's misfit
OUTLIER = 6  # times the typical residual, past which a pixel is taken for a walker's
# Of the residuals. It is under a half, as a near walker hides much of each picture.
TYPICAL_QUANTILE = 0.35
LEAST_RESIDUAL = 0.3  # levels
STILL = np.eye(2, 3)


def reduction(size: tuple[int, ...]) -> int:
    """The side of the square of pixels that makes one pixel of a thumbnail."""
    return max(round((size[-2] * size[-1] / THUMBNAIL_PIXELS) ** 0.5), 1)


def thumbnail(planes: np.ndarray, side: int | None = None) -> np.ndarray:
    """float32 (3, height, width), `side` times smaller. Spare rows and columns are dropped."""
    side = side or reduction(planes.shape)
    height, width = (max(length // side, 1) for length in planes.shape[1:])
    whole = planes[:, : height * side, : width * side]
    return np.array([cv2.resize(each, (width, height), interpolation=cv2.INTER_AREA) for each in whole], "f4")


def enlarged(pose: np.ndarray, side: int) -> np.ndarray:
    """A pose between thumbnails, as one between the pictures that are `side` times larger."""
    centre = np.full(2, (side - 1) / 2)
    return np.column_stack([pose[:, :2], side * pose[:, 2] + centre - pose[:, :2] @ centre])


def steadied(planes: np.ndarray, pose: np.ndarray, shape: tuple[int, int] | None = None) -> np.ndarray:
    """A frame's planes, moved to where the reference has the scene, and cut to a height and width."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = (shape or planes.shape[1:])[::-1]
    return np.array([cv2.warpAffine(each, pose, size, None, flags, cv2.BORDER_REPLICATE) for each in planes])


def typical(residuals: np.ndarray) -> float:
    sizes = np.abs(residuals).ravel()
    place = int(TYPICAL_QUANTILE * len(sizes))
    return float(np.partition(sizes, place)[place])


def trust(residuals: np.ndarray) -> np.ndarray:
    """Tukey's weights, which leave walkers and their shadows out of a fit."""
    limit = OUTLIER * max(typical(residuals), LEAST_RESIDUAL)
    return np.maximum(1 - (residuals / limit) ** 2, 0) ** 2


class View(NamedTuple):
    """The luma of a thumbnail, in the forms that are compared.

    Attributes:
        detail: Free of light and soft shadow, and squashed, so that a walker's strong edges weigh no more
            than the faint texture of the ground.
    """

    luma: np.ndarray
    smooth: np.ndarray
    detail: np.ndarray

    @classmethod
    def of(cls, luma: np.ndarray) -> "View":
        smooth = cv2.GaussianBlur(luma, (5, 5), SMOOTHING)
        detail = smooth - cv2.blur(smooth, SURROUND)
        return cls(luma, smooth, detail / (cv2.blur(np.abs(detail), SURROUND) + FAINT_DETAIL))


class Reference:
    """A view over which others are laid, by the method of Lucas and Kanade (IJCAI 1981).

    A pose is the matrix (2, 3) that takes the reference's columns and rows to those of another picture.
    """

    def __init__(self, view: View) -> None:
        self._view = view
        height, width = view.luma.shape
        step = max(round((height * width / FITTED_PIXELS) ** 0.5), 1)
        grid = (slice(step // 2, None, step),) * 2
        self._places = np.indices((height, width), np.float32)[::-1, *grid].transpose(1, 2, 0).copy()
        self._centre = np.array([width - 1, height - 1]) / 2
        self._radius = max(height, width) / 2
        self._detail = view.detail[grid].copy()

        across, down = np.moveaxis((self._places - self._centre) / self._radius, 2, 0)
        by_column = cv2.Sobel(view.detail, cv2.CV_32F, 1, 0, scale=1 / 8)[grid]
        by_row = cv2.Sobel(view.detail, cv2.CV_32F, 0, 1, scale=1 / 8)[grid]
        zoom = by_column * across + by_row * down
        turn = by_row * across - by_column * down
        self._effects = np.array([by_column, by_row, zoom, turn], np.float32).reshape(4, -1)

    def fit(self, view: View, guess: np.ndarray) -> np.ndarray:
        """The pose, from a guess that is right to a pixel or two. It stands unless most bands object."""
        pose = guess
        for _ in range(ITERATIONS):
            step = self._step(view, pose)
            if np.abs(step).max() < SETTLED:
                break
            zoom, turn = step[2:] / self._radius
            linear = np.array([[zoom, -turn], [turn, zoom]])
            pose = pose - np.column_stack([linear, step[:2] - linear @ self._centre])
        return pose if pose is not guess and self.prefers(view, pose, guess, BETTER) else guess

    def search(self, view: View, last: View, last_pose: np.ndarray) -> np.ndarray:
        """The pose after a jolt, which may be far from that of the last view."""
        # OpenCV may write to the arrays that it is given.
        shift, _ = cv2.phaseCorrelate(last.detail.copy(), view.detail.copy())
        return self.fit(view, last_pose + np.column_stack([np.zeros((2, 2)), np.nan_to_num(shift)]))

    def prefers(self, view: View, pose: np.ndarray, other: np.ndarray, share: float) -> bool:
        """Whether `pose` leaves, in most bands, under a share of the misfit that the other leaves."""
        ours, theirs = (
            cv2.resize(np.abs(self._misfit(view, each)), (BANDS, 1), interpolation=cv2.INTER_AREA)
            for each in (pose, other)
        )
        return bool(np.count_nonzero(ours < share * theirs) > BANDS / 2)

    def travel(self, pose: np.ndarray) -> float:
        """The most that a corner has moved, as a share of the picture's longer side."""
        corners = self._places[[0, 0, -1, -1], [0, -1, 0, -1]]
        moves = corners @ pose[:, :2].T + pose[:, 2] - corners
        return float(np.hypot(*moves.T).max() / (2 * self._radius))

    def sample(self, plane: np.ndarray, pose: np.ndarray) -> np.ndarray:
        """A plane's values at a grid of the reference's places."""
        columns, rows = cv2.split(cv2.transform(self._places, pose))
        return cv2.remap(plane, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def _misfit(self, view: View, pose: np.ndarray) -> np.ndarray:
        return self.sample(view.detail, pose) - self._detail

    def _step(self, view: View, pose: np.ndarray) -> np.ndarray:
        """How far the pose overshoots: across, down, in zoom and in turn, as pixels at the picture's edge."""
        misfit = self._misfit(view, pose)
        # Weighing by the neighbourhood also leaves out the pixels of a walker that fit by chance.
        nearby = cv2.blur(misfit**2, (5, 5)).ravel()
        weighted = self._effects / (1 + (nearby / (2 * typical(nearby) + 1e-3)) ** 2)
        normal = weighted @ self._effects.T
        damping = (DAMPING * normal.max() + 1e-6) * np.eye(4)
        return np.linalg.solve(normal + damping, weighted @ misfit.ravel())
