"""Divide a table of walks into the sets of a protocol."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gaitsub.errors import DataError
from gaitsub.evaluation.partition import Roles, roles_by_partition, roles_by_set
from gaitsub.evaluation.protocol import REST, SAME_WALK_SET, Protocol, RandomSplits
from gaitsub.evaluation.selectors import Selectors, select, select_any, why_none, without_subjects
from gaitsub.walks.spans import Spans
from gaitsub.walks.table import Walks


@dataclass
class Split:
    """The walks that a protocol chose from one table of walks.

    Attributes:
        gallery: The walks of every gallery, but for the distractors.
        galleries: Each probe set's own gallery, if they do not all have the same.
        distractors: Walks of other people, which join every gallery.
    """

    train: Spans
    gallery: Spans
    probes: dict[str, Spans]
    notes: list[str]
    galleries: dict[str, Spans] = field(default_factory=dict)
    distractors: Spans = field(default_factory=lambda: Spans.end_to_end(np.zeros(0, int)))

    def gallery_of(self, probe_set: str) -> Spans:
        return self.galleries.get(probe_set, self.gallery)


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
    if protocol.partition:
        return f"{protocol.partition.name} and the protocol leave none"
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
    roles = _roles(protocol, walks)
    distracting = select_any(protocol.distractors, walks.labels)

    def chosen(selectors: Selectors, role: str) -> Spans:
        """A partition takes the place of the subjects that the selectors name."""
        if roles is None or (allowed := getattr(roles, role)) is None:
            return walks.spans(select(selectors, walks.labels) & ~distracting)
        return walks.spans(select(without_subjects(selectors), walks.labels) & allowed & ~distracting)

    gallery = chosen(protocol.gallery, "gallery")
    probes = {name: chosen(selectors, "probe") for name, selectors in protocol.probes.items()}
    if protocol.random:
        drawn = _draw(protocol.random, walks.subjects[gallery.walks])
        probes[REST] = gallery.where(~drawn)
        gallery = gallery.where(drawn)
    if protocol.first_samples:
        kept = np.minimum(gallery.counts, protocol.first_samples)
        probes[SAME_WALK_SET] = Spans(gallery.walks, gallery.starts + kept, gallery.counts - kept).usable()
        gallery = gallery._replace(counts=kept)
    if protocol.train is None and (roles is None or roles.train is None):
        train = gallery
    else:
        train = chosen(protocol.train or {}, "train")

    present = {name: spans for name, spans in probes.items() if len(spans.walks)}
    galleries = {}
    if present.keys() & protocol.galleries.keys():
        own = {name: chosen(selectors, "gallery") for name, selectors in protocol.galleries.items()}
        galleries = {name: own.get(name, gallery) for name in present}
        present = {name: spans for name, spans in present.items() if len(galleries[name].walks)}
        galleries = {name: galleries[name] for name in present}
        gallery = _united([*galleries.values()] or [gallery])
    absent = [name for name in probes if name not in present]
    notes = [f"skipped probe sets that the data lacks: {', '.join(absent)}"] if absent else []
    notes += roles.notes if roles else []
    return Split(train, gallery, present, notes, galleries, walks.spans(distracting))


def _roles(protocol: Protocol, walks: Walks) -> Roles | None:
    if protocol.partition:
        return roles_by_partition(protocol.partition, walks.labels)
    if not protocol.needs_partition:
        return None
    if "set" in walks.labels:
        return roles_by_set(walks.labels["set"])
    raise DataError("its subjects are listed in a JSON file of the data set; give that with --partition")


def _united(parts: list[Spans]) -> Spans:
    joined = Spans.joined(*parts)
    _, firsts = np.unique(joined.walks, return_index=True)
    return joined.where(firsts)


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
    if protocol.frames and not np.strings.endswith(walks.paths, "]").any():
        raise DataError("its ranges of frames are cut by `preprocess`, so give it the protocol too")
    if protocol.exclude_same and protocol.exclude_same not in walks.labels:
        raise DataError(f"exclude_same needs a {protocol.exclude_same} label on each walk")
    for name, probes in split.probes.items():
        probe_paths = set(walks.paths[probes.walks].tolist())
        for role, known in (("gallery", split.gallery_of(name)), ("training", split.train)):
            shares_no_samples = role == "gallery" or protocol.train is None
            if name == SAME_WALK_SET and protocol.first_samples and shares_no_samples:
                continue  # these share walks on purpose
            both = probe_paths.intersection(walks.paths[known.walks].tolist())
            if both:
                remedy = "; the partition must list the probes" if protocol.needs_partition else ""
                raise DataError(f"{min(both)} is both a {role} walk and in probe set {name}{remedy}")
