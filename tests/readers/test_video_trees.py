"""A video is a walk wherever a folder of masks is. Only names matter here, so the files are empty."""

import shutil
from pathlib import Path

import pytest

from gaitsub import Walk
from gaitsub.readers.discover import discover, walks_of
from gaitsub.readers.memory import loose_walks, source_in_memory
from gaitsub.readers.video import is_video

FRAMES = [f"{number}.png" for number in range(20)]


def make(root, *paths):
    """A path that ends in a slash is a folder of frames."""
    for path in paths:
        for name in [path + frame for frame in FRAMES] if path.endswith("/") else [path]:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).touch()
    return root


def subjects(source):
    assert source.form == "frames"
    return {walk.path: walk.labels["subject"] for walk in source.walks}


@pytest.mark.parametrize("above", ["", "people/", "backup/people/"])
@pytest.mark.parametrize("pattern", [None, "{subject}/{walk}"])
@pytest.mark.parametrize(
    "walks",
    [
        ["ann/monday.mp4", "bob/monday.MOV"],
        ["ann/monday.mp4"],
        ["ann/monday.mp4", "ann/tuesday.webm", "bob/a.b.avi"],
        ["ann/monday.mp4", "ann/tuesday/", "bob/monday/"],
        ["ann/monday.mp4", "bob/monday/"],
    ],
)
def test_people_have_videos_beside_folders_of_masks(tmp_path, above, pattern, walks):
    found = discover(make(tmp_path, *(above + path for path in walks)), tmp_path, pattern, people=True)
    assert subjects(found) == {above + path.rstrip("/"): path[:3] for path in walks}
    assert not found.strays


def test_a_folder_with_one_video_is_that_walk(tmp_path):
    found = discover(make(tmp_path, "ann/monday/v.mp4", "bob/monday/v.mp4"), tmp_path, people=True)
    assert subjects(found) == {"ann/monday": "ann", "bob/monday": "bob"}
    assert all(is_video(walk.content) for walk in found.walks)


def test_portraits_previews_and_the_sources_of_masks_are_no_walks(tmp_path):
    make(tmp_path, "intro.mp4", "ann/a.mp4", "ann/portrait.jpg", "ann/._a.mp4")
    make(tmp_path, "bob/a/", "bob/a/preview.mp4", "bob/a.mp4")
    found = discover(tmp_path, tmp_path, people=True)
    assert subjects(found) == {"ann/a.mp4": "ann", "bob/a": "bob"}
    assert [is_video(walk.content) for walk in found.walks] == [True, False]
    assert len(found.strays) == 1


def test_a_pattern_names_videos(tmp_path):
    found = discover(make(tmp_path, "ann_1.mp4", "bob_1.mp4"), tmp_path, "{subject}_{walk}.mp4")
    assert subjects(found) == {"ann_1.mp4": "ann", "bob_1.mp4": "bob"}


def test_an_archive_holds_videos(tmp_path):
    make(tmp_path / "tree", "people/ann/a.mp4", "people/bob/a.mp4")
    archive = Path(shutil.make_archive(str(tmp_path / "people"), "zip", tmp_path / "tree"))
    found = discover(archive, tmp_path / "scratch", people=True)
    assert list(subjects(found).values()) == ["ann", "bob"]
    assert all(walk.content.is_file() for walk in found.walks)


def test_casia_b_s_videos_have_labels_and_empty_scenes(tmp_path):
    make(tmp_path, "001-nm-01-090.avi", "001-bkgrd-090.avi", "001-cl-02-018.avi", "002-bg-01-090.avi")
    found = discover(tmp_path, tmp_path)
    assert (found.layout, found.strays) == ("CASIA-B", [])
    assert [(*walk.labels.values(), walk.background) for walk in found.walks] == [
        ("001", "cl-02", "018", None),
        ("001", "nm-01", "090", tmp_path / "001-bkgrd-090.avi"),
        ("002", "bg-01", "090", None),
    ]
    assert len(walks_of("ann", tmp_path, tmp_path).walks) == 3


def test_a_data_set_s_masks_and_its_videos_are_not_counted_twice(tmp_path):
    found = discover(make(tmp_path, "video/001-nm-01-090.avi", "masks/001/nm-01/090/"), tmp_path)
    assert subjects(found) == {"masks/001/nm-01/090": "001"}
    assert [path for path, _ in found.strays] == ["video/001-nm-01-090.avi"]


def test_a_manifest_and_a_walk_give_the_empty_scene(tmp_path):
    make(tmp_path, "a.mp4", "b.mp4")
    (tmp_path / "m.csv").write_text("path,subject,Background\na.mp4,ann,views\\door.png\nb.mp4,bob,\n")
    walks = discover(tmp_path / "m.csv", tmp_path).walks
    assert [walk.background for walk in walks] == [tmp_path / "views" / "door.png", None]
    assert walks[0].labels == {"subject": "ann"}
    given = [Walk(tmp_path / "a.mp4", "ann", background=tmp_path / "door.png")]
    for source in (source_in_memory(given), loose_walks(given)):
        assert source.walks[0].background == tmp_path / "door.png"


def test_a_background_that_is_no_file_stays_a_label(tmp_path):
    (tmp_path / "m.csv").write_text("path,subject,background\na,ann,grass\n")
    for walk in (discover(tmp_path / "m.csv", tmp_path).walks[0], Walk("a", "ann", background="grass")):
        assert (walk.labels["background"], walk.background) == ("grass", None)
