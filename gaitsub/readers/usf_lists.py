"""USF sequences in folders of their own, with a text file of sequence names for each set."""

import re
from pathlib import PureWindowsPath

from gaitsub.errors import DataError
from gaitsub.readers.folders import form_of
from gaitsub.readers.layouts import USF_SEQUENCE, USF_SET, usf_protocol, usf_set
from gaitsub.readers.source import Source, Walk
from gaitsub.readers.tree import Folder
from gaitsub.settings import read_text


def read_usf_lists(tree: list[Folder]) -> Source | None:
    lists = [
        (usf_set(name[:-4]), folder.place / name)
        for folder in tree
        for name in folder.others
        if re.fullmatch(rf"(?:{USF_SET})\.txt", name, re.IGNORECASE)
    ]
    if "gallery" not in dict(lists):
        return None
    folders = {
        folder.place.name.removesuffix(".avi"): folder for folder in sorted(tree, key=lambda f: f.has_frames)
    }
    walks, counts = [], []
    for name, path in lists:
        for line in read_text(path).splitlines():
            sequence = PureWindowsPath(line.partition("#")[0].strip()).name.removesuffix(".avi")
            if not sequence:
                continue
            if not (labels := re.fullmatch(USF_SEQUENCE, sequence)):
                raise DataError(f"{path}: '{line}' is not a sequence name that begins with its subject")
            folder = folders.get(sequence)
            shown, place = (folder.path, folder.place) if folder else (sequence, path.with_name(sequence))
            walks.append(Walk.found(shown, {"subject": labels["subject"], "set": name}, place))
            counts += [folder.images] if folder else []
    listed = {walk.path for walk in walks}
    strays = [
        (folder.path, "in no set's list")
        for folder in tree
        if folder.has_frames and folder.path not in listed
    ]
    return Source("USF lists", form_of(counts), walks, usf_protocol(walks), strays) if counts else None
