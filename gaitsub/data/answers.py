"""What `identify` says of each walk."""

from collections.abc import Iterator
from typing import Any

import msgspec


class Candidate(msgspec.Struct, frozen=True):
    """An enrolled person. Higher is more alike.

    Attributes:
        score: What the threshold judges: normalised against the cohort, if the gallery has one.
        similarity: The matcher's own score.
    """

    subject: str
    score: float
    similarity: float


class WalkerAnswer(msgspec.Struct, frozen=True):
    """One person in a video. The other attributes are those of an `Answer`.

    Attributes:
        walker: Their number, from 1 in the order of appearance.
        frames: The first and last frame in which they were seen walking, from 0.
        seconds: The times of those frames.
    """

    walker: int
    frames: tuple[int, int]
    seconds: tuple[float, float]
    subject: str | None
    candidates: list[Candidate]
    margin: float | None = None
    false_alarm: float | None = None
    causes: list[str] = []

    @property
    def caption(self) -> str:
        if self.subject is not None:
            return self.subject
        return "uncertain" if self.margin is None else "unknown"

    @property
    def seen(self) -> str:
        times = (divmod(round(time, 1), 60) for time in self.seconds)
        return " to ".join(f"{minutes:.0f}:{seconds:04.1f}" for minutes, seconds in times)


class Answer(msgspec.Struct, frozen=True):
    """`subject` is None for an unknown walker, and for an unusable walk, which has an `error`.

    Attributes:
        margin: The best score less the threshold, if there is one.
        false_alarm: The per cent of strangers' walks that would score as high.
        causes: What may have kept an enrolled person from being named.
        walkers: Each person in a video. If there are several, `subject` is None and there are no candidates.
    """

    path: str
    subject: str | None
    candidates: list[Candidate]
    error: str | None
    margin: float | None = None
    false_alarm: float | None = None
    causes: list[str] = []
    walkers: list[WalkerAnswer] = []


class Answers(msgspec.Struct, frozen=True):
    """An `Answer` for each walk, in the order given. It can be indexed and iterated like a list."""

    walks: list[Answer]
    calibrated: bool
    false_alarm: float
    threshold: float | None
    closed_set: bool = False

    def __len__(self) -> int:
        return len(self.walks)

    def __getitem__(self, place: int) -> Answer:
        return self.walks[place]

    def __iter__(self) -> Iterator[Answer]:
        return iter(self.walks)

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `gaitsub identify`."""
        return msgspec.to_builtins(self)

    def __repr__(self) -> str:
        lines = []
        for answer in self.walks:
            if answer.error:
                lines.append(f"{answer.path}: not usable")
            elif len(answer.walkers) > 1:
                lines.append(f"{answer.path}: {len(answer.walkers)} walkers")
                for walker in answer.walkers:
                    lines += self._lines(f"  walker {walker.walker}, {walker.seen}", walker)
            else:
                lines += self._lines(answer.path, answer)
                lines += [f"      seen from {walker.seen}" for walker in answer.walkers]
        if self.closed_set:
            lines.append("closed set: each walk has the best name, even a stranger's")
        elif self.calibrated:
            lines.append(f"threshold {self.threshold:.3f}, for {self.false_alarm:g}% false alarms")
        return "\n".join(lines)

    def _lines(self, heading: str, answer: Answer | WalkerAnswer) -> list[str]:
        lines = [f"{heading}: {self._verdict(answer)}"]
        for rank, candidate in enumerate(answer.candidates, 1):
            lines.append(f"{rank:>4}  {candidate.score:8.3f}  {candidate.subject}")
        return lines

    def _verdict(self, answer: Answer | WalkerAnswer) -> str:
        if answer.subject is not None:
            return answer.subject
        if answer.margin is None:
            return "uncertain"
        verdict = "unknown"
        if answer.margin <= 0:
            verdict += (
                f" (the best candidate is {-answer.margin:.3f} short, and "
                f"{answer.false_alarm:.3g}% of strangers score as high)"
            )
        if answer.causes:
            verdict += f"\n      if the walker is enrolled, the likely cause: {'; '.join(answer.causes)}"
        return verdict
