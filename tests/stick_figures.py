"""Flat synthetic walkers for the tests. The files in tests/released rest on these very frames.

Lengths are shares of the walker's height. x points forward, y up and z to the walker's side.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

FRAME_SIZE = (144, 288)
STATURE = 108  # pixels

# Each trait's mean and its deviation between people. Angles are radians and the period is frames.
BUILD = {
    "leg": (0.50, 0.018),
    "thigh_share": (0.50, 0.025),
    "arm": (0.36, 0.018),
    "head": (0.062, 0.005),
    "neck_forward": (0.012, 0.010),
    "shoulders": (0.095, 0.010),
    "foot": (0.095, 0.008),
}
GIRTH = {"chest": (0.068, 0.008), "waist": (0.062, 0.009), "thigh": (0.044, 0.005), "calf": (0.028, 0.004)}
GAIT = {
    "period": (26, 1.8),
    "hip_swing": (0.40, 0.04),
    "knee_bend": (0.95, 0.13),
    "arm_swing": (0.32, 0.11),
    "elbow_bend": (0.30, 0.12),
    "lean": (0.04, 0.035),
}

Body = dict[str, float]
Limb = tuple[np.ndarray, np.ndarray, float, float]  # the two ends (frames, 3) and their radii


class Conditions(NamedTuple):
    """The covariates of the USF data."""

    surface: str = "G"  # grass hides the feet; concrete (C) shows a shadow
    shoe: str = "A"
    camera: str = "R"
    briefcase: bool = False
    visit: int = 1


def _body(seed: int, subject: int, conditions: Conditions, walk: np.random.Generator) -> Body:
    """A subject's traits, moved by each covariate in a way of their own, and a little by the walk."""
    traits = BUILD | GIRTH | GAIT
    means, deviations = np.array(list(traits.values())).T
    girth, gait = (np.isin(list(traits), list(group)) for group in (GIRTH, GAIT))
    own, shoe, surface, visit = (
        np.random.default_rng([seed, subject]).normal(size=(4, len(traits))).clip(-2.2, 2.2)
    )
    own += 0.12 * gait * walk.normal(size=len(traits))
    own += (conditions.shoe != "A") * 0.25 * gait * shoe + (conditions.surface != "G") * 0.45 * gait * surface
    own += (conditions.visit != 1) * (0.9 * girth + 0.5 * gait) * visit  # other clothes, months later
    return dict(zip(traits, means + deviations * own, strict=True))


def _along(angle: np.ndarray | float, length: float) -> np.ndarray:
    """A segment that hangs down, swung forward by `angle`."""
    return length * np.stack(np.broadcast_arrays(np.sin(angle), -np.cos(angle), 0), -1)


def _limbs(body: Body, conditions: Conditions, phase: np.ndarray) -> list[Limb]:
    hips = np.zeros((len(phase), 3))
    neck = hips - _along(-body["lean"], 0.97 - body["leg"] - 2 * body["head"])
    head = neck + np.array([body["neck_forward"], body["head"] + 0.015, 0])
    chest = hips + 0.8 * (neck - hips)
    limbs = [(hips, chest, body["waist"], body["chest"]), (chest, head, 0.028, 0.025)]
    limbs.append((head, head, body["head"], body["head"]))
    for side in (1, -1):
        turn = phase + (side < 0) * np.pi
        thigh = 0.08 + body["hip_swing"] * np.sin(turn)
        shin = thigh - 0.1 - body["knee_bend"] * np.maximum(0, np.cos(turn + 0.6)) ** 2
        hip = hips + np.array([0, 0, 0.045 * side])
        knee = hip + _along(thigh, body["leg"] * body["thigh_share"])
        ankle = knee + _along(shin, body["leg"] * (1 - body["thigh_share"]) - 0.02)
        sole = 0.016 if conditions.shoe == "A" else 0.023
        limbs += [(hip, knee, body["thigh"], 1.1 * body["calf"]), (knee, ankle, body["calf"], 0.02)]
        limbs.append((ankle, ankle + _along(0.7 * shin + np.pi / 2, body["foot"] - sole), sole + 0.004, sole))

        carrying = conditions.briefcase and side > 0
        swing = -body["arm_swing"] * np.sin(turn) * (0.15 if carrying else 1)
        shoulder = chest + np.array([0, 0.02, body["shoulders"] * side])
        elbow = shoulder + _along(swing, 0.48 * body["arm"])
        hand = elbow + _along(swing + (not carrying) * abs(body["elbow_bend"]), 0.52 * body["arm"])
        limbs += [(shoulder, elbow, 0.028, 0.022), (elbow, hand, 0.022, 0.017)]
        for drop in (0.05, 0.09, 0.13) if carrying else ():
            limbs.append((hand - np.array([0.08, drop, 0]), hand + np.array([0.08, -drop, 0]), 0.03, 0.03))
    return limbs


def synthetic_walk(
    seed: int, subject: int, conditions: Conditions, take: int = 0, cycles: float = 2.6
) -> Iterator[Image.Image]:
    """One-bit camera frames of a walk from right to left. The same arguments give the same frames."""
    walk = np.random.default_rng([seed, subject, take, *repr(tuple(conditions)).encode()])
    body = _body(seed, subject, conditions, walk)
    time = np.arange(int(cycles * body["period"])) / body["period"]
    limbs = _limbs(body, conditions, 2 * np.pi * (time + walk.random()))
    ends = np.array([limb[:2] for limb in limbs]).transpose(2, 0, 1, 3)  # (frames, limbs, 2, 3)
    radii = STATURE * np.array([limb[2:] for limb in limbs])

    yaw, ground = (0.1 if conditions.camera == "R" else 0.45), FRAME_SIZE[0] - 14
    travel = (time - time.mean()) * min(0.7, 1.8 / cycles)
    x = FRAME_SIZE[1] / 2 - STATURE * (
        np.cos(yaw) * (ends[..., 0] + travel[:, None, None]) + np.sin(yaw) * ends[..., 2]
    )
    y = -STATURE * ends[..., 1]
    y += ground - (y + radii).max((1, 2), keepdims=True)
    points = np.stack([x, y], -1) + walk.normal(0, 0.35, (*x.shape, 2))  # segmentation is never steady
    for frame in points:
        image = Image.new("1", FRAME_SIZE[::-1])
        canvas = ImageDraw.Draw(image)
        _draw_limbs(canvas, frame, radii)
        _draw_surroundings(canvas, frame[0, 0, 0], ground, conditions.surface, walk)
        yield image


def _draw_limbs(canvas: ImageDraw.ImageDraw, ends: np.ndarray, radii: np.ndarray) -> None:
    along = ends[:, 1] - ends[:, 0]
    normal = along[:, ::-1] * [1, -1] / np.maximum(np.hypot(*along.T), 1e-6)[:, None]
    offsets = normal[:, None] * radii[..., None]
    for corners in np.concatenate([ends + offsets, (ends - offsets)[:, ::-1]], 1).reshape(-1, 8).tolist():
        canvas.polygon(corners, 1)
    for box in np.concatenate([ends - radii[..., None], ends + radii[..., None]], 2).reshape(-1, 4).tolist():
        canvas.ellipse(box, 1)


def _draw_surroundings(
    canvas: ImageDraw.ImageDraw, x: float, ground: int, surface: str, walk: np.random.Generator
) -> None:
    if surface == "G":
        canvas.rectangle((0, ground - int(walk.integers(1, 4)), FRAME_SIZE[1], FRAME_SIZE[0]), 0)
    else:
        canvas.ellipse(
            (x - walk.uniform(4, 12), ground - 2, x + walk.uniform(12, 30), ground + walk.uniform(1, 4)), 1
        )
    for left, top, size in walk.uniform([x - 14, ground - STATURE, 0], [x + 14, ground, 3.5], (4, 3)):
        canvas.ellipse((left, top, left + size, top + size), 0)  # holes
    canvas.point(walk.uniform(0, FRAME_SIZE[::-1], (3, 2)).ravel().tolist(), 1)  # specks
