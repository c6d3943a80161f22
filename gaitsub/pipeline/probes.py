"""The walks that `identify` is given. A clip may hold several walkers, and each is a probe."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gaitsub.data.answers import Answer, WalkerAnswer
from gaitsub.data.provenance import Direction
from gaitsub.data.rows import PathName
from gaitsub.data.samples import Samples
from gaitsub.errors import DataError, UsageError, concerning
from gaitsub.pipeline.enrolment import wanted_by
from gaitsub.pipeline.naming import Naming
from gaitsub.pipeline.preprocess import against_background, origin_of, sample_source
from gaitsub.pipeline.sampling import Plan, is_filmed, make_plan
from gaitsub.readers.memory import loose_walks
from gaitsub.readers.source import Source
from gaitsub.walks.sampled import SampledWalk, SeenWalker
from gaitsub.walks.table import Walks, printable

log = logging.getLogger(__name__)


def answer_walks(
    given: Iterable[Any],
    naming: Naming,
    direction: Direction,
    background: PathName | None = None,
    annotated: PathName | None = None,
) -> list[Answer]:
    """One answer for each of a few unlabelled walks. One video can also be written to `annotated`."""
    source = loose_walks(given)
    for each in source.walks:
        if isinstance(each.content, Path) and not each.content.exists():
            raise DataError(f"{each.path}: No such file or directory")
    source = against_background(source, background)
    with concerning(source.walks[0].path):
        plan = make_plan(source, wanted_by(naming.scorer.model))._replace(several="list")
    if annotated is not None:
        return _answer_and_annotate(source, plan, naming, direction, Path(annotated))
    return Probes(source, plan, list(sample_source(source, plan))).answers(naming, direction)


def _answer_and_annotate(
    source: Source, plan: Plan, naming: Naming, direction: Direction, output: Path
) -> list[Answer]:
    from gaitsub.pipeline.annotate import Annotation
    from gaitsub.pipeline.filmed import film_walk, sample_clip

    walk, *others = source.walks
    if others or not is_filmed(walk):
        raise UsageError("--annotate writes one video again, so give exactly one WALK, which is a video")
    annotation = Annotation(
        output, [each for each in (walk.content, walk.background) if isinstance(each, Path)]
    )
    with concerning(walk.path):
        filmed = film_walk(walk, plan.size, plan.frames, annotation.watch)
    (answer,) = Probes(source, plan, [sample_clip(filmed, plan.several)]).answers(naming, direction)
    annotation.write(filmed, {walker.walker: walker.caption for walker in answer.walkers})
    return [answer]


@dataclass(frozen=True)
class Probes:
    """The samples of a few walks, which never touch the disk. `sampled` has an entry for each."""

    source: Source
    plan: Plan
    sampled: list[SampledWalk]

    def __post_init__(self) -> None:
        if all(walk.fault for walk in self.sampled):
            raise DataError(f"{self.source.walks[0].path}: {self.sampled[0].fault}")
        for given, walk in zip(self.source.walks, self.sampled, strict=True):
            if walk.doubt:
                log.warning("%s: doubtful: %s", given.path, walk.doubt)

    def answers(self, naming: Naming, direction: Direction) -> list[Answer]:
        """One for each walk, in order."""
        probes = [each for walk in self.sampled for each in _probes_of(walk)]
        waiting = iter(naming.answers(self._samples(probes), direction))
        answers = []
        for given, walk in zip(self.source.walks, self.sampled, strict=True):
            own = [next(waiting) for _ in _probes_of(walk)]
            answer = _of_clip(own, walk.walkers) if walk.walkers else own[0]
            answers.append(msgspec.structs.replace(answer, path=printable(given.path)))
        return answers

    def _samples(self, probes: list[SampledWalk]) -> Samples:
        """Each probe is a walk, whose path is its place."""
        paths = [str(place) for place in range(len(probes))]
        walks = replace(
            Walks.labelled([{"path": path, "subject": ""} for path in paths]),
            counts=np.array([len(walk.rows) for walk in probes]),
            digests=np.array([walk.digest for walk in probes], np.uint64),
        )
        named = dict(zip(paths, probes, strict=True))
        usable = [walk for walk in probes if not walk.fault]
        name = self.source.walks[0].path
        rows = np.concatenate([walk.rows for walk in usable])
        lost = [(path, walk.fault, "walk") for path, walk in named.items() if walk.fault]
        return replace(
            Samples.of(origin_of(name, self.source, self.plan), walks, rows),
            name=name,
            turned=np.concatenate([walk.turned for walk in usable]),
            excluded=np.array(lost, str).reshape(-1, 3),
            doubted={path: walk.doubt for path, walk in named.items() if walk.doubt},
        )


def _probes_of(walk: SampledWalk) -> list[SampledWalk]:
    return [walker.walk for walker in walk.walkers] or [walk]


def _of_clip(answers: list[Answer], seen: list[SeenWalker]) -> Answer:
    """A clip has its walker's answer if there is only one."""
    walkers = [
        WalkerAnswer(
            number,
            walker.frames,
            walker.seconds,
            answer.subject,
            answer.candidates,
            answer.margin,
            answer.false_alarm,
            answer.causes,
        )
        for number, (walker, answer) in enumerate(zip(seen, answers, strict=True), 1)
    ]
    whole = answers[0] if len(answers) == 1 else Answer("", None, [], None)
    return msgspec.structs.replace(whole, walkers=walkers)
