"""The flaws of other cameras, on samples of any size and kind."""

import numpy as np
import pytest

from gaitsub.silhouettes import spoiling
from gaitsub.silhouettes.spoiling import FLAWS


def block(height, width, frames=200):
    """Two samples of a body that fills the middle half of the picture, both ways."""
    samples = np.zeros((2, height, width, frames), np.uint8)
    samples[:, height // 4 : -height // 4, width // 4 : -width // 4] = 1
    return samples


@pytest.mark.parametrize("flaw", FLAWS)
@pytest.mark.parametrize("samples", [block(64, 44, 20), block(32, 22, 10), 0.5 * block(128, 88, 1)])
def test_each_flaw_changes_a_little_and_keeps_the_kind_of_sample(flaw, samples):
    spoilt = flaw(samples, FLAWS[flaw][-1])
    assert (spoilt.shape, spoilt.dtype) == (samples.shape, samples.dtype)
    assert 0 < np.mean(spoilt != samples) < 0.1


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("pixels", [-2, -1, 1, 3])
def test_thickening_adds_its_pixels_to_a_row_on_average(pixels, scale):
    samples = block(64 * scale, 44 * scale)
    added = spoiling.thickened(samples, pixels).astype(int) - samples
    assert added[:, 32 * scale].sum(axis=1).mean() == pytest.approx(pixels * scale, abs=0.1)


def test_a_warp_moves_an_edge_by_fractions_of_a_pixel_on_average():
    samples = block(64, 44)
    heights = spoiling.without_feet(samples, 0.02)[:, :, 22].sum(axis=1)
    assert heights.mean() == pytest.approx(32 / 0.98, abs=0.1)
