"""Who is who: a tree gives the right people, or is refused with the pattern that would settle it."""

import pickle
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gaitsub import load, preprocess
from gaitsub.errors import DataError, UsageError
from gaitsub.readers.discover import discover
from gaitsub.readers.labels import loosely
from tests.tools import as_json, gaitsub, refused, walk, write_walk

MASKS = walk(1)[20:23]
DECOMPOSED = "Zoe\u0308"


def lay_out(*paths, root="data"):
    for path in paths:
        if path.endswith(".pkl"):
            Path(root, path).parent.mkdir(parents=True, exist_ok=True)
            Path(root, path).write_bytes(pickle.dumps(MASKS))
        else:
            write_walk(Path(root, path), MASKS)
    return Path(root)


def found(source, pattern=None, people=False):
    return discover(Path(source), Path("scratch"), pattern, people)


def subjects(*arguments, **options):
    return [each.labels["subject"] for each in found(*arguments, **options).walks]


def suggested(*arguments, **options):
    with pytest.raises(DataError) as refusal:
        found(*arguments, **options)
    return re.findall("--pattern '(.*?)'", str(refusal.value))


def test_swapped_probes_of_people_whose_names_begin_alike_are_missed():
    for name, own, other in (("ann_lee", 1, 2), ("ann_kim", 2, 1)):
        write_walk(f"data/gallery/{name}", walk(own))
        write_walk(f"data/probeA/{name}", walk(other, 1))
    probes = as_json("run", "data", "-o", "out", "--method", "pca")["probes"]["A"]
    assert (probes["total"], probes["rank1"]) == (2, 0)


@pytest.mark.parametrize(
    "names", [["person_1", "person_2", "person_3"], ["000011", "000012"], ["10001_ann", "10001_bob"]]
)
@pytest.mark.parametrize("sets", [["gallery"], ["gallery", "probeA"]])
def test_no_rule_merges_two_names(names, sets):
    data = lay_out(*(f"{each}/{name}" for each in sets for name in names))
    assert subjects(data) == names * len(sets)


@pytest.mark.parametrize("people", [False, True])
def test_gal_is_a_person(people):
    data = lay_out("ann/walk-1", "gal/walk-1", "gal/walk-2")
    assert subjects(data, people=people) == ["ann", "gal", "gal"]


@pytest.mark.parametrize("source", ["top/people", "top"])
@pytest.mark.parametrize("name", ["x", "walk-1"])
def test_only_the_path_below_the_source_counts(source, name):
    lay_out(f"ann/walk-1/{name}.pkl", f"bob/walk-1/{name}.pkl", root="top/people")
    assert subjects(source) == subjects(source, people=True) == ["ann", "bob"]


@pytest.mark.parametrize("walks", [["nm-01/090", "nm-02/090"], ["00_1", "00_2"], ["nm-01/090/090.pkl"]])
def test_one_subjects_folder_is_refused(walks):
    with pytest.raises(DataError, match="one subject's folder of CASIA"):
        found(lay_out(*walks, root="001"), people=True)


def test_an_ambiguous_pattern_is_refused_with_both_readings():
    data = lay_out("ann_kim_1", "ann_lee_1", "bob_1")
    long, short = suggested(data, "{subject}_{walk}")
    assert subjects(data, long) == ["ann_kim", "ann_lee", "bob"]
    assert subjects(data, short) == ["ann", "ann", "bob"]


def test_a_star_does_not_swallow_part_of_a_name():
    assert suggested(lay_out("1_ann_lee", "2_bob_lee"), "*_{subject}")


@pytest.mark.parametrize(
    ("names", "expected"),
    [(["001_bg_1", "001_nm_1", "002_nm_1"], ["001", "001", "002"]), (["a_walk_1", "b_walk_1"], ["a", "b"])],
)
def test_words_that_subjects_share_are_no_part_of_their_names(names, expected):
    assert subjects(lay_out(*names), "{subject}_*") == expected


@pytest.mark.parametrize("source", ["data", "data/set"])
def test_stray_walks_in_casia_a_are_not_people(source):
    walks = [f"{name}/00_{number}" for name in ("fyc", "hy", "ljg") for number in (1, 2)]
    for path in walks:
        write_walk(f"data/set/{path}", MASKS, name=(path.replace("/", "-") + "-{}").format)
    lay_out("test/00_1", "00_1", root="data/set")
    write_walk("data/set/spare/00_1", MASKS, name="hy-00_1-{}".format)
    assert set(subjects(source)) == {"fyc", "hy", "ljg"}
    assert len(found(source).strays) == 3


def test_one_name_that_fits_by_chance_makes_no_data_set():
    data = lay_out("ann/monday", "ann/45_1", "bob/monday", "bob/tuesday")
    assert subjects(data, people=True) == ["ann", "ann", "bob", "bob"]


@pytest.mark.parametrize("source", ["data", "data/test"])
@pytest.mark.parametrize("people", [False, True])
def test_grew_is_not_usf(source, people):
    walks = [
        "train/00001/4XPn5Z28",
        "test/gallery/00001/79XJefi8",
        "test/gallery/00002/t16VLaQf",
        "test/probe/01DdvEHX",
    ]
    lay_out(*walks)
    for path in walks:
        Image.fromarray(MASKS[0]).save(f"data/{path}_gei.png")
    assert found(source, people=people).layout == "GREW"
    assert subjects(source, people=people)[:3] == ["00001", "00002", "probe"]


@pytest.mark.parametrize("name", ["{}GAR", "{}", "{}_walk"])
def test_usf_by_its_five_digits(name):
    data = lay_out(
        *(f"{each}/{name.format(n)}" for each in ("Gallery", "ProbeA") for n in ("00001", "02463"))
    )
    assert (found(data).layout, subjects(data)) == ("USF", ["00001", "02463"] * 2)


def test_usf_lists_do_not_cut_names():
    Path(lay_out("ann_lee", "ann_kim"), "Gallery.txt").write_text("ann_lee\nann_kim\n")
    with pytest.raises(DataError, match="line 1: 'ann_lee'"):
        found("data")


@pytest.mark.parametrize("pattern", ["{subject}", "{subject}.png"])
def test_frames_are_not_the_averages_of_as_many_subjects(pattern):
    refused("preprocess", write_walk("walk", MASKS), "-o", "s.h5", "--pattern", pattern)


@pytest.mark.parametrize("ending", ["png", "jpg"])
def test_frames_are_not_as_many_averages_of_their_subject(ending):
    folder = write_walk(
        "data/ann/1", MASKS, lambda mask, stem: Image.fromarray(mask).save(f"{stem}.{ending}")
    )
    Path("frames.csv").write_text("path,subject\n" + "".join(f"{path},ann\n" for path in folder.iterdir()))
    for source in (["frames.csv"], ["data", "--pattern", f"{{subject}}/{{walk}}/*.{ending}"]):
        assert "one walk's frames" in refused("preprocess", *source, "-o", "s.h5")
    with pytest.raises(DataError, match="one walk's frames"):
        preprocess({"ann": list(MASKS)})


@pytest.mark.parametrize("name", ["people", "Dataset", "silhouettes"])
def test_the_folder_of_all_the_people_is_no_person(name):
    data = lay_out(f"{name}/ann", f"{name}/bob")
    (pattern,) = suggested(data, people=True)
    assert subjects(data, pattern) == ["ann", "bob"]


@pytest.mark.parametrize("above", ["", "people/"])
def test_a_portrait_beside_a_persons_walks_is_ignored(above):
    for name in ("ann", "bob"):
        Image.new("RGB", (30, 40), "red").save(lay_out(f"{above}{name}/monday") / above / name / "me.jpg")
    assert subjects("data", people=True) == ["ann", "bob"]


def test_a_person_with_nothing_readable_is_not_passed_over_in_silence(caplog):
    (write_walk(lay_out("ann/monday") / "bob", []) / "monday.gif").touch()
    assert subjects("data", people=True) == ["ann"]
    assert "bob" in caplog.text


def test_one_view_cannot_pass_for_two():
    Path("m.csv").write_text("path,subject,view\na,ann,090\nb,ann,90")
    with pytest.raises(DataError, match="is view '90' the same as '090'"):
        found("m.csv")
    with pytest.raises(DataError, match="is view"):
        found(lay_out("ann/1/Side", "ann/2/side"), "{subject}/{walk}/{view}")


def test_averages_by_pattern_and_by_set():
    average = (walk(1).mean(0) * 255).astype(np.uint8)
    for path in ("gallery/ann", "gallery/bob", "probe/ann"):
        Path("data", path).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(average).save(f"data/{path}.png")
    for pattern in (None, "{set}/{subject}.png"):
        assert (found("data", pattern).form, subjects("data", pattern)) == ("averages", ["ann", "bob", "ann"])


@pytest.mark.parametrize(
    "shape",
    [
        "take-{1}/{0}",
        "gallery/{0}_1|probe/{0}_2",
        "gallery/{0}/{1}|probe/{0}/{1}",
        "{0}_{1}",
        "top/{0}/c{1}/side",
    ],
)
@pytest.mark.parametrize("people", [False, True])
def test_the_suggested_pattern_settles_it(shape, people):
    data = lay_out(
        *(each.format(name, n) for each in shape.split("|") for name in ("ann", "bob") for n in (1, 2))
    )
    (pattern,) = suggested(data, people=people)
    assert set(subjects(data, pattern)) == {"ann", "bob"}


def test_one_walk_under_two_names_is_doubtful():
    for path in ("ann/walk-1", "ann/walk-2", "bob/walk-1"):
        write_walk(f"people/{path}", walk(1))
    gaitsub("preprocess", "people", "-o", "s.h5")
    doubts = as_json("info", "s.h5")["doubts"]
    assert doubts == [{"path": "bob/walk-1", "reason": "a copy of another subject's walk"}]
    gaitsub("show", "s.h5", "-o", "bob.png", "--walk", "bob")
    load("s.h5").select(subject="bob").save("bob.h5")
    assert as_json("info", "bob.h5")["doubts"] == doubts


def test_a_guess_is_printed_with_an_example():
    write_walk("people/ann/walk-1", walk(1))
    assert "ann/walk-1 has subject 'ann'" in gaitsub("preprocess", "people", "-o", "s.h5").stderr


def test_a_manifest_in_the_tree_comes_before_a_guess():
    Path(lay_out("a/walk-1", "a/walk-2"), "manifest.csv").write_text("path,subject\na/walk-1,x\na/walk-2,y")
    assert subjects("data") == ["x", "y"]


def test_labels_are_composed():
    Path("m.csv").write_text(f"path,subject\na,{DECOMPOSED}\nb,Zoë", encoding="utf-8")
    assert subjects("m.csv") == ["Zoë", "Zoë"]
    assert subjects(lay_out(f"{DECOMPOSED}/walk-1")) == ["Zoë"]


@pytest.mark.parametrize("names", [("Ann", "ann"), ("005", "5")])
def test_two_spellings_in_a_tree(names):
    assert loosely(names[0]) == loosely(names[1])
    with pytest.raises(DataError, match="Use one spelling"):
        found(lay_out(f"{names[0]}_1", f"{names[1]}_2"), "{subject}_{walk}")


@pytest.mark.skipif(sys.platform != "linux", reason="other file systems take only Unicode names")
def test_names_that_are_not_utf_8_stay_apart():
    assert len(set(subjects(lay_out("Zo\udceb/walk-1", "Zo\udce9/walk-1")))) == 2
    assert all(name.isprintable() for name in subjects("data"))


@pytest.mark.parametrize("pattern", ["{subject}/{m²}", "{subject}/{my walk}", "{subject}/{}", "{walk}", ""])
def test_faulty_patterns(pattern):
    with pytest.raises(UsageError, match="the pattern"):
        found(".", pattern)


@pytest.mark.parametrize("name", ["walks.csv", "Gal.mat"])
def test_a_pattern_is_not_ignored(name):
    Path(name).write_text("path,subject\na,b")
    assert "--pattern" in refused("preprocess", name, "-o", "s.h5", "--pattern", "{subject}", status=2)
