"""The figures of several methods on the same samples and protocol."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct, field

from gaitsub.evaluation.published import Published
from gaitsub.evaluation.summary import Summary


class Record(Struct):
    """How a result was made.

    Attributes:
        evaluation: The keys of a config's `evaluate` table.
        parameters: The method's.
        tally: Rank-1 hits and weights (2, subjects, probe sets), for paired tests.
        train_seconds: Loading and fitting, if the model was trained for this result.
        key: A digest of all that the result depends on, by which `compare` resumes.
    """

    evaluation: dict[str, Any] = {}
    parameters: dict[str, Any] = {}
    tally: list[list[list[float]]] = []
    train_seconds: float | None = None
    key: str | None = None


class Recorded(Summary):
    """A summary with the record of how it was made."""

    record: Record = field(default_factory=Record)


class Compared(Struct):
    """All that `gaitsub compare --json` prints."""

    methods: Mapping[str, Recorded]
    best: str
    p_values: dict[str, float | None]
    published: list[Published]
    skipped: dict[str, str]

    @property
    def first(self) -> Recorded:
        """Any one method's result, for what all have in common."""
        return next(iter(self.methods.values()))
