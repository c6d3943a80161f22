"""Plots of rates, each one column wide. An axis of rates always runs from 0 to 100."""

import textwrap
from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from scipy.special import ndtri

from gaitsub.evaluation.summary import Interval, ViewTable
from gaitsub.evaluation.verification import error_curves
from gaitsub.report.figures import column_figure, column_width

# Neighbours differ in dashes and marker as well as in colour, so lines stay apart in greyscale.
# The colours are Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = ("#000000", "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
DASHES = ("-", (0, (5, 2)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (2.5, 1.5)), (0, (5, 1, 1, 1, 1, 1)))
MARKERS = ("o", "s", "^", "D", "v", "x", "+")
MOST_MARKERS = 20  # on one line
MARKER_GAP = 0.12  # on a line of more points, as a share of the plot's diagonal

PLOT_HEIGHT = 0.75  # of its width
LEGEND_LINE_HEIGHT = 0.15  # inches
LEGEND_CHARACTERS_AN_INCH = 15
LEGEND_HANDLE_CHARACTERS = 8  # the room that a line's sample takes

DET_TICKS = (0.01, 0.1, 1, 5, 20, 50, 80)  # per cent
LEAST_RATE = 1e-4  # per cent
DET_LIMITS = (0.01, 90)
DET_MARGIN = 0.12  # deviates, below the lowest tick
CMC_RANKS = 20
HEADROOM = 1.05
LOGARITHMIC_SPAN = 100  # values that span this factor get a logarithmic axis
MOST_DECADES = 6  # that have a label
DARK_CELL = 55  # the rate from which a heat map's cell needs white text
CELL_TEXT_SIZE = 6.5  # points
CELL_TEXT_WIDTH = 0.19  # inches, at that size
HEAT_MAP_HEIGHT = 0.95  # of the column's width
CELLS_SHARE = 0.65  # of the column's width; labels and the colour bar take the rest


class Line(NamedTuple):
    """`style` numbers its look, so that a method keeps one look in every plot. By default its place does."""

    x: Any
    y: Any
    style: int | None = None


Lines = Mapping[str, Line]


def _look(style: int) -> dict[str, Any]:
    return {
        "color": COLOURS[style % len(COLOURS)],
        "linestyle": DASHES[style % len(DASHES)],
        "marker": MARKERS[style % len(MARKERS)],
    }


def line_plot(lines: Lines, x_label: str, y_label: str, title: str) -> Figure:
    """The legend is below, in as many columns as fit."""
    room = int(LEGEND_CHARACTERS_AN_INCH * column_width())
    names = [textwrap.fill(label, room - LEGEND_HANDLE_CHARACTERS) for label in lines]
    columns = max(1, room // (LEGEND_HANDLE_CHARACTERS + max(map(len, lines))))
    legend_lines = ceil(sum(1 + name.count("\n") for name in names) / columns)

    figure = column_figure(title, PLOT_HEIGHT * column_width() + LEGEND_LINE_HEIGHT * legend_lines)
    axes = figure.subplots()
    for place, line in enumerate(lines.values()):
        look = _look(place if line.style is None else line.style)
        every = 1 if len(line.x) <= MOST_MARKERS else MARKER_GAP
        axes.plot(line.x, line.y, markevery=every, **look)
    figure.legend(axes.get_lines(), names, loc="outside lower center", ncols=columns)
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.grid(alpha=0.25)
    return figure


def rate_plot(lines: Lines, x_label: str, y_label: str, title: str) -> Figure:
    figure = line_plot(lines, x_label, y_label, title)
    axes = figure.axes[0]
    axes.set_ylim(0, 100)
    for line in axes.get_lines():
        line.set_clip_on(False)  # or half of a line at 100 would be cut off
    return figure


def steps_plot(series: Mapping[str, Line], x_label: str, y_label: str, title: str) -> Figure:
    """A positive quantity at whole steps, on an axis that starts at zero."""
    figure = line_plot(series, x_label, y_label, title)
    axes = figure.axes[0]
    axes.set_ylim(0, HEADROOM * max(np.max(line.y) for line in series.values()) or 1)
    _whole_ticks(axes)
    return figure


def numbered(values: Sequence[float] | np.ndarray, style: int | None = None) -> Line:
    """The values against 1, 2, 3 and so on."""
    return Line(np.arange(1, len(values) + 1), values, style)


def _whole_ticks(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def cmc_plot(curves: Mapping[str, Sequence[float]], title: str) -> Figure:
    lines = {label: numbered(rates[:CMC_RANKS]) for label, rates in curves.items()}
    figure = rate_plot(lines, "rank", "CCR, %", title)
    _whole_ticks(figure.axes[0])
    return figure


def _deviates(rates: Any) -> np.ndarray:
    """Per cent on the scale of normal deviates, on which 0 and 100 would be infinitely far."""
    return ndtri(np.clip(rates, LEAST_RATE, 100 - LEAST_RATE) / 100)


def det_plot(histograms: dict[str, np.ndarray], title: str) -> Figure:
    """Misses against false alarms. A rate under the lowest tick is drawn at that tick, which says so."""
    lowest = _deviates(DET_LIMITS[0])
    lines = {}
    for label, counts in histograms.items():
        points = np.maximum(_deviates(error_curves(counts)), lowest)
        alarms, misses = np.unique(points, axis=1)
        order = np.lexsort((-misses, alarms))
        lines[label] = Line(alarms[order], misses[order])
    figure = line_plot(lines, "false alarms, % (normal deviate scale)", "misses, %", title)
    axes = figure.axes[0]
    names = [f"≤{DET_TICKS[0]:g}", *(f"{tick:g}" for tick in DET_TICKS[1:])]
    axes.set_xticks(_deviates(DET_TICKS), names)
    axes.set_yticks(_deviates(DET_TICKS), names)
    limits = _deviates(DET_LIMITS) - (DET_MARGIN, 0)
    axes.set(xlim=limits, ylim=limits)
    return figure


def features_plot(lines: Lines, y_label: str, title: str) -> Figure:
    figure = rate_plot(lines, "features (logarithmic)", y_label, title)
    axes = figure.axes[0]
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3), numticks=20))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    return figure


def sweep_plot(
    lines: Lines, intervals: Mapping[str, Sequence[Interval | None]], name: str, y_label: str, title: str
) -> Figure:
    """Rates against a parameter, with a bar for each interval. Numbers stand at their true distances."""
    values = [value for line in lines.values() for value in line.x]
    is_numeric = all(isinstance(value, int | float) and not isinstance(value, bool) for value in values)
    if not is_numeric:
        lines = {label: line._replace(x=list(map(str, line.x))) for label, line in lines.items()}
    figure = rate_plot(lines, name, y_label, title)
    axes = figure.axes[0]
    for drawn, (label, line) in zip(axes.get_lines(), lines.items(), strict=True):
        for value, interval in zip(line.x, intervals.get(label, ()), strict=False):
            if interval:
                low, high = interval
                axes.vlines(value, low, high, colors=drawn.get_color(), linewidth=0.6)
        if not is_numeric:
            drawn.set_linestyle("")  # nothing lies between two words
    if is_numeric:
        _scale_for(axes, sorted(set(values)), name)
    return figure


def _scale_for(axes: Axes, values: list[float], name: str) -> None:
    positive = [value for value in values if value > 0]
    if positive and positive[-1] >= LOGARITHMIC_SPAN * positive[0]:
        if len(positive) == len(values):
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(numticks=MOST_DECADES))
            axes.set_xlabel(f"{name} (logarithmic)")
        else:
            axes.set_xscale("symlog", linthresh=positive[0])
            axes.set_xlabel(f"{name} (logarithmic from {positive[0]:g})")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_locator(NullLocator())
        axes.autoscale(axis="x")
    elif all(isinstance(value, int) for value in values):
        _whole_ticks(axes)


def view_heat_map(views: ViewTable, title: str) -> Figure:
    """A pair of views that is not scored stays blank."""
    rates = np.array(views.rank1, float)
    figure = column_figure(title, HEAT_MAP_HEIGHT * column_width())
    axes = figure.subplots()
    image = axes.imshow(rates, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    figure.colorbar(image, label="rank-1 CCR, %", fraction=0.04, pad=0.02)
    cell_width = CELLS_SHARE * column_width() / len(views.gallery)
    text_size = CELL_TEXT_SIZE * min(1, cell_width / CELL_TEXT_WIDTH)
    for row, column in np.argwhere(np.isfinite(rates)):
        rate = rates[row, column]
        colour = "white" if rate > DARK_CELL else "black"
        axes.text(column, row, f"{rate:.0f}", ha="center", va="center", size=text_size, color=colour)
    axes.set_xticks(range(len(views.gallery)), views.gallery, rotation=90)
    axes.set_yticks(range(len(views.probe)), views.probe)
    axes.set(xlabel="gallery view", ylabel="probe view")
    return figure
