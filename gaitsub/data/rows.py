"""What samples and features share: rows that belong to labelled walks, and that a protocol splits."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, Generic, NamedTuple, Self, TypeVar

import msgspec
import numpy as np

from gaitsub.algebra.stacks import Stack
from gaitsub.errors import DataError, concerning
from gaitsub.evaluation.protocol import Protocol, protocol_in_force
from gaitsub.evaluation.selectors import select
from gaitsub.evaluation.sets import split_walks
from gaitsub.store.artifact import Artifact
from gaitsub.walks.spans import Spans
from gaitsub.walks.table import Walks

R = TypeVar("R")

PathName = str | PathLike[str]


class Exclusion(NamedTuple):
    """A walk or a frame that was left out."""

    path: str
    reason: str
    level: str  # "walk" or "frame"

    @property
    def walk(self) -> str:
        """The path of the walk that it is, or is a frame of."""
        return self.path if self.level == "walk" else self.path.rpartition("/")[0]


class Sets(NamedTuple, Generic[R]):
    """A protocol's sets, each of the same type as the whole."""

    train: R
    gallery: R
    probes: dict[str, R]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WalkRows:
    """Rows in the order of their walks.

    Attributes:
        name: What messages call them: their file, or else the source that they came from.
        walks: The table of walks, with the lost ones.
        excluded: The path, reason and level of everything that was left out, (n, 3).
        artifact: The file that holds exactly these rows, if there is one.
    """

    name: str
    provenance: Any
    walks: Walks
    excluded: Stack
    artifact: Artifact | None = None

    def stack(self) -> Stack:
        """The rows, read on demand by a slice or by row numbers."""
        raise NotImplementedError

    def pick(self, spans: Spans) -> Self:
        """The rows of these spans alone, each span as a walk."""
        raise NotImplementedError

    def __len__(self) -> int:
        return int(self.walks.counts.sum())

    def __getitem__(self, rows: Any) -> np.ndarray:
        numbers = np.arange(len(self))[rows]
        found = self.stack()[np.atleast_1d(numbers)]
        return found if np.ndim(numbers) else found[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.array(), dtype)

    def array(self) -> np.ndarray:
        """All the rows at once."""
        return self.stack()[:]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.stack().shape)

    @property
    def labels(self) -> dict[str, np.ndarray]:
        """Each row's `path`, `subject` and other labels, as text arrays (rows,)."""
        return {name: column.repeat(self.walks.counts) for name, column in self.walks.labels.items()}

    @property
    def subjects(self) -> np.ndarray:
        """Each row's subject."""
        return self.walks.subjects.repeat(self.walks.counts)

    @property
    def walk_numbers(self) -> np.ndarray:
        """Each row's walk, as its place in `walks`."""
        return np.arange(len(self.walks)).repeat(self.walks.counts)

    @property
    def exclusions(self) -> list[Exclusion]:
        return [Exclusion(*row) for row in self.excluded[:].tolist()]

    def opened(self) -> AbstractContextManager[Any]:
        """Hold the file open for many reads."""
        return self.artifact.opened() if self.artifact else nullcontext()

    def choose_protocol(
        self, name: PathName | None = None, partition: PathName | None = None
    ) -> Protocol | None:
        """The one named, or else the one recorded."""
        return protocol_in_force(self.provenance.protocol, str(name or ""), str(partition or ""))

    def require_protocol(self, name: PathName | None = None, partition: PathName | None = None) -> Protocol:
        protocol = self.choose_protocol(name, partition)
        if protocol is None:
            raise DataError(
                f"{self.name}: the walks imply no protocol; give --protocol a name or a TOML file"
            )
        return protocol

    def select(self, **labels: Any) -> Self:
        """The walks with these labels, given as in a protocol: `select(view=90, subject="001..074")`."""
        with concerning(self.name):
            chosen = select(labels, self.walks.labels)
            if not self.walks.counts[chosen].any():
                raise DataError(f"no usable walk has the labels {labels}")
        return self._part(self.walks.spans(chosen))

    def split(self, protocol: PathName | None = None, partition: PathName | None = None) -> Sets[Self]:
        """The training set, the gallery and the probe sets."""
        with concerning(self.name):
            split = split_walks(self.require_protocol(protocol, partition), self.walks)
        probes = {name: self.one_set(spans) for name, spans in split.probes.items()}
        return Sets(self.one_set(split.train), self.one_set(split.gallery), probes)

    def one_set(self, spans: Spans) -> Self:
        """Without the protocol, which would split the set again."""
        part = self._part(spans)
        return replace(part, provenance=msgspec.structs.replace(part.provenance, protocol=None))

    def _part(self, spans: Spans) -> Self:
        """As `pick`, with only these walks' exclusions, so that a file of the part names nobody else."""
        picked = self.pick(spans)
        paths = set(picked.walks.paths.tolist())
        own = [exclusion for exclusion in self.exclusions if exclusion.walk in paths]
        return replace(picked, excluded=np.array(own, str).reshape(-1, 3))
