"""The synthetic inputs of scale.py. Each function writes one, for so many people."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from long_videos import repeat
from PIL import Image

from gaitsub.methods.stages.warps import offsets, reshape_body, sample_columns
from gaitsub.runtime.workers import process_map
from gaitsub.silhouettes.templates import grey_levels
from gaitsub.silhouettes.walk import process_walk
from gaitsub.store.video import write_video
from gaitsub.synthetic.camera import Camera
from gaitsub.synthetic.filming import Actor, Filming, film, walking_across
from gaitsub.synthetic.people import invent_person
from gaitsub.synthetic.usf import Conditions, usf_walk
from gaitsub.walks.packing import unpack

OU_MVLP_VIEWS = [*range(0, 91, 15), *range(180, 271, 15)]
AVERAGE_SIZE = (128, 88)
BODIES = 40  # that are drawn; the other people are reshaped from them
PHYSIQUE_TRAITS = 8  # that `reshape_body` takes
DOOR_CAMERA = Camera(stature=150, size=(270, 480), distance=6)
EMPTY_FRAMES = 10  # before the walker enters
PEOPLE_A_PASS = 24  # the video grows in step with the other inputs


@cache
def _average(body: int, take: int) -> np.ndarray:
    frames = usf_walk(0, body, Conditions(shoe="AB"[take]))
    walk = process_walk([frames], np.arange(len(frames)), AVERAGE_SIZE, None)
    return unpack(walk.rows, AVERAGE_SIZE)[0]


def _write_subject(root: Path, views: Sequence[int], subject: int) -> None:
    """One of a few walkers, reshaped into a person of their own. A view only narrows the picture."""
    physique = np.random.default_rng(subject).standard_normal((1, PHYSIQUE_TRAITS), np.float32)
    for take in (0, 1):
        person = reshape_body(_average(subject % BODIES, take)[None, None], physique)
        for view in views:
            narrowing = 1 + abs(view - 90) / 400
            seen = sample_columns(person, offsets(person) * narrowing * np.ones_like(person))
            folder = root / f"Silhouette_{view:03d}-{take:02d}/{subject:05d}"
            folder.mkdir(parents=True)
            Image.fromarray(grey_levels(seen[0, 0])).save(folder / "average.png", compress_level=1)


def averages(root: Path, people: int, views: Sequence[int] = OU_MVLP_VIEWS) -> None:
    """Two of each person in each view, in OU-MVLP's layout."""
    list(process_map(partial(_write_subject, root, views), range(1, people + 1)))


def first_hundred(protocol: Path, people: int) -> None:
    protocol.write_text('gallery = { subject = "1..100" }', "utf-8")


def one_walk(folder: Path, people: int) -> None:
    folder.mkdir()
    for number, frame in enumerate(usf_walk(0, 1, Conditions(camera="L"))):
        Image.fromarray(frame).save(folder / f"{number}.png")


def door_video(video: Path, people: int) -> None:
    """One walker passes again and again."""
    random = np.random.default_rng(0)
    walker = Actor(walking_across(invent_person(random), DOOR_CAMERA, random), EMPTY_FRAMES)
    one_pass = video.with_stem("pass")
    write_video(one_pass, film([walker], Filming(shake=0), random))
    repeat(one_pass, video, max(1, people // PEOPLE_A_PASS))
