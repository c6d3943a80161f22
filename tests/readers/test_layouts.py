import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from PIL import Image

from gaitsub.pipeline.demo import SETS
from tests.tools import CONDITIONS, as_json, gaitsub, preprocessed, refused, stored_samples, tree_walks


def lay_out(tree, name):
    """The clean tree under other names. `name` takes the subject and the walk's place, 0 to 3."""
    for subject in ("001", "002", "003", "004"):
        for place, condition in enumerate(CONDITIONS):
            shutil.copytree(tree / subject / condition / "090", Path("data", name(subject, place)))
    return "data"


def totals(*arguments):
    result = as_json("run", *arguments, "-o", "out", "--method", "pca")
    return result["protocol"], {name: each["total"] for name, each in result["probes"].items()}


def test_casia_a(tree):
    assert totals(lay_out(tree, lambda s, n: f"set/p{s}/00_{n + 1}")) == ("casia-a", {"00": 8})


def test_casia_c_with_a_walk_out_of_place(tree):
    lay_out(tree, lambda s, n: f"GaitDatasetC/{s}/{['fn00', 'fn01', 'fs00', 'fb01'][n]}")
    shutil.copytree("data/GaitDatasetC/002/fs00", "data/GaitDatasetC/001/002/fs00")
    shutil.move("data/GaitDatasetC/003/fb01", "data/GaitDatasetC/fb01")
    assert totals("data") == ("casia-c", {"fs": 4, "fb": 3})
    info = as_json("info", "out/samples.h5")
    assert {each["path"] for each in info["excluded"]} == {"GaitDatasetC/001/002/fs00", "GaitDatasetC/fb01"}
    assert (info["sequences"], info["accounting"]["walks"]["found"]) == (15, 17)


def test_casia_b_implies_its_protocol_from_the_views(own_tree):
    assert preprocessed(own_tree)[1]["protocol"]["name"] == "casia-b-side"
    shutil.copytree(own_tree / "001/nm-01/090", own_tree / "001/nm-01/072")
    assert preprocessed(own_tree)[1]["protocol"]["name"] == "casia-b-cross-view"


def test_usf_as_a_folder_for_each_set(tree):
    data = lay_out(tree, lambda s, n: f"{['Gallery', 'Gallery', 'PrbA', 'ProbeH'][n]}/02{s}G{n}AR")
    assert totals(data) == ("usf-v2.1", {"A": 4, "H": 4})


def test_usf_as_lists_of_names(tree):
    lay_out(tree, lambda s, n: f"sequences/02{s}G{n}AR")
    for name, place in (("Gallery", 0), ("ProbeA", 2), ("ProbeL", 3)):
        Path(f"data/{name}.txt").write_text("".join(f"0200{s}G{place}AR\r\n" for s in range(1, 5)))
    shutil.rmtree("data/sequences/02004G2AR")
    assert totals("data") == ("usf-v2.1", {"A": 4, "L": 4})
    assert as_json("evaluate", "out/features.h5")["probes"]["A"]["failed"] == 1


def test_usf_as_covariates_gives_every_set(tree):
    walks = sorted(tree.glob("*/*/090"))
    rows = [(walks[-1], "b", SETS["Gallery"])] + [
        (path, "a", each) for path, each in zip(walks, SETS.values(), strict=False)
    ]
    lines = [f"{p},{s},{c.surface},{c.shoe},{c.camera},{'yes' * c.briefcase},{c.visit}" for p, s, c in rows]
    Path("usf.csv").write_text("\n".join(["path,subject,surface,shoe,camera,briefcase,visit", *lines]))
    assert totals("usf.csv") == ("usf-v2.1", dict.fromkeys("ABCDEFGHIJKL", 1))


def test_a_pattern_and_a_protocol_of_ones_own(tree):
    lay_out(tree, lambda s, n: f"take_{n}/person {s}")
    Path("mine.toml").write_text('gallery = { take = "0..1" }\n[probes]\nlater = { take = [2, "3*"] }')
    assert totals("data", "--pattern", "take_{take}/person {subject}", "--protocol", "mine.toml") == (
        "mine",
        {"later": 8},
    )
    assert "--pattern" in refused("preprocess", "data", "-o", "s.h5")
    assert "every level" in refused("preprocess", "data", "-o", "s.h5", "--pattern", "{subject}")


def test_two_data_sets_in_one_folder_are_refused(tree):
    lay_out(tree, lambda s, n: f"a/p{s}/00_{n + 1}")
    shutil.copytree(tree, "data/b")
    assert "CASIA-A and CASIA-B" in refused("preprocess", "data", "-o", "s.h5")


@pytest.mark.parametrize("place", ["{0}/{1}/{0}-{1}-090.png", "{0}/{1}/090/gei.png", "{0}-{1}-090.png"])
def test_ready_made_averages_are_not_thresholded(place, done):
    images = np.rint(255 * stored_samples(done / "samples.h5")[:16].mean(3)).astype(np.uint8)
    for (subject, condition, _), image in zip(
        sorted(tree_walks(), key=lambda each: each[:2]), images, strict=True
    ):
        (path := Path("data", place.format(subject, condition))).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(path)
    np.testing.assert_array_equal(preprocessed("data")[0], images / 255)
    assert "--kind average" in refused("preprocess", "data", "-o", "s.h5", "--kind", "half-cycle")


@pytest.fixture
def tensors(done):
    return stored_samples(done / "samples.h5")[:12], np.array([1, 1, 1, 2, 2, 0, 0, 3, 3, 3, 1, 1])


def save_v73(path, arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.update({name: np.atleast_2d(array).T for name, array in arrays.items()})


@pytest.mark.parametrize("save", [scipy.io.savemat, save_v73])
@pytest.mark.parametrize("levels", [lambda x: 1 - x, lambda x: 255.0 * x])
def test_matlab_in_any_version_names_and_levels(tensors, save, levels):
    samples, labels = tensors
    Path("usf").mkdir()
    save("usf/Gal.mat", {"x": np.moveaxis(levels(samples[:5]), 0, -1), "who": labels[:5]})
    save(
        "usf/PrbA.mat",
        {"fea3Dp": np.moveaxis(levels(samples[5:]), 0, -1), "gndp": labels[5:], "rate": np.ones(1)},
    )
    np.testing.assert_array_equal(preprocessed("usf")[0], samples)
    probes = as_json("run", "usf", "-o", "out", "--method", "pca")["probes"]["A"]
    assert (probes["total"], probes["unmated"]) == (1, 2)
    assert preprocessed("usf", "--size", "32x22", "--frames", "10")[1]["shape"] == [32, 22, 10]


def test_grey_matlab_samples_may_overshoot_a_little(tensors):
    averages = tensors[0].mean(3)
    overshot = np.where(averages == 1, 1.1, averages)  # as a cubic resize leaves them
    scipy.io.savemat("all.mat", {"x": np.moveaxis(overshot, 0, -1), "y": tensors[1]})
    np.testing.assert_allclose(preprocessed("all.mat")[0], averages, atol=0.002)


def test_matlab_subjects_may_be_numbered_from_zero(tensors):
    samples, _ = tensors
    Path("sets").mkdir()
    for name, own in (("Gal", samples[:6]), ("PrbA", samples[6:])):
        scipy.io.savemat(f"sets/{name}.mat", {"x": np.moveaxis(own, 0, -1), "y": [0, 0, 1, 1, 2, 2]})
    probes = as_json("run", "sets", "-o", "out", "--method", "pca")["probes"]["A"]
    assert (probes["total"], probes["unmated"]) == (3, 0)


def test_matlab_that_is_ambiguous_or_has_nan_is_refused(tensors):
    samples, labels = np.moveaxis(tensors[0], 0, -1).astype(float), tensors[1]
    scipy.io.savemat("two.mat", {"x": samples, "a": labels, "b": labels})
    assert "two.mat: expected one array" in refused("preprocess", "two.mat", "-o", "s.h5")
    samples[3, 3, 3, 3] = np.nan
    scipy.io.savemat("nan.mat", {"x": samples, "y": labels})
    assert "nan.mat: x holds NaN" in refused("preprocess", "nan.mat", "-o", "s.h5")


def manifest_rows(tree):
    sets = {"nm-01": "gallery", "nm-02": "Gallery", "nm-05": "nm", "bg-01": "bg"}
    if sys.platform == "win32":  # where a link needs a privilege
        shutil.copytree(tree, "walks")
    else:
        Path("walks").symlink_to(tree)
    return [["path", "subject", "set"], *([f"walks/{s}/{c}/090", s, sets[c]] for s, c, _ in tree_walks())]


MANIFESTS = {
    "plain": lambda rows: "\n".join(map(",".join, rows)),
    "excel": lambda rows: (
        "\ufeffMy walks;;\r\n;;\r\n" + "".join(";".join(row[::-1]) + "\r\n;;\r\n" for row in rows)
    ),
    "typed": lambda rows: (
        "\n".join(" \t ".join(row) for row in rows).replace("/", "\\").replace("subject", "Subject")
    ),
}


@pytest.mark.parametrize("form", MANIFESTS)
def test_manifests(form, tree, clean_result):
    Path("walks.csv").write_bytes(MANIFESTS[form](manifest_rows(tree)).encode())
    assert as_json("run", "walks.csv", "-o", "out", "--method", "lda")["probes"] == clean_result["probes"]
    gaitsub("evaluate", "out/features.h5", "--scores", "scores.csv")
    assert '"001"' in Path("scores.csv").read_text()


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("./walks/001/nm-01/090/,001,nm", "both a gallery walk and in probe set nm"),
        ("walks/001/nm-01/090,002,gallery", "line 18: walks/001/nm-01/090 is listed under two subjects"),
        ("walks/001/nm-01/090,,gallery", "line 18: the subject is empty"),
        ("walks/001/nm-01/090,001,gallery", "line 18: repeats line 2"),
        ("walks/other,1,nm", "line 18: is subject '1' the same as '001'"),
        ("walks/other,1.0,nm", "line 18: is subject '1.0' the same as '001'"),
        ("walks/other,1.23457E+11,nm", "line 18: a spreadsheet has turned the subject"),
        ("walks/other,#N/A,nm", "line 18: a spreadsheet has turned the subject"),
        ("walks/other,001,gallery.", "line 18: is set 'gallery.' the same as 'gallery'"),
        ("walks/a,b,001,gallery", "line 18: more cells"),
    ],
)
def test_faulty_manifest_rows(row, cause, tree):
    Path("walks.csv").write_text(MANIFESTS["plain"](manifest_rows(tree)) + "\n" + row)
    assert cause in refused("run", "walks.csv", "-o", "out", "--method", "pca")


def test_text_in_a_v73_file_is_no_vector_of_labels(tensors):
    samples, labels = tensors
    save_v73("all.mat", {"x": np.moveaxis(samples, 0, -1), "who": labels, "note": np.full(12, 97, np.uint16)})
    with h5py.File("all.mat", "r+") as file:
        file["note"].attrs["MATLAB_class"] = np.bytes_("char")
    np.testing.assert_array_equal(preprocessed("all.mat")[0], samples)


def test_an_open_quotation_mark_swallows_no_rows():
    Path("walks.csv").write_text('path,subject\na,"ann\nb,bob\nc,cleo')
    assert "quotation mark" in refused("preprocess", "walks.csv", "-o", "s.h5")
