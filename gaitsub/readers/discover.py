"""Find the walks in whatever the user points at."""

import logging
from pathlib import Path

from gaitsub.errors import DataError, UsageError, concerning
from gaitsub.readers.archives import ARCHIVE_ENDINGS
from gaitsub.readers.averages import form_of
from gaitsub.readers.benchmarks import BENCHMARKS
from gaitsub.readers.guesses import guess_layout, likely_pattern
from gaitsub.readers.labelling import read_layouts
from gaitsub.readers.layouts import LAYOUTS, OPENGAIT_CASIA_C, Layout
from gaitsub.readers.manifest import read_manifest
from gaitsub.readers.matlab import names_usf_set, read_matlab
from gaitsub.readers.memory import loose_walks
from gaitsub.readers.names import IMAGE_ENDINGS, MANIFEST_ENDINGS, MANIFEST_NAME, is_video_name
from gaitsub.readers.ou_lp import read_ou_lp
from gaitsub.readers.patterns import pattern_layout
from gaitsub.readers.source import SYNTHETIC_MARKER, Source, Walk
from gaitsub.readers.tree import Folder, list_tree, without_portraits
from gaitsub.readers.usf_lists import read_usf_lists

log = logging.getLogger(__name__)

KNOWN = (*LAYOUTS, *BENCHMARKS)
UNDERSTOOD = (
    ", ".join(f"{layout.name} ({layout.example})" for layout in LAYOUTS)
    + ", CASIA-B videos (001-nm-01-090.avi), OU-MVLP, OU-LP, GREW, Gait3D, CCPG, SUSTech1K, CASIA-E, "
    + "OpenGait pickles, "
    + "USF .mat files (Gal.mat, PrbA.mat) or lists (Gallery.txt), and CSV manifests"
)


def discover(source: Path, scratch: Path, pattern: str | None = None, people: bool = False) -> Source:
    """The walks of a folder, an archive, a manifest or a MATLAB file.

    Archives are unpacked into `scratch`. With `people`, an unknown tree two levels deep is person/walk/.
    """
    layout = pattern_layout(pattern) if pattern is not None else None
    source.stat()
    if not _is_tree(source):
        return _read_file(source, pattern)

    tree = list_tree(source, scratch)
    found = _by_pattern(source, tree, layout) if layout else _recognise(source, tree, people)
    if not found:
        hint = " For one person's walks, give --subject." if people else ""
        raise DataError(_nothing_found(source, tree, pattern) + hint)
    found.synthetic = found.synthetic or any(SYNTHETIC_MARKER in folder.others for folder in tree)
    return found


def walks_of(subject: str, source: Path, scratch: Path) -> Source:
    """Every walk at or below `source`, as walks of one person."""
    source.stat()
    if not _is_tree(source):
        return loose_walks([source], subject)
    walks = []
    for folder in without_portraits(list_tree(source, scratch)):
        if folder.image or (len(folder.walk_files) == 1 and not folder.has_videos):
            places = {folder.path: folder.place}
        else:
            places = {folder.child(name): folder.place / name for name in folder.walk_files}
        for path, place in places.items():
            walks.append(Walk.found((source / path).as_posix(), {"subject": subject}, place))
    if not walks:
        raise DataError(f"{source}: no frames found")
    return Source("walks", form_of([walk.content for walk in walks]), walks)


def _is_tree(source: Path) -> bool:
    return source.is_dir() or source.name.lower().endswith(ARCHIVE_ENDINGS)


def _read_file(source: Path, pattern: str | None) -> Source:
    name = source.name.lower()
    if is_video_name(name):
        raise DataError(
            f"{source}: one video is one walk, and does not say whose; give a folder with a folder of videos "
            "for each person, or enrol it with --subject"
        )
    if not name.endswith((".mat", *MANIFEST_ENDINGS)):
        raise DataError(f"{source}: not a folder, an archive, a CSV manifest or a .mat file")
    if pattern:
        raise UsageError(
            f"{source}: this file holds its own labels, so --pattern does not apply; leave it out"
        )
    return read_matlab({source.name: source}) if name.endswith(".mat") else read_manifest(source)


def _by_pattern(source: Path, tree: list[Folder], layout: Layout) -> Source | None:
    with concerning(source):
        return read_layouts([layout], tree, as_images=layout.example.lower().endswith(IMAGE_ENDINGS))


def _recognise(source: Path, tree: list[Folder], people: bool) -> Source | None:
    """Known data sets come first, then what the user has written down, and guesses last."""
    with concerning(source):
        frames = (
            read_ou_lp(tree)
            or read_layouts(KNOWN, tree)
            or read_layouts([OPENGAIT_CASIA_C], [folder for folder in tree if folder.walk_files])
            or read_layouts(KNOWN, [folder for folder in tree if folder.has_frames], as_images=True)
        )
    frames = frames or read_usf_lists(tree)
    tensors = [folder for folder in tree if any(map(names_usf_set, folder.others))]
    data_sets = [f"{frames.layout} frames"] if frames else []
    data_sets += [f"tensors in {folder.path or '.'}" for folder in tensors]
    if len(data_sets) > 1:
        raise DataError(f"{source}: holds {' and '.join(data_sets)}; give the folder of one data set")
    if tensors:
        (folder,) = tensors
        names = filter(names_usf_set, folder.others)
        return read_matlab({folder.child(name): folder.place / name for name in names})

    manifests = {
        folder.child(name): folder.place / name
        for folder in tree
        for name in folder.others
        if name.lower() == MANIFEST_NAME
    }
    if frames:
        if manifests:
            unused = source / next(iter(manifests))
            log.info("reading the tree as %s; to use %s, give it as the source", frames.layout, unused)
        return frames
    if len(manifests) > 1:
        raise DataError(
            f"{source}: holds {' and '.join(list(manifests)[:2])}; give one of them as the source"
        )
    if manifests:
        (manifest,) = manifests.values()
        return read_manifest(manifest)
    with concerning(source):
        return guess_layout(tree, people)


def _nothing_found(source: Path, tree: list[Folder], pattern: str | None) -> str:
    filled = [folder for folder in tree if folder.has_frames]
    seen = f"; there are frames in {filled[0].path or '.'}/" if filled else ""
    if [folder.path for folder in filled] == [""] and filled[0].image:
        seen = "; it holds images and no folders of them, so if it is one walk, give the folder above"
    if not pattern:
        return (
            f"{source}: no sequences found{seen}. The layouts understood are {UNDERSTOOD}.\n"
            f"For another tree, say which level is the subject, as in --pattern '{likely_pattern(tree)}'."
        )
    message = f"{source}: no sequences fit the pattern '{pattern}'{seen}."
    if filled and not pattern.lower().endswith(IMAGE_ENDINGS):
        message += (
            "\nA pattern names the walks' folders below the source; "
            "if each image is a ready-made average, end it as the images' names end."
        )
    return message
