"""Where each joint is through a walk. The walker stays over the origin, as on a treadmill."""

from typing import NamedTuple

import numpy as np

from gaitsub.synthetic.people import CURVE_POINTS, Person
from gaitsub.synthetic.solids import pitch, roll, yaw

LEFT = -1
RIGHT = 1
SIDES = np.array([[LEFT], [RIGHT]])

# Normal walking, at each tenth of the cycle from the heel's strike.
NORMAL_CURVES = np.array(
    [
        [22, 20, 11, 1, -9, -16, -9, 9, 22, 25],  # the thigh, forward of the vertical
        [4, 15, 15, 9, 6, 13, 42, 64, 53, 17],  # the knee's bend
        [-2, -6, 3, 7, 11, 9, -14, -14, -4, -1],  # the ankle, toes up
    ]
)
# How much of the weight a leg bears through its cycle.
STANCE_PHASES = (0, 0.55, 0.68, 0.88)
STANCE_WEIGHTS = (1, 1, 0, 0)

ANKLE_HEIGHT = 0.042
HEEL_SHARE = 0.22  # of the foot, behind the ankle
BALL_SHARE = 0.52  # of the foot, from the ankle to where the toes bend
HIP_SHARE = 0.5  # of the pelvis's width, out to the joint
WAIST_SHARE = 0.33  # of the trunk, above the hips
UPPER_ARM_SHARE = 0.55
STRIDE = 0.8  # the length of two steps, at a gain of 1
CARRYING_SWING = 0.3  # of the usual swing, in an arm that holds a bag
LEAST_SWING = 2  # of an arm
ELBOW_LAG = 0.3  # radians of the cycle, behind the shoulder
STRIDE_VARIATION = 0.025  # between the strides of one walk


class Skeleton(NamedTuple):
    """Joints are (frames, 3) and turns (frames, 3, 3). Those of limbs have a first axis: left, right."""

    pelvis: np.ndarray
    waist: np.ndarray
    neck: np.ndarray
    head: np.ndarray
    hips: np.ndarray
    knees: np.ndarray
    ankles: np.ndarray
    heels: np.ndarray
    balls: np.ndarray
    toes: np.ndarray
    shoulders: np.ndarray
    elbows: np.ndarray
    wrists: np.ndarray
    fingers: np.ndarray
    pelvis_turn: np.ndarray
    chest_turn: np.ndarray
    head_turn: np.ndarray
    shin_turns: np.ndarray
    foot_turns: np.ndarray


class Arms(NamedTuple):
    """What the left and the right arm do: the share of their usual swing, and more bend at the elbow."""

    swings: tuple[float, float] = (1, 1)
    bends: tuple[float, float] = (0, 0)

    @classmethod
    def holding(cls, side: int, bend: float) -> "Arms":
        if side == LEFT:
            return cls((CARRYING_SWING, 1), (bend, 0))
        return cls((1, CARRYING_SWING), (0, bend))


def pose(person: Person, cycles: np.ndarray, arms: Arms, random: np.random.Generator) -> Skeleton:
    """At the times `cycles` (frames,), counted in cycles from a strike of the left heel."""
    phases = cycles + np.array([[0], [0.5]])  # of the left leg and the right
    ahead = np.cos(2 * np.pi * cycles)  # 1 when the left leg leads
    standing = np.sin(2 * np.pi * cycles)  # 1 when the left leg bears the weight
    vigour = 1 + STRIDE_VARIATION * _wander(cycles, random)

    pelvis_turn = yaw(-person.pelvis_turn * ahead)
    pelvis = np.zeros((len(cycles), 3))
    pelvis[:, 2] = -person.sway * standing
    dropped = pelvis_turn @ roll(person.pelvis_drop * np.sin(2 * np.pi * (cycles + 0.1)))
    hips = pelvis + SIDES[..., None] * HIP_SHARE * person.pelvis_width * dropped[..., 2]
    legs = _legs(person, hips, phases, vigour)

    _stand(pelvis, hips, legs, phases)

    trunk = 1 - person.hip_height - 2 * person.head_height - 0.5 * person.neck_length
    lean = person.lean + person.nodding * np.cos(4 * np.pi * (cycles - 0.1))
    tilt = roll(person.trunk_tilt - person.trunk_roll * standing)
    chest_turn = tilt @ pitch(-lean - person.stoop) @ yaw(person.trunk_turn * ahead)
    waist = pelvis + WAIST_SHARE * trunk * (tilt @ pitch(-lean))[..., 1]
    neck = waist + (1 - WAIST_SHARE) * trunk * chest_turn[..., 1] - 0.012 * chest_turn[..., 0]

    looking = person.head_down + 2 * _wander(cycles, random)
    head_turn = roll(person.head_tilt) @ yaw(person.head_turn) @ pitch(-looking)
    skull = neck + (0.5 * person.neck_length + 0.035) * pitch(-person.neck_forward)[:, 1]
    head = skull + head_turn @ (0.004, person.head_height - 0.032, 0)

    shoulders = neck + chest_turn @ (person.shoulders_forward, -person.shoulder_slope - 0.012, 0)
    shoulders = shoulders + SIDES[..., None] * person.shoulder_width * chest_turn[..., 2]
    return Skeleton(
        pelvis=pelvis,
        waist=waist,
        neck=neck,
        head=head,
        hips=hips,
        shoulders=shoulders,
        pelvis_turn=pelvis_turn,
        chest_turn=chest_turn,
        head_turn=head_turn,
        **legs,
        **_arms(person, shoulders, phases, vigour**3, arms),
    )


def _stand(pelvis: np.ndarray, hips: np.ndarray, legs: dict[str, np.ndarray], phases: np.ndarray) -> None:
    """Move the joints up or down, so that each foot is on the ground all through its stance.

    Curves with a personal style do not quite agree on the pelvis's height, so the legs give a little.
    """
    needs = -np.minimum(legs["heels"][..., 1], legs["balls"][..., 1])
    bearing = np.interp(phases, STANCE_PHASES, STANCE_WEIGHTS, period=1)
    rise = (bearing * needs).sum(axis=0) / bearing.sum(axis=0)
    foot_rises = np.maximum(rise + bearing * (needs - rise), needs)
    pelvis[:, 1] += rise
    hips[..., 1] += rise
    legs["knees"][..., 1] += (rise + foot_rises) / 2
    for name in ("ankles", "heels", "balls", "toes"):
        legs[name][..., 1] += foot_rises


def _legs(person: Person, hips: np.ndarray, phases: np.ndarray, vigour: np.ndarray) -> dict[str, np.ndarray]:
    thigh, knee, ankle = _interpolate(NORMAL_CURVES + person.style, phases)
    gain = vigour * (person.stride_gain + SIDES * person.stride_uneven)
    middle = NORMAL_CURVES[0].mean()
    thigh = middle + gain * (thigh - middle) + person.thigh_forward + person.crouch / 2
    shin = thigh - np.maximum(person.knee_gain * knee + person.crouch, -2)
    foot = shin + person.ankle_gain * ankle + person.toes_up + person.crouch / 2

    leg = person.hip_height - ANKLE_HEIGHT
    shin_turns = pitch(shin)
    knees = hips - person.thigh_share * leg * pitch(thigh)[..., 1]
    ankles = knees - (1 - person.thigh_share) * leg * shin_turns[..., 1]
    swinging = np.maximum(np.cos(2 * np.pi * (phases - 0.75)), 0)
    ankles[..., 2] = SIDES * (person.step_width + person.swing_out * swinging)
    knees[..., 2] = (hips[..., 2] + ankles[..., 2]) / 2 + SIDES * (person.bow_legs + 0.003)

    out = yaw(-SIDES * person.toes_out)
    foot_turns = out @ pitch(foot)
    length = person.foot_length
    heels = ankles + foot_turns @ (-HEEL_SHARE * length, -ANKLE_HEIGHT, 0)
    balls = ankles + foot_turns @ (BALL_SHARE * length, -ANKLE_HEIGHT - max(person.heel, 0), 0)
    # The toes stay flat on the ground while the heel rises.
    pushing = np.maximum(np.cos(2 * np.pi * (phases - 0.5)), 0) ** 2
    toes = balls + (1 - HEEL_SHARE - BALL_SHARE) * length * (out @ pitch(foot * (1 - pushing)))[..., 0]
    return {
        "knees": knees,
        "ankles": ankles,
        "heels": heels,
        "balls": balls,
        "toes": toes,
        "shin_turns": shin_turns,
        "foot_turns": foot_turns,
    }


def _arms(
    person: Person, shoulders: np.ndarray, phases: np.ndarray, vigour: np.ndarray, arms: Arms
) -> dict[str, np.ndarray]:
    """Each arm swings against its own leg, and the elbow bends as it comes forward."""
    swings = np.array(arms.swings)[:, None]
    bends = np.array(arms.bends)[:, None]
    reach = vigour * max(person.arm_swing, LEAST_SWING) * (1 + SIDES * person.arm_uneven) * swings
    angles = 2 * np.pi * (phases - person.arm_lag)
    upper = person.arm_forward - reach * np.cos(angles)
    bend = person.elbow_bend + bends - person.elbow_gain * reach * np.cos(angles - ELBOW_LAG)
    lower = upper + np.maximum(bend, 0)

    upper_turns = roll(-SIDES * person.arm_out) @ pitch(upper)
    lower_turns = roll(-SIDES * (person.arm_out + person.forearm_out)) @ yaw(SIDES * person.arm_across)
    forearms = -(lower_turns @ pitch(lower))[..., 1]
    elbows = shoulders - UPPER_ARM_SHARE * person.arm_length * upper_turns[..., 1]
    wrists = elbows + (1 - UPPER_ARM_SHARE) * person.arm_length * forearms
    return {"elbows": elbows, "wrists": wrists, "fingers": wrists + person.hand_length * forearms}


def _interpolate(curves: np.ndarray, phases: np.ndarray) -> np.ndarray:
    """Closed curves (curves, CURVE_POINTS) at any phases (...), by their Fourier series: (curves, ...)."""
    terms = np.fft.rfft(curves) / CURVE_POINTS
    terms[:, 1:-1] *= 2
    waves = np.exp(2j * np.pi * np.arange(terms.shape[1])[:, None] * phases.ravel())
    return (terms @ waves).real.reshape(len(curves), *phases.shape)


def _wander(cycles: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A slow random signal with a deviation of 1."""
    rates = random.uniform(0.1, 0.6, 2)
    return np.sin(2 * np.pi * (cycles[:, None] * rates + random.random(2))).sum(axis=1)
