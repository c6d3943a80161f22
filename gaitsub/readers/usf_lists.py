"""USF sequences in folders of their own, with a text file of sequence names for each set."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from gaitsub.errors import DataError
from gaitsub.readers.averages import form_of
from gaitsub.readers.layouts import USF_SEQUENCE, USF_SET, usf_protocol, usf_set
from gaitsub.readers.source import Source, Walk
from gaitsub.readers.tree import Folder
from gaitsub.settings import read_text

LIST_NAME = re.compile(rf"({USF_SET})\.txt", re.IGNORECASE)


def read_usf_lists(tree: list[Folder]) -> Source | None:
    """None if the tree has no list of a gallery, or none of the listed folders."""
    lists = [
        (usf_set(Path(name).stem), folder.place / name)
        for folder in tree
        for name in folder.others
        if LIST_NAME.fullmatch(name)
    ]
    if "gallery" not in dict(lists):
        return None
    by_name = defaultdict(list)
    for folder in tree:
        by_name[folder.path.rpartition("/")[2].removesuffix(".avi")].append(folder)

    walks = []
    for name, path in lists:
        for sequence, subject in _sequences(path):
            folders = [folder for folder in by_name[sequence] if folder.has_frames] or by_name[sequence][:1]
            if len(folders) > 1:
                raise DataError(
                    f"{path}: {sequence} could be {folders[0].path} or {folders[1].path}; remove one"
                )
            labels = {"subject": subject, "set": name}
            if folders:
                walks.append(Walk.found(folders[0].path, labels, folders[0].place))
            else:
                walks.append(Walk.found(sequence, labels, path.with_name(sequence)))

    listed = {walk.path for walk in walks}
    if not any(folder.path in listed for folder in tree):
        return None
    unlisted = [folder for folder in tree if folder.has_frames and folder.path not in listed]
    strays = [(folder.path or ".", "in no set's list") for folder in unlisted]
    return Source("USF lists", form_of([walk.content for walk in walks]), walks, usf_protocol(walks), strays)


def _sequences(path: Path) -> Iterator[tuple[str, str]]:
    """Each listed sequence's name and subject."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        entry = line.partition("#")[0].strip()
        sequence = PureWindowsPath(entry).name.removesuffix(".avi")
        if not sequence:
            continue
        labels = re.fullmatch(USF_SEQUENCE, sequence)
        if not labels:
            raise DataError(
                f"{path}, line {number}: '{entry}' does not begin with a USF subject's five digits; "
                "list other walks in a CSV manifest"
            )
        yield sequence, labels["subject"]
