"""Spare a projection the work that training has just done on the same samples."""

import numpy as np

from gaitsub.evaluation.protocol import Protocol
from gaitsub.evaluation.sets import split_walks
from gaitsub.methods.training_set import Shortcut
from gaitsub.walks.spans import Spans
from gaitsub.walks.table import Walks


class Reuse:
    """Holds a method's shortcut, if it offers one, from `fit` to the `project` that follows.

    It serves only samples that are neither in a gallery nor probes. A shortcut may round differently, and
    `run` must give the very rates of the four steps.
    """

    def __init__(self, walks: Walks, protocol: Protocol) -> None:
        split = split_walks(protocol, walks, ["training"])
        trained = split.train.rows()
        scored = Spans.joined(split.gallery, split.distractors, *split.probes.values()).rows()
        self._training_row = np.full(walks.counts.sum(), -1)
        self._training_row[trained] = np.arange(len(trained))
        self._training_row[scored] = -1
        self._shortcut: Shortcut | None = None

    def accept(self, shortcut: Shortcut) -> None:
        if (self._training_row >= 0).any():  # it holds much memory
            self._shortcut = shortcut

    def features(self, rows: slice) -> np.ndarray | None:
        """Those of some consecutive samples, or None if they must be projected."""
        training_rows = self._training_row[rows]
        if self._shortcut is None or (training_rows < 0).any():
            return None
        return self._shortcut(training_rows)
