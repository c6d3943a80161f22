"""One summary from those of a protocol's random splits."""

from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec
import numpy as np

from gaitsub.evaluation.summary import ByRank, Splits, Summary

S = TypeVar("S", bound=Summary)


def average_splits(summaries: Sequence[S]) -> S:
    """Every figure is the mean over the splits. `splits` keeps each one's mean rates."""
    first = summaries[0]
    if len(summaries) == 1:
        return first
    rates = {key: [each.mean[key] for each in summaries] for key in first.mean}
    deviation: ByRank = {
        key: None if None in values else float(np.std(np.array(values), ddof=1))
        for key, values in rates.items()
    }
    plain = _average([each.to_dict() | {"split": None, "notes": []} for each in summaries])
    return msgspec.structs.replace(
        first.from_dict(plain),
        notes=list(dict.fromkeys(note for each in summaries for note in each.notes)),
        complete=all(each.complete for each in summaries),
        splits=Splits(len(summaries), rates, deviation),
    )


def _average(values: list[Any]) -> Any:
    """The mean of like pieces of JSON, number by number."""
    first = values[0]
    if all(each == first for each in values):
        return first
    if None in values:
        return None
    if isinstance(first, dict):
        shared = [key for key in first if all(key in each for each in values)]
        return {key: _average([each[key] for each in values]) for key in shared}
    if isinstance(first, list):
        return [_average(list(entries)) for entries in zip(*values, strict=False)]
    if isinstance(first, str | bool):
        return first
    return float(np.mean(values))
