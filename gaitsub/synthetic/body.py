"""Flesh and everyday clothes on a skeleton. Radii are (forward, up, sideways)."""

import numpy as np

from gaitsub.synthetic.people import Person
from gaitsub.synthetic.skeleton import Skeleton
from gaitsub.synthetic.solids import Part, Solids, between

HEM = 0.012  # half the thickness of the ring that ends a garment
LONGEST_SKIRT = 0.4


def add_body(solids: Solids, person: Person, joints: Skeleton) -> None:
    _head(solids, person, joints)
    add_top(solids, person, joints, Part.TOP)
    seat = joints.pelvis + joints.pelvis_turn @ (-person.buttocks, 0.005, 0)
    pelvis = solids.blob(seat, (person.pelvis_depth, 0.07, person.pelvis_width), joints.pelvis_turn)
    solids.hull(Part.TROUSERS, pelvis)
    for side in range(2):
        _leg(solids, person, joints, side)
        hand = solids.blob(between(joints.wrists[side], joints.fingers[side], 0.6), (0.022, 0.032, 0.015))
        solids.hull(Part.SKIN, solids.blob(joints.wrists[side], 0.015), hand)
    if person.skirt_length > 0:
        length = min(0.15 + person.skirt_length, LONGEST_SKIRT)
        _skirt(solids, person, joints, Part.TROUSERS, pelvis, length, 0.01)


def add_top(solids: Solids, person: Person, joints: Skeleton, part: Part) -> None:
    """The trunk and arms in a shirt, jacket or coat, as the person's traits of clothing describe it."""
    turn = joints.chest_turn
    ease = max(person.top_ease, 0)
    drape = min(max(person.top_drape, 0), 1)

    yoke_centre = joints.neck + turn @ (-0.006 - 0.3 * person.hunch, -0.025, 0)
    yoke = solids.blob(yoke_centre, (0.04 + ease / 2, 0.032 + ease / 2, 0.045 + ease), turn)
    depth = person.chest_depth + ease + (person.bust + person.hunch) / 2
    width = person.chest_width + ease
    chest_centre = between(joints.waist, joints.neck, 0.42)
    chest_centre = chest_centre + (0.008 + (person.bust - person.hunch) / 2) * turn[..., 0]
    chest = solids.blob(chest_centre, (depth, 0.085, width), turn)

    waist_depth = person.waist_depth + ease
    waist_width = person.waist_width + ease
    waist_depth += drape * max((depth + person.pelvis_depth + ease) / 2 - waist_depth, 0)
    waist_width += drape * max((width + person.pelvis_width + ease) / 2 - waist_width, 0)
    belly = joints.waist + (1 - drape / 2) * person.belly * turn[..., 0]
    waist = solids.blob(belly, (waist_depth, 0.05, waist_width), joints.pelvis_turn)

    drop = person.hip_height - person.top_hem
    hem_ease = ease + person.hem_ease
    hem_centre = joints.pelvis + joints.pelvis_turn @ (-person.buttocks / 3, -min(drop, 0.06), 0)
    hem_radii = (person.pelvis_depth + hem_ease + 0.003, HEM, person.pelvis_width + hem_ease)
    hem = solids.blob(hem_centre, hem_radii, joints.pelvis_turn)
    solids.chain(part, chest, waist, hem)
    if drop > 0.08:
        _skirt(solids, person, joints, part, hem, drop, hem_ease)

    girth = person.arm_girth + max(0.6 * ease + person.sleeve_ease, 0)
    shoulders = [solids.blob(joints.shoulders[side], girth + 0.002) for side in range(2)]
    solids.hull(part, yoke, *shoulders, chest)
    for side, shoulder in enumerate(shoulders):
        elbow = solids.blob(joints.elbows[side], girth - 0.002)
        cuff = solids.blob(between(joints.elbows[side], joints.wrists[side], 0.9), 0.72 * girth)
        solids.chain(part, shoulder, elbow, cuff)

    if person.collar > 0:
        collar = person.neck_girth + person.collar
        collar_centre = joints.neck + turn @ (0.004 - person.collar / 2, 0.012, 0)
        solids.hull(part, yoke, solids.blob(collar_centre, (collar + 0.006, 0.02, collar), turn))


def _head(solids: Solids, person: Person, joints: Skeleton) -> None:
    turn = joints.head_turn
    depth = person.head_depth
    height = person.head_height
    width = person.head_width

    def blob(place: tuple[float, float, float], radii: float | tuple[float, float, float]) -> int:
        return solids.blob(joints.head + turn @ place, radii, turn)

    skull = blob((0, 0.2 * height, 0), (depth, 0.8 * height, width))
    chin = blob((person.jaw - 0.004, 0.026 - height, 0), (0.028, 0.026, 0.65 * width))
    solids.hull(Part.SKIN, skull, chin)
    nape = blob((-0.008, -0.5 * height, 0), person.neck_girth)
    solids.hull(Part.SKIN, nape, solids.blob(joints.neck, person.neck_girth + 0.002))

    volume = max(person.hair_volume, 0)
    hair_radii = (depth + volume, 0.65 * height + volume, width + volume)
    hair = [blob((person.hair_forward, 0.37 * height, 0), hair_radii)]
    if person.hair_length > 0:
        ends = joints.head - (0.022 + 0.25 * person.hair_length, 1.2 * person.hair_length, 0)
        hair.append(solids.blob(ends, (0.04, 0.025, width + volume)))
    solids.hull(Part.HAIR, *hair)
    if person.ponytail > 0:
        knot = joints.head + turn @ (-depth - 0.008, person.ponytail_height, 0)
        tip = knot - (0.012, 3 * person.ponytail, 0)
        solids.hull(Part.HAIR, solids.blob(knot, 0.021), solids.blob(tip, 0.013))


def _leg(solids: Solids, person: Person, joints: Skeleton, side: int) -> None:
    knee = joints.knees[side]
    ankle = joints.ankles[side]
    shin_turn = joints.shin_turns[side]
    ease = max(person.trouser_ease, 0)
    cuff = max(person.cuff_girth + ease / 2, 0.02)

    thigh = person.thigh_girth + ease / 2
    calf = person.calf_girth
    top = solids.blob(between(joints.hips[side], knee, 0.12), (1.1 * thigh, 1.2 * thigh, thigh))
    kneecap_radii = (person.knee_girth + 1.3 * ease, 0.035, person.knee_girth + 0.6 * ease)
    kneecap = solids.blob(knee - ease / 2 * shin_turn[..., 0], kneecap_radii, shin_turn)
    muscle = solids.blob(
        between(knee, ankle, 0.35) - 0.006 * shin_turn[..., 0], (calf, 0.05, calf), shin_turn
    )
    hem_centre = ankle + shin_turn @ (-0.003, -person.trouser_length, 0)
    hem = solids.blob(hem_centre, (cuff, 0.004, 0.85 * cuff), shin_turn)
    solids.hull(Part.TROUSERS, top, kneecap)
    solids.hull(Part.TROUSERS, kneecap, muscle, hem)
    solids.hull(Part.SKIN, muscle, solids.blob(ankle, 0.019))

    turn = joints.foot_turns[side]
    girth = person.shoe_girth
    heel = solids.blob(joints.heels[side] + turn @ (girth, 0.7 * girth, 0), (girth, 0.7 * girth, girth), turn)
    ball = solids.blob(
        joints.balls[side] + 0.75 * girth * turn[..., 1], (0.025, 0.75 * girth, 1.3 * girth), turn
    )
    toe = solids.blob(joints.toes[side] + turn @ (-0.012, 0.6 * girth, 0), (0.016, 0.55 * girth, girth), turn)
    solids.hull(Part.SHOES, solids.blob(ankle, girth + 0.002), heel, ball)
    solids.hull(Part.SHOES, ball, toe)


def _skirt(
    solids: Solids, person: Person, joints: Skeleton, part: Part, top: int, length: float, ease: float
) -> None:
    """Cloth that hangs `length` below the hips, and is pushed about by both thighs."""
    share = min(length / np.linalg.norm(joints.hips[0, 0] - joints.knees[0, 0]), 1)
    hems = between(joints.hips, joints.knees, 0.85 * share)
    hems[..., 1] = joints.pelvis[:, 1] - length
    radii = (person.pelvis_depth + ease - 0.005, HEM, 0.55 * person.pelvis_width + ease)
    solids.hull(part, top, *(solids.blob(hem, radii) for hem in hems))
