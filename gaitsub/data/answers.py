"""What `identify` says of each walk."""

from collections.abc import Iterator
from typing import Any

import msgspec


class Candidate(msgspec.Struct, frozen=True):
    """An enrolled person. A higher score is more alike."""

    subject: str
    score: float


class Answer(msgspec.Struct, frozen=True):
    """`subject` is None for an unknown walker, and for an unusable walk, which has an `error`."""

    path: str
    subject: str | None
    candidates: list[Candidate]
    error: str | None


class Answers(msgspec.Struct, frozen=True):
    """An `Answer` for each walk, in the order given. It can be indexed and iterated like a list."""

    walks: list[Answer]
    calibrated: bool
    false_alarm: float
    threshold: float | None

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
            lines.append(f"{answer.path}: {self._verdict(answer)}")
            for rank, candidate in enumerate(answer.candidates, 1):
                lines.append(f"{rank:>4}  {candidate.score:8.3f}  {candidate.subject}")
        if self.calibrated:
            lines.append(f"threshold {self.threshold:.3f}, for {self.false_alarm:g}% false alarms")
        return "\n".join(lines)

    def _verdict(self, answer: Answer) -> str:
        if answer.error:
            return "not usable"
        if answer.subject is not None:
            return answer.subject
        return "unknown" if self.calibrated else "uncertain"
