"""The patch distance. Each group of a sample is a square window: a patch and a rim of one pixel."""

from math import isqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitsub.algebra.stacks import floating
from gaitsub.errors import UsageError
from gaitsub.runtime.threads import thread_map

PLACES = 9  # a patch slides by up to one pixel each way
CENTRE = 4  # the place where it has not slid


class PatchDistances:
    """Squared distances between the patches of gallery samples (m, groups, d) and of probes (n, groups, d).

    They would fill the memory, so only their minima are kept, for the rule "image-to-class".
    """

    def __init__(self, gallery: np.ndarray, probes: np.ndarray) -> None:
        self._gallery = gallery
        self._probes = probes
        self._pixels = _pixels_by_place(gallery.shape[2])
        self._known: dict[bytes, np.ndarray] = {}  # walks and single samples are judged by the same minima

    def nearest(self, counts: np.ndarray) -> np.ndarray:
        """From each probe to each run of `counts` gallery samples: (n, runs). Each patch is matched alone."""
        key = counts.tobytes()
        if key not in self._known:
            groups = range(self._gallery.shape[1])
            by_patch = thread_map(lambda group: self._one_patch(group, counts), groups)
            self._known[key] = np.transpose(sum(by_patch))
        return self._known[key]

    def _one_patch(self, group: int, counts: np.ndarray) -> np.ndarray:
        """The least squared distances (runs, n) at one point of the grid.

        For a gallery patch a and a probe's b, |a - b|^2 = (a, |a|^2) . (-2 b, 1) + |b|^2.
        """
        patches = floating(self._probes[:, group]).take(self._pixels[CENTRE], axis=1)  # (n, pixels)
        slid = floating(self._gallery[:, group]).take(self._pixels, axis=1)  # (m, PLACES, pixels)
        slid = slid.reshape(-1, patches.shape[1])

        # Much of a silhouette is background. Column 0 stands for all blank patches, and pixels that are
        # blank in every probe add nothing to the product.
        filled = patches.any(axis=1)
        used = patches.any(axis=0)
        offered = np.column_stack([slid.compress(used, axis=1), np.vecdot(slid, slid)])
        sought = np.zeros((used.sum() + 1, filled.sum() + 1), patches.dtype)
        sought[:-1, 1:] = -2 * patches[filled][:, used].T
        sought[-1] = 1

        runs = np.split(offered, PLACES * np.cumsum(counts)[:-1])
        least = np.empty((len(runs), sought.shape[1]), np.result_type(offered, sought))
        for run, out in zip(runs, least, strict=True):
            np.minimum.reduce(run @ sought, axis=0, out=out)
        columns = np.where(filled, np.cumsum(filled), 0)
        return least[:, columns] + np.vecdot(patches, patches)


def window_side(values: int) -> int:
    """The side of a square window of this many pixels."""
    side = isqrt(values)
    if side < 3 or side**2 != values:
        raise UsageError("the patch distance needs all the features of the method image-to-class")
    return side


def _pixels_by_place(values: int) -> np.ndarray:
    """Where in a window the pixels of its patch lie, at each place: (9, pixels)."""
    side = window_side(values)
    window = np.arange(values).reshape(side, side)
    return sliding_window_view(window, (side - 2, side - 2)).reshape(PLACES, -1)
