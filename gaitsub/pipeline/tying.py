"""Tie the rows of another program's features to the walks of samples, so that methods meet the same walks."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain

import msgspec
import numpy as np

from gaitsub.algebra.stacks import blocks, take
from gaitsub.data.features import Features
from gaitsub.data.samples import Samples
from gaitsub.digests import sha256
from gaitsub.errors import DataError, concerning
from gaitsub.evaluation.protocol import Protocol
from gaitsub.evaluation.sets import split_walks
from gaitsub.readers.label_arrays import STAND_IN_PATH
from gaitsub.readers.labels import loosely
from gaitsub.readers.names import IMAGE_ENDINGS, PICKLE_ENDINGS, VIDEO_ENDINGS
from gaitsub.walks.spans import span_rows
from gaitsub.walks.table import Walks

ABSENT = -1
TELLING_LABELS = ("subject", "set", "condition", "view")


def tied_to(features: Features, samples: Samples | Features, protocol: Protocol) -> Features:
    """The same features, with the table of walks of the samples, or of other features that stand for them.

    Each of their walks must be one of the samples'. Each gallery walk and probe of the protocol must be among
    them, unless it was lost in preprocessing too.
    """
    walks = samples.walks
    with concerning(features.name):
        places = _places(features.walks, walks, samples.name)
        _refuse_gaps(places, samples, protocol)
    own = features.walks.spans(places)
    counts = np.where(places == ABSENT, 0, own.counts)
    provenance = msgspec.structs.replace(
        features.provenance,
        protocol=protocol,
        synthetic=samples.provenance.synthetic,
        sequences=int(np.count_nonzero(counts)),
        samples=int(counts.sum()),
        inputs=_made_from(samples) | {"features": _digest(features, places)},
    )
    return replace(
        features,
        provenance=provenance,
        walks=Walks(walks.labels, counts, walks.digests),
        rows=take(features.rows, span_rows(own.starts, counts)),
        trained=features.trained[places] & (places != ABSENT),
        artifact=None,
    )


def _made_from(samples: Samples | Features) -> dict[str, str]:
    if isinstance(samples, Samples):
        return {"samples": samples.provenance.digest}
    labels = {name: column.tolist() for name, column in samples.walks.labels.items()}
    return {"labels": sha256(ascii(labels).encode()).hexdigest()}


def _digest(features: Features, places: np.ndarray) -> str:
    digest = sha256(repr(features.shape).encode())
    for numbers in (places, features.walks.counts):
        digest.update(numbers.astype("<i8").tobytes())
    stack = features.rows if features.matrix is None else features.matrix
    for part in blocks(stack):
        digest.update(stack[part].tobytes())
    return digest.hexdigest()


def _places(theirs: Walks, ours: Walks, samples_name: str) -> np.ndarray:
    """For each of our walks, its place among theirs, or ABSENT."""
    shared = [name for name in theirs.labels if name in ours.labels and name != "path"]
    their_keys = _keys(theirs, shared)
    our_keys = _keys(ours, shared)
    alike = defaultdict(list)
    for number, key in enumerate(our_keys):
        alike[key].append(number)

    places = np.full(len(ours), ABSENT)
    named = _named_by_paths(theirs, ours)
    interchangeable = len(shared) == len(ours.labels) - 1  # walks with one key then differ in path alone
    turns: Counter[tuple[str, ...]] = Counter()
    for place, key in enumerate(their_keys):
        described = _describe(theirs, place, shared)
        candidates = alike[key]
        if named:
            candidates = [number for number in named[place] if our_keys[number] == key]
        elif interchangeable and candidates:
            candidates = [candidates[turns[key] % len(candidates)]]
            turns[key] += 1
        if not candidates:
            raise DataError(
                f"{described} is not a walk of {samples_name}; correct its labels, or leave it out"
            )
        if len(candidates) > 1:
            first, second, *_ = ours.paths[candidates]
            raise DataError(
                f"{described} could be {first} or {second}; save more labels, or each walk's path"
            )
        [number] = candidates
        if places[number] != ABSENT:
            earlier = theirs.paths[places[number]]
            raise DataError(f"{earlier} and {theirs.paths[place]} are both {ours.paths[number]}; keep one")
        places[number] = place
    return places


def _keys(walks: Walks, names: list[str]) -> list[tuple[str, ...]]:
    """A number may have lost its leading zeros on the way."""
    columns = []
    for name in names:
        labels = walks.labels[name].tolist()
        loose = {label: loosely(label) for label in set(labels)}
        columns.append([loose[label] for label in labels])
    return list(zip(*columns, strict=True))


def _describe(walks: Walks, place: int, names: list[str]) -> str:
    labels = ", ".join(f"{name} {walks.labels[name][place]}" for name in names if name in TELLING_LABELS)
    return f"{walks.paths[place]} ({labels})"


def _named_by_paths(theirs: Walks, ours: Walks) -> list[list[int]] | None:
    """The walks of ours that each of their paths names. None if most are of another tree, or made up.

    A path may begin at another folder than ours, or go on to the walk's file.
    """
    if STAND_IN_PATH.fullmatch(theirs.paths[0]):
        return None
    whole = defaultdict(list)
    by_ending = defaultdict(list)
    for number, path in enumerate(ours.paths.tolist()):
        whole[path].append(number)
        for ending in _endings(path):
            by_ending[ending].append(number)

    def named(path: str) -> list[int]:
        forms = [path.rstrip("/")]
        if path.lower().endswith(IMAGE_ENDINGS + PICKLE_ENDINGS + VIDEO_ENDINGS):
            forms += [path.rpartition(".")[0], path.rpartition("/")[0]]
        longer = (whole.get(ending) for form in forms for ending in _endings(form))
        shorter = (by_ending.get(form) for form in forms)
        return next(filter(None, chain(longer, shorter)), [])

    found = list(map(named, theirs.paths.tolist()))
    return found if 2 * sum(map(bool, found)) > len(found) else None


def _endings(path: str) -> list[str]:
    """The path, and then the same from each lower level on."""
    levels = path.split("/")
    return ["/".join(levels[first:]) for first in range(len(levels))]


def _refuse_gaps(places: np.ndarray, samples: Samples | Features, protocol: Protocol) -> None:
    walks = samples.walks
    split = split_walks(protocol, walks)
    needed = np.concatenate([spans.usable().walks for spans in (split.gallery, *split.probes.values())])
    missing = np.unique(needed[places[needed] == ABSENT])
    if len(missing):
        others = f" and {len(missing) - 1:,} more" if len(missing) > 1 else ""
        raise DataError(
            f"has no row for {walks.paths[missing[0]]}{others}, which {protocol.name} scores; "
            f"give one for each gallery walk and probe of {samples.name}"
        )
