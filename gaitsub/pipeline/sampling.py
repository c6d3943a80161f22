"""The samples of one walk, whatever form it came in. This is the work that a preprocessing task does.

Every worker imports this module, so it imports little.
"""

from math import prod
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from gaitsub import limits
from gaitsub.algebra.resample import resize
from gaitsub.errors import DataError, RefusalError, UsageError, concerning
from gaitsub.readers.averages import read_averages
from gaitsub.readers.frames import read_frames
from gaitsub.readers.source import Form, Source, Walk
from gaitsub.readers.video import is_video
from gaitsub.silhouettes.templates import grey_levels
from gaitsub.silhouettes.walk import process_walk
from gaitsub.walks.packing import WHITE
from gaitsub.walks.sampled import SampledWalk

if TYPE_CHECKING:
    from gaitsub.data.provenance import Kind
    from gaitsub.pipeline.config import Preprocessing
    from gaitsub.video.walkers import Scene

SIZES = {"half-cycle": (64, 44), "average": (128, 88)}
FRAMES = 20

# What to do with a clip that has several walkers. A number chooses one of them.
Several = Literal["lose", "refuse"] | int


class Plan(NamedTuple):
    """What is made of every walk of a source.

    Attributes:
        form: What the source's walks hold.
        size: The height and width of a sample.
        frames: The frames in a half cycle, or None for averages.
        several: What to do with a clip that has several walkers.
    """

    form: Form
    size: tuple[int, int]
    frames: int | None
    several: Several = "lose"

    @property
    def kind(self) -> "Kind":
        return "half-cycle" if self.frames else "average"

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one sample."""
        return (*self.size, self.frames) if self.frames else self.size


def make_plan(source: Source, wanted: "Preprocessing") -> Plan:
    """Ready-made samples keep their own kind and size unless told otherwise."""
    own_shape = _own_shape(source)
    holds_averages = len(own_shape) == 2
    kind = wanted.kind or ("average" if holds_averages else "half-cycle")
    if kind == "half-cycle" and holds_averages:
        raise DataError("holds ready-made averages, which cannot give half cycles; use --kind average")
    if kind == "average" and wanted.frames:
        raise UsageError("--frames applies to half cycles, not to averages")

    height, width = wanted.pixels() or own_shape[:2] or SIZES[kind]
    frames = None
    if kind == "half-cycle":
        frames = wanted.frames or (own_shape[2] if own_shape else FRAMES)
    plan = Plan(source.form, (height, width), frames)
    if plan.shape != own_shape and prod(plan.shape) > limits.SAMPLE_VALUES:
        raise UsageError(
            f"samples of {'x'.join(map(str, plan.shape))} are past the limit of "
            f"{limits.SAMPLE_VALUES:,} values; choose a smaller --size"
        )
    return plan


def _own_shape(source: Source) -> tuple[int, ...]:
    """The shape of a source's ready-made samples, by the first that can be read. Frames have none."""
    if source.form == "frames":
        return ()
    for walk in source.walks:
        try:
            return _ready_made(source.form, walk)[0].shape[1:]
        except RefusalError:
            raise
        except DataError:
            continue
    return SIZES["average"]


def sample_walks(plan: Plan, walks: list[Walk]) -> list[SampledWalk]:
    """A walk that cannot be used comes back with its fault. Only a refusal is raised."""
    return [_sample_walk(plan, walk) for walk in walks]


def is_filmed(walk: Walk) -> bool:
    """Whether it is a video or a folder of photographs, and so has to be segmented."""
    return isinstance(walk.content, Path) and is_video(walk.content)


def read_walks(plan: Plan, walks: list[Walk]) -> "list[SampledWalk | Scene]":
    """As `sample_walks`, but a clip comes back with all its walkers."""
    return [_read_walk(plan, walk) for walk in walks]


def _sample_walk(plan: Plan, walk: Walk) -> SampledWalk:
    read = _read_walk(plan, walk)
    if isinstance(read, SampledWalk):
        return read
    from gaitsub.pipeline.filmed import sample_clip

    with concerning(walk.path):
        return sample_clip(read, plan.several)


def _read_walk(plan: Plan, walk: Walk) -> "SampledWalk | Scene":
    """The samples or the fault of a walk, or all the walkers of a clip."""
    try:
        if is_filmed(walk):
            from gaitsub.pipeline.filmed import film_walk

            return film_walk(walk, plan.size, plan.frames).scene()
        if plan.form == "frames":
            stream = read_frames(walk.content, walk.frame_range)
            return process_walk(stream.images, stream.numbers, plan.size, plan.frames, stream.names)
        stacks = [_convert(stack, plan) for stack in _ready_made(plan.form, walk)]
        return SampledWalk.of_samples(np.concatenate(stacks))
    except RefusalError as error:
        if walk.path in str(error):
            raise
        raise RefusalError(f"{walk.path}: {error}") from None
    except (DataError, OSError) as error:
        return SampledWalk(fault=getattr(error, "strerror", None) or str(error), stage="reading")


def _ready_made(form: Form, walk: Walk) -> list[np.ndarray]:
    """A walk's samples, in stacks (n, ...) that may differ in size."""
    if form == "tensors":
        return [np.asarray(walk.content)]
    return [average[None] for average in read_averages(walk.content)]


def _convert(samples: np.ndarray, plan: Plan) -> np.ndarray:
    """Ready-made samples (n, ...), boolean or in grey levels, at the planned size and kind."""
    binary = samples.dtype == bool
    stay_binary = binary and plan.kind == "half-cycle"
    if samples.shape[1:] == plan.shape and (stay_binary or samples.dtype == np.uint8):
        return samples
    shares = samples.astype(np.float32)
    if not binary:
        shares /= WHITE
    if shares.ndim == 4 and plan.kind == "average":
        shares = shares.mean(3)
        if len(shares) > 1:  # two half cycles make a cycle
            shares = (shares[:-1:2] + shares[1::2]) / 2
    shares = resize(shares, plan.shape)
    return shares > 0.5 if stay_binary else grey_levels(shares)
