"""Film masks as a fixed camera would: in colour, before a textured scene, with shadows, noise and shake."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from gaitsub.synthetic.camera import Camera
from gaitsub.synthetic.people import Person
from gaitsub.synthetic.scene import FRAME_RATE, Scene
from gaitsub.synthetic.scenery import invent_colours, invent_scenery, mottling
from gaitsub.synthetic.skeleton import STRIDE
from gaitsub.synthetic.solids import Part

# Where a plain mask changes its clothes, in shares of its height from the top.
DRESS = ((0.05, Part.HAIR), (0.14, Part.SKIN), (0.52, Part.TOP), (0.95, Part.TROUSERS), (1.0, Part.SHOES))
WALL_BEHIND = 0.3  # the ground ends this share of a stature above the highest feet
SHADOW_SLANT = (0.5, 0.16)  # how far right and up the ground a shadow reaches, for each unit of height
FOLDS = 0.07  # the spread of the brightness of cloth
GAIN_SECONDS = 7  # the period of the camera's drift in gain
SHAKE_MEMORY = 0.8  # the share of its displacement that the camera keeps from frame to frame
NOISE_MARGIN = 64  # each frame's noise is cut from a field that is this much larger


class Actor(NamedTuple):
    """Someone in a clip.

    Attributes:
        frames: Whole camera frames (frames, height, width): boolean masks, or uint8 pictures of `Part`s.
        start: The frame of the clip in which the first of them is seen.
        clothes: The seed of their colours.
    """

    frames: np.ndarray
    start: int = 0
    clothes: int = 0


class Filming(NamedTuple):
    """The place and the camera.

    Attributes:
        place: The seed of the scenery.
        shadow: The share of the light that a shadow takes.
        noise: The spread of the sensor's noise, in levels of 255.
        drift: The share by which the gain swings either way.
        shake: The spread of the camera's displacement, in pixels.
        size: The height and width to which the actors' frames are scaled, if not their own.
        after: The number of empty frames at the end.
    """

    place: int = 0
    shadow: float = 0.35
    noise: float = 3
    drift: float = 0.06
    shake: float = 0.3
    size: tuple[int, int] | None = None
    after: int = 10


def walking_across(person: Person, camera: Camera, random: np.random.Generator) -> np.ndarray:
    """Pictures of parts in which the person enters at one side and leaves at the other.

    With a view of 90 they walk left, and with 270 right.
    """
    scene = Scene(person, camera)
    statures = camera.size[1] / camera.stature + 0.7
    return scene.parts(scene.passing(statures / (STRIDE * person.stride_gain), random.random()), random)


def film(actors: Sequence[Actor], filming: Filming, random: np.random.Generator) -> Iterator[np.ndarray]:
    """uint8 RGB pictures (height, width, 3). Later actors pass in front of earlier ones."""
    size = filming.size or actors[0].frames.shape[1:]
    height, width = size
    scenery = invent_scenery(size, height * _horizon(actors), np.random.default_rng(filming.place))
    colours = [invent_colours(np.random.default_rng(actor.clothes)) for actor in actors]
    folds = 1 + FOLDS * mottling(size, 50, random)
    noise = filming.noise * random.standard_normal((height + NOISE_MARGIN, width + NOISE_MARGIN, 3), "f")
    gain_phase = random.uniform(0, 2 * np.pi)
    displacement = np.zeros(2)

    for number in range(max(actor.start + len(actor.frames) for actor in actors) + filming.after):
        picture = scenery.copy()
        seen = [(_parts_at(actor, number, size), own) for actor, own in zip(actors, colours, strict=True)]
        for parts, _ in seen:
            _cast_shadow(picture, parts, filming.shadow)
        for parts, own in seen:
            _paint(picture, parts, own, folds)

        jolt = filming.shake * np.sqrt(1 - SHAKE_MEMORY**2) * random.standard_normal(2)
        displacement = SHAKE_MEMORY * displacement + jolt
        if filming.shake:
            shift = np.column_stack([np.eye(2), displacement])
            picture = cv2.warpAffine(picture, shift, (width, height), borderMode=cv2.BORDER_REFLECT)
        gain = 1 + filming.drift * np.sin(gain_phase + 2 * np.pi * number / (GAIN_SECONDS * FRAME_RATE))
        top, left = random.integers(NOISE_MARGIN, size=2)
        grain = noise[top : top + height, left : left + width]
        yield cv2.addWeighted(picture, gain, grain, 1, 0, dtype=cv2.CV_8U)


def true_mask(actors: Sequence[Actor], number: int, size: tuple[int, int]) -> np.ndarray:
    """Where the actors are in one frame of the clip, at any size, before the shake."""
    return np.any([_parts_at(actor, number, size) for actor in actors], axis=0)


def _horizon(actors: Sequence[Actor]) -> float:
    """As a share of the frame's height, such that everyone has their feet on the ground."""
    rows = np.concatenate([actor.frames.any(axis=2) for actor in actors])
    rows = rows[rows.any(axis=1)]
    if not len(rows):
        return 0.5
    feet = rows.shape[1] - rows[:, ::-1].argmax(axis=1)
    return float(np.quantile(feet - WALL_BEHIND * rows.sum(axis=1), 0.25) / rows.shape[1])


def _parts_at(actor: Actor, number: int, size: tuple[int, ...]) -> np.ndarray:
    if not 0 <= number - actor.start < len(actor.frames):
        return np.zeros(size, np.uint8)
    frame = actor.frames[number - actor.start]
    if frame.dtype != bool:
        return cv2.resize(frame, size[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    mask = (cv2.resize(frame * np.uint8(255), size[::-1]) > 127).astype(np.uint8)
    _, top, _, height = cv2.boundingRect(mask)
    ends, parts = zip(*DRESS, strict=True)
    by_row = np.searchsorted(ends[:-1], (np.arange(len(mask)) - top) / max(height, 1))
    return mask * np.array(parts, np.uint8)[by_row, None]


def _cast_shadow(picture: np.ndarray, parts: np.ndarray, depth: float) -> None:
    """The figure, laid on the ground from its feet."""
    left, top, width, height = cv2.boundingRect(parts)
    if not height or not depth:
        return
    right, up = SHADOW_SLANT
    feet = top + height - 1
    laying = np.array([[1, -right, right * feet], [0, up, (1 - up) * feet]])
    laid = cv2.warpAffine((parts > 0).astype(np.float32), laying, parts.shape[::-1])
    near = np.s_[top : feet + 1 + height // 10, max(0, left - height // 10) : left + width + height]
    picture[near] *= 1 - depth * cv2.GaussianBlur(laid[near], (0, 0), height / 100)[..., None]


def _paint(picture: np.ndarray, parts: np.ndarray, colours: np.ndarray, folds: np.ndarray) -> None:
    left, top, width, height = cv2.boundingRect(parts)
    if not height:
        return
    near = np.s_[max(0, top - 2) : top + height + 2, max(0, left - 2) : left + width + 2]
    own = parts[near]
    cloth = colours[own] * folds[: own.shape[0], : own.shape[1], None]  # the folds travel with the walker
    painted = np.where(own[..., None] > 0, cloth, picture[near])
    # The lens softens the outline. The scenery is soft already.
    soft = cv2.GaussianBlur(painted, (3, 3), 0.6)
    touched = cv2.dilate(own, np.ones((3, 3), np.uint8)) > 0
    picture[near][touched] = soft[touched]
