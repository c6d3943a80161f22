"""The layout of a samples file: the samples, and the trace of what happened to each walk."""

import json
import re
from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np

from gaitsub.data.provenance import Account, Accounting, SamplesProvenance
from gaitsub.data.rows import Exclusion
from gaitsub.digests import sha256
from gaitsub.silhouettes.reasons import COPY
from gaitsub.store.artifact import Artifact
from gaitsub.store.walks import read_walks, write_walks
from gaitsub.store.writer import Writer
from gaitsub.walks.sampled import SampledWalk
from gaitsub.walks.table import Walks, printable

# A reason such as "has the same labels as PATH" is counted without its path.
EXAMPLE = re.compile(r"(, such|,)? as .*", re.DOTALL)
_NO_TRACE = np.zeros(0)
_NO_ROWS = np.zeros((0, 0), np.uint8)


class SamplesWriter:
    """Streams walks to the file in the order of their table, and keeps the account of what was left out.

    `strays` are the paths that have no labels, each with its reason.
    """

    def __init__(
        self, writer: Writer, origin: SamplesProvenance, walks: Walks, strays: Sequence[tuple[str, str]] = ()
    ) -> None:
        self.writer = writer
        self.origin = origin
        self.walks = walks
        self.strays = strays
        self.done: list[SampledWalk] = []
        self.lost: list[tuple[str, str]] = []  # the path and the reason
        self._owners: dict[int, str] = {}  # the first subject of each digest
        self._counts: list[int] = []
        self._turned: list[bool] = []
        self._pictured: dict[str, list[int]] = {"aligned_lost": [], "found": []}

    def add(self, walk: SampledWalk) -> None:
        number = len(self.done)
        self.done.append(walk)
        self._counts.append(len(walk.rows))
        self._turned += walk.turned.tolist()
        if walk.fault:
            self.lost.append((str(self.walks.paths[number]), walk.fault))
        elif self._owners.setdefault(walk.digest, self.walks.subjects[number]) != self.walks.subjects[number]:
            walk.doubt = COPY

        aligned_name = "aligned_lost" if walk.fault else "aligned"
        for name, rows in (("samples", walk.rows), (aligned_name, walk.aligned), ("found", walk.found)):
            if rows is not None and len(rows):
                self.writer.append(name, rows)
                self._pictured.get(name, []).append(number)
        # Only the small parts of a walk wait in memory for the end.
        walk.rows = _NO_ROWS
        walk.turned = _NO_ROWS
        walk.aligned = None
        walk.found = None
        if not len(walk.signal) and not len(walk.cuts):  # as of ready-made samples, which can be very many
            walk.signal = walk.cuts = _NO_TRACE

    def finish(self) -> None:
        digests = np.array([walk.digest for walk in self.done], np.uint64)
        periods = np.array([walk.period for walk in self.done])
        walks = Walks(self.walks.labels, np.array(self._counts, np.int64), digests, periods)
        turned = np.array(self._turned, np.uint8)
        write_walks(self.writer, walks)
        self.writer.put("turned", turned)
        self._write_traces()
        self._write_exclusions()
        self.writer.describe(self._provenance(walks, turned))

    def _write_traces(self) -> None:
        put = self.writer.put
        put("walks/frames", np.array([walk.frames for walk in self.done]))
        put("walks/excluded_frames", np.array([len(walk.faults) for walk in self.done]))
        for name in ("signal", "cuts"):
            parts = [getattr(walk, name) for walk in self.done]
            put(name, np.concatenate(parts, dtype=np.float32))
            put(f"walks/{name}", np.array([len(part) for part in parts]))

        troubled = {number: walk for number, walk in enumerate(self.done) if walk.stage or walk.doubt}
        put("troubles/walks", np.array(list(troubled), np.int64))
        put("troubles/stages", np.array([walk.stage for walk in troubled.values()], object))
        put("troubles/doubts", np.array([walk.doubt for walk in troubled.values()], object))
        for name, numbers in self._pictured.items():
            put(f"troubles/{name}", np.array(numbers, np.int64))

    def _write_exclusions(self) -> None:
        rows = [(path, reason, "walk") for path, reason in [*self.lost, *self.strays]]
        for path, walk in zip(self.walks.paths, self.done, strict=True):
            rows += [(f"{path}/{name}", why, "frame") for name, why in walk.faults if why != walk.fault]
        text = [[printable(cell) for cell in row] for row in rows]
        self.writer.put("excluded", np.array(text, object).reshape(-1, 3))

    def _provenance(self, walks: Walks, turned: np.ndarray) -> SamplesProvenance:
        used = int(np.count_nonzero(walks.counts))
        walk_reasons = [reason for _, reason in [*self.lost, *self.strays]]
        frame_reasons = [reason for walk in self.done for _, reason in walk.faults]
        doubts = Counter(walk.doubt for walk in self.done if walk.doubt and not walk.fault)

        labels = {name: column.tolist() for name, column in walks.labels.items()}
        digest = sha256(json.dumps([labels, self.origin.shape, self.origin.synthetic]).encode())
        digest.update(walks.digests.astype("<u8").tobytes())
        digest.update(turned.tobytes())
        return msgspec.structs.replace(
            self.origin,
            sequences=used,
            subjects=len(set(walks.subjects[walks.counts > 0])),
            samples=len(turned),
            accounting=Accounting(
                walks=_account(used + len(walk_reasons), walk_reasons),
                frames=_account(sum(walk.frames for walk in self.done), frame_reasons),
            ),
            doubtful=dict(doubts.most_common()),
            digest=digest.hexdigest(),
        )


def _account(found: int, reasons: list[str]) -> Account:
    kinds = Counter(EXAMPLE.sub("", printable(reason)) for reason in reasons)
    return Account(found, found - len(reasons), len(reasons), dict(kinds.most_common()))


def read_doubts(artifact: Artifact) -> dict[str, str]:
    """Why each doubtful walk is in doubt, by its path."""
    doubts = {number: doubt for number, doubt in _troubles(artifact, "doubts").items() if doubt}
    paths = read_walks(artifact).paths.tolist() if doubts else []
    return {paths[number]: doubt for number, doubt in doubts.items()}


def _troubles(artifact: Artifact, name: str) -> dict[int, str]:
    if "troubles" not in artifact:
        return {}
    return dict(
        zip(artifact.get("troubles/walks").tolist(), artifact.get(f"troubles/{name}").tolist(), strict=True)
    )


def _frame_faults(artifact: Artifact, path: str) -> list[tuple[str, str]]:
    """The name of each frame that was left out of a walk, and why."""
    exclusions = (Exclusion(*row) for row in artifact.get("excluded").tolist())
    own = (each for each in exclusions if each.level == "frame" and each.walk == printable(path))
    return [(each.path.rpartition("/")[2], each.reason) for each in own]


def read_trace(artifact: Artifact, walks: Walks, number: int) -> SampledWalk:
    """All that the file says of one walk, but for its samples."""

    def stretch(name: str) -> np.ndarray:
        lengths = artifact.get(f"walks/{name}")
        start = lengths[:number].sum()
        return artifact.get(name, slice(start, start + lengths[number]))

    def picture(name: str, owners: np.ndarray) -> np.ndarray | None:
        if name not in artifact or number not in owners:
            return None
        return artifact.lazy(name)[np.flatnonzero(owners == number)]

    def troubled_picture(name: str) -> np.ndarray | None:
        return picture(name, artifact.get(f"troubles/{name}")) if name in artifact else None

    with artifact.opened():
        trace = SampledWalk(
            frames=int(artifact.get("walks/frames", number)),
            stage=_troubles(artifact, "stages").get(number, ""),
            doubt=_troubles(artifact, "doubts").get(number, ""),
            signal=stretch("signal"),
            cuts=stretch("cuts"),
            found=troubled_picture("found"),
        )
        if artifact.get("walks/excluded_frames", number):
            trace.faults = _frame_faults(artifact, str(walks.paths[number]))
        if walks.counts[number]:
            trace.aligned = picture("aligned", np.flatnonzero(walks.counts))
        else:
            trace.aligned = troubled_picture("aligned_lost")
            # The exclusions begin with the lost walks, in their order.
            place = int(np.count_nonzero(walks.counts[:number] == 0))
            _, trace.fault, _ = artifact.get("excluded", place).tolist()
    return trace
