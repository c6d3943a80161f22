"""What a paper's figure claims, what was found, and the rules that decide between them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from gaitsub.data.result import Result
from gaitsub.errors import DataError
from gaitsub.evaluation.statistics import ROUNDING, holm, mean_rate, paired_p_value
from gaitsub.report.tables import Table, cell

LEVEL = 0.05
MARGIN = 2  # points, for rates that have no paired test

Tally = np.ndarray  # as in evaluation/statistics.py


class Verdict(StrEnum):
    YES = "Yes"
    NO = "No"
    NOISE = "Within noise"
    OTHER_DATA = "Not on this data"


class Finding(NamedTuple):
    """`place` says where the paper makes the claim."""

    place: str
    claim: str
    found: str
    verdict: Verdict


@dataclass
class Exhibit:
    """The content of a figure's page. Plots are under the names of their files."""

    findings: list[Finding]
    tables: list[Table] = field(default_factory=list)
    plots: dict[str, Figure] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def tally(result: Result) -> Tally:
    return np.array(result.record.tally)


def _rate(tally: Tally) -> float:
    return float(mean_rate(tally.sum(axis=1)))


def _differences(ours: Tally, rivals: Sequence[Tally]) -> list[int]:
    """For each rival, 1 if ours is better, -1 if it is worse, and 0 if the paired test cannot tell."""
    p_values = holm([paired_p_value(ours, rival) for rival in rivals])
    gains = [_rate(ours) - _rate(rival) for rival in rivals]
    return [
        int(np.sign(gain)) if p_value < LEVEL else 0 for gain, p_value in zip(gains, p_values, strict=True)
    ]


def _of_signs(signs: Sequence[float]) -> Verdict:
    """A lead over every rival bears a claim out, and a loss to any one refutes it."""
    if min(signs) < 0:
        return Verdict.NO
    return Verdict.YES if min(signs) > 0 else Verdict.NOISE


def beats(ours: Tally, *rivals: Tally) -> Verdict:
    return _of_signs(_differences(ours, rivals))


def is_no_worse(ours: Tally, *rivals: Tally) -> Verdict:
    if beats(ours, *rivals) == Verdict.NO:
        return Verdict.NO
    return Verdict.YES if _rate(ours) >= max(map(_rate, rivals)) - ROUNDING else Verdict.NOISE


def is_level(ours: Tally, *rivals: Tally) -> Verdict:
    return holds(not any(_differences(ours, rivals)))


def exceeds(rate: float, *rivals: float) -> Verdict:
    """As `beats`, by a margin in place of a test."""
    return _of_signs([np.trunc((rate - rival) / MARGIN) for rival in rivals])


def holds(condition: bool | np.bool_) -> Verdict:
    return Verdict.YES if condition else Verdict.NO


def figure_of(rates: Mapping[str, float | None], key: str = "rank1") -> float:
    """The rate at one rank, which a claim cannot do without."""
    rate = rates.get(key)
    if rate is None:
        raise DataError(f"the results have no figure at {key}; report that rank, of more subjects than it")
    return rate


def listed(items: Iterable[object]) -> str:
    """As in a sentence: 1, 2 and 3. A float is a rate."""
    *first, last = [cell(item) if isinstance(item, float) else str(item) for item in items]
    return f"{', '.join(first)} and {last}" if first else last


def named(rates: Mapping[str, float]) -> str:
    return listed(f"{rate:.1f} for {label}" for label, rate in rates.items())
