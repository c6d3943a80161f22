"""Pictures of what a method learnt: its projections and its features."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from math import ceil
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaitsub.report.figures import column_figure, column_width, new_figure, picture

MODES = ("height", "width", "time")
SHOWN_AXES = 4
SHOWN_INPUTS = 256
MOST_COLUMNS = 2  # a page's width
PANEL_HEIGHT = 0.75  # of its width
STRIP_TITLE_HEIGHT = 0.3  # inches
FEATURES_SIZE = (5.4, 3.6)  # inches
MOST_MARKERS = 40
SUBJECT_MARKERS = "os^Dv<>P*X"
ZERO_COLOUR = "0.72"
SPARSE = 0.1  # the share of exact zeros from which a matrix's title counts them


class Matrix(NamedTuple):
    """A learnt array, ready to draw. `columns` names its columns, if they have names."""

    title: str
    values: np.ndarray
    down: str
    across: str
    meaning: str = "weight"
    columns: Sequence[str] = ()


class History(NamedTuple):
    """A figure that a method kept while it trained, as lines (steps, lines)."""

    title: str
    lines: np.ndarray
    step: str
    meaning: str


def average_of(samples: np.ndarray) -> np.ndarray:
    """One image from averages (n, height, width) or half cycles (n, height, width, frames)."""
    return samples.mean(axis=(0, *range(3, samples.ndim)))


def _draw_matrix(axes: Axes, matrix: Matrix) -> None:
    """Rows and columns count from 1. Exact zeros are grey, to tell a sparse weight from a small one."""
    values = matrix.values
    zeros = np.mean(values == 0)
    highest = np.abs(values).max() or 1
    is_signed = values.min() < 0 or matrix.meaning == "weight"
    colours = mpl.colormaps["RdBu_r" if is_signed else "Blues"].with_extremes(bad=ZERO_COLOUR)
    height, width = values.shape
    image = axes.imshow(
        np.ma.masked_equal(values, 0),
        cmap=colours,
        vmin=-highest if is_signed else 0,
        vmax=highest,
        extent=(0.5, width + 0.5, height + 0.5, 0.5),
        aspect="auto",
        interpolation="nearest",
    )
    axes.figure.colorbar(image, label=matrix.meaning, fraction=0.05, pad=0.02)
    title = f"{matrix.title}\n{zeros:.0%} are exactly zero (grey)" if zeros >= SPARSE else matrix.title
    axes.set(title=title, xlabel=matrix.across, ylabel=matrix.down)
    axes.locator_params(integer=True, min_n_ticks=1)
    if len(matrix.columns) == width:
        axes.set_xticks(range(1, width + 1), matrix.columns, rotation=30, ha="right", rotation_mode="anchor")


def _draw_history(axes: Axes, history: History) -> None:
    steps, count = history.lines.shape
    look = {"marker": "." if steps < MOST_MARKERS else ""} if count == 1 else {"alpha": 0.25}
    axes.plot(np.arange(1, steps + 1), history.lines, color="black", **look)
    title = history.title if count == 1 else f"{history.title} of {count} groups"
    axes.set(title=title, xlabel=history.step, ylabel=history.meaning)
    axes.set_ylim(bottom=min(0, history.lines.min()))
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)


def _panel(
    key: str, array: np.ndarray, shape: tuple[int, ...], streams: Sequence[str]
) -> Matrix | History | None:
    """How a learnt array is drawn, if it is of a kind that is."""
    height, width = shape[:2]
    if not (array.size and array.ndim):
        return None
    match key.split("/"):
        case [stage, "projections", number, *_] if number.isdecimal():
            mode = int(number)
            is_of_samples = mode < len(shape) and len(array) == shape[mode]
            label = MODES[mode] if is_of_samples else f"mode {mode + 1}"
            vectors = array.reshape(len(array), -1)
            return Matrix(
                f"{stage}: projection of the {label}", vectors, f"place along the {label}", "vector"
            )
        case [stage, "axes", *_] if array.ndim == 2 and len(array) == height * width:
            images = array.T[:SHOWN_AXES].reshape(-1, height, width)
            return Matrix(f"{stage}: first axes, side by side", np.hstack(list(images)), "row", "column")
        case [stage, "axes"] if array.ndim == 2:
            return Matrix(f"{stage}: axes", array[:SHOWN_INPUTS], "input", "axis")
        case [_, "band_ratios", *_]:
            title = "What tells people apart"
            return Matrix(title, array, "band, from head to foot", "stream", "mean scatter ratio", streams)
        case [stage, "scatter_ratios", *_]:
            lines = array.reshape(-1, array.shape[-1]).T
            return History(f"{stage}: scatter ratios", lines, "feature", "between over within")
        case [stage, "objective", *_]:
            return History(f"{stage}: convergence", array.reshape(-1, 1), "iteration", "objective")
    return None


def model_figure(
    name: str, state: dict[str, np.ndarray], shape: tuple[int, ...], streams: Sequence[str] = ()
) -> Figure | None:
    """Projections as matrices or as images, and any history. None if there is nothing of those kinds."""
    found = (_panel(key, array, shape, streams) for key, array in state.items())
    panels = {panel.title: panel for panel in found if panel}
    matrices_first = sorted(panels.values(), key=lambda panel: isinstance(panel, History))
    return panels_figure(f"What {name} learnt", matrices_first) if panels else None


def panels_figure(title: str, panels: Sequence[Matrix | History]) -> Figure:
    """Each panel is a column wide."""
    columns = min(len(panels), MOST_COLUMNS)
    rows = ceil(len(panels) / columns)
    figure = column_figure(title, PANEL_HEIGHT * column_width() * rows, columns)
    for place, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, place)
        if isinstance(panel, Matrix):
            _draw_matrix(axes, panel)
        else:
            _draw_history(axes, panel)
    return figure


def silhouettes_figure(title: str, rows: Mapping[str, np.ndarray]) -> Figure:
    """A titled strip for each stack of images (n, height, width), two columns wide."""
    count, height, width = next(iter(rows.values())).shape
    strip_height = MOST_COLUMNS * column_width() * height / (count * width)
    figure = column_figure(title, len(rows) * (strip_height + STRIP_TITLE_HEIGHT), MOST_COLUMNS)
    for place, (name, images) in enumerate(rows.items(), 1):
        picture(figure.add_subplot(len(rows), 1, place), np.hstack(list(images)), name)
    return figure


def features_figure(features: np.ndarray, subjects: np.ndarray) -> Figure:
    """The first two of the features (samples, d), in a colour and a marker for each subject.

    Of a lone feature, each subject has a row.
    """
    figure = new_figure(*FEATURES_SIZE)
    axes = figure.subplots()
    names = list(dict.fromkeys(subjects))
    is_lone = features.shape[1] == 1
    for row, (name, marker) in enumerate(zip(names, cycle(SUBJECT_MARKERS), strict=False)):
        own = features[subjects == name]
        axes.scatter(own[:, 0], np.full(len(own), row) if is_lone else own[:, 1], s=12, marker=marker)
    if is_lone:
        axes.set_yticks(range(len(names)), names)
        axes.set(title="The one feature of each sample", xlabel="feature 1", ylabel="subject")
    else:
        axes.legend(axes.collections, names, title="subject", loc="center left", bbox_to_anchor=(1, 0.5))
        axes.set(title="The first two features of each sample", xlabel="feature 1", ylabel="feature 2")
    return figure
