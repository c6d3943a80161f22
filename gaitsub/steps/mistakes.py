"""The wrong matches that scored highest, each beside its probe and the true match."""

from collections.abc import Iterator

import numpy as np

from gaitsub.report.page import Face
from gaitsub.report.pictures import average_of
from gaitsub.steps.evaluate import Evaluated
from gaitsub.steps.stored_samples import SamplesFile

MISTAKES = 8


def worst_mistakes(done: Evaluated, samples: SamplesFile) -> Iterator[list[Face]]:
    trials, walks, gallery = done.trials, done.walks, done.split.gallery.usable()

    def face(role: str, subject: str, candidates: np.ndarray) -> Face:
        if not len(candidates):
            return Face(role, subject, "no usable walk", None)
        rows = walks.spans(candidates[:1]).rows()
        return Face(role, subject, str(walks.paths[candidates[0]]), average_of(samples.stream()[rows]))

    def enrolled(role: str, subject: str, view: str) -> Face:
        in_view = walks.labels["view"][gallery.walks] == view if view else True
        return face(role, subject, gallery.walks[(walks.subjects[gallery.walks] == subject) & in_view])

    truth = walks.subjects[trials.probes.walks, None]
    wrong = trials.held & trials.mated[:, None] & (trials.subjects[trials.matches[..., 0]] != truth)
    scores = np.where(wrong, trials.scores[..., 0], -np.inf)
    for probe in np.argsort(-scores.max(1), kind="stable")[:MISTAKES]:
        if np.isfinite(scores[probe, column := scores[probe].argmax()]):
            view, rank = trials.galleries[column], trials.ranks[probe, column]
            yield [
                face(f"probe ({trials.sets[probe]})", truth[probe, 0], trials.probes.walks[[probe]]),
                enrolled(
                    "true match" + f" (rank {rank})" * int(rank <= len(trials.subjects)),
                    truth[probe, 0],
                    view,
                ),
                enrolled("wrong match", trials.subjects[trials.matches[probe, column, 0]], view),
            ]
