"""Walks that are given one by one, as arrays or paths, and not found in a tree."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from gaitsub.errors import DataError, UsageError, concerning
from gaitsub.readers.averages import form_of
from gaitsub.readers.labels import Spellings
from gaitsub.readers.layouts import labelled_protocol
from gaitsub.readers.source import GivenFrames, Source, Walk

GivenWalks = Iterable[Walk] | Mapping[str, Iterable[GivenFrames]]


def source_in_memory(walks: GivenWalks) -> Source:
    """From `Walk` objects, or a mapping {subject: [arrays or paths]}. The rules are those of a manifest."""
    given = _from_mapping(walks) if isinstance(walks, Mapping) else _from_iterable(walks)
    if not given:
        raise DataError("no walks were given")
    columns = dict.fromkeys(column for walk in given for column in walk.labels)

    named: list[Walk] = []
    spellings = Spellings()
    firsts: dict[str | int, Walk] = {}  # one name for each file or array, however often it is given
    owners: dict[str, str | int] = {}
    seen = set()
    for number, walk in enumerate(given):
        identity = os.path.realpath(walk.content) if isinstance(walk.content, Path) else id(walk.content)
        name = firsts[identity].path if identity in firsts else walk.path or f"walks[{number}]"
        labels = dict.fromkeys(columns, "") | walk.labels
        named.append(Walk.found(name, labels, walk.content, walk.background))
        first = firsts.setdefault(identity, named[-1])
        for column in ("subject", "set"):
            if column in columns and not labels[column]:
                raise DataError(f"{name}: it has no {column}; give each walk {column}=...")
        if question := spellings.clash(labels):
            raise DataError(f"{name}: {question}")
        if owners.setdefault(name, identity) != identity:
            raise DataError(f"{name}: two different walks have this path; give each its own")
        if first.labels["subject"] != labels["subject"]:
            raise DataError(f"{name}: the same walk is given under two subjects")
        if (name, *labels.values()) in seen:
            raise DataError(f"{name}: the same walk is given twice; remove one")
        seen.add((name, *labels.values()))
    return Source("memory", form_of([walk.content for walk in named]), named, labelled_protocol(named))


def _from_iterable(walks: Iterable[Walk]) -> list[Walk]:
    given = list(walks) if isinstance(walks, Iterable) else [walks]
    for walk in given:
        if not isinstance(walk, Walk):
            raise UsageError(
                f"a walk needs its subject: give Walk(frames, subject=...) or {{subject: [frames, ...]}}, "
                f"not {type(walk).__name__}"
            )
    return given


def _from_mapping(people: Mapping[str, Iterable[GivenFrames]]) -> list[Walk]:
    walks: list[Walk] = []
    for subject, own in people.items():
        # Iterating over one walk would quietly make a walk of each frame or letter.
        one_array = isinstance(own, np.ndarray) and own.ndim <= 3
        if one_array or isinstance(own, str) or not isinstance(own, Iterable):
            raise UsageError(f"the walks of '{subject}' must be a list, even if there is only one")
        earlier = len(walks)
        for number, frames in enumerate(own):
            name = f"{subject}[{number}]"
            with concerning(name):
                walks.append(Walk(frames, subject))
            walks[-1].path = walks[-1].path or name
        if len(walks) == earlier:
            raise DataError(f"no walks were given for '{subject}'")
    return walks


def loose_walks(walks: Iterable[Walk | GivenFrames], subject: str = "") -> Source:
    """Walks of one person or of unknown people, in the order given."""
    if isinstance(walks, str | os.PathLike | Walk) or (isinstance(walks, np.ndarray) and walks.ndim <= 3):
        raise UsageError("the walks must be a list, even if there is only one")
    named = []
    for number, given in enumerate(walks):
        name = f"walks[{number}]"
        with concerning(name):
            walk = given if isinstance(given, Walk) else Walk(given)
        named.append(Walk.found(walk.path or name, {"subject": subject}, walk.content, walk.background))
    if not named:
        raise DataError("no walks were given")
    return Source("walks", form_of([walk.content for walk in named]), named)
