"""OU-LP, whose lists give each walk as a range of a folder's frames."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from gaitsub.errors import DataError
from gaitsub.readers.labelling import read_layouts
from gaitsub.readers.layouts import Layout, implies
from gaitsub.readers.source import Source, Walk
from gaitsub.readers.tree import Folder
from gaitsub.settings import read_text

OU_LP_LIST = re.compile(r"IDList_OULP-C1V\d-A-(?P<view>\d\d|All)_(?P<set>Gallery|Probe)\.csv", re.IGNORECASE)
OU_LP_SETS = {"00": "gallery", "01": "probe"}

OU_LP = Layout(
    "OU-LP",
    "Seq00/0000024/",
    implies("ou-lp"),
    r"Seq(?P<sequence>0[01])/(?P<subject>\d{7})",
    labels=lambda groups: {
        "subject": groups["subject"],
        "set": OU_LP_SETS[groups["sequence"]],
        "view": "all",
    },
)


def read_ou_lp(tree: list[Folder]) -> Source | None:
    """Each row of the data set's lists is a walk: a cycle in one view. Without lists, each folder is one."""
    lists = [
        (named["set"].casefold(), named["view"].casefold(), folder.place / name)
        for folder in tree
        for name in folder.others
        if (named := OU_LP_LIST.fullmatch(name))
    ]
    # Beside its lists, a tree is known without the seven digits.
    layout = OU_LP._replace(folder=r"Seq(?P<sequence>0[01])/(?P<subject>\d+)") if lists else OU_LP
    source = read_layouts([layout], tree)
    if not (source and lists):
        return source

    whole = {(walk.labels["set"], int(walk.labels["subject"])): walk for walk in source.walks}
    spellings = {subject: walk.labels["subject"] for (_, subject), walk in whole.items()}
    parts = {}
    for set_name, view, path in lists:
        for subject, first, last in _listed_ranges(path):
            walk = whole.get((set_name, int(subject)))
            if walk is None:  # it is reported when it is read
                labels = {"subject": spellings.get(int(subject), subject), "set": set_name, "view": view}
                walk = Walk.found(f"{set_name}/{subject}", labels, path.with_name(subject))
            parts[set_name, int(subject), view] = walk.part(first, last, {"view": view})

    listed = {(set_name, subject) for set_name, subject, _ in parts}
    source.strays += [(walk.path, "in none of the lists") for key, walk in whole.items() if key not in listed]
    source.walks = [parts[key] for key in sorted(parts)]
    return source


def _listed_ranges(path: Path) -> Iterator[tuple[str, int, int]]:
    """Each row's subject, first frame and last frame."""
    for line, row in enumerate(csv.reader(read_text(path).splitlines()), 1):
        cells = [cell.strip() for cell in row]
        if not any(cells):
            continue
        if len(cells) < 4 or not all(cells[column].isdecimal() for column in (0, 2, 3)):
            raise DataError(
                f"{path}, line {line}: expected a subject's number in column 1, and frames in columns 3 and 4"
            )
        yield cells[0], int(cells[2]), int(cells[3])
