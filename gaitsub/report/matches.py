"""Each probe's ranked matches, for a spreadsheet."""

from collections.abc import Iterator

import numpy as np

from gaitsub.evaluation.trials import MISS, Trials
from gaitsub.report.tables import Cell, csv_text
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
    warnings = "; ".join(caveats)
    return "\ufeff" + csv_text(HEADER, ([*row, warnings] for row in _rows(trials, walks)))


def _rows(trials: Trials, walks: Walks) -> Iterator[list[Cell]]:
    for probe, gallery in np.argwhere(trials.held):
        walk = trials.probes.walks[probe]
        true_rank = int(trials.ranks[probe, gallery])
        trial: list[Cell] = [
            str(trials.sets[probe]),
            str(walks.paths[walk]),
            str(walks.subjects[walk]),
            _status(trials, probe),
            "" if true_rank == MISS else true_rank,
            str(trials.galleries[gallery]),
        ]
        matches = trials.matches[probe, gallery]
        if matches[0] < 0:
            yield [*trial, "", "", ""]
        for place, match in enumerate(matches[matches >= 0]):
            score = float(trials.scores[probe, gallery, place])
            yield [*trial, place + 1, str(trials.subjects[match]), round(score, 4)]


def _status(trials: Trials, probe: int) -> str:
    if not trials.probes.counts[probe]:
        return "failed"
    return "mated" if trials.mated[probe] else "unmated"
