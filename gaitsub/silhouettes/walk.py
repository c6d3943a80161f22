"""One walk, from its frames to its samples, with a reason for every frame that is left out."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gaitsub.silhouettes import reasons
from gaitsub.silhouettes.cycles import cycle_signal, half_cycle_cuts
from gaitsub.silhouettes.doubts import find_doubt
from gaitsub.silhouettes.order import are_out_of_order
from gaitsub.silhouettes.painting import thumbnails
from gaitsub.silhouettes.parts import Parts, read_parts
from gaitsub.silhouettes.passes import Pass, find_passes, whole_times
from gaitsub.silhouettes.series import spread_places
from gaitsub.silhouettes.templates import cycle_averages, half_cycles
from gaitsub.silhouettes.walker import find_walker
from gaitsub.walks.packing import pack
from gaitsub.walks.sampled import PREVIEW_FRAMES, THUMBNAIL, SampledWalk
from gaitsub.walks.spans import first_rows

THUMBNAIL_COVER = 0.3  # under a half, so that thin limbs still show


class SampledPass(NamedTuple):
    source: Pass
    samples: np.ndarray
    signal: np.ndarray
    cuts: np.ndarray
    period: float | None


def process_walk(
    images: Iterable[np.ndarray | str],
    numbers: np.ndarray,
    size: tuple[int, int],
    frames: int | None,
    names: Sequence[str] | None = None,
) -> SampledWalk:
    """The samples of one walk, and what happened on the way to them.

    Args:
        images: Stacks of frames (n, height, width), or the reason why one frame could not be read.
        numbers: The frames' own numbers, which show where some are missing.
        size: The height and width of a sample.
        frames: The frames in a half cycle, or None for cycle averages.
        names: What to call the frames that are left out. By default, their places in the walk.
    """
    parts = read_parts(images)
    walker = find_walker(parts)
    passes, faults = find_passes(walker, whole_times(numbers), size)
    sampled = sample_passes(passes, frames, faults)

    usable = walker.faults == ""
    disordered = are_out_of_order(walker.runs, walker.boxes, usable)
    # Crops show no travel, and very poor masks can hide their order, so their samples are only doubted.
    if disordered and not (walker.cropped and np.any(faults == "")):
        faults[usable & (faults != reasons.STANDING)] = reasons.OUT_OF_ORDER
        sampled = []

    walk = gather(sampled) if sampled else SampledWalk()
    walk.frames = len(faults)
    for place in np.flatnonzero(faults != "").tolist():
        name = str(place) if names is None else names[place]
        walk.faults.append((name, faults[place]))
    if len(walk.rows):
        walk.doubt = reasons.OUT_OF_ORDER if disordered else find_doubt(walker, np.flatnonzero(faults == ""))
    else:
        walk.fault, walk.stage = reasons.why_lost(faults)
    if walk.fault or walk.doubt:
        walk.found = _whole_masks(parts, faults)
    return walk


def sample_passes(passes: list[Pass], frames: int | None, faults: np.ndarray) -> list[SampledPass]:
    """The frames of a pass that gives no sample are marked in the walk's `faults`."""
    sampled = [half_cycles_of(each, frames) for each in passes] if frames else _averages(passes)
    for each in sampled:
        if not len(each.samples):
            faults[each.source.members] = reasons.NO_HALF_CYCLE if frames else reasons.NO_CYCLE
    return sampled


def half_cycles_of(source: Pass, frames: int) -> SampledPass:
    signal = cycle_signal(source.aligned)
    cuts = half_cycle_cuts(signal, source.period) if source.period else np.zeros(0)
    return SampledPass(source, half_cycles(source.aligned, cuts, frames), signal, cuts, source.period)


def _averages(passes: list[Pass]) -> list[SampledPass]:
    """The average of each whole cycle. A walk with none gives the average of each pass."""
    any_whole = any(each.period and round(each.period) <= len(each.aligned) for each in passes)
    sampled = []
    for each in passes:
        count = len(each.aligned)
        period = round(each.period) if each.period else None
        length = count
        if any_whole:
            length = period or count + 1  # a pass with no period then gives nothing
        cuts = np.arange(0, count + 1, length) - 0.5
        samples = cycle_averages(each.aligned, length)
        sampled.append(SampledPass(each, samples, cycle_signal(each.aligned), cuts, period))
    return sampled


def gather(sampled: list[SampledPass]) -> SampledWalk:
    """The passes end to end. The longest gives the period and the preview."""
    samples = np.concatenate([each.samples for each in sampled])
    turned = np.concatenate([np.full(len(each.samples), each.source.needs_turning) for each in sampled])
    walk = SampledWalk.of_samples(samples, turned)

    starts = first_rows(np.array([len(each.signal) for each in sampled]))
    walk.signal = np.concatenate([each.signal for each in sampled])
    walk.cuts = np.concatenate([each.cuts + start for each, start in zip(sampled, starts, strict=True)])

    longest = max(sampled, key=lambda each: len(each.source.members))
    walk.period = longest.period or np.nan
    preview = _spread(longest.source.aligned) > 0.5
    if longest.source.needs_turning:
        preview = preview[:, :, ::-1]
    walk.aligned = pack(preview[None])
    return walk


def _whole_masks(parts: Parts, faults: np.ndarray) -> np.ndarray | None:
    """Some frames as they were found, if any could be read. Those with a walker in them come first."""
    readable = parts.faults == ""
    occupied = readable & ~np.isin(faults, reasons.NOBODY_THERE)
    for candidates in (occupied, readable & (faults != reasons.BLANK), readable):
        if candidates.any():
            shown = _spread(np.flatnonzero(candidates))
            masks = thumbnails(parts.runs.of_frames(shown), parts.sizes[shown], THUMBNAIL)
            return pack(masks[None] > THUMBNAIL_COVER)
    return None


def _spread(frames: np.ndarray) -> np.ndarray:
    """PREVIEW_FRAMES of them, from the first to the last."""
    return frames[spread_places(len(frames), PREVIEW_FRAMES)]
