"""However one walk is kept, its frames come back the same and in order."""

import pickle
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gaitsub.errors import DataError
from gaitsub.readers.discover import discover, walks_of
from gaitsub.readers.frames import read_frames
from gaitsub.readers.images import read_image
from gaitsub.readers.memory import loose_walks
from tests.tools import preprocessed, refused, save_png, stored_samples, tree_walks, walk, write_walk

MASKS = walk(1)


def masks_of(place):
    return np.concatenate(
        [stack > 0 for stack in read_frames(Path(place)).images if not isinstance(stack, str)]
    )


def save_stack(path, masks):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    first, *rest = [Image.fromarray(mask.astype(np.uint8) * 255) for mask in masks]
    first.save(path, save_all=True, append_images=rest, compress_level=1)


START = datetime(2024, 5, 1, 14, 5, 58, 500_000)
NAMES = {
    "seconds": lambda n: f"{(n - 1) / 25:g}",
    "seconds, padded": lambda n: f"{n / 25:.3f}",
    "seconds with a prefix and a unit": lambda n: f"cam2_t{round(n / 30, 4)}s",
    "seconds since 1970": lambda n: f"{1700000000.5 + n / 25:.6f}",
    "a clock": lambda n: f"2024-05-01_14-05-{10 + n // 25}-{n % 25 * 40:03d}",
    "a clock in microseconds": lambda n: (START + timedelta(seconds=n / 29.97)).strftime("%Y%m%d_%H%M%S_%f"),
    "a clock that passes a minute": lambda n: (START + timedelta(seconds=n / 25)).strftime("%H-%M-%S.%f"),
    "seconds and nanoseconds": lambda n: f"{1700000000 + n // 25}_{n % 25 * 40_000_000}",
    "seconds and microseconds": lambda n: f"{1700000000 + n / 29.97:.6f}".replace(".", "_"),
    "a clock before the number": lambda n: f"1405{10 + n // 25}_{n:04d}",
    "a dot before the number": lambda n: f"walk1.{n}",
    "a score after the number": lambda n: f"{n}_score{n * 7 % 10}",
    "a random part": lambda n: f"{n:03d}_{hash((n, 1.5)) % 16**8:08x}",
}


@pytest.mark.parametrize("name", NAMES)
def test_names_give_the_order_and_no_gaps(name):
    folder = write_walk("walk", MASKS, name=NAMES[name])
    np.testing.assert_array_equal(masks_of(folder), MASKS)
    steps = np.diff(read_frames(folder).numbers)
    np.testing.assert_allclose(steps, steps[0], rtol=0.01)


@pytest.mark.parametrize(
    "names",
    [
        ("ann_{}", "bob_{}"),
        ("p1_{:03d}", "p2_{:03d}"),
        ("1.{:03d}", "2.{:03d}"),
        ("p1_{:02d}0", "p2_{:02d}0"),
    ],
)
def test_two_peoples_frames_in_one_folder(names):
    for name in names:
        write_walk("walk", MASKS[:20], name=name.format)
    with pytest.raises(DataError, match="two series of frames"):
        read_frames(Path("walk"))


def test_an_average_among_or_beside_the_frames_is_ignored():
    for name in ("ann/a7f3", "ann/b2c9", "bob/00001"):
        write_walk(f"people/{name}", MASKS[:9])
        save_png(MASKS[30], f"people/{name}_gei")
        save_png(MASKS[30], f"people/{name}/{Path(name).name}_gei")
    assert len(read_frames(Path("people/bob/00001")).names) == 9
    for found in (discover(Path("people"), Path("x"), people=True), walks_of("a", Path("people"), Path("x"))):
        assert (found.form, len(found.walks), found.strays) == ("frames", 3, [])


def test_an_oddly_named_image_is_left_out_and_breaks_no_pass():
    save_png(MASKS[30], write_walk("walk", MASKS[:9]) / "005 copy")
    frames = read_frames(Path("walk"))
    assert frames.names[-1] == "005 copy.png" and "not numbered" in list(frames.images)[-1]
    np.testing.assert_array_equal(masks_of("walk"), MASKS[:9])


@pytest.mark.parametrize(
    "place", ["{}/{}/090.tif", "{}/{}/090/walk.png", "{}-{}-090.TIFF"], ids=["file", "in a folder", "flat"]
)
def test_a_multi_page_image_for_each_walk(place, done):
    for subject, condition, masks in tree_walks():
        save_stack("walks/" + place.format(subject, condition), masks)
    np.testing.assert_array_equal(preprocessed("walks")[0], stored_samples(done / "samples.h5"))


def test_multi_page_images_wherever_a_walk_goes():
    paths = ["ann/monday.tif", "ann/tuesday.png", "bob/monday.tif"]
    for path in paths:
        save_stack(f"people/{path}", MASKS[:5])
    Path("m.csv").write_text("path,subject\n" + "\n".join(f"people/{path},{path[:3]}" for path in paths))
    for found in (
        discover(Path("people"), Path("x"), people=True),
        discover(Path("people"), Path("x"), "{subject}/{walk}"),
        discover(Path("people"), Path("x"), "{subject}/{walk}.tif"),
        discover(Path("m.csv"), Path("x")),
    ):
        assert (found.form, [each.labels["subject"] for each in found.walks]) == (
            "frames",
            ["ann", "ann", "bob"],
        )
    for found in (
        walks_of("a", Path("people"), Path("x")),
        loose_walks([f"people/{path}" for path in paths]),
    ):
        assert (found.form, len(found.walks)) == ("frames", 3)
        np.testing.assert_array_equal(masks_of(found.walks[1].content), MASKS[:5])


@pytest.mark.parametrize("prefix", ["", "7"])
def test_random_names_give_no_order(prefix):
    random = np.random.default_rng(0)
    folder = write_walk("walk", MASKS, name=lambda _: prefix + random.bytes(8).hex())
    with pytest.raises(DataError, match="do not give their order"):
        read_frames(folder)


def test_a_thumbnail_is_no_second_page():
    picture = Image.fromarray(MASKS[0])
    thumbnail = picture.resize((32, 16))
    picture.save("one.tif", save_all=True, append_images=[thumbnail], tiffinfo={254: 1})
    np.testing.assert_array_equal(masks_of("one.tif"), MASKS[:1])


def test_a_png_with_a_bad_checksum_is_left_out():
    path = write_walk("walk", MASKS[:3]) / "002.png"
    Image.fromarray(MASKS[1] * np.uint8(255)).save(path, compress_level=0)
    content = bytearray(path.read_bytes())
    content[100] ^= 0xFF  # a pixel of the first row
    del content[-20:-16]  # zlib's own checksum, which a decoder need not reach
    content[33:37] = (int.from_bytes(content[33:37]) - 4).to_bytes(4)  # the chunk's length
    path.write_bytes(content)
    np.testing.assert_array_equal(masks_of("walk"), MASKS[[0, 2]])
    assert "checksum" in list(read_frames(Path("walk")).images)[1]


@pytest.mark.parametrize("ending", ["png", "jpg", "tif"])
def test_exif_orientation(ending):
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    Image.fromarray(np.rot90(MASKS[20]).astype(np.uint8) * 255).save(f"1.{ending}", exif=exif, quality=100)
    (stack,) = read_frames(Path(f"1.{ending}")).images
    np.testing.assert_array_equal(stack[0] > 127, MASKS[20])


@pytest.mark.parametrize("protocol", [4, 5])
def test_a_pickle_of_a_transposed_array(protocol):
    transposed = np.ascontiguousarray(MASKS.transpose(1, 2, 0)).transpose(2, 0, 1)
    Path("walk.pkl").write_bytes(pickle.dumps(transposed, protocol))
    np.testing.assert_array_equal(masks_of("walk.pkl"), MASKS)


def test_a_pickle_of_poses_is_called_one():
    Path("walk.pkl").write_bytes(pickle.dumps(np.random.default_rng(0).random((40, 17, 3))))
    Path("walks.csv").write_text("path,subject\nwalk.pkl,ann")
    assert "poses" in refused("preprocess", "walks.csv", "-o", "samples.h5")


def test_a_folder_of_walks_is_not_one_walk():
    shutil.copytree(write_walk("monday/walk-1", MASKS[:3]), "monday/walk-2")
    save_png(MASKS[0], "monday/walk-1_gei")
    with pytest.raises(DataError, match=r"several walks \(walk-1, walk-2\).*monday/\*"):
        read_frames(Path("monday"))


@pytest.mark.parametrize("options", [{}, {"dpi": (72, 72)}], ids=["bare", "with another chunk"])
def test_a_grey_png_of_several_pixel_chunks_is_read_exactly(options, tmp_path):
    levels = np.random.default_rng(0).integers(0, 256, (400, 301), np.uint8)
    path = tmp_path / "frame.png"
    Image.fromarray(levels).save(path, **options)
    assert path.read_bytes().count(b"IDAT") > 1
    np.testing.assert_array_equal(read_image(path), levels)


def test_a_picture_beside_a_pickle_is_not_the_walk():
    for name in ("ann", "bob"):
        save_png(MASKS[20], write_walk(f"people/{name}/walk-1", []) / "preview")
        Path(f"people/{name}/walk-1/masks.pkl").write_bytes(pickle.dumps(MASKS))
    for found in (discover(Path("people"), Path("x")), walks_of("a", Path("people"), Path("x"))):
        assert (found.form, len(found.walks)) == ("frames", 2)
        np.testing.assert_array_equal(masks_of(found.walks[0].content), MASKS)


def test_a_pickle_beside_each_frame_is_not_the_walk():
    for frame in list(write_walk("people/ann/walk-1", MASKS[:12]).iterdir()):
        frame.with_suffix(".pkl").write_bytes(pickle.dumps({"pose": 1}))
    (found,) = discover(Path("people"), Path("x")).walks
    np.testing.assert_array_equal(masks_of(found.content), MASKS[:12])


def test_several_averages_of_a_walk_are_not_thresholded():
    averages = np.uint8([255 * MASKS[:9].mean(0), 255 * MASKS[9:18].mean(0)])
    write_walk(
        "people/ann/walk-1", averages, lambda each, stem: Image.fromarray(each).save(f"{stem}_gei.png")
    )
    np.testing.assert_array_equal(preprocessed("people", "--kind", "average")[0], averages / 255)


@pytest.mark.parametrize("given", ["walk", "walk/1.webp"])
def test_a_format_that_is_not_read_is_named(given):
    Image.fromarray(MASKS[0]).save(write_walk("walk", []) / "1.webp", "PNG")
    with pytest.raises(DataError, match=r"\.webp"):
        read_frames(Path(given))


def test_the_summary_counts_a_reason_without_its_example():
    write_walk("people/ann/walk-1", MASKS)
    for name in ("a{}", "b{}"):
        write_walk("people/ann/walk-2", MASKS[:4], name=name.format)
    assert preprocessed("people")[1]["accounting"]["walks"]["reasons"] == {"holds two series of frames": 1}


def test_frames_whose_names_end_like_an_averages_are_still_frames():
    write_walk("people/ann/walk-1", MASKS[:9], name="minus_mean_{}".format)
    assert discover(Path("people"), Path("x")).form == "frames"
