"""A picture of what preprocessing made of each walk, as far as the walk came."""

import textwrap
from collections import Counter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from gaitsub.report.figures import new_figure, picture
from gaitsub.walks.packing import unpack
from gaitsub.walks.sampled import PREVIEW_FRAMES, THUMBNAIL, SampledWalk

# In inches.
FULL_WIDTH = 15
READY_MADE_WIDTH = 7.5
HEADING_HEIGHT = 0.3
NOTE_HEIGHT = 0.2
PANELS_HEIGHT = 1.45
CHARACTER_WIDTH = 0.075

FRAME_PANELS = (PREVIEW_FRAMES, 6)  # the relative widths of the aligned frames and the signal
SAMPLE_PANELS = (PREVIEW_FRAMES, 1.2)  # and of the samples and their average
BORDER_GREY = 0.25
STAGES = {"reading": "in reading", "walker": "in finding the walker", "cycles": "in finding the cycles"}


def walks_figure(walks: list[tuple[str, SampledWalk]], shape: tuple[int, ...]) -> Figure:
    """A band for each titled walk, used or lost. `shape` is that of one sample."""
    framed = any(walk.aligned is not None or walk.found is not None for _, walk in walks)
    width = FULL_WIDTH if framed else READY_MADE_WIDTH
    notes = [_note(walk, int(width / CHARACTER_WIDTH)) for _, walk in walks]
    heights = [
        HEADING_HEIGHT + NOTE_HEIGHT * len(note) + PANELS_HEIGHT * _row_count(walk)
        for (_, walk), note in zip(walks, notes, strict=True)
    ]
    figure = new_figure(width, sum(heights))
    bands = figure.subfigures(len(walks), squeeze=False, height_ratios=heights)[:, 0]
    for band, (title, walk), note in zip(bands, walks, notes, strict=True):
        heading = "\n".join([title + _period(walk), *note])
        band.suptitle(heading, x=0.005, ha="left", weight="bold", color=_colour(walk))
        if _row_count(walk):
            _draw_walk(band, walk, shape, framed)
    return figure


def _has_stages(walk: SampledWalk) -> bool:
    return walk.aligned is not None or len(walk.rows) > 0


def _row_count(walk: SampledWalk) -> int:
    """One row shows the masks as they were found, and one the later stages."""
    return int(walk.found is not None) + int(_has_stages(walk))


def _colour(walk: SampledWalk) -> str:
    if walk.fault:
        return "firebrick"
    return "saddlebrown" if walk.doubt else "black"


def _period(walk: SampledWalk) -> str:
    if np.isfinite(walk.period):
        return f", period {walk.period:.1f} frames"
    return "" if walk.aligned is None else ", no whole cycle"


def _note(walk: SampledWalk, line_length: int) -> list[str]:
    """Lines that say what became of the walk. A plain one needs none."""
    sentences = []
    if walk.fault:
        lost = f"Lost {STAGES[walk.stage]}" if walk.stage in STAGES else "Lost"
        sentences.append(f"{lost}: {walk.fault}.")
    if walk.doubt:
        sentences.append(f"Doubtful: {walk.doubt}.")
    if walk.turned.any():
        sentences.append("Mirrored, by its gait or its lean.")
    if walk.faults:
        counts = Counter(reason for _, reason in walk.faults).most_common()
        sentences.append(f"Frames left out: {'; '.join(f'{reason} ({count})' for reason, count in counts)}.")
    return textwrap.wrap(" ".join(sentences), line_length)


def _draw_walk(band: SubFigure, walk: SampledWalk, shape: tuple[int, ...], framed: bool) -> None:
    widths = FRAME_PANELS + SAMPLE_PANELS if framed else SAMPLE_PANELS
    grid = band.add_gridspec(_row_count(walk), len(widths), width_ratios=widths)
    if walk.found is not None:
        (masks,) = unpack(walk.found, (PREVIEW_FRAMES, *THUMBNAIL))
        axes = band.add_subplot(grid[0, :])
        picture(axes, _strip(masks), "masks as found, first to last")
        axes.set_anchor("W")
    if walk.aligned is not None:
        (aligned,) = unpack(walk.aligned, (PREVIEW_FRAMES, *shape[:2]))
        picture(band.add_subplot(grid[-1, 0]), _strip(aligned), "aligned frames, first to last")
        _draw_signal(band.add_subplot(grid[-1, 1]), walk)
    if len(walk.rows):
        _draw_samples(
            band.add_subplot(grid[-1, -2]), band.add_subplot(grid[-1, -1]), unpack(walk.rows, shape)
        )


def _draw_signal(axes: Axes, walk: SampledWalk) -> None:
    axes.plot(walk.signal, linewidth=1)
    for cut in walk.cuts:
        axes.axvline(cut, color="tab:red", linewidth=1)
    axes.set(title="lower-half foreground by frame, and the cuts", yticks=[])
    axes.locator_params(axis="x", integer=True)


def _draw_samples(samples_axes: Axes, average_axes: Axes, samples: np.ndarray) -> None:
    """Half cycles (n, height, width, frames) or averages (n, height, width)."""
    if samples.ndim == 4:
        frames = np.moveaxis(samples[len(samples) // 2], 2, 0)
        shown = np.linspace(0, len(frames) - 1, PREVIEW_FRAMES).round().astype(int)
        picture(samples_axes, _strip(frames[shown]), f"one half cycle of {len(samples)}")
        samples = samples.mean(3)
    else:
        picture(samples_axes, _strip(samples[:PREVIEW_FRAMES]), "cycle averages")
    picture(average_axes, samples.mean(0), "average")


def _strip(images: np.ndarray) -> np.ndarray:
    """Images (n, height, width) side by side."""
    bordered = np.pad(images.astype(float), ((0, 0), (1, 1), (1, 1)), constant_values=BORDER_GREY)
    return np.hstack(list(bordered))
