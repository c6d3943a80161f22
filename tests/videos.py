"""Small videos in the forms that cameras write, and clips of synthetic walkers."""

from fractions import Fraction
from functools import cache

import av
import numpy as np
from av.video.reformatter import ColorRange

from gaitsub.store.video import write_video
from gaitsub.synthetic.camera import Camera
from gaitsub.synthetic.filming import Actor, Filming, film, walking_across
from gaitsub.synthetic.people import invent_person

SIZE = (128, 320)
PATCHES = np.array(
    [[(230, 30, 30), (30, 200, 30), (40, 40, 220)], [(0, 0, 0), (128, 128, 128), (255, 255, 255)]]
)


def chart(height=64, width=96):
    """Six patches of colour, which tell all eight turns apart."""
    return PATCHES.repeat(height // 2, 0).repeat(width // 3, 1).astype(np.uint8)


def patches_of(picture):
    height, width = picture.shape[:2]
    return picture[height // 4 :: height // 2, width // 6 :: width // 3].astype(int)


def encode(path, pictures, codec="libx264", pixels="yuv420p", *, times=None, prepare=None, **given):
    """`times` are in milliseconds, and `prepare` is given the stream."""
    path.parent.mkdir(parents=True, exist_ok=True)
    levels = ColorRange.JPEG if given.get("full_range") else ColorRange.MPEG
    with av.open(str(path), "w", container_options=given.get("container", {})) as container:
        stream = container.add_stream(codec, 25, given.get("options", {}))
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        stream.codec_context.pix_fmt = pixels
        stream.codec_context.color_range = levels
        if "space" in given:
            stream.codec_context.colorspace = given["space"]
        if times is not None:
            stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        if prepare:
            prepare(stream)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame = frame.reformat(format=pixels, dst_color_range=levels, dst_colorspace=given.get("space"))
            frame.pts = number if times is None else times[number]
            frame.time_base = Fraction(1, 25 if times is None else 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


@cache
def actor(subject, view):
    person = invent_person(np.random.default_rng(subject))
    frames = walking_across(person, Camera(view, stature=80, size=SIZE), np.random.default_rng(view))
    return Actor(frames, start=5, clothes=subject)


def film_people(path, *actors):
    write_video(path, film(actors, Filming(), np.random.default_rng(0)))
    return path
