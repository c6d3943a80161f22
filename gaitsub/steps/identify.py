"""Rank the enrolled people for new walks, and name one only above the calibrated threshold."""

from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from gaitsub.errors import DataError, concerning
from gaitsub.evaluation.bags import Bags, bag_starts
from gaitsub.evaluation.calibration import Tail, similarity
from gaitsub.evaluation.matching import Index
from gaitsub.evaluation.trials import TIE
from gaitsub.methods.chain import Chain
from gaitsub.pipeline.config import Preprocessing
from gaitsub.pipeline.sampling import make_plan
from gaitsub.readers.discover import loose_walks
from gaitsub.runtime.threads import thread_map
from gaitsub.steps.preprocess import sample_source
from gaitsub.steps.project import projected_blocks
from gaitsub.steps.stored_artifact import Reader
from gaitsub.steps.stored_model import read_model
from gaitsub.steps.stored_samples import decoded
from gaitsub.steps.stored_walks import read_walks

BLOCK_TEMPLATES = 512


def people(path: Path) -> dict[str, int]:
    """Each enrolled person's number of walks."""
    return dict(Counter(read_walks(Reader(path, "gallery")).subjects.tolist()))


def identify(path: Path, places: list[Path], top: int, false_alarm: float | None) -> dict[str, Any]:
    gallery = Reader(path, "gallery")
    if not gallery.about["subjects"]:
        raise DataError(f"{path}: nobody is enrolled")
    for place in places:
        place.stat()
    method, source = read_model(gallery).method, loose_walks(places)
    with concerning(places[0]):
        plan = make_plan(source, Preprocessing(**gallery.about["preprocessing"]))
    sampled = list(sample_source(source, plan))
    if not (usable := [walk.rows for walk in sampled if not walk.fault]):
        raise DataError(f"{places[0]}: {sampled[0].fault}")

    features = np.concatenate(list(projected_blocks(method, decoded(np.concatenate(usable), plan.shape))))
    names, scores = _scores(gallery, method, Bags(features, np.array([len(rows) for rows in usable])))
    false_alarm, tail = false_alarm or gallery.about["false_alarm"], gallery.about["tail"]
    threshold = tail and Tail(**tail).threshold(len(names), false_alarm)

    answers, rows = [], iter(scores)
    for place, walk in zip(places, sampled, strict=True):
        answer: dict[str, Any] = {
            "path": str(place),
            "subject": None,
            "candidates": [],
            "error": walk.fault or None,
        }
        if not walk.fault:
            own = next(rows)
            order = np.argsort(-own, kind="stable")[:top]
            answer["candidates"] = [{"subject": str(names[who]), "score": float(own[who])} for who in order]
            alone = np.sum(own >= own.max() - TIE * abs(own.max())) == 1
            answer["subject"] = str(names[order[0]]) if tail and own.max() > threshold and alone else None
        answers.append(answer)
    return {"walks": answers, "calibrated": bool(tail), "false_alarm": false_alarm, "threshold": threshold}


def _scores(gallery: Reader, method: Chain, probes: Bags) -> tuple[np.ndarray, np.ndarray]:
    """The people, and each probe's score for each. The gallery is read a few people at a time."""
    walks = read_walks(gallery)
    names, firsts = np.unique(walks.subjects, return_index=True)
    starts = np.r_[bag_starts(walks.counts), walks.counts.sum()]
    # A fusion that scales over the people needs them all at once.
    block = starts[firsts] // BLOCK_TEMPLATES if method.matcher.fusion == "sum" else np.zeros_like(firsts)

    def match(span: tuple[int, int]) -> np.ndarray:
        templates = Bags(gallery.get("templates", slice(*starts[list(span)])), walks.counts[slice(*span)])
        return Index(
            method.matcher, templates, walks.subjects[slice(*span)], method.match_weights()
        ).distances(probes)

    spans = pairwise([*firsts[np.diff(block, prepend=-1) > 0], len(walks.counts)])
    return names, similarity(np.hstack(list(thread_map(match, spans))), method.matcher)
