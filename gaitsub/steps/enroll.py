"""Add people to a gallery, or remove them. The file is rewritten whole, under a lock."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock

from gaitsub.errors import DataError, concerning
from gaitsub.evaluation.bags import Bags
from gaitsub.evaluation.calibration import LEAST_PEOPLE, fit_tail
from gaitsub.evaluation.protocol import load_protocol, protocol_of_sets, select
from gaitsub.evaluation.rules import RULES
from gaitsub.pipeline.config import Preprocessing
from gaitsub.readers.discover import discover, walks_of
from gaitsub.steps.calibrate import MOST_PEOPLE, held_out_scores, unseen_scores
from gaitsub.steps.preprocess import write_samples
from gaitsub.steps.project import projected_blocks
from gaitsub.steps.stored_artifact import Reader, check_artifact_output, kind_of, writing
from gaitsub.steps.stored_gallery import Enrolled, read_enrolled, write_enrolled
from gaitsub.steps.stored_model import Model, read_model, write_model
from gaitsub.steps.stored_samples import SamplesFile, walk_table
from gaitsub.store.atomic import scratch
from gaitsub.walks.table import Walks

log = logging.getLogger(__name__)

FALSE_ALARM = 1.0  # per cent


class Choice(NamedTuple):
    """Which walks of a source to enrol, and as whom."""

    pattern: str | None = None
    subject: str | None = None
    protocol: str | None = None


def enroll(model_path: Path, source: Path, output: Path, choice: Choice, false_alarm: float | None) -> None:
    reader = Reader(model_path, "model", "gallery")
    model = read_model(reader)
    check_artifact_output(output, "gallery", [source])
    if not _same_model(output, model) and reader.kind == "gallery":
        raise DataError(f"{output}: no such gallery; to add to {model_path}, leave out -o or copy it first")
    with scratch(output) as staging:
        staging.mkdir()
        new = _templates(model, _samples(model, source, staging, choice), choice, source)
    with _locked(output):
        old = _same_model(output, model)
        _write(output, model, old, read_enrolled(old).join(new) if old else new, false_alarm)


def remove(path: Path, people: Sequence[str], false_alarm: float | None) -> None:
    Reader(path, "gallery")
    with _locked(path):
        old = Reader(path, "gallery")
        model, enrolled = read_model(old), read_enrolled(old)
        if absent := set(people) - {*enrolled.walks.subjects, *enrolled.excluded[:, 3]}:
            raise DataError(
                f"{path}: nobody is enrolled as {', '.join(sorted(absent))}; --list gives the names"
            )
        leaving = np.isin(enrolled.walks.subjects, people)
        if model.knows(enrolled.walks)[leaving].any():
            log.warning(
                "the model was trained on a removed person, and reflects them until it is trained again"
            )
        enrolled = replace(enrolled, excluded=enrolled.excluded[~np.isin(enrolled.excluded[:, 3], people)])
        _write(path, model, old, enrolled.pick(np.flatnonzero(~leaving)), false_alarm)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        yield


def _same_model(path: Path, model: Model) -> Reader | None:
    """The gallery at `path`, if there is one."""
    if not (path.exists() and path.stat().st_size):
        return None
    old = Reader(path, "gallery")
    if old.about["model"]["digest"] != model.about["digest"]:
        raise DataError(
            f"{path}: this gallery was made by another model; use that one, or start a new gallery"
        )
    return old


def _samples(model: Model, source: Path, staging: Path, choice: Choice) -> SamplesFile:
    if source.is_file() and kind_of(source):
        samples = SamplesFile(source)
        model.check_fits(source, samples.about)
        return samples
    unpacked = staging / "unpacked"
    found = (
        walks_of(choice.subject, source, unpacked)
        if choice.subject
        else discover(source, unpacked, choice.pattern, people=True)
    )
    with concerning(source):
        chosen = _chosen(walk_table(found.labels()), choice)
    found.walks, found.protocol = [walk for walk, keep in zip(found.walks, chosen, strict=True) if keep], None
    write_samples(source, found, staging / "samples.h5", Preprocessing(**model.about["preprocessing"]))
    return SamplesFile(staging / "samples.h5")


def _chosen(walks: Walks, choice: Choice) -> np.ndarray:
    """Every walk, unless a protocol or the walks' own sets say which are the gallery."""
    if not choice.protocol and "set" not in walks.labels:
        return np.ones(len(walks.counts), bool)
    chosen = select(
        (load_protocol(choice.protocol) if choice.protocol else protocol_of_sets([])).gallery, walks.labels
    )
    if not chosen.any():
        raise DataError("none of its walks is in the gallery set")
    if not chosen.all():
        log.info("leaving out %d walks that are not in the gallery set", np.sum(~chosen))
    return chosen


def _templates(model: Model, samples: SamplesFile, choice: Choice, source: Path) -> Enrolled:
    with concerning(source):
        chosen = samples.walks.spans(_chosen(samples.walks, choice))
        if not len((spans := chosen.usable()).walks):
            raise DataError("none of its gallery walks can be used")
    labels = {name: samples.walks.labels[name][spans.walks] for name in ("path", "subject")}
    if nobody := set(samples.walks.subjects[chosen.walks]) - set(labels["subject"]):
        log.warning("not enrolled, for lack of a usable walk: %s", ", ".join(sorted(nobody)))

    bags = Bags(
        np.concatenate(list(projected_blocks(model.method, samples.load(spans.rows())))), spans.counts
    )
    bags = bags.means() if RULES[model.method.matcher.rule].averages_probe else bags
    walks = Walks(labels, bags.counts, samples.walks.digests[spans.walks])
    known = model.knows(walks)
    known &= np.isin(walks.subjects, np.unique(walks.subjects[known])[:MOST_PEOPLE])

    owners = dict(zip(samples.walks.paths[chosen.walks], samples.walks.subjects[chosen.walks], strict=True))
    rows = [
        [*row, owners.get(row[0]) or owners.get(row[0].rpartition("/")[0])]
        for row in samples.get("excluded").tolist()
    ]
    excluded = np.array([row for row in rows if row[3]], str).reshape(-1, 4)
    return Enrolled(
        walks,
        bags.features,
        samples.encoded(spans.where(known).rows()),
        spans.counts * known,
        excluded,
    )


def _write(
    path: Path, model: Model, old: Reader | None, enrolled: Enrolled, false_alarm: float | None
) -> None:
    # In order of subject, and a walk that is enrolled again stays once.
    keys = np.rec.fromarrays([enrolled.walks.subjects, enrolled.walks.digests])
    enrolled = enrolled.pick(np.unique(keys, return_index=True)[1])
    people = len(set(enrolled.walks.subjects))

    behind = enrolled.walks.digests[enrolled.sample_counts > 0]
    unchanged = old and np.array_equal(old.get("calibration/walks"), behind)
    held_out = old.get("calibration/scores") if old and unchanged else held_out_scores(model, enrolled)
    tail = fit_tail(np.r_[held_out, unseen_scores(model, enrolled)]) if people >= LEAST_PEOPLE else None
    about = {
        "model": model.about,
        "subjects": people,
        "sequences": len(enrolled.walks.counts),
        "false_alarm": false_alarm or (old.about["false_alarm"] if old else FALSE_ALARM),
        "tail": tail and tail._asdict(),
        **{key: model.about[key] for key in ("shape", "preprocessing")},
    }
    with writing(path, "gallery") as writer:
        write_model(writer, model)
        writer.put_all("calibration", {"scores": held_out, "walks": behind})
        write_enrolled(writer, enrolled, about)
    log.info("%s: %d people, %d walks", path, people, about["sequences"])
    if not tail:
        log.warning(
            "too few people or walks to calibrate (%d people are needed), so `identify` will name no one",
            LEAST_PEOPLE,
        )
