"""Each probe's ranked matches, for a spreadsheet."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gaitsub.evaluation.trials import MISS, Trials
from gaitsub.report.tables import csv_text
from gaitsub.walks.table import Walks

HEADER = (
    "probe_set",
    "probe",
    "subject",
    "status",
    "true_rank",
    "gallery_view",
    "rank",
    "match",
    "z_score",
    "caveats",
)


def matches_csv(trials: Trials, walks: Walks, caveats: list[str]) -> str:
    """The byte-order mark tells a spreadsheet that the names are UTF-8."""
    return "\ufeff" + csv_text(HEADER, ([*row, "; ".join(caveats)] for row in _rows(trials, walks)))


def _rows(trials: Trials, walks: Walks) -> Iterator[list[Any]]:
    for probe, gallery in zip(*np.nonzero(trials.held), strict=True):
        walk, true_rank = trials.probes.walks[probe], int(trials.ranks[probe, gallery])
        status = (
            "failed" if not trials.probes.counts[probe] else "mated" if trials.mated[probe] else "unmated"
        )
        start = [str(trials.sets[probe]), str(walks.paths[walk]), str(walks.subjects[walk]), status]
        start += ["" if true_rank == MISS else true_rank, str(trials.galleries[gallery])]  # type: ignore[list-item]
        found = zip(trials.matches[probe, gallery], trials.scores[probe, gallery], strict=True)
        ranked = [
            [rank, str(trials.subjects[who]), round(float(score), 4)]
            for rank, (who, score) in enumerate(found, 1)
            if who >= 0
        ]
        yield from (start + match for match in ranked or [["", "", ""]])
