"""The layouts of known data sets, and the protocols that labels imply."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from gaitsub.evaluation.protocol import Protocol, load_protocol, protocol_of_sets
from gaitsub.readers.source import Walk
from gaitsub.readers.tree import Folder

USF_SET = r"gal(?:lery)?|(?:probe|prb)[ _-]?[a-l]"
USF_SEQUENCE = r"(?P<subject>\d{5})(?!\d)[^/]*"
USF_CODE = re.compile(r"\d{5}[GC]\d?[AB][LR]", re.IGNORECASE)  # subject, surface, shoe and camera
USF_V1_GALLERY = 74
USF_COVARIATES = {"surface", "shoe", "camera", "briefcase", "visit"}
CASIA_A_FRAME = re.compile(r"(?P<subject>.+)-(?:00|45|90)_\d-\d+\.\w+")
NOT_PEOPLE = re.compile(r"train(ing)?|test(ing)?|val(idation)?|gallery|probes?|te?mp|backup|old|misc", re.I)


class Match(NamedTuple):
    """A folder or a file whose path ends as a layout says.

    Attributes:
        above: The levels of the path, below the source, that the layout does not describe.
        below: The levels that it does, without a file's ending.
        folder: The folder itself, or the one that holds the file.
        filled: False for an empty folder, which is a walk that failed but no evidence of a layout.
    """

    walk: Walk
    above: str
    below: str
    folder: Folder
    filled: bool


class Layout(NamedTuple):
    """How the paths of a tree give its walks' labels.

    Attributes:
        example: A path in this layout.
        protocol: The one that the labelled walks imply.
        folder: An expression for the end of the path of a walk's folder. Its groups are the labels.
        file: Likewise for a walk or a ready-made average in one file, before the file's ending.
        labels: Makes the labels of the groups.
        evidence: Whether the filled matches set this layout apart from others that fit the same paths.
        misplaced: Finds the matches that are not what they seem, and gives their paths with reasons.
        finish: Adds the labels that depend on the other walks.
        loose: It fits almost any path, so it holds only at the commonest depth.
        guess: The names do not prove it, so the user is shown an example.
    """

    name: str
    example: str
    protocol: Callable[[list[Walk]], Protocol | None]
    folder: str | None
    file: str | None = None
    labels: Callable[[dict[str, str]], dict[str, str]] = dict
    evidence: Callable[[list[Match]], bool] = bool
    misplaced: Callable[[list[Match]], dict[str, str]] = lambda _: {}
    finish: Callable[[list[Walk]], None] = lambda _: None
    loose: bool = False
    guess: bool = False


def implies(name: str) -> Callable[[list[Walk]], Protocol]:
    """For a layout whose protocol does not depend on the walks."""
    return lambda _: load_protocol(name)


def labelled_protocol(walks: list[Walk]) -> Protocol | None:
    """What the labels of a manifest or a pattern imply."""
    columns = set(walks[0].labels)
    if "set" in columns:
        return protocol_of_sets([walk.labels["set"] for walk in walks])
    return load_protocol("usf-v2.1") if columns >= USF_COVARIATES else None


def usf_set(name: str) -> str:
    return "gallery" if name.lower().startswith("gal") else name[-1].upper()


def usf_protocol(walks: list[Walk]) -> Protocol:
    sets = [walk.labels["set"] for walk in walks]
    larger = set(sets) & set("HIJKL") or sets.count("gallery") > USF_V1_GALLERY
    return load_protocol("usf-v2.1" if larger else "usf-v1.7")


def _is_usf(matches: list[Match]) -> bool:
    """Other data sets number people with five digits too, and have a folder called gallery."""
    coded = sum(bool(USF_CODE.search(match.below)) for match in matches)
    if 2 * coded > len(matches):
        return True
    pairs = {(match.walk.labels["set"], match.walk.labels["subject"]) for match in matches}
    one_walk_in_each_set = len(pairs) == len(matches)
    has_probes = any(name != "gallery" for name, _ in pairs)
    return one_walk_in_each_set and has_probes


def _misplaced_in_casia_a(matches: list[Match]) -> dict[str, str]:
    """Any name can be a subject in CASIA-A, so a stray walk would make a person of the folder it lies in."""
    homes = {(match.above, match.walk.labels["subject"]) for match in matches}
    people_inside = Counter(above for above, _ in homes)
    named = {}  # whose walk it is, by the names of its frames
    for match in matches:
        if frame := CASIA_A_FRAME.fullmatch(match.folder.image):
            named[match.walk.path] = frame["subject"].casefold()
    agreeing = sum(named.get(each.walk.path) == each.walk.labels["subject"].casefold() for each in matches)

    reasons = {}
    for match in matches:
        subject = match.walk.labels["subject"]
        owner = named.get(match.walk.path, subject.casefold())
        if 2 * agreeing > len(matches) and owner != subject.casefold():
            reasons[match.walk.path] = f"lies in {subject}/, but its frames are named after {owner}"
        elif NOT_PEOPLE.fullmatch(subject) or people_inside[f"{match.above}/{subject}".lstrip("/")] > 1:
            reasons[match.walk.path] = f"lies in {subject}/, which is not a subject's folder"
    return reasons


def _casia_b_protocol(walks: list[Walk]) -> Protocol:
    several = len({walk.labels["view"] for walk in walks}) > 1
    return load_protocol("casia-b-cross-view" if several else "casia-b-side")


def _casia_a(separator: str) -> str:
    return rf"(?P<subject>[^/]+){separator}(?P<view>00|45|90)_(?P<walk>\d)"


def _casia_b(separator: str) -> str:
    return separator.join([r"(?P<subject>\d{3})", r"(?P<condition>(?:nm|bg|cl)-\d\d)", r"(?P<view>\d{3})"])


def _casia_c(separator: str) -> str:
    return rf"(?P<subject>\d+){separator}(?P<condition>f[nsqb]\d\d)"


CASIA_C = Layout("CASIA-C", "001/fn00/", implies("casia-c"), _casia_c("/"), _casia_c("[/-]"))

LAYOUTS = (
    Layout(
        "CASIA-A",
        "fyc/00_1/",
        implies("casia-a"),
        _casia_a("/"),
        _casia_a("[/-]"),
        misplaced=_misplaced_in_casia_a,
    ),
    Layout("CASIA-B", "001/nm-01/090/", _casia_b_protocol, _casia_b("/"), _casia_b("[/-]")),
    CASIA_C,
    Layout(
        "USF",
        "ProbeA/02463G1AL/",
        usf_protocol,
        rf"(?P<set>{USF_SET})/{USF_SEQUENCE}",
        rf"(?P<set>{USF_SET})/{USF_SEQUENCE}",
        labels=lambda groups: groups | {"set": usf_set(groups["set"])},
        evidence=_is_usf,
        guess=True,
    ),
)

# OpenGait adds a level for the view, which CASIA-C lacks.
OPENGAIT_CASIA_C = CASIA_C._replace(folder=_casia_c("/") + "/[^/]+", file=None)
