"""Label the walks of a tree by a layout, and account for the frames that it leaves over."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from gaitsub.errors import DataError
from gaitsub.readers.averages import form_of
from gaitsub.readers.labels import Spellings, normalised
from gaitsub.readers.layouts import Layout, Match
from gaitsub.readers.names import is_video_name
from gaitsub.readers.source import Source, Walk
from gaitsub.readers.tree import Folder, videos_are_named_by_folders

log = logging.getLogger(__name__)

STRAY_SHARE = 0.01  # a second layout with no more of the walks than this is an accident, not a data set
MOST_REPEATS = 0.25  # with more walks that repeat others' labels, the pattern lacks a level
SILHOUETTES = re.compile(r"(?<![a-z])sil(s|h\w*)?(?![a-z])", re.IGNORECASE)  # as in CCPG_G_SIL

Strays = list[tuple[str, str]]


def read_layouts(layouts: Sequence[Layout], tree: list[Folder], as_images: bool = False) -> Source | None:
    """The walks of the one layout that fits, or None if none does.

    A walk is a folder of frames or a file that holds them all. With `as_images` it is one image.
    """
    images = {folder.path: folder.image_names() for folder in tree} if as_images else None
    fitting = []
    for layout in layouts:
        matches = list(_matches(layout, tree, images))
        filled = [match for match in matches if match.filled]
        left_over = _left_over(matches, tree, images) if filled else []
        if filled and layout.evidence(filled) and (layout.loose or _is_the_rule(filled, left_over)):
            fitting.append((len(filled), layout, matches, left_over))
    if not fitting:
        return None

    fitting.sort(key=lambda fit: -fit[0])
    most, layout, matches, left_over = fitting[0]
    rivals = [other.name for count, other, _, _ in fitting[1:] if count > max(1, STRAY_SHARE * most)]
    if rivals:
        raise DataError(f"holds {' and '.join([layout.name, *rivals])} data; give the folder of one data set")
    return _source(layout, matches, left_over)


def _matches(layout: Layout, tree: list[Folder], images: dict[str, list[str]] | None) -> Iterator[Match]:
    """Only the path below the source counts: where a tree is kept says nothing about who is in it."""
    for_folders = _ending(layout.folder) if images is None else None
    for_files = _ending(layout.file)

    def match(found: re.Match[str], path: str, place: Path, folder: Folder, filled: bool) -> Match:
        walk = Walk.found(path, layout.labels(found.groupdict()), place)
        return Match(walk, found.string[: found.start()], found[1], folder, filled)

    def files_in(folder: Folder) -> Iterator[Match]:
        for name in folder.walk_files if images is None else images[folder.path]:
            path = folder.child(name)
            if for_files and (found := for_files.search(normalised(path.rpartition(".")[0]))):
                yield match(found, path, folder.place / name, folder, True)

    videos_by_name = not videos_are_named_by_folders(tree)
    for folder in tree:
        found = for_folders.search(normalised(folder.path)) if for_folders else None
        if found and not (videos_by_name and folder.has_videos and any(files_in(folder))):
            yield match(found, folder.path, folder.place, folder, folder.has_frames)
        else:
            yield from files_in(folder)


def _ending(expression: str | None) -> re.Pattern[str] | None:
    return re.compile(f"(?:^|/)({expression})$", re.IGNORECASE) if expression else None


def _left_over(matches: list[Match], tree: list[Folder], images: dict[str, list[str]] | None) -> list[str]:
    """The paths that hold frames and did not match."""
    matched = {match.walk.path for match in matches}
    paths = []
    for folder in tree:
        if folder.path in matched or not folder.has_frames:
            continue
        files = [folder.child(name) for name in folder.walk_files]
        if images is not None and any(folder.child(name) in matched for name in images[folder.path]):
            paths += [folder.child(name) for name in images[folder.path]]
        elif matched.isdisjoint(files):
            paths.append(folder.path or ".")
        else:
            paths += files + ([folder.path or "."] if folder.image else [])
    return [path for path in paths if path not in matched]


def _is_the_rule(filled: list[Match], left_over: list[str]) -> bool:
    """Whether most walks at the matches' level fit. One name that fits by chance makes no data set."""
    levels = filled[0].below.count("/") + 1
    homes = {match.above for match in filled}
    split = (path.split("/") for path in left_over)
    neighbours = sum(len(parts) >= levels and "/".join(parts[:-levels]) in homes for parts in split)
    return len(filled) >= neighbours


def _source(layout: Layout, matches: list[Match], left_over: list[str]) -> Source:
    if layout.loose:
        matches, elsewhere = _at_commonest_depth(matches)
        left_over = elsewhere + left_over
    misplaced = layout.misplaced(matches)
    filled_paths = {match.walk.path for match in matches if match.filled}
    strays = [(path, reason) for path, reason in misplaced.items() if path in filled_paths]
    kept, repeats = _without_repeats([match for match in matches if match.walk.path not in misplaced])
    if not layout.loose:
        kept, sources_of_masks = _masks_before_videos(kept)
        strays += sources_of_masks
    if layout.loose and len(repeats) > MOST_REPEATS * len(matches):
        raise DataError(f"{' '.join(repeats[0])}; give a --pattern with a field or * for every level")
    filled = [match.walk for match in kept if match.filled]
    if not filled:
        raise DataError(f"{' '.join(strays[0])}; give a --pattern that says where {{subject}} is")
    strays += repeats + [(path, f"not in the layout {layout.example}") for path in left_over]

    walks = [match.walk for match in kept]
    layout.finish(walks)
    spellings = Spellings()
    for walk in walks:
        if question := spellings.clash(walk.labels):
            raise DataError(f"{walk.path}: {question}")
    if layout.guess:
        labels = ", ".join(f"{name} '{label}'" for name, label in filled[0].labels.items())
        log.info("reading the tree as %s, so %s has %s", layout.example, filled[0].path, labels)
    form = form_of([walk.content for walk in filled])
    return Source(layout.name, form, walks, layout.protocol(walks), strays)


def _at_commonest_depth(matches: list[Match]) -> tuple[list[Match], list[str]]:
    """Those matches, and the paths of the filled ones at other depths."""
    depths = Counter(match.walk.path.count("/") for match in matches if match.filled)
    commonest = max(depths, key=depths.__getitem__)
    kept = []
    elsewhere = []
    for match in matches:
        if match.walk.path.count("/") == commonest:
            kept.append(match)
        elif match.filled:
            elsewhere.append(match.walk.path)
    return kept, elsewhere


def _without_repeats(matches: list[Match]) -> tuple[list[Match], Strays]:
    """Of two walks with the same labels, the one among silhouettes is meant, or else among the others."""
    company = Counter(match.above for match in matches)
    firsts: dict[str, Match] = {}
    repeats = []

    def doubt(match: Match) -> tuple[bool, bool, int]:
        return not match.filled, not SILHOUETTES.search(match.above), -company[match.above]

    for match in sorted(matches, key=doubt):
        first = firsts.setdefault(match.below, match)
        if first is not match and match.filled:
            repeats.append((match.walk.path, f"has the same labels as {first.walk.path}"))
    return [match for match in matches if firsts[match.below] is match], repeats


def _masks_before_videos(matches: list[Match]) -> tuple[list[Match], Strays]:
    """A data set may come with both, and one walk must not count twice."""
    masks = {
        tuple(match.walk.labels.values()): match.walk.path
        for match in matches
        if match.filled and not is_video_name(match.walk.path)
    }
    kept = []
    repeats = []
    for match in matches:
        twin = masks.get(tuple(match.walk.labels.values()))
        if twin and is_video_name(match.walk.path):
            repeats.append((match.walk.path, f"has the same labels as {twin}"))
        else:
            kept.append(match)
    return kept, repeats
