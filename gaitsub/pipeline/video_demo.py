"""Film synthetic walkers, enrol them, and name two who cross in a new clip."""

import logging
from functools import partial
from pathlib import Path

import numpy as np

from gaitsub.data.answers import Answers
from gaitsub.pipeline.demo import check_synthetic_folder, replace_folder, write_marker
from gaitsub.pipeline.enroll import enroll
from gaitsub.readers.source import SYNTHETIC_MARKER
from gaitsub.runtime.progress import progress
from gaitsub.runtime.workers import process_map
from gaitsub.store.atomic import scratch
from gaitsub.store.video import write_video
from gaitsub.synthetic.camera import Camera
from gaitsub.synthetic.filming import Actor, Filming, film, walking_across
from gaitsub.synthetic.people import invent_person, on_another_walk

log = logging.getLogger(__name__)

PEOPLE = ("ann", "bob", "cai", "dee")
DAYS = {"monday": 90, "tuesday": 270}  # each with its view, so that people are enrolled walking both ways
CROSSING = ("bob", "ann")  # the second passes in front
CAMERA = Camera(stature=150, size=(270, 560), distance=6)
NEARER = 1.12  # the size of the walker in front
FIRST_FRAME = 10
DOOR = "door.mp4"
GALLERY = "gallery.h5"
SEEN = "seen.mp4"
STREAM = 13  # keeps these people apart from those of the same seed on whom the built-in model was trained


def video_demo(folder: Path, seed: int = 0) -> Answers:
    """Everything is written in `folder`/video, which replaces an earlier demo's."""
    videos = folder / "video"
    check_synthetic_folder(videos)
    walks = [f"{name}/{day}.mp4" for name in PEOPLE for day in DAYS]
    clips = [DOOR, *(f"people/{walk}" for walk in walks)]
    with scratch(videos) as staging:
        new = staging / "video"
        for name in PEOPLE:
            (new / "people" / name).mkdir(parents=True)
        list(progress(process_map(partial(_film_clip, new.absolute(), seed), clips), len(clips), "clips"))
        write_marker(new / "people", seed, walks)
        write_marker(new, seed, [*clips, f"people/{SYNTHETIC_MARKER}", GALLERY, f".{GALLERY}.lock", SEEN])
        replace_folder(videos, new)
    log.info("filmed %d synthetic people, and %s crossing in %s", len(PEOPLE), " and ".join(CROSSING), DOOR)

    gallery = enroll(videos / "people", output=videos / GALLERY)
    return gallery.identify([videos / DOOR], annotate=videos / SEEN)


def _film_clip(folder: Path, seed: int, clip: str) -> None:
    """Each day has its own place and colours of clothes, so only build and gait can tell people apart."""
    random = np.random.default_rng([STREAM, seed, *clip.encode()])
    if clip == DOOR:
        near = CAMERA._replace(view=270, stature=NEARER * CAMERA.stature)
        cast = list(zip(CROSSING, (CAMERA, near), strict=True))
    else:
        cast = [(Path(clip).parent.name, CAMERA._replace(view=DAYS[Path(clip).stem]))]
    actors = []
    for name, camera in cast:
        person = invent_person(np.random.default_rng([STREAM, seed, PEOPLE.index(name)]))
        frames = walking_across(on_another_walk(person, random), camera, random)
        actors.append(Actor(frames, FIRST_FRAME, clothes=int(random.integers(1 << 30))))
    place = [Path(DOOR).stem, *DAYS].index(Path(clip).stem)
    write_video(folder / clip, film(actors, Filming(place), random))
