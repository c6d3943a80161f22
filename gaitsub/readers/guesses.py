"""Trees of no known data set: read those whose shape leaves one meaning, and suggest a pattern for others."""

import logging
import re

from gaitsub.errors import DataError
from gaitsub.readers.benchmarks import BENCHMARKS
from gaitsub.readers.labelling import read_layouts
from gaitsub.readers.layouts import LAYOUTS, USF_SET, Layout, Match, usf_set
from gaitsub.readers.patterns import pattern_layout
from gaitsub.readers.source import Source
from gaitsub.readers.tree import Folder, videos_are_named_by_folders, without_portraits

log = logging.getLogger(__name__)

WALK_NAME = re.compile(r"(walk|take|seq|sequence|pass|run|trial|clip)[ _-]?\d+", re.IGNORECASE)
SET_NAME = re.compile(r"gallery|train|test|(probe|prb)([ _-]?[a-l\d]|s|[ _-].+)?", re.IGNORECASE)
COLLECTION_NAME = re.compile(
    r"people|persons|subjects|staff|data([ _-]?sets?)?|videos?|clips|recordings|images|frames|masks?"
    r"|silhouettes?|walks|sequences",
    re.IGNORECASE,
)
NUMBERED = re.compile(r".+([ _-])\d+")

Paths = list[list[str]]  # the levels of each walk's path


def guess_layout(tree: list[Folder], people: bool) -> Source | None:
    """With `people`, the caller expects a folder for each person, which is evidence enough of one."""
    images = [folder for folder in tree if folder.image]
    tree = without_portraits(tree)
    paths = _walk_paths(tree)
    if not paths:
        return None
    _refuse_part_of_data_set(paths)
    found = read_layouts([OPENGAIT], [folder for folder in tree if folder.has_frames])
    if found:
        return found

    if _are_sets(paths):
        return read_layouts([SETS], _below(tree, paths))
    if _are_people(paths, people):
        _warn_of_people_without_walks(tree, paths)
        return read_layouts([PEOPLE], _below(tree, paths))
    if _are_sets([[*folder.path.split("/"), "image"] for folder in images]):
        return read_layouts([SETS], images, as_images=True)
    return None


def likely_pattern(tree: list[Folder]) -> str:
    """A pattern with a level for each of the tree's own, for the user to correct."""
    paths = _walk_paths(tree)
    depths = [len(parts) for parts in paths]
    depth = max(set(depths), key=depths.count, default=2)
    paths = [parts for parts in paths if len(parts) == depth]
    levels = [set(names) for names in zip(*paths, strict=True)]
    while len(levels) > 1 and len(levels[0]) == 1:
        levels.pop(0)

    fields = []
    unused = ["{subject}", "{condition}", "{view}"] if len(levels) > 2 else ["{subject}", "{walk}"]
    for names in levels:
        if "{set}" not in fields and any(map(SET_NAME.fullmatch, names)):
            fields.append("{set}")
        elif "{walk}" not in fields and all(map(WALK_NAME.fullmatch, names)):
            fields.append("{walk}")
        else:
            unused = [field for field in unused if field not in fields]
            fields.append(unused[0] if unused else "*")
    if "{subject}" not in fields:
        return "{subject}/{walk}"
    numbered = [NUMBERED.fullmatch(name) for name in levels[-1]]
    separators = {name[1] if name else "" for name in numbered}
    if fields[-1] == "{subject}" and "{walk}" not in fields and len(separators) == 1 and "" not in separators:
        fields[-1] += separators.pop() + "{walk}"
    return "/".join(fields)


def _walk_paths(tree: list[Folder]) -> Paths:
    """A folder is a walk, unless walks lie side by side in files."""
    folders = [folder for folder in tree if folder.has_frames]
    if any(folder.path for folder in folders):  # a video beside the people's folders is nobody's walk
        folders = [folder for folder in folders if folder.path or not folder.has_videos]
    side_by_side = any(
        len(folder.walk_files) > 1 or (folder.walk_files and (folder.has_folders or "/" not in folder.path))
        for folder in folders
    )
    if any(folder.has_videos for folder in folders) and not videos_are_named_by_folders(tree):
        side_by_side = True
    paths = []
    for folder in folders:
        if side_by_side and not folder.image:
            paths += [folder.child(name).rpartition(".")[0] for name in folder.walk_files]
        elif folder.path:
            paths.append(folder.path)
    return [path.split("/") for path in paths]


def _below(tree: list[Folder], paths: Paths) -> list[Folder]:
    """The tree as seen from the folder that holds these two levels: no empty folder beside it is a walk."""
    parent = paths[0][:-2]
    return [each for each in tree if each.has_frames or each.path.split("/")[: len(parent)] == parent]


def _two_levels(paths: Paths) -> bool:
    return bool(paths) and min(map(len, paths)) >= 2 and len({tuple(parts[:-2]) for parts in paths}) == 1


def _are_sets(paths: Paths) -> bool:
    """`gal` is also a person's name, so it is a gallery only beside probes."""
    if not _two_levels(paths):
        return False
    names = {parts[-2].casefold() for parts in paths}
    has_probes = any(name.startswith(("probe", "prb")) for name in names)
    return "gallery" in names or ("gal" in names and has_probes)


def _are_people(paths: Paths, expected: bool) -> bool:
    if not _two_levels(paths):
        return False
    outer = {parts[-2] for parts in paths}
    inner = {parts[-1] for parts in paths}
    if all(WALK_NAME.fullmatch(name) or SET_NAME.fullmatch(name) for name in outer):
        return False
    if all(map(WALK_NAME.fullmatch, inner)):
        return True
    return expected and not all(map(COLLECTION_NAME.fullmatch, outer))  # people/ann is no walk of "people"


def _warn_of_people_without_walks(tree: list[Folder], paths: Paths) -> None:
    """Such a folder gives no walk that could be counted as left out."""
    parent = paths[0][:-2]
    with_walks = {"/".join(parts[:-1]) for parts in paths}
    for folder in tree:
        is_a_persons = folder.path and folder.path.split("/")[:-1] == parent
        if is_a_persons and not folder.has_folders and folder.path not in with_walks:
            log.warning("%s: holds no video and no folder of frames, so it is left out", folder.path)


def _refuse_part_of_data_set(paths: Paths) -> None:
    """Inside one subject's folder, conditions would pass for people."""
    for layout in (*LAYOUTS, *BENCHMARKS):
        below_subject = re.compile(f"{layout.folder}(/[^/]+)?", re.IGNORECASE)
        if any(
            all(below_subject.fullmatch("/".join([subject, *parts])) for parts in paths)
            for subject in ("001", "0001")
        ):
            raise DataError(
                f"this is one subject's folder of {layout.name}; give the folder above it, "
                "or enrol it with --subject"
            )


def _is_opengait(matches: list[Match]) -> bool:
    """OpenGait names each pickle after its folder. With one subject, the top level may be no person."""
    named = sum(any(each.walk.labels["view"] in name for name in each.folder.walk_files) for each in matches)
    subjects = {match.walk.labels["subject"] for match in matches}
    return 2 * named > len(matches) and len(subjects) > 1 and not any(map(SET_NAME.fullmatch, subjects))


def _sets_share_subjects(matches: list[Match]) -> bool:
    """If no probe has a gallery walk's name, the names are of walks and not of people."""
    gallery = set()
    probes = set()
    for match in matches:
        labels = match.walk.labels
        if labels["set"] == "gallery":
            gallery.add(labels["subject"])
        elif labels["set"] != "train":
            probes.add(labels["subject"])
    if all(map(WALK_NAME.fullmatch, gallery)):
        return False
    return not probes or bool(gallery & probes)


def _set_labels(groups: dict[str, str]) -> dict[str, str]:
    name = groups["set"]
    if re.fullmatch(USF_SET, name, re.IGNORECASE):
        name = usf_set(name)
    return groups | {"set": "train" if name.casefold() == "train" else name}


def _guess(name: str, pattern: str) -> Layout:
    return pattern_layout(pattern)._replace(name=name)


OPENGAIT = _guess("OpenGait", "{subject}/{condition}/{view}")._replace(file=None, evidence=_is_opengait)
SETS = _guess("sets", "{set}/{subject}")._replace(labels=_set_labels, evidence=_sets_share_subjects)
PEOPLE = _guess("people", "{subject}/{walk}")
