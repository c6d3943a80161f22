"""Protocols: data that say which walks train, which are the gallery and which are probes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from gaitsub.errors import DataError, choose
from gaitsub.evaluation.selectors import Selector, Selectors, select, why_none
from gaitsub.settings import read_toml
from gaitsub.walks.spans import Spans
from gaitsub.walks.table import Walks, printable

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("protocols").glob("*.toml"))}

# The probe sets that `random` and `first_samples` make.
REST = "rest"
SAME_WALK_SET = "same-walk"

Positive = Annotated[int, msgspec.Meta(ge=1)]


class RandomSplits(msgspec.Struct, forbid_unknown_fields=True):
    """Divide each subject's gallery walks at random, `splits` times. `split` is the one in hand."""

    splits: Positive
    gallery_share: Annotated[float, msgspec.Meta(gt=0, lt=1)]
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0
    split: Positive = 1


class Protocol(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """The keys of a protocol's TOML file, which docs/protocols.md explains."""

    gallery: Selectors
    probes: dict[str, Selectors] = {}
    train: Selectors | None = None
    name: str = ""
    views: Literal["pooled", "within", "across"] = "pooled"
    development: Selector | None = None
    sizes: dict[str, int] = {}
    first_samples: Positive | None = None
    random: RandomSplits | None = None

    def plain(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)

    def repeats(self) -> list["Protocol"]:
        """Itself, once for each random split."""
        if not self.random:
            return [self]
        numbers = range(1, self.random.splits + 1)
        return [replace(self, random=replace(self.random, split=number)) for number in numbers]


@dataclass
class Split:
    """The walks that a protocol chose from one table of walks."""

    train: Spans
    gallery: Spans
    probes: dict[str, Spans]
    notes: list[str]


def load_protocol(name: str) -> Protocol:
    """A shipped protocol by name, or the user's TOML file."""
    own = name not in SHIPPED and (name.lower().endswith(".toml") or Path(name).is_file())
    path = Path(name) if own else choose(SHIPPED, name, "protocol")
    protocol = read_toml(path, Protocol)
    _refuse_idle_keys(protocol, path)
    return replace(protocol, name=protocol.name or printable(path.stem))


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
    if protocol.random and protocol.random.split != 1:
        raise DataError(f"{path}: random.split is not a key; choose one split with `train --split`")


def protocol_of_sets(sets: list[str]) -> Protocol:
    """The protocol that a `set` column spells out."""
    names = {name.casefold(): name for name in sets if name}
    probes: dict[str, Selectors] = {
        name: {"set": name} for key, name in names.items() if key not in ("gallery", "train")
    }
    train: Selectors | None = {"set": "train"} if "train" in names else None
    return Protocol(gallery={"set": "gallery"}, probes=probes, train=train, name="manifest")


def split_walks(protocol: Protocol, walks: Walks, needs: Sequence[str] = ()) -> Split:
    """`needs` names the sets, among training, gallery and probe, that must not be empty."""
    try:
        split = _choose_walks(protocol, walks)
        sizes = {
            "training": len(split.train.walks),
            "gallery": len(split.gallery.walks),
            "probe": len(split.probes),
        }
        empty = [role for role in needs if not sizes[role]]
        if empty:
            raise DataError(
                f"it selects no {' or '.join(empty)} walks: {_why_empty(empty[0], protocol, walks)}; "
                "check the labels, or give another --protocol"
            )
        _check(split, protocol, walks)
    except DataError as error:
        raise DataError(f"protocol {protocol.name} does not fit: {error}") from None
    return split


def _why_empty(role: str, protocol: Protocol, walks: Walks) -> str:
    if role == "training" and protocol.train is not None:
        return why_none(protocol.train, walks.labels)
    if role != "probe":
        return why_none(protocol.gallery, walks.labels)
    if protocol.probes:
        name, selectors = next(iter(protocol.probes.items()))
        return f"for probe set {name} {why_none(selectors, walks.labels)}"
    if protocol.random or protocol.first_samples:
        return "the gallery leaves nothing over"
    return "it names no probe set"


def _choose_walks(protocol: Protocol, walks: Walks) -> Split:
    def chosen(selectors: Selectors) -> Spans:
        return walks.spans(select(selectors, walks.labels))

    gallery = chosen(protocol.gallery)
    probes = {name: chosen(selectors) for name, selectors in protocol.probes.items()}
    if protocol.random:
        drawn = _draw(protocol.random, walks.subjects[gallery.walks])
        probes[REST] = gallery.where(~drawn)
        gallery = gallery.where(drawn)
    if protocol.first_samples:
        kept = np.minimum(gallery.counts, protocol.first_samples)
        probes[SAME_WALK_SET] = Spans(gallery.walks, gallery.starts + kept, gallery.counts - kept).usable()
        gallery = gallery._replace(counts=kept)
    train = gallery if protocol.train is None else chosen(protocol.train)

    present = {name: spans for name, spans in probes.items() if len(spans.walks)}
    absent = [name for name in probes if name not in present]
    notes = [f"skipped probe sets that the data lacks: {', '.join(absent)}"] if absent else []
    return Split(train, gallery, present, notes)


def _draw(random: RandomSplits, subjects: np.ndarray) -> np.ndarray:
    """Which walks stay in the gallery: the same share of each subject's, and at least one."""
    generator = np.random.default_rng([random.seed, random.split])
    drawn = np.zeros(len(subjects), bool)
    for subject in np.unique(subjects):
        own = generator.permutation(np.flatnonzero(subjects == subject))
        count = max(1, round(random.gallery_share * len(own)))
        drawn[own[:count]] = True
    return drawn


def _check(split: Split, protocol: Protocol, walks: Walks) -> None:
    if protocol.views != "pooled" and "view" not in walks.labels:
        raise DataError(f"views = '{protocol.views}' needs a view label on each walk")
    for role, known in (("gallery", split.gallery), ("training", split.train)):
        for name, probes in split.probes.items():
            if name == SAME_WALK_SET and protocol.first_samples and known is split.gallery:
                continue  # these share walks on purpose, but no samples
            both = np.intersect1d(walks.paths[known.walks], walks.paths[probes.walks])
            if len(both):
                raise DataError(f"{both[0]} is both a {role} walk and in probe set {name}")
