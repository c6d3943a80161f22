"""Recognise the layout of a tree, and label its walks."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gaitsub.errors import DataError
from gaitsub.readers.layouts import LAYOUTS, OPENGAIT, OPENGAIT_CASIA_C, Layout
from gaitsub.readers.source import Form, Source, Walk
from gaitsub.readers.tree import Folder


class Match(NamedTuple):
    walk: Walk
    above: str  # the path above the part that the layout describes
    below: str
    folder: Folder


def read_layout(root: Path, tree: list[Folder], pattern: Layout | None) -> Source | None:
    """The walks of the one layout that fits, or None if none does."""
    # A known layout may begin above the source, as when one subject's folder is given.
    prefix = "" if pattern else root.absolute().as_posix()
    pickled = [folder for folder in tree if folder.pickles]
    groups = [(LAYOUTS, tree), ((OPENGAIT_CASIA_C,), pickled), ((OPENGAIT,), pickled)]
    for as_images in (False, True):
        for layouts, folders in [((pattern,), tree)] if pattern else groups:
            found = [(layout, list(_matches(layout, folders, prefix, as_images))) for layout in layouts]
            found.sort(key=lambda pair: -_filled(pair[1]))
            if len(found) > 1 and _filled(found[1][1]) > max(1, 0.01 * _filled(found[0][1])):
                names = " and ".join(layout.name for layout, matches in found if _filled(matches))
                raise DataError(f"{root}: holds {names} data; give the folder of one data set")
            if _filled(found[0][1]):
                return _source(root, *found[0], tree, as_images)
    return None


def _filled(matches: list[Match]) -> int:
    return sum(match.folder.has_frames for match in matches)


def _matches(layout: Layout, tree: list[Folder], prefix: str, as_images: bool) -> Iterator[Match]:
    if not (ending := layout.image if as_images else layout.folder):
        return
    expression = re.compile(f"(?:^|/)({ending})$", re.IGNORECASE)
    for folder in tree:
        places = (
            [(folder.child(name), name) for name in folder.image_names()]
            if as_images
            else [(folder.path, "")]
        )
        for path, name in places:
            whole = f"{prefix}/{path.rpartition('.')[0] if as_images else path}".rstrip("/")
            if match := expression.search(whole):
                labels = layout.labels(match.groupdict())
                yield Match(
                    Walk.found(path or ".", labels, folder.place / name),
                    whole[: match.start()],
                    match[1],
                    folder,
                )


def _source(root: Path, layout: Layout, matches: list[Match], tree: list[Folder], as_images: bool) -> Source:
    if layout.loose:  # so it holds to the commonest depth
        depths = Counter(match.above.count("/") for match in matches if match.folder.has_frames)
        matches = [match for match in matches if match.above.count("/") == depths.most_common(1)[0][0]]

    # Of two walks with the same labels, the one among the others is meant.
    company, strays = Counter(match.above for match in matches), []
    first: dict[str, Match] = {}
    for match in sorted(matches, key=lambda each: (not each.folder.has_frames, -company[each.above])):
        if first.setdefault(match.below, match) is not match and match.folder.has_frames:
            strays.append((match.walk.path, f"has the same labels as {first[match.below].walk.path}"))
    if layout.loose and len(strays) > len(matches) / 4:
        raise DataError(f"{root}: {' '.join(strays[0])}; give a --pattern with a field or * for every level")

    kept = [match for match in matches if first[match.below] is match]
    known = {match.walk.path for match in matches} | {"" if any(m.walk.path == "." for m in matches) else "."}
    for folder in tree:
        paths = map(folder.child, folder.image_names()) if as_images else [folder.path] * folder.has_frames
        strays += [
            (path or ".", f"not in the layout {layout.example}") for path in paths if path not in known
        ]

    walks = [match.walk for match in kept]
    form: Form = "averages" if as_images else form_of([m.folder.images for m in kept if m.folder.has_frames])
    return Source(layout.name, form, walks, layout.protocol(walks), strays)


def form_of(image_counts: list[int]) -> Form:
    """Where most walks are one image, the images are ready-made averages."""
    return "averages" if 2 * image_counts.count(1) > len(image_counts) else "frames"
