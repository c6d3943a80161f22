"""Protocols: data that say which walks train, which are the gallery and which are probes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from gaitsub.errors import DataError, choose
from gaitsub.settings import read_toml
from gaitsub.walks.spans import Spans
from gaitsub.walks.table import Walks

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("protocols").glob("*.toml"))}

Selector = dict[str, str | int | list[str | int]]  # every column must have one of its values
Selectors = Selector | list[Selector]  # alternatives: the first whose columns the data has
Positive = Annotated[int, msgspec.Meta(ge=1)]


class RandomSplits(msgspec.Struct, forbid_unknown_fields=True):
    splits: Positive
    gallery_share: Annotated[float, msgspec.Meta(gt=0, lt=1)]
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0
    split: Positive = 1


class Protocol(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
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
        splits = [msgspec.structs.replace(self.random, split=n + 1) for n in range(self.random.splits)]
        return [msgspec.structs.replace(self, random=each) for each in splits]


@dataclass
class Split:
    train: Spans
    gallery: Spans
    probes: dict[str, Spans]
    notes: list[str]


def load_protocol(name: str) -> Protocol:
    """A shipped protocol by name, or the user's TOML file."""
    own = name not in SHIPPED and (name.lower().endswith(".toml") or Path(name).is_file())
    path = Path(name) if own else choose(SHIPPED, name, "protocol")
    protocol = read_toml(path, Protocol)
    return msgspec.structs.replace(protocol, name=protocol.name or path.stem)


def protocol_of_sets(sets: list[str]) -> Protocol:
    """The protocol that a `set` column spells out."""
    names = {name.casefold(): name for name in sets if name}
    probes: dict[str, Selectors]
    probes = {name: {"set": name} for key, name in names.items() if key not in ("gallery", "train")}
    return Protocol({"set": "gallery"}, probes, {"set": "train"} if "train" in names else None, "manifest")


def select(selectors: Selectors, labels: dict[str, np.ndarray]) -> np.ndarray:
    """Which walks a selector picks."""
    alternatives = selectors if isinstance(selectors, list) else [selectors]
    for selector in alternatives:
        if all(column.casefold() in labels for column in selector):
            chosen = np.ones(len(labels["path"]), bool)
            for column, wanted in selector.items():
                values, places = np.unique(labels[column.casefold()], return_inverse=True)
                patterns = wanted if isinstance(wanted, list) else [wanted]
                chosen &= np.array([any(_matches(v, each) for each in patterns) for v in values])[places]
            return chosen
    missing = {column for selector in alternatives for column in selector} - set(labels)
    raise DataError(
        f"it selects on {', '.join(sorted(missing))}, but the walks have only {', '.join(labels)}"
    )


def _matches(value: str, pattern: str | int) -> bool:
    """Text in any letter case with * as a wildcard, a whole number, or a range such as 001..074."""
    if isinstance(pattern, int):
        return value.isdecimal() and int(value) == pattern
    if bounds := re.fullmatch(r"(\d+)\.\.(\d+)(?:/([1-9]\d*))?", pattern):
        return value.isdecimal() and int(value) in range(
            int(bounds[1]), int(bounds[2]) + 1, int(bounds[3] or 1)
        )
    return bool(re.fullmatch(".*".join(map(re.escape, pattern.casefold().split("*"))), value.casefold()))


def split_walks(protocol: Protocol, walks: Walks, needs: Sequence[str] = ()) -> Split:
    """`needs` names the sets, among training, gallery and probe, that must not be empty."""
    try:
        split = _choose_walks(protocol, walks)
        sizes = {
            "training": len(split.train.walks),
            "gallery": len(split.gallery.walks),
            "probe": len(split.probes),
        }
        if empty := [name for name in needs if not sizes[name]]:
            raise DataError(
                f"it selects no {' or '.join(empty)} walks; check the labels, or give another --protocol"
            )
        _check(split, protocol, walks)
    except DataError as error:
        raise DataError(f"protocol {protocol.name} does not fit: {error}") from None
    return split


def _choose_walks(protocol: Protocol, walks: Walks) -> Split:
    gallery = walks.spans(select(protocol.gallery, walks.labels))
    probes = {name: walks.spans(select(each, walks.labels)) for name, each in protocol.probes.items()}
    if protocol.random:
        drawn = _draw(protocol.random, walks.subjects[gallery.walks])
        gallery, probes["rest"] = gallery.where(drawn), gallery.where(~drawn)
    if protocol.first_samples:
        first = np.minimum(gallery.counts, protocol.first_samples)
        probes["same-walk"] = Spans(gallery.walks, gallery.starts + first, gallery.counts - first).usable()
        gallery = gallery._replace(counts=first)
    train = gallery if protocol.train is None else walks.spans(select(protocol.train, walks.labels))

    absent = [name for name, spans in probes.items() if not len(spans.walks)]
    notes = [f"skipped probe sets that the data lacks: {', '.join(absent)}"] if absent else []
    return Split(train, gallery, {name: probes[name] for name in probes if name not in absent}, notes)


def _draw(random: RandomSplits, subjects: np.ndarray) -> np.ndarray:
    """The same share of each subject's walks."""
    generator, drawn = np.random.default_rng([random.seed, random.split]), np.zeros(len(subjects), bool)
    for subject in np.unique(subjects):
        own = generator.permutation(np.flatnonzero(subjects == subject))
        drawn[own[: max(1, round(random.gallery_share * len(own)))]] = True
    return drawn


def _check(split: Split, protocol: Protocol, walks: Walks) -> None:
    if protocol.views != "pooled" and "view" not in walks.labels:
        raise DataError(f"views = '{protocol.views}' needs a view label on each walk")
    for role, known in (("gallery", split.gallery), ("training", split.train)):
        for name, probes in split.probes.items():
            both = np.intersect1d(walks.paths[known.walks], walks.paths[probes.walks])
            if len(both) and not (name == "same-walk" and protocol.first_samples and known is split.gallery):
                raise DataError(f"{both[0]} is both a {role} walk and in probe set {name}")
