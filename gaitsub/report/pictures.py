"""Pictures of what a method learnt: its projections and its features."""

from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaitsub.report.figures import new_figure

MODES = ("height", "width", "time")
SHOWN_AXES = 4
SHOWN_INPUTS = 256
MOST_COLUMNS = 4
MOST_MARKERS = 40


def average_of(samples: np.ndarray) -> np.ndarray:
    """One image from averages (n, height, width) or half cycles (n, height, width, frames)."""
    return samples.mean(axis=(0, *range(3, samples.ndim)))


def _weights(axes: Axes, matrix: np.ndarray, title: str) -> None:
    """Red is positive and blue negative, so the zeros of a sparse projection stay white."""
    extent = np.percentile(np.abs(matrix[matrix != 0]), 99) if matrix.any() else 1
    axes.imshow(matrix, cmap="RdBu_r", vmin=-extent, vmax=extent, aspect="auto", interpolation="nearest")
    axes.set_title(title)
    axes.locator_params(integer=True)


def _matrix(key: str, array: np.ndarray, shape: tuple[int, ...]) -> tuple[str, np.ndarray] | None:
    """The title and picture of a learnt array, for the kinds that are drawn as matrices."""
    height, width = shape[:2]
    match key.split("/"):
        case [stage, "projections", number, *_] if number.isdecimal():
            mode = int(number)
            is_of_samples = mode < len(shape) and len(array) == shape[mode]
            label = MODES[mode] if is_of_samples else f"mode {mode + 1}"
            return f"{stage}: {label} (down) by vector", array.reshape(len(array), -1)
        case [stage, "axes", *_] if array.ndim == 2 and len(array) == height * width:
            images = array.T[:SHOWN_AXES].reshape(-1, height, width)
            return f"{stage}: first axes", np.hstack(list(images))
        case [stage, "axes"] if array.ndim == 2:
            return f"{stage}: input (down) by axis", array[:SHOWN_INPUTS]
        case [_, "band_ratios", *_]:
            return "mean scatter ratio: band (head to foot) by stream", array
    return None


def _history(key: str, array: np.ndarray) -> tuple[str, np.ndarray] | None:
    """The title and lines (steps, lines) of a figure that a method kept while it trained."""
    match key.split("/"):
        case [stage, "scatter_ratios" | "objective" as kind, *_] if array.size and array.ndim:
            return f"{stage}: {kind.replace('_', ' ')}", array.reshape(-1, array.shape[-1]).T
    return None


def model_figure(name: str, state: dict[str, np.ndarray], shape: tuple[int, ...]) -> Figure | None:
    """Projections as matrices or as images, and any history. None if there is nothing of those kinds."""
    matrices = dict(filter(None, (_matrix(key, array, shape) for key, array in state.items())))
    histories = dict(filter(None, (_history(key, array) for key, array in state.items())))
    count = len(matrices) + len(histories)
    if not count:
        return None
    columns = min(count, MOST_COLUMNS)
    rows = ceil(count / columns)
    figure = new_figure(max(7, 3.1 * columns), 3.3 * rows)
    figure.suptitle(name, weight="bold")
    panels = (figure.add_subplot(rows, columns, place + 1) for place in range(count))
    for title, matrix in matrices.items():
        _weights(next(panels), matrix, title)
    for title, lines in histories.items():
        axes = next(panels)
        marker = "." if len(lines) < MOST_MARKERS else ""
        axes.plot(np.arange(1, len(lines) + 1), lines, marker=marker, linewidth=1)
        axes.set_title(title)
    return figure


def features_figure(features: np.ndarray, subjects: np.ndarray) -> Figure:
    """The first two of the features (samples, d), in a colour for each subject."""
    figure = new_figure()
    axes = figure.subplots()
    names = list(dict.fromkeys(subjects))
    second = min(1, features.shape[1] - 1)
    for name in names:
        own = features[subjects == name]
        axes.scatter(own[:, 0], own[:, second], s=9)
    axes.legend(axes.collections, names, loc="center left", bbox_to_anchor=(1, 0.5))
    axes.set(xlabel="feature 1", ylabel="feature 2")
    return figure
