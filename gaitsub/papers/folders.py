"""What a figure of rates is drawn from: a folder of `compare`, and the sweeps in it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from matplotlib.figure import Figure

from gaitsub.data.comparison import Comparison
from gaitsub.data.result import Result
from gaitsub.data.samples import Samples
from gaitsub.errors import DataError
from gaitsub.papers.findings import figure_of, listed, tally
from gaitsub.pipeline.finished import FinishedFolder, open_finished
from gaitsub.pipeline.report_plots import plot_of_sweep, sweeps_of
from gaitsub.report.result import heading


class FigureFolder(FinishedFolder):
    """A folder of `compare` that is known to hold what a figure needs."""

    samples: Samples
    comparison: Comparison

    @classmethod
    def open(cls, folder: Path, config: str, labels: Iterable[str]) -> Self:
        finished = open_finished(folder)
        remedy = f"make it with `gaitsub compare --config configs/{config}.toml`"
        for label in labels:
            if label not in finished.methods:
                raise DataError(f"{folder}: has no result for {label}; {remedy}")
        if finished.samples is None or finished.comparison is None:
            raise DataError(f"{folder}: has no comparison; {remedy}")
        return cls(finished.samples, finished.methods, finished.comparison)

    @property
    def results(self) -> dict[str, Result]:
        return {label: method.result for label, method in self.methods.items()}


class Sweep:
    """One method as one parameter varies. Each dictionary is by the parameter's values, in rising order."""

    def __init__(self, folder: FigureFolder, method: str, name: str) -> None:
        labels = sweeps_of(folder.results).get(name, {}).get(method)
        if not labels:
            raise DataError(f"has no sweep of {name} for {method}; use the figure's own config")
        self._folder = folder
        self._method = method
        self._name = name
        self._labels = dict(sorted(labels.items()))
        self.methods = {value: folder.methods[label] for value, label in self._labels.items()}
        self.results = {value: each.result for value, each in self.methods.items()}
        self.tallies = {value: tally(result) for value, result in self.results.items()}

    def at(self, symbol: str) -> str:
        """As in: at K 1, 2 and 3."""
        return f"at {symbol} {listed(f'{value:g}' for value in self.results)}"

    def found(self, symbol: str) -> str:
        rates = listed(figure_of(result.mean) for result in self.results.values())
        return f"Mean rank-1 is {rates} {self.at(symbol)}."

    def plot(self, topic: str) -> Figure:
        title = heading(self._folder.comparison.first, topic)
        return plot_of_sweep(self._name, {self._method: self._labels}, self._folder.results, title)
