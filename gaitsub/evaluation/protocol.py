"""Protocols: data that say which walks train, which are the gallery and which are probes."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from gaitsub.errors import DataError, choose
from gaitsub.evaluation.partition import Partition, read_partition
from gaitsub.evaluation.selectors import Selector, Selectors
from gaitsub.settings import read_toml
from gaitsub.walks.table import Walks, printable

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("protocols").glob("*.toml"))}

# The probe sets that `random` and `first_samples` make.
REST = "rest"
SAME_WALK_SET = "same-walk"

Positive = Annotated[int, msgspec.Meta(ge=1)]
Text = Annotated[str, msgspec.Meta(min_length=1)]  # empty text would pass for the default
Ranks = Annotated[tuple[Positive, ...], msgspec.Meta(min_length=1)]
Views = Literal["pooled", "within", "across"]
Ranking = Literal["subjects", "walks"]
Unmated = Literal["apart", "miss"]

DISTRACTOR_SETS = ("distractor", "distractors")


class RandomSplits(msgspec.Struct, forbid_unknown_fields=True):
    """Divide each subject's gallery walks at random, `splits` times. `split` is the one in hand."""

    splits: Positive
    gallery_share: Annotated[float, msgspec.Meta(gt=0, lt=1)]
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0
    split: Positive = 1


class Submission(msgspec.Struct, forbid_unknown_fields=True):
    """Probes whose subjects are hidden, and the table of their best matches that the organisers score."""

    gallery: Selectors
    probes: Selectors
    label: Text = "path"  # names a probe, in the first column
    heading: Text = "probe"  # of that column
    matches: Positive = 20


class FrameRange(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """Frames `first` to `last` of each walk that `walks` selects are a walk, with these further labels."""

    first: Annotated[int, msgspec.Meta(ge=0)]
    last: Positive
    walks: Selectors = {}
    labels: dict[str, str] = {}


class Rules(msgspec.Struct, frozen=True):
    """The keys of a protocol that say how a probe is judged."""

    views: Views = "pooled"
    ranking: Ranking = "subjects"
    unmated: Unmated = "apart"
    exclude_same: str | None = None
    view_until: str | None = None
    retrieval: bool = False

    def labels(self, walks: Walks) -> dict[str, np.ndarray]:
        """The walks' labels, with the part of each view that counts."""
        if not (self.view_until and "view" in walks.labels):
            return walks.labels
        views = [view.partition(self.view_until)[0] for view in walks.labels["view"].tolist()]
        return walks.labels | {"view": np.array(views)}


class Protocol(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """The keys of a protocol's TOML file, which docs/protocols.md explains."""

    gallery: Selectors
    probes: dict[str, Selectors] = {}
    train: Selectors | None = None
    name: str = ""
    views: Views = "pooled"
    development: Selector | None = None
    sizes: dict[str, int] = {}
    first_samples: Positive | None = None
    random: RandomSplits | None = None
    galleries: dict[str, Selectors] = {}
    distractors: Selectors | None = None
    ranking: Ranking = "subjects"
    unmated: Unmated = "apart"
    exclude_same: Text | None = None
    view_until: Text | None = None
    retrieval: bool = False
    ranks: Ranks = (1, 5)
    needs_partition: bool = False
    partition: Partition | None = None
    submission: Submission | None = None
    kind: Literal["half-cycle", "average"] | None = None
    pickles: tuple[Text, ...] = ()
    frames: tuple[FrameRange, ...] = ()

    def rules(self) -> Rules:
        return Rules(**{name: getattr(self, name) for name in Rules.__struct_fields__})

    def plain(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)

    def repeats(self) -> list["Protocol"]:
        """Itself, once for each random split."""
        if not self.random:
            return [self]
        numbers = range(1, self.random.splits + 1)
        return [replace(self, random=replace(self.random, split=number)) for number in numbers]


def load_protocol(name: str) -> Protocol:
    """A shipped protocol by name, or the user's TOML file."""
    own = name not in SHIPPED and (name.lower().endswith(".toml") or Path(name).is_file())
    path = Path(name) if own else choose(SHIPPED, name, "protocol")
    protocol = read_toml(path, Protocol)
    _refuse_idle_keys(protocol, path)
    return replace(protocol, name=protocol.name or printable(path.stem))


def protocol_in_force(recorded: Protocol | None, name: str | None, partition: str | None) -> Protocol | None:
    """The one named, or else the one recorded. One that is named again keeps its recorded partition."""
    protocol = load_protocol(name) if name else recorded
    if protocol is None:
        if partition:
            raise DataError(f"{partition}: the walks imply no protocol to partition; give --protocol as well")
        return None
    if partition:
        return replace(protocol, partition=read_partition(Path(partition)))
    if recorded and recorded.name == protocol.name and not protocol.partition:
        return replace(protocol, partition=recorded.partition)
    return protocol


def _refuse_idle_keys(protocol: Protocol, path: Path) -> None:
    made = {REST: protocol.random, SAME_WALK_SET: protocol.first_samples}
    made_sets = [name for name, key in made.items() if key]
    for name in made_sets:
        if name in protocol.probes:
            raise DataError(f"{path}: the protocol makes the probe set '{name}' itself; rename yours")
    countable = ["gallery", "views", *protocol.probes, *made_sets]
    for name in protocol.sizes:
        if name not in countable:
            raise DataError(f"{path}: sizes.{name} counts nothing; choose from: {', '.join(countable)}")
    if idle := protocol.galleries.keys() - protocol.probes.keys():
        raise DataError(
            f"{path}: galleries.{min(idle)} is for no probe set; choose from: {', '.join(protocol.probes)}"
        )
    for each in protocol.frames:
        if each.first > each.last:
            raise DataError(f"{path}: the frames {each.first} to {each.last} run backwards")
    if protocol.random and protocol.random.split != 1:
        raise DataError(f"{path}: random.split is not a key; choose one split with `train --split`")


def protocol_of_sets(sets: list[str]) -> Protocol:
    """The protocol that a `set` column spells out."""
    names = {name.casefold(): name for name in sets if name}
    probes: dict[str, Selectors] = {
        name: {"set": name}
        for key, name in names.items()
        if key not in ("gallery", "train", *DISTRACTOR_SETS)
    }
    train: Selectors | None = {"set": "train"} if "train" in names else None
    distractors: Selectors | None = {"set": list(DISTRACTOR_SETS)} if names.keys() & DISTRACTOR_SETS else None
    return Protocol({"set": "gallery"}, probes, train, name="manifest", distractors=distractors)
