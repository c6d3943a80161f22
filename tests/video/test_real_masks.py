"""Masks of real clips. They have no true masks, so their shapes are checked."""

import cv2
import numpy as np
import pytest

from gaitsub.readers.video import open_clip, read_empty_scene
from gaitsub.video.segment import segment


def whole_figures(foregrounds):
    """The largest piece's height, width, area and share of the mask, where it is clear of the sides."""
    figures = []
    for each in foregrounds:
        assert not each.fault
        if each.mask.sum() > 300:
            boxes = cv2.connectedComponentsWithStats(each.mask.view(np.uint8))[2][1:]
            left, _, width, height, area = boxes[boxes[:, 4].argmax()]
            if left > 20 and left + width < each.mask.shape[1] - 20:
                figures.append((height, width, area, area / each.mask.sum()))
    return np.array(figures).T


@pytest.mark.parametrize(
    "name",
    ["person02/d1", "person04/d3", "person06/d4"],
    ids=["drifting camera, grey trousers", "black shadow on the ground", "shadow on the wall"],
)
def test_kth_walkers_are_whole_and_have_no_shadow(real_data, name):
    heights, widths, areas, shares = whole_figures(segment(open_clip(real_data / f"videos/kth/{name}.mp4")))
    assert len(heights) > 80
    assert np.mean(shares > 0.95) > 0.9
    assert np.mean(heights > 0.85 * np.median(heights)) > 0.9
    assert np.mean(widths < 0.7 * heights) > 0.9
    assert 0.13 < np.median(areas / heights**2) < 0.25


def test_the_learnt_background_gives_the_masks_that_the_empty_scene_gives(real_data):
    clip = open_clip(real_data / "videos/casia-b/001-nm-01-090.avi")
    empty = read_empty_scene(real_data / "videos/casia-b/001-bkgrd-090.avi", clip)
    learnt, given = (np.array([each.mask for each in segment(clip, scene)]) for scene in (None, empty))
    assert np.count_nonzero(learnt.sum(axis=(1, 2)) > 1500) > 45
    assert (learnt & given).sum() / (learnt | given).sum() > 0.95
