"""Cut-outs and maps of body parts are taken whole, and masks are still thresholded midway."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from gaitsub.readers.frames import read_frames
from gaitsub.silhouettes.mask import binarise
from tests.tools import walk, write_walk

COLOURS = np.r_[[[0, 0, 0]], np.random.default_rng(0).integers(20, 256, (11, 3))].astype(np.uint8)
CLOTHES = np.array([[0, 0, 0], [200, 160, 130], *[[235, 235, 235]] * 4, *[[30, 40, 80]] * 6], np.uint8)


def parts(mask):
    """Bands numbered 1 to 11 from head to foot."""
    rows = np.flatnonzero(mask.sum(1) > 2)
    bands = np.clip(11 * (np.arange(len(mask)) - rows[0]) // np.ptp(rows), 0, 10)
    return (mask * (1 + bands[:, None])).astype(np.uint8)


def textured(mask, grain=2):
    texture = gaussian_filter(np.random.default_rng(1).random(mask.shape), grain)
    return (mask * (25 + 200 * (texture - texture.min()) / np.ptp(texture))).astype(np.uint8)


def with_palette(mask):
    image = Image.frombytes("P", mask.shape[::-1], parts(mask).tobytes())
    image.putpalette(COLOURS.tobytes())
    return image


def as_jpeg(array, quality):
    content = io.BytesIO()
    Image.fromarray(array).save(content, "JPEG", quality=quality)
    return np.asarray(Image.open(content))


def read_back(masks, make, ending=".png"):
    def save(mask, stem):
        image = make(mask)
        (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(f"{stem}{ending}")

    stacks = [binarise(stack) for stack in read_frames(write_walk("walk", masks, save)).images]
    assert not any(photographs.any() for _, photographs in stacks)
    return np.concatenate([found for found, _ in stacks])


def overlap(found, masks):
    return np.mean((found & masks).sum((1, 2)) / (found | masks).sum((1, 2)))


LOSSLESS = {
    "numbered parts": parts,
    "two parts": lambda mask: (parts(mask) + 5) // 6,
    "parts, sixteen bits": lambda mask: parts(mask).astype(np.uint16) * 1000,
    "parts, palette": with_palette,
    "parts, colour": lambda mask: COLOURS[parts(mask)],
    "parts, in the blue channel": lambda mask: parts(mask)[..., None] * np.uint8([0, 0, 1]),
    "grey cut-out": textured,
    "grainy cut-out": lambda mask: textured(mask, 0),
    "cut-out on white": lambda mask: 255 - textured(mask),
    "colour cut-out": lambda mask: CLOTHES[parts(mask)],
}
LOSSY = ["grey cut-out", "colour cut-out", "parts, colour"]


@pytest.mark.parametrize("form", LOSSLESS)
def test_the_walker_is_all_that_is_not_background(form):
    np.testing.assert_array_equal(read_back(walk(1), LOSSLESS[form]), walk(1))


@pytest.mark.parametrize("form", LOSSY)
def test_cut_outs_as_jpeg(form):
    assert overlap(read_back(walk(1), LOSSLESS[form], ".jpg"), walk(1)) > 0.93


def test_a_tightly_cropped_cut_out_is_no_photograph():
    mask = walk(1)[20]
    rows, columns = np.flatnonzero(mask.sum(1) > 2), np.flatnonzero(mask.sum(0) > 2)
    mask = mask[rows[0] : rows[-1], columns[0] : columns[-1]]
    found, photographs = binarise(textured(mask)[None])
    assert not photographs.any()
    np.testing.assert_array_equal(found[0], mask)


SOFT = {
    "shrunk": lambda grey: np.asarray(Image.fromarray(grey).resize((160, 80), Image.Resampling.BICUBIC)),
    "blurred": lambda grey: gaussian_filter(grey, 1.2),
    "very blurred": lambda grey: gaussian_filter(grey, 3),
    "ringing": lambda grey: as_jpeg(grey, 20),
    "shadow marked 127": lambda grey: np.maximum(grey, np.roll(grey, 30, 1) // 2),
}


@pytest.mark.parametrize("form", SOFT)
def test_soft_masks_are_thresholded_midway(form):
    images = np.array([SOFT[form](mask.astype(np.uint8) * 255) for mask in walk(2)[10:20]])
    found, _ = binarise(images)
    np.testing.assert_array_equal(found, images > images.max((1, 2), keepdims=True) // 2)


@pytest.mark.parametrize("bars", [0, ((20, 20), (0, 0)), 20])
def test_a_photograph_between_black_bars_is_still_a_photograph(bars):
    scene = np.where(walk(1)[20], 10, textured(np.ones_like(walk(1)[20]), 6))
    _, photographs = binarise(np.pad(scene, bars)[None])
    assert photographs.all()


@pytest.mark.parametrize("form", LOSSLESS)
def test_the_forms_on_casia_a(form, real_data):
    paths = sorted(next(real_data.glob("casia-a/**/fyc/00_1")).glob("*.png"))[10:40]
    masks = np.array([np.asarray(Image.open(path)) > 0 for path in paths])
    np.testing.assert_array_equal(read_back(masks, LOSSLESS[form]), masks)
