"""`segment`, `show` and `--annotate` on a clip in which two synthetic people cross."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import gaitsub as library
from gaitsub.pipeline.demo import check_synthetic_folder
from gaitsub.readers.video import open_clip
from gaitsub.report.outlines import COLOURS, Outlined, draw_outlines
from gaitsub.store.video import write_video
from gaitsub.synthetic.filming import Filming, film, true_mask
from gaitsub.video.colours import to_picture
from tests.tools import as_json, gaitsub, refused
from tests.videos import SIZE, actor, film_people


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    return film_people(tmp_path_factory.mktemp("clips") / "door.mp4", actor(1, 90), actor(2, 270))


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    film_people(folder / "people" / "Zoë" / "monday.mp4", actor(1, 90))
    film_people(folder / "people" / "Иван" / "monday.mp4", actor(2, 90))
    library.enroll(folder / "people", output=folder / "gallery.h5")
    return folder / "gallery.h5"


@pytest.fixture(scope="module")
def nobody(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "nobody.mp4"
    absent = actor(1, 90)._replace(frames=np.zeros((20, *SIZE), bool))
    write_video(path, film([absent], Filming(), np.random.default_rng(0)))
    return path


def overlap(path, who):
    found = np.asarray(Image.open(path)) > 0
    truth = true_mask([who], int(path.stem), SIZE)
    return (found & truth).sum() / (found | truth).sum()


def test_each_folder_of_masks_is_one_walker_and_serves_again(door, gallery):
    folders = [Path(line) for line in gaitsub("segment", door, "-o", "masks").stdout.splitlines()]
    assert sorted(folders) == sorted(Path("masks").iterdir())
    assert {folder.name.split("-")[1] for folder in folders} == {"1", "2"}
    answers = as_json("identify", gallery, *folders, "--closed-set")["walks"]
    for folder, answer in zip(folders, answers, strict=True):
        who = {"Zoë": actor(1, 90), "Иван": actor(2, 270)}[answer["subject"]]
        assert np.mean([overlap(path, who) for path in folder.iterdir()]) > 0.75
    assert library.enroll(folders[0], subject="cleo").people == {"cleo": 1}


def test_masks_replace_only_earlier_masks(door, gallery, nobody):
    library.segment(door, "masks")
    before = sorted(Path("masks").rglob("*"))
    assert "nobody walks" in refused("segment", nobody, "-o", "masks")
    assert "holds the input" in refused("segment", shutil.copy(door, "door.mp4"), "-o", ".")
    for foreign in (Path("masks/notes.txt"), before[0] / "mine.png"):
        Image.new("L", (9, 9)).save(foreign, "PNG")
        assert foreign.name in refused("segment", door, "-o", "masks")
        foreign.unlink()
    alone = library.segment(gallery.parent / "people" / "Zoë" / "monday.mp4", "masks")
    assert alone == list(Path("masks").iterdir()) == [Path("masks/walker-1-pass-1")]


def test_a_video_is_drawn_even_with_no_walker(door, nobody):
    gaitsub("show", door, "-o", "frames.svg")
    assert "Walker 2 from" in Path("frames.svg").read_text("utf-8")
    library.show(nobody, "frames.svg")
    assert "nobody walks" in Path("frames.svg").read_text("utf-8")


def test_the_annotated_video_has_every_frame_and_each_walker_s_colour(door, gallery):
    arguments = ("identify", gallery, door, "--closed-set")
    answers = as_json(*arguments, "--annotate", "seen.mp4")
    assert answers == as_json(*arguments)
    seen = open_clip(Path("seen.mp4"))
    frames = list(seen.frames())
    assert [frame.time for frame in frames] == [frame.time for frame in open_clip(door).frames()]
    for walker in answers["walks"][0]["walkers"]:
        number = walker["frames"][0] + 3
        picture = to_picture(frames[number].pixels, seen.luma).astype(int)
        _, coloured = np.nonzero(np.abs(picture - COLOURS[walker["walker"]]).max(axis=2) < 45)
        who = {"Zoë": actor(1, 90), "Иван": actor(2, 270)}[walker["subject"]]
        _, true_columns = np.nonzero(true_mask([who], number, SIZE))
        assert abs(np.median(coloured) - true_columns.mean()) < 15
    gaitsub(*arguments, "--annotate", "seen.mp4")
    assert "also an input" in refused("identify", gallery, "seen.mp4", "--annotate", "seen.mp4")


def test_an_annotation_never_replaces_a_user_s_video(door, gallery):
    shutil.copy(door, "mine.mp4")
    assert "not an annotated video" in refused("identify", gallery, door, "--annotate", "mine.mp4")
    assert ".mp4" in refused("identify", gallery, door, "--annotate", "seen.avi", status=2)
    assert "exactly one" in refused("identify", gallery, door, "mine.mp4", "--annotate", "a.mp4", status=2)
    assert Path("mine.mp4").read_bytes() == door.read_bytes()


def test_names_in_other_scripts_and_of_any_length_are_drawn():
    mask = np.zeros((30, 40), bool)
    mask[:20, :8] = True
    drawn = set()
    for name in ("Иван", "Олег", "Ηλία", "שרהי", "long\n" * 50):
        picture = np.zeros((120, 160, 3), np.uint8)
        draw_outlines(picture, [Outlined(mask, 1, name)])
        drawn.add(picture.tobytes())
    assert len(drawn) == 5


def test_the_demo_names_both_people_and_spares_other_files():
    (answer,) = as_json("demo", "--video", "-j", "1")["walks"]
    assert sorted(walker["subject"] for walker in answer["walkers"]) == ["ann", "bob"]
    assert open_clip(Path("demo/video/seen.mp4")).size == open_clip(Path("demo/video/door.mp4")).size
    check_synthetic_folder(Path("demo/video"))  # so it can be run again
    Path("demo/video/mine.mp4").write_text("mine")
    assert "mine.mp4" in refused("demo", "--video")
