"""Find the walks in whatever the user points at."""

from pathlib import Path

from gaitsub.errors import DataError
from gaitsub.readers.archives import ARCHIVE_ENDINGS
from gaitsub.readers.folders import form_of, read_layout
from gaitsub.readers.layouts import LAYOUTS, pattern_layout
from gaitsub.readers.manifest import read_manifest
from gaitsub.readers.matlab import names_usf_set, read_matlab
from gaitsub.readers.memory import loose_walks as loose_walks
from gaitsub.readers.source import SYNTHETIC_MARKER, Source, Walk
from gaitsub.readers.tree import Folder, list_tree
from gaitsub.readers.usf_lists import read_usf_lists

UNDERSTOOD = (
    ", ".join(f"{layout.name} ({layout.example})" for layout in LAYOUTS)
    + ", OpenGait pickles, USF .mat files (Gal.mat, PrbA.mat) or lists (Gallery.txt), and CSV manifests"
)


def discover(source: Path, scratch: Path, pattern: str | None = None, people: bool = False) -> Source:
    """With `people`, an unknown tree two levels deep is read as person/walk/."""
    layout, name = pattern_layout(pattern) if pattern else None, source.name.lower()
    source.stat()
    if source.is_file() and not name.endswith(ARCHIVE_ENDINGS):
        if name.endswith(".mat"):
            return read_matlab({source.name: source})
        if name.endswith((".csv", ".tsv", ".txt")):
            return read_manifest(source)
        raise DataError(f"{source}: not a folder, an archive, a CSV manifest or a .mat file")

    tree = list_tree(source, scratch)
    found = read_layout(source, tree, layout) if layout else _recognise(source, tree)
    if not found and people and not layout and _two_levels(tree):
        found = read_layout(source, tree, pattern_layout("{subject}/{walk}"))
    if not found:
        hint = " For one person's walks, give --subject." * people
        raise DataError(_nothing_found(source, tree, pattern) + hint)
    found.synthetic = any(SYNTHETIC_MARKER in folder.others for folder in tree)
    return found


def _recognise(source: Path, tree: list[Folder]) -> Source | None:
    frames = read_layout(source, tree, None) or read_usf_lists(tree)
    tensors = [folder for folder in tree if any(map(names_usf_set, folder.others))]
    if len(tensors) + bool(frames) > 1:
        places = [f"{frames.layout} frames"] if frames else []
        places += [f"tensors in {folder.path or '.'}" for folder in tensors]
        raise DataError(f"{source}: holds {' and '.join(places)}; give the folder of one data set")
    for folder in tensors:
        return read_matlab(
            {folder.child(name): folder.place / name for name in folder.others if names_usf_set(name)}
        )
    manifests = [
        folder.place / name for folder in tree for name in folder.others if name.lower() == "manifest.csv"
    ]
    return frames or (read_manifest(manifests[0]) if len(manifests) == 1 else None)


def _two_levels(tree: list[Folder]) -> bool:
    """Whether all frames lie in folders person/walk/ under one parent."""
    parts = [folder.path.split("/") for folder in tree if folder.has_frames and folder.path]
    return all(len(each) >= 2 for each in parts) and len({tuple(each[:-2]) for each in parts}) == 1


def _nothing_found(source: Path, tree: list[Folder], pattern: str | None) -> str:
    seen = next((f"; there are frames in {folder.path or '.'}/" for folder in tree if folder.has_frames), "")
    if pattern:
        return f"{source}: no sequences fit the pattern '{pattern}'{seen}"
    return (
        f"{source}: no sequences found{seen}. The layouts understood are {UNDERSTOOD}.\n"
        "For another tree, give a pattern such as --pattern '{subject}/{condition}/{view}'."
    )


def walks_of(subject: str, source: Path, scratch: Path) -> Source:
    """Every folder of frames at or below `source`, as walks of one person."""
    if source.is_file() and not source.name.lower().endswith(ARCHIVE_ENDINGS):
        return loose_walks([source], subject)
    folders = [folder for folder in list_tree(source, scratch) if folder.has_frames]
    if not folders:
        raise DataError(f"{source}: no frames found")
    walks = [Walk.found(str(source / folder.path), {"subject": subject}, folder.place) for folder in folders]
    return Source("walks", form_of([folder.images for folder in folders]), walks)
