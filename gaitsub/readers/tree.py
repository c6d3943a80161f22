"""List a tree of folders, looking inside the archives that it holds."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from gaitsub.readers.archives import ARCHIVE_ENDINGS, Unpacker, archive_stem, member_name
from gaitsub.readers.images import is_stack
from gaitsub.readers.names import (
    IMAGE_ENDINGS,
    MOST_STILLS,
    PICKLE_ENDINGS,
    are_previews,
    filmed_walks,
    in_natural_order,
    is_clutter,
    is_video_name,
    with_endings,
    without_averages,
)

TABLE_ENDINGS = (".mat", ".txt", ".csv")
MOST_OTHERS = 16
FRAME_NOTE = re.compile(r"\d\d.*\.txt$")
EXAMINED_FOLDERS = 64  # opening an image in every folder would double the time of a listing


@dataclass(slots=True)
class Folder:
    """What one folder holds. The names of its images are not kept, since a tree can have millions.

    Attributes:
        path: Below the source, with forward slashes; "" for the source itself.
        place: Where to read it, as an absolute path.
        image: The name of one of its frames or averages, or "" if it has none.
        walk_files: Files that each hold a whole walk: videos, pickles and multi-page images.
        others: MATLAB files, lists and manifests.
        has_folders: Whether there are folders inside it.
    """

    path: str
    place: Path
    image: str
    walk_files: list[str]
    others: list[str]
    has_folders: bool

    @property
    def has_frames(self) -> bool:
        return bool(self.image or self.walk_files)

    @property
    def has_videos(self) -> bool:
        return any(map(is_video_name, self.walk_files))

    def child(self, name: str) -> str:
        name = member_name(name)
        return f"{self.path}/{name}" if self.path else name

    def image_names(self) -> list[str]:
        return in_natural_order(with_endings(os.listdir(self.place), *IMAGE_ENDINGS))


def list_tree(source: Path, scratch: Path) -> list[Folder]:
    """Every folder in natural order. Archives are unpacked into `scratch`."""
    unpacker = Unpacker(scratch.absolute())

    def visit(place: Path, path: str, depth: int, above: frozenset[tuple[int, int]]) -> Iterator[Folder]:
        """`depth` counts the archives around this folder, and `above` identifies the folders around it."""
        status = place.stat()
        identity = (status.st_dev, status.st_ino)
        if status.st_ino and identity in above:  # a loop of links; some network drives number nothing
            return
        folder, inner, archives = _list_folder(place, path)
        yield folder

        # An archive that is already unpacked beside itself is read once.
        inside = {member_name(archive_stem(name)): name for name in archives}
        inside |= {member_name(name): name for name in inner}
        for stem in in_natural_order(inside):
            name = inside[stem]
            if member_name(name) == stem:
                yield from visit(place / name, folder.child(name), depth, above | {identity})
            else:
                unpacked = unpacker.unpack(place / name, str(source / folder.child(name)), depth)
                yield from visit(unpacked, folder.child(stem), depth + 1, above)

    if source.is_dir():
        tree = list(visit(source.absolute(), "", 0, frozenset()))
    else:
        tree = list(visit(unpacker.unpack(source, str(source), 0), "", 1, frozenset()))
    _find_stacks(tree)
    return tree


def without_portraits(tree: list[Folder]) -> list[Folder]:
    """A few pictures beside the folders of a person's walks are no walk of their own."""
    holders = {folder.path.rpartition("/")[0] for folder in tree if folder.path and folder.has_frames}

    def has_portraits(folder: Folder) -> bool:
        return bool(folder.image) and folder.path in holders and len(folder.image_names()) <= MOST_STILLS

    return [replace(folder, image="") if has_portraits(folder) else folder for folder in tree]


def videos_are_named_by_folders(tree: list[Folder]) -> bool:
    """Whether the tree is like ann/monday/video.mp4, bob/monday/video.mp4, and not like ann/monday.mp4."""
    filmed = [folder for folder in tree if folder.has_videos]
    alone = all(len(folder.walk_files) == 1 and not folder.has_folders for folder in filmed)
    parents = {folder.path.rpartition("/")[0] for folder in tree if folder.has_frames}
    level = len({parent.count("/") for parent in parents}) == 1 and "" not in parents
    return alone and level and len(parents) > 1


def _list_folder(place: Path, path: str) -> tuple[Folder, list[str], list[str]]:
    """The folder, and the names of the folders and the archives in it."""
    inner, images, rest = [], [], []
    with os.scandir(place) as listing:
        for entry in listing:
            name = entry.name
            if is_clutter(name):
                continue
            if entry.is_dir():
                inner.append(name)
            elif name.lower().endswith(IMAGE_ENDINGS):
                images.append(name)
            else:
                rest.append(name)
    walk_files = with_endings(rest, *PICKLE_ENDINGS)
    videos = filmed_walks(images + rest, inner) if any(map(is_video_name, rest)) else []
    if videos or are_previews(images, walk_files):
        walk_files += videos + [name for name in images if is_stack(place / name)]
        images = []
    image = min(images, default="")
    if image and not without_averages([image]):
        beside_walks = inner or walk_files
        image = min(without_averages(images), default="" if beside_walks else image)
    others = sorted(with_endings(rest, *TABLE_ENDINGS))
    if len(others) > MOST_OTHERS:  # GREW and Gait3D have a file of poses for each frame
        others = [name for name in others if not FRAME_NOTE.search(name)]
    folder = Folder(path, place, image, in_natural_order(walk_files), others, bool(inner))
    return folder, inner, with_endings(rest, *ARCHIVE_ENDINGS)


def _find_stacks(tree: list[Folder]) -> None:
    """Count multi-page images as walks, and not as frames."""
    pictured = [folder for folder in tree if folder.image]
    examined = pictured[:: 1 + len(pictured) // EXAMINED_FOLDERS]
    examined += [folder for folder in pictured if folder.has_folders][:EXAMINED_FOLDERS]
    if not any(is_stack(folder.place / folder.image) for folder in examined):
        return
    for folder in pictured:
        if is_stack(folder.place / folder.image):
            folder.walk_files = in_natural_order(folder.walk_files + without_averages(folder.image_names()))
            folder.image = ""
