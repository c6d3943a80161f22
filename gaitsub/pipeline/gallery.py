"""The gallery: it enrols people, calibrates a threshold, and identifies new walks."""

import logging
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from gaitsub.data.answers import Answer, Answers, Candidate
from gaitsub.data.enrolled import Enrolled
from gaitsub.data.features import Features
from gaitsub.data.model import Model
from gaitsub.data.provenance import Direction, GalleryProvenance
from gaitsub.data.rows import PathName
from gaitsub.data.samples import Samples
from gaitsub.errors import DataError, UsageError, concerning
from gaitsub.evaluation.calibration import similarity
from gaitsub.evaluation.matching import Index
from gaitsub.evaluation.trials import TIE
from gaitsub.pipeline.calibrate import Calibration, calibrate
from gaitsub.pipeline.enrolment import Choice, check_distinct, chosen_samples, make_templates, wanted_by
from gaitsub.pipeline.preprocess import SourceLike, sample_loose_walks
from gaitsub.pipeline.project import project_in_memory
from gaitsub.readers.labels import normalised
from gaitsub.runtime.threads import thread_map, threads
from gaitsub.store.artifact import Artifact
from gaitsub.store.writer import writing
from gaitsub.walks.spans import first_rows

log = logging.getLogger(__name__)

FALSE_ALARM = 1.0  # per cent
BLOCK_TEMPLATES = 512


def checked_false_alarm(rate: float) -> float:
    if not 0 < rate < 100:  # NaN fails too
        raise UsageError(f"the false-alarm rate is a percentage between 0 and 100, and cannot be {rate}")
    return float(rate)


class Gallery:
    """People who can be named, with the model that describes their walks.

    Attributes:
        model: It never changes.
        false_alarm: The per cent of strangers' walks that may be given a name.
        direction: The rule that turned the enrolled walks, and so must turn the probes.
        enrolled: The walks and their templates.
    """

    def __init__(self, model: Model, false_alarm: float = FALSE_ALARM, name: str = "the gallery") -> None:
        self.model = model
        self.name = name
        self.false_alarm = checked_false_alarm(false_alarm)
        self.direction: Direction = model.provenance.direction
        self.enrolled = Enrolled.nobody()
        self._calibration: Calibration | None = None
        self._calibrated = False  # whether `_calibration` is of the people who are enrolled now

    @classmethod
    def read(cls, artifact: Artifact, method: Any = None) -> Self:
        provenance = artifact.provenance(GalleryProvenance)
        model = Model.read(artifact, provenance.model).using(method)
        gallery = cls(model, provenance.false_alarm, str(artifact.path))
        gallery.direction = provenance.direction
        gallery.enrolled = Enrolled.read(artifact)
        held_out = artifact.get("calibration/scores")
        gallery._calibration = Calibration(provenance.tail, held_out, artifact.get("calibration/walks"))
        # Format 1 left each person among their own rivals when scores were scaled over the people.
        gallery._calibrated = artifact.version > 1 or not gallery._scales_over_people()
        return gallery

    def save(self, path: PathName) -> None:
        """The file is written anew, so nothing of a removed person stays in it."""
        self.enrolled = self.enrolled.in_memory()  # they may lie in the file that is about to be replaced
        calibration = self.calibration
        learnt = self.model.provenance
        provenance = GalleryProvenance(
            model=learnt,
            subjects=len(self.people),
            sequences=len(self.enrolled.walks),
            false_alarm=checked_false_alarm(self.false_alarm),
            tail=calibration.tail,
            shape=learnt.shape,
            preprocessing=learnt.preprocessing,
            direction=self.direction,
        )
        with writing("gallery", Path(path)) as writer:
            self.model.write(writer)
            self.enrolled.write(writer)
            writer.put("calibration/scores", calibration.held_out)
            writer.put("calibration/walks", calibration.behind)
            writer.describe(provenance)
        log.info("%s: %d people, %d walks", path, provenance.subjects, provenance.sequences)

    @property
    def people(self) -> dict[str, int]:
        """Each enrolled person's number of walks."""
        return dict(Counter(self.enrolled.walks.subjects.tolist()))

    def __repr__(self) -> str:
        return (
            f"gallery of {len(self.people):,} people and {len(self.enrolled.walks):,} walks, "
            f"with a {self.model.provenance.method} model"
        )

    def enroll(
        self,
        source: SourceLike | Samples,
        *,
        subject: str | None = None,
        pattern: str | None = None,
        protocol: PathName | None = None,
        jobs: int | None = None,
    ) -> Self:
        """Add the walks of a source: all of them, or its gallery set where its labels or `protocol` give one.

        With `subject`, they are all that person's.
        """
        with threads(jobs):
            samples = chosen_samples(source, Choice(subject, pattern, protocol), self.model)
            # Ready-made samples are never turned, so they suit either rule.
            as_filmed = (
                samples.provenance.direction == "travel" and samples.provenance.accounting.frames.found
            )
            direction: Direction = "travel" if as_filmed else self.direction
            self.add(make_templates(self.model, samples.facing(direction)), direction)
        return self

    def add(self, new: Enrolled, direction: Direction) -> None:
        """Add templates that this gallery's model made, from walks turned by the rule `direction`."""
        with concerning(self.name):
            if len(self.enrolled.walks) and direction != self.direction:
                raise DataError(
                    "its walks and the new ones were turned by different rules; "
                    "enrol from the frames, or preprocess them again"
                )
            check_distinct(self.enrolled.walks, new.walks)
        self.enrolled = self.enrolled.joined(new)
        self.direction = direction
        self._calibrated = False

    def remove(self, *subjects: str) -> Self:
        names = [normalised(subject) for subject in subjects]
        present = {*self.people, *self.enrolled.excluded_subjects().tolist()}
        if absent := set(names) - present:
            raise DataError(
                f"{self.name}: nobody is enrolled as {', '.join(sorted(absent))}; --list gives the names"
            )
        walks = self.enrolled.walks
        if self.model.knows(walks)[np.isin(walks.subjects, names)].any():
            log.warning(
                "the model was trained on a removed person, and reflects them until it is trained again"
            )
        self.enrolled = self.enrolled.without(names)
        self._calibrated = False
        return self

    @property
    def calibration(self) -> Calibration:
        """Made when it is first needed after a change."""
        if self._calibration is None or not self._calibrated:
            with threads():
                self._calibration = calibrate(self.model, self.enrolled, self._calibration)
            self._calibrated = True
        return self._calibration

    def identify(
        self, walks: Iterable[Any], *, top: int = 5, false_alarm: float | None = None, jobs: int | None = None
    ) -> Answers:
        """Rank the people for each walk, and name the first only above the calibrated threshold.

        `walks` is a list of paths or arrays of frames, or `Samples`.
        """
        rate = checked_false_alarm(self.false_alarm if false_alarm is None else false_alarm)
        if top < 1:
            raise UsageError(f"top must be at least 1, not {top}")
        if not self.people:
            raise DataError(f"{self.name}: nobody is enrolled")
        with threads(jobs):
            samples = (
                walks if isinstance(walks, Samples) else sample_loose_walks(walks, wanted_by(self.model))
            )
            subjects, scores = self._scores(project_in_memory(self.model, samples.facing(self.direction)))
            tail = self.calibration.tail
        threshold = tail.threshold(len(subjects), rate) if tail else None

        faults = {each.path: each.reason for each in samples.exclusions}
        rows = iter(scores)
        answers = []
        for path, count in zip(samples.walks.paths.tolist(), samples.walks.counts, strict=True):
            if count:
                answers.append(_answer(path, subjects, next(rows), threshold, top))
            else:
                answers.append(Answer(path, None, [], faults[path]))
        return Answers(answers, tail is not None, rate, threshold)

    def _scales_over_people(self) -> bool:
        return self.model.provenance.matcher.fusion != "sum"

    def _scores(self, probes: Features) -> tuple[np.ndarray, np.ndarray]:
        """The people, and each usable probe's score for each, (probes, people).

        The templates are read a few people at a time, so that a large gallery takes little memory.
        """
        walks = self.enrolled.walks
        matcher = self.model.provenance.matcher
        probe_rows = probes.array()
        probe_counts = probes.walks.spans().usable().counts
        subjects, first_walks = np.unique(walks.subjects, return_index=True)
        starts = first_rows(walks.counts)

        def distances(edges: tuple[int, int]) -> np.ndarray:
            some = slice(*edges)
            first = starts[some][0]
            templates = self.enrolled.templates[first : first + walks.counts[some].sum()]
            index = Index(matcher, templates, walks.counts[some], walks.subjects[some], probes.weights)
            return index.distances(probe_rows, probe_counts)

        block = (
            np.zeros_like(first_walks)
            if self._scales_over_people()
            else starts[first_walks] // BLOCK_TEMPLATES
        )
        block_firsts = first_walks[np.diff(block, prepend=-1) > 0]
        parts = thread_map(distances, pairwise([*block_firsts, len(walks)]))
        return subjects, similarity(np.hstack(list(parts)), matcher)


def _answer(path: str, subjects: np.ndarray, scores: np.ndarray, threshold: float | None, top: int) -> Answer:
    order = np.argsort(-scores, kind="stable")[:top]
    candidates = [Candidate(str(subjects[place]), float(scores[place])) for place in order]
    best = candidates[0]
    tied = np.count_nonzero(scores >= best.score - TIE * abs(best.score)) > 1
    named = threshold is not None and best.score > threshold and not tied
    return Answer(path, best.subject if named else None, candidates, None)
