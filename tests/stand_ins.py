"""Tiny synthetic data under the names that the manual's examples use.

To add one, write a function that makes it at `path`, and list its names in `@stands_for`. It may call
`made(name)` for the path of another stand-in.
"""

import json
import shutil
from itertools import islice, product

import numpy as np
from PIL import Image
from scipy.io import savemat

import gaitsub
from gaitsub.readers.video import open_clip
from gaitsub.store.video import write_video
from gaitsub.video.colours import to_picture
from tests.tools import walk, write_tree, write_walk
from tests.videos import actor, film_people

STAND_INS = {}
PEOPLE = ("ann", "bob", "dan", "eve")


def stands_for(*names):
    def register(make):
        STAND_INS.update(dict.fromkeys(names, make))
        return make

    return register


def walks_of_people(takes):
    return [(name, take, walk(subject, take)) for subject, name in enumerate(PEOPLE, 1) for take in takes]


@stands_for("casia-b", "data/casia-b", "DATA", "masks")
def casia_b(path, made):
    write_tree(path)


@stands_for("casia-a", "data/casia-a")
def casia_a(path, made):
    for name, take, frames in walks_of_people(range(3)):
        write_walk(path / name.replace("ann", "fyc") / f"00_{take + 1}", frames)


@stands_for("usf", "data/usf-v1.7")
def usf(path, made):
    path.mkdir()
    samples = gaitsub.preprocess(made("casia-b"), size="32x22", frames=10)
    for name, condition in {"Gal": "nm-01", "PrbA": "nm-02", "PrbB": "nm-05"}.items():
        part = samples.select(condition=condition)
        arrays = {"fea3D": np.moveaxis(part.array(), 0, -1), "gnd": part.subjects.astype(float)}
        savemat(path / f"{name}.mat", arrays)


@stands_for("geis")
def averages(path, made):
    samples = gaitsub.preprocess(made("casia-b"), kind="average")
    for number, (subject, condition) in enumerate(
        zip(samples.subjects, samples.labels["condition"], strict=True)
    ):
        folder = path / ("gallery" if condition == "nm-01" else "probe")
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.uint8(255 * samples[number])).save(folder / f"{subject}_{number}.png")


def gait3d_walks():
    for subject, take in product((1, 2, 3, 4), (0, 1)):
        yield f"{subject:04d}", "camid0_videoid1", f"seq{take}", walk(subject, take)


@stands_for("Gait3D")
def gait3d(path, made):
    for *labels, frames in gait3d_walks():
        write_walk(path.joinpath("2D_Silhouettes", *labels), frames)


@stands_for("Gait3D.json")
def gait3d_partition(path, made):
    probes = ["0003-camid0_videoid1-seq0", "0004-camid0_videoid1-seq0"]
    path.write_text(json.dumps({"TRAIN_SET": [1, 2], "TEST_SET": [3, 4], "PROBE_SET": probes}))


@stands_for("gait3d.npz")
def gait3d_embeddings(path, made):
    subject, condition, view, walks = zip(*gait3d_walks(), strict=True)
    features = [frames.mean(axis=(0, 2)) for frames in walks]
    with path.open("wb") as file:
        np.savez(file, features=features, subject=subject, condition=condition, view=view)


@stands_for("grew.npz")
def grew_embeddings(path, made):
    labels = {"subject": [1, 1, 2, 2, "probe"], "condition": [1, 2, 1, 2, 3], "view": list("abcde")}
    with path.open("wb") as file:
        np.savez(file, features=np.arange(5.0)[:, None], **labels)


@stands_for("people")
def people(path, made):
    for name, take, frames in walks_of_people(range(2)):
        write_walk(path / name / f"walk-{take + 1}", frames)


@stands_for("team")
def filmed_people(path, made):
    for subject, name in enumerate(PEOPLE[:2], 1):
        film_people(path / name / "monday.mp4", actor(subject, 90))


@stands_for("door.mp4")
def two_who_cross(path, made):
    film_people(path, actor(1, 90), actor(2, 270))


@stands_for("empty.mp4")
def empty_scene(path, made):
    """The scene of door.mp4, before anybody enters."""
    clip = open_clip(made("door.mp4"))
    write_video(path, [to_picture(frame.pixels, clip.luma) for frame in islice(clip.frames(), 5)])


@stands_for("strangers")
def other_people(path, made):
    for subject in range(21, 31):
        write_walk(path / f"person-{subject}" / "walk-1", walk(subject))


@stands_for("monday")
def later_walks(path, made):
    for subject in (1, 2):
        write_walk(path / f"walk-{subject}", walk(subject, 2))


@stands_for("new-walks")
def walks_of_a_newcomer(path, made):
    write_walk(path / "walk-1", walk(len(PEOPLE) + 1))


@stands_for("mine.toml")
def protocol(path, made):
    path.write_text('gallery = { condition = "nm-01" }\nprobes.later = { condition = "nm-05" }\n')


@stands_for("mine.py")
def method(path, made):
    path.write_text(
        "from gaitsub import Method\n"
        "class MyMethod(Method):\n"
        "    def project(self, block):\n"
        "        return block.mean(axis=2)\n"
    )


@stands_for("out")
def finished_run(path, made):
    gaitsub.run(made("casia-a"), "lda", output=path, size="16x12", frames=4)


@stands_for("samples.h5", "model.h5", "features.h5")
def artifact(path, made):
    shutil.copyfile(made("out") / path.name, path)


@stands_for("mine.npz", "theirs.npz")
def outside_features(path, made):
    walks = gaitsub.load(made("samples.h5")).walks
    with path.open("wb") as file:
        np.savez(file, features=np.random.default_rng(0).random((len(walks), 8)), **walks.labels)


@stands_for("gallery.h5")
def gallery(path, made):
    gaitsub.enroll(made("people"), made("model.h5"), output=path)


@stands_for("data/videos/kth")
def kth(path, made):
    for name in PEOPLE[:2]:
        (path / name).mkdir(parents=True)
        shutil.copyfile(made("team") / name / "monday.mp4", path / name / "d1.mp4")
