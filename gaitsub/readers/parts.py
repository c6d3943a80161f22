"""The part of each walk that a protocol asks for: one of a folder's pickles, or ranges of its frames."""

import os
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from gaitsub.errors import DataError
from gaitsub.evaluation.protocol import FrameRange, Protocol
from gaitsub.evaluation.selectors import select, why_none
from gaitsub.readers.names import PICKLE_ENDINGS, in_natural_order, with_endings
from gaitsub.readers.source import Source, Walk
from gaitsub.readers.video import is_video
from gaitsub.walks.table import Walks


def as_protocol_says(source: Source, protocol: Protocol | None) -> Source:
    """The source under this protocol. If that names no pickles, the one that the source implies may."""
    implied = source.protocol
    patterns = (protocol.pickles if protocol else ()) or (implied.pickles if implied else ())
    if patterns:
        for walk in source.walks:
            _choose_pickle(walk, patterns)
    walks = _ranges(source, protocol.frames) if protocol and protocol.frames else source.walks
    return replace(source, walks=walks, protocol=protocol)


def _choose_pickle(walk: Walk, patterns: tuple[str, ...]) -> None:
    """The first pattern that fits decides, and of several names the first."""
    folder = walk.content
    if not (isinstance(folder, Path) and folder.is_dir()):
        return
    names = in_natural_order(with_endings(os.listdir(folder), *PICKLE_ENDINGS))
    for pattern in patterns:
        for name in names:
            if fnmatchcase(name.casefold(), pattern.casefold()):
                walk.content = folder / name
                return


def _ranges(source: Source, ranges: tuple[FrameRange, ...]) -> list[Walk]:
    """Each walk's parts. A walk that no range selects stays whole."""
    if source.form != "frames":
        raise DataError("holds ready-made samples, so the protocol's ranges of frames cannot apply")
    labels = Walks.labelled(source.labels()).labels
    blank = {name.casefold(): "" for each in ranges for name in each.labels}
    if "path" in blank:
        raise DataError("a range of frames cannot have the label path")
    parts: list[list[Walk]] = [[] for _ in source.walks]
    for walk in source.walks:
        walk.labels = walk.labels | {name: walk.labels.get(name, "") for name in blank}
    for each in ranges:
        chosen = np.flatnonzero(select(each.walks, labels))
        if not len(chosen):
            raise DataError(
                f"the frames {each.first} to {each.last} are of no walk: {why_none(each.walks, labels)}"
            )
        for place in chosen:
            walk = source.walks[place]
            if walk.frame_range or (isinstance(walk.content, Path) and is_video(walk.content)):
                raise DataError(f"{walk.path}: a range of frames needs a whole walk of masks")
            further = {name.casefold(): label for name, label in each.labels.items()}
            parts[place].append(walk.part(each.first, each.last, further))
    return [part for walk, own in zip(source.walks, parts, strict=True) for part in own or [walk]]
