"""Plots of rates."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtri

from gaitsub.evaluation.summary import ViewTable
from gaitsub.evaluation.verification import error_curves
from gaitsub.report.figures import new_figure

Lines = dict[str, tuple[Any, Any]]  # x and y for each label
DET_TICKS = (0.01, 0.1, 1, 5, 20, 50, 80)  # per cent
DET_LIMITS = (0.01, 90)
CMC_RANKS = 20
COLOURS = 10  # in Matplotlib's cycle; after them the dashes change
MOST_MARKERS = 25
DARK_CELL = 55  # the rate from which a heat map's cell needs white text


def line_plot(lines: Lines, x_label: str, y_label: str, title: str) -> Figure:
    figure = new_figure(6.2, max(3.6, 0.2 * len(lines)))
    axes = figure.subplots()
    dashes = cycle(["-"] * COLOURS + ["--"] * COLOURS + [":"] * COLOURS)
    for x, y in lines.values():
        axes.plot(x, y, next(dashes), marker="." if len(x) < MOST_MARKERS else "", linewidth=1.2)
    figure.legend(axes.get_lines(), list(lines), loc="outside right center")
    axes.set(xlabel=x_label, ylabel=y_label, title=title)
    axes.grid(alpha=0.25)
    return figure


def cmc_plot(curves: Mapping[str, Sequence[float]], title: str) -> Figure:
    lines: Lines = {}
    for label, rates in curves.items():
        shown = rates[:CMC_RANKS]
        lines[label] = (np.arange(1, len(shown) + 1), shown)
    figure = line_plot(lines, "rank", "CCR, %", title)
    figure.axes[0].xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def _deviates(rates: Any) -> np.ndarray:
    """Per cent on the scale of normal deviates, on which 0 and 100 would be infinitely far."""
    return ndtri(np.clip(rates, 1e-4, 100 - 1e-4) / 100)


def det_plot(histograms: dict[str, np.ndarray], title: str) -> Figure:
    """Misses against false alarms."""
    lines: Lines = {}
    for label, counts in histograms.items():
        alarms, misses = np.unique(_deviates(error_curves(counts)), axis=1)
        order = np.lexsort((-misses, alarms))
        lines[label] = (alarms[order], misses[order])
    figure = line_plot(lines, "false alarms, %", "misses, %", title)
    axes = figure.axes[0]
    names = [f"{tick:g}" for tick in DET_TICKS]
    axes.set_xticks(_deviates(DET_TICKS), names)
    axes.set_yticks(_deviates(DET_TICKS), names)
    axes.set(xlim=_deviates(DET_LIMITS), ylim=_deviates(DET_LIMITS))
    return figure


def features_plot(lines: Lines, y_label: str, title: str) -> Figure:
    figure = line_plot(lines, "features in each group", y_label, title)
    figure.axes[0].set_xscale("log")
    figure.axes[0].xaxis.set_major_formatter("{x:g}")
    return figure


def view_heat_map(views: ViewTable, title: str) -> Figure:
    rates = np.array(views.rank1, float)
    figure = new_figure(5.2, 4.4)
    axes = figure.subplots()
    axes.imshow(rates, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    for row, column in np.argwhere(np.isfinite(rates)):
        rate = rates[row, column]
        colour = "white" if rate > DARK_CELL else "black"
        axes.text(column, row, f"{rate:.0f}", ha="center", va="center", size=8, color=colour)
    axes.set_xticks(range(len(views.gallery)), views.gallery)
    axes.set_yticks(range(len(views.probe)), views.probe)
    axes.set(xlabel="gallery view", ylabel="probe view", title=title)
    return figure
