"""The layouts of the large benchmarks, as they are distributed and as OpenGait pickles them.

A walk gets the subject, condition and view that OpenGait would give it, in whichever form it comes. So one
protocol serves both forms, and features that were made with OpenGait line up with samples.
"""

import re
from collections import Counter

from gaitsub.readers.layouts import Layout, Match, implies
from gaitsub.readers.source import Walk

GREW_WALK = re.compile(r"[A-Za-z0-9]{8}")
GREW_TRAINEE = re.compile(r"\d{5}train/")
GREW_TRAINING = "00"  # OpenGait's conditions; the gallery walks are 01 and 02
GREW_HIDDEN = "03"


def _holders(matches: list[Match]) -> dict[str, str]:
    """A folder that fits, but holds only other folders, is no walk that failed."""
    return {each.walk.path: "" for each in matches if each.folder.has_folders and not each.filled}


# OU-MVLP


def _ou_mvlp_labels(groups: dict[str, str]) -> dict[str, str]:
    return groups | {"condition": groups["walk"]}


def _in_ou_mvlp_views(matches: list[Match]) -> bool:
    return all(int(match.walk.labels["view"]) % 15 == 0 for match in matches)


# GREW


def _grew_labels(groups: dict[str, str]) -> dict[str, str]:
    """From a raw tree. A gallery walk's condition waits for `_number_grew_gallery`."""
    if groups["trainee"]:
        subject, condition = f"{groups['trainee']}train", GREW_TRAINING
    elif groups["known"]:
        subject, condition = groups["known"], ""
    elif groups["hidden"]:
        subject, condition = "probe", GREW_HIDDEN
    else:
        subject, condition = "distractor", "distractor"
    return {"subject": subject, "condition": condition, "view": groups["view"]}


def _grew_pickle_labels(groups: dict[str, str]) -> dict[str, str]:
    if groups["subject"]:
        return {name: groups[name] for name in ("subject", "condition", "view")}
    return _grew_labels(groups | {"trainee": "", "known": ""})


def _number_grew_gallery(walks: list[Walk]) -> None:
    """A subject's walks are numbered in the order of their names, which is the same on every disk."""
    seen: Counter[str] = Counter()
    for walk in sorted(walks, key=lambda each: each.labels["view"]):
        if not walk.labels["condition"]:
            seen[walk.labels["subject"]] += 1
            walk.labels["condition"] = f"{seen[walk.labels['subject']]:02d}"


def _is_grew(matches: list[Match]) -> bool:
    """Other trees number the people of a gallery too. GREW hides its probes, and names no walks alike."""
    labels = [match.walk.labels for match in matches]
    numbered = [each for each in labels if each["subject"][0].isdecimal()]
    names = [each["view"] for each in numbered]
    named_as_in_grew = all(map(GREW_WALK.fullmatch, names)) and len(set(names)) == len(names)
    has_hidden_probes = any(each["subject"] == "probe" for each in labels)
    has_trainees = any(GREW_TRAINEE.match(match.below) for match in matches)
    return bool(numbered) and (named_as_in_grew or has_hidden_probes or has_trainees)


# SUSTech1K


def _other_modalities(matches: list[Match]) -> dict[str, str]:
    """A raw walk has a folder for each sensor and each form."""
    others = {}
    for match in matches:
        _, _, _, *modality = match.below.casefold().split("/")
        if modality and modality != ["sils_aligned"]:
            others[match.walk.path] = "not the camera's aligned silhouettes"
    return _holders(matches) | others


# CASIA-E


def _casia_e_labels(groups: dict[str, str]) -> dict[str, str]:
    condition = "-".join(groups[name] for name in ("height", "scene", "kind", "take"))
    return {"subject": groups["subject"], "condition": condition, "view": groups["view"]}


def _casia_e(separator: str, ending: str) -> str:
    parts = [r"(?P<height>[HL])", r"(?P<scene>scene\d(?:_s)?)", r"(?P<kind>nm|bg|cl)", ending]
    return r"(?P<subject>\d{3,4})/" + separator.join(parts)


BENCHMARKS = (
    Layout(
        "OU-MVLP",
        "Silhouette_000-00/00001/",
        implies("ou-mvlp"),
        r"Silhouette_(?P<view>\d{3})-(?P<walk>\d\d)/(?P<subject>\d{5})",
        r"(?:Silhouette_|GEI_)?(?P<view>\d{3})-(?P<walk>0[01])/(?P<subject>\d{5})",
        labels=_ou_mvlp_labels,
    ),
    Layout(
        "OU-MVLP (OpenGait)",
        "00001/00/000/",
        implies("ou-mvlp"),
        r"(?P<subject>\d{5})/(?P<walk>0[01])/(?P<view>\d{3})",
        labels=_ou_mvlp_labels,
        evidence=_in_ou_mvlp_views,
    ),
    Layout(
        "GREW",
        "test/gallery/00001/79XJefi8/",
        implies("grew"),
        r"(?:train/(?P<trainee>\d{5})|gallery/(?P<known>\d{5})|(?P<hidden>probe)|distractors?(?:/[^/]+){0,2})"
        r"/(?P<view>[^/]+)",
        labels=_grew_labels,
        evidence=_is_grew,
        misplaced=_holders,
        finish=_number_grew_gallery,
    ),
    Layout(
        "GREW (OpenGait)",
        "00001/01/79XJefi8/",
        implies("grew"),
        r"(?:(?P<subject>\d{5}(?:train)?)/(?P<condition>0[0-2])|(?P<hidden>probe(?:/03)?)"
        r"|distractors?(?:/[^/]+){0,2})/(?P<view>[^/]+)",
        labels=_grew_pickle_labels,
        evidence=_is_grew,
        misplaced=_holders,
    ),
    Layout(
        "Gait3D",
        "0002/camid33_videoid2/seq0/",
        implies("gait3d"),
        r"(?P<subject>\d{4})/(?P<condition>camid\d+_videoid\d+)/(?P<view>seq\d+)",
    ),
    Layout(
        "CCPG",
        "100/U0_D0/01_0/",
        implies("ccpg"),
        r"(?P<subject>\d{3})/(?P<condition>U\d_D\d(?:_BG)?)/(?P<view>[^/]+)",
    ),
    Layout(
        "SUSTech1K",
        "0000/00-nm/000/",
        implies("sustech1k"),
        r"(?P<subject>\d{4})/(?P<condition>\d\d-(?:nm|bg|cl|cr|ub|uf|oc|nt)[^/]*)/(?P<view>\d{3}[^/]*)"
        r"(?:/[^/]+)?",
        misplaced=_other_modalities,
    ),
    Layout(
        "CASIA-E",
        "001/H/scene1/bg/000/1/",
        implies("casia-e"),
        _casia_e("/", r"(?P<view>\d{3})/(?P<take>\d)"),
        labels=_casia_e_labels,
    ),
    Layout(
        "CASIA-E (OpenGait)",
        "001/H-scene1-bg-1/000/",
        implies("casia-e"),
        _casia_e("[-_]", r"(?P<take>\d)/(?P<view>\d{3})"),
        labels=_casia_e_labels,
    ),
)
