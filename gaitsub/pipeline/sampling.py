"""The samples of one walk, whatever form it came in. This is the work that a preprocessing task does."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from gaitsub.algebra.resample import resize
from gaitsub.errors import DataError, RefusalError, UsageError
from gaitsub.pipeline.config import Preprocessing
from gaitsub.readers.frames import decode, read_frames, walk_files
from gaitsub.readers.source import Form, Source, Walk
from gaitsub.silhouettes.mask import on_light_ground
from gaitsub.silhouettes.templates import grey_levels
from gaitsub.silhouettes.walk import PHOTOGRAPH, process_walk
from gaitsub.walks.packing import pack
from gaitsub.walks.sampled import PREVIEW_FRAMES, SampledWalk
from gaitsub.walks.table import short_digest

SIZES = {"half-cycle": (64, 44), "average": (128, 88)}
FRAMES = 20


class Plan(NamedTuple):
    form: Form
    size: tuple[int, int]
    frames: int | None  # None for averages

    @property
    def kind(self) -> str:
        return "half-cycle" if self.frames else "average"

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.size, self.frames) if self.frames else self.size

    def settings(self) -> dict[str, str | int | None]:
        return {"kind": self.kind, "size": "{}x{}".format(*self.size), "frames": self.frames}


def make_plan(source: Source, wanted: Preprocessing) -> Plan:
    """Ready-made samples keep their own kind and size unless told otherwise."""
    own = _own_shape(source)
    kind = wanted.kind or ("average" if len(own) == 2 else "half-cycle")
    if kind == "half-cycle" and len(own) == 2:
        raise DataError("holds ready-made averages, which cannot give half cycles; use --kind average")
    if kind == "average" and wanted.frames:
        raise UsageError("--frames applies to half cycles, not to averages")
    frames = wanted.frames or (own[2] if len(own) == 3 else FRAMES)
    size = wanted.pixels() or ((own[0], own[1]) if own else SIZES[kind])
    return Plan(source.form, size, frames if kind == "half-cycle" else None)


def _own_shape(source: Source) -> tuple[int, ...]:
    for walk in source.walks if source.form != "frames" else ():
        try:
            return (
                walk.content.shape[1:]
                if isinstance(walk.content, np.ndarray)
                else _averages(walk.content)[0].shape
            )
        except RefusalError:
            raise
        except DataError:
            continue
    return SIZES["average"] if source.form == "averages" else ()


def sample_walks(plan: Plan, walks: list[Walk]) -> list[SampledWalk]:
    return [_sample_walk(plan, walk) for walk in walks]


def _sample_walk(plan: Plan, walk: Walk) -> SampledWalk:
    try:
        if isinstance(walk.content, np.ndarray):
            sampled = SampledWalk(pack(_convert(walk.content, plan)))
        elif plan.form == "averages":
            images = [_convert(image[None], plan) for image in _averages(walk.content)]
            sampled = SampledWalk(pack(np.concatenate(images)))
        else:
            sampled = _from_frames(walk.content, plan)
    except RefusalError:
        raise
    except (DataError, OSError) as error:
        sampled = SampledWalk(fault=getattr(error, "strerror", None) or str(error))
    sampled.digest = short_digest(sampled.rows.tobytes())
    return sampled


def _from_frames(place: Path, plan: Plan) -> SampledWalk:
    frames = read_frames(place)
    try:
        outcome = process_walk(frames.images, frames.numbers, plan.size, plan.frames)
    except RefusalError as error:
        raise RefusalError(error if str(place) in str(error) else f"{place}: {error}") from None
    faults = [(name, fault) for name, fault in zip(frames.names, outcome.faults, strict=True) if fault]
    if outcome.aligned is None or not len(outcome.samples):
        reasons = [fault for _, fault in faults]
        return SampledWalk(
            frames=len(reasons), faults=faults, fault=max(dict.fromkeys(reasons), key=reasons.count)
        )
    shown = np.linspace(0, len(outcome.aligned) - 1, PREVIEW_FRAMES).astype(int)
    preview = pack(outcome.aligned[None, shown] > 0.5)
    return SampledWalk(
        pack(outcome.samples),
        frames=len(frames.names),
        faults=faults,
        period=outcome.period,
        signal=outcome.signal,
        cuts=outcome.cuts,
        aligned=preview,
    )


def _averages(place: Path) -> list[np.ndarray]:
    """Ready-made averages as grey levels with a bright walker. They are never thresholded."""
    folder, names = walk_files(place)
    images = []
    for name in names:
        image = decode(folder / name)
        if image.dtype != np.uint8:
            image = grey_levels(image / (1 if image.max() <= 1 else 255 if image.max() <= 255 else 65535))
        image = 255 - image if on_light_ground(image[None], 127)[0] else image
        if np.mean(image[:, [0, -1]] > 30) > 0.5:
            raise DataError(PHOTOGRAPH)
        if not image.any():
            raise DataError("blank image")
        images.append(image)
    return images


def _convert(samples: np.ndarray, plan: Plan) -> np.ndarray:
    """Ready-made samples, boolean or grey, at the planned size and kind."""
    binary = samples.dtype == bool and plan.frames
    if samples.shape[1:] == plan.shape and (binary or samples.dtype == np.uint8):
        return samples
    shares = samples.astype(np.float32) / (1 if samples.dtype == bool else 255)
    if shares.ndim == 4 and not plan.frames:  # two half cycles make a cycle
        halves = shares.mean(3)
        shares = (halves[:-1:2] + halves[1::2]) / 2 if len(halves) > 1 else halves
    shares = resize(shares, plan.shape)
    return shares > 0.5 if binary else grey_levels(shares)
