"""Every way of saving the same masks gives the same samples."""

import io
import pickle
import shutil
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.tools import as_json, preprocessed, stored_samples, tree_walks, write_tree


def grey(frame, high=255, dtype=np.uint8):
    return Image.fromarray(frame.astype(dtype) * dtype(high))


def palette(frame, colours):
    image = Image.frombytes("P", frame.shape[::-1], frame.astype(np.uint8).tobytes())
    image.putpalette(colours)
    return image


def alpha(frame):
    image = Image.new("RGBA", frame.shape[::-1], "white")
    image.putalpha(grey(frame))
    return image


FORMS = {
    "zero and one": (lambda frame: grey(frame, 1), ".png"),
    "one bit": (Image.fromarray, ".PNG"),
    "palette": (lambda frame: palette(frame, [0, 0, 0, 128, 0, 0]), ".png"),
    "palette, light ground": (lambda frame: palette(frame, [255, 255, 255, 0, 0, 90]), ".png"),
    "rgb": (lambda frame: grey(frame).convert("RGB"), ".bmp"),
    "opaque rgba": (lambda frame: grey(frame).convert("RGBA"), ".png"),
    "sixteen bits": (lambda frame: grey(frame, 65535, np.uint16), ".png"),
    "sixteen bits, low": (lambda frame: grey(frame, 1, np.uint16), ".tiff"),
    "alpha": (alpha, ".png"),
    "black on white": (lambda frame: grey(~frame), ".pgm"),
    "pbm": (Image.fromarray, ".pbm"),
}


@pytest.fixture
def clean(done):
    return stored_samples(done / "samples.h5")


@pytest.mark.parametrize("form", FORMS)
def test_mask_forms(form, clean):
    make, ending = FORMS[form]
    write_tree("walks", save=lambda frame, stem: make(frame).save(f"{stem}{ending}"))
    np.testing.assert_array_equal(preprocessed("walks")[0], clean)


def test_jpeg_is_nearly_the_same(clean):
    write_tree("walks", save=lambda frame, stem: grey(frame).save(f"{stem}.JPG", quality=40))
    assert np.mean(preprocessed("walks")[0] != clean) < 0.002


@pytest.mark.parametrize("name", [str, lambda n: f"cam2 frame_{n + 95}", lambda n: f"{5 * n}_cam2"])
def test_frame_numbers(name, clean):
    np.testing.assert_array_equal(preprocessed(write_tree("walks", name=name))[0], clean)


@pytest.mark.parametrize(
    "change", [lambda f: f.repeat(2, 1).repeat(2, 2), lambda f: f[..., ::-1], lambda f: f[::2]]
)
def test_framing(change, clean_result):
    result = as_json("run", write_tree("walks", change), "-o", "out", "--method", "lda")
    assert result["probes"]["nm"]["rank1"] == clean_result["probes"]["nm"]["rank1"] == 100


def test_clutter_and_extra_levels(tree, clean):
    root = shutil.copytree(tree, "top/données 1/clips.avi/walks")
    shutil.copytree(tree / "001", "top/__MACOSX/001")
    for name in (".DS_Store", "Thumbs.db", "._001.png", "README.txt"):
        Path(root, "001/nm-01/090", name).write_bytes(b"\0junk")
    if sys.platform != "win32":  # where a link needs a privilege
        Path(root, "001/loop").symlink_to("..")
    samples, info = preprocessed("top")
    np.testing.assert_array_equal(samples, clean)
    assert info["excluded"] == []


@pytest.mark.parametrize("form", ["zip", "gztar"])
def test_an_archive_of_the_tree(form, tree, clean):
    archive = shutil.make_archive("walks", form, tree.parent)
    np.testing.assert_array_equal(preprocessed(archive)[0], clean)
    assert not list(Path().glob(".*"))


def test_an_archive_for_each_subject_inside_a_zip(tree, clean):
    Path("download").mkdir()
    for subject in tree.iterdir():
        with tarfile.open(f"download/{subject.name}.tar.gz", "w:gz") as archive:
            archive.add(subject, subject.name)
    np.testing.assert_array_equal(preprocessed("download")[0], clean)
    np.testing.assert_array_equal(preprocessed(shutil.make_archive("all", "zip", "download"))[0], clean)


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_opengait_pickles(protocol, clean):
    for subject, condition, frames in tree_walks():
        Path(folder := f"walks/{subject}/{condition}/090").mkdir(parents=True)
        array = frames.astype(np.uint8) * 255
        Path(folder, "090.pkl").write_bytes(
            pickle.dumps(np.asfortranarray(array) if protocol % 2 else array, protocol)
        )
    np.testing.assert_array_equal(preprocessed("walks")[0], clean)


def test_a_damaged_frame_is_named_and_the_rest_is_used(own_tree, clean):
    frame = own_tree / "002/nm-05/090/020.png"
    frame.write_bytes(frame.read_bytes()[:80])
    content = io.BytesIO()
    grey(np.zeros((144, 288), bool)).save(content, "PNG")
    (own_tree / "003/nm-01/090/010.png").write_bytes(content.getvalue())
    samples, info = preprocessed(own_tree)
    assert {each["path"]: each["reason"] for each in info["excluded"]} == {
        "002/nm-05/090/020.png": "truncated or undecodable image",
        "003/nm-01/090/010.png": "blank frame",
    }
    frames = info["accounting"]["frames"]
    assert frames["found"] == len(list(own_tree.rglob("*.png"))) == frames["used"] + 2
    assert np.mean(samples != clean) < 0.001
