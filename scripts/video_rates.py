"""Recognition rates from videos.

python scripts/video_rates.py kth data/videos/kth
python scripts/video_rates.py casia-b data/videos/casia-b data/casia-b
python scripts/video_rates.py casia-a data/casia-a
python scripts/video_rates.py crossings data/casia-a
python scripts/video_rates.py look-alikes data/casia-a
"""

import argparse
import tempfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
from overlap import read_masks
from tabulate import tabulate

import gaitsub
from gaitsub.data.answers import Answers
from gaitsub.data.samples import Samples
from gaitsub.pipeline.filmed import find_walkers
from gaitsub.store.video import write_video
from gaitsub.synthetic.filming import Actor, Filming, film

KTH_PROTOCOL = Path(__file__).parents[1] / "configs/protocols/kth.toml"
CHANGES = ("d2", "d3", "d4")
SIDE = "090"
OTHER_CLOTHES = 1000  # added to a seed
PAUSE = 25  # frames between two walks

Table = dict[str, dict[str, float]]


def named_rightly(answers: Answers, probes: Samples) -> float:
    """In per cent. A walk that was lost counts as a miss."""
    return 100 * float(np.mean([answer.subject for answer in answers] == probes.walks.subjects))


def kth(folder: Path) -> Table:
    """Gallery d1. For the open set, each half of the people in turn are strangers to the other."""
    samples = gaitsub.preprocess(folder, pattern="{subject}/{scenario}.mp4", protocol=KTH_PROTOCOL)
    enrolled = samples.select(scenario="d1")
    people = np.unique(enrolled.subjects).tolist()
    halves = [people[::2], people[1::2]]
    built_in = gaitsub.enroll(enrolled)
    teams = [gaitsub.enroll(enrolled.select(subject=half)) for half in halves]
    trained = gaitsub.run(samples).to_dict()["probes"]

    table: Table = {}
    for change in CHANGES:
        probes = samples.select(scenario=change)
        subjects = probes.walks.subjects
        right = strangers = 0
        for half, team in zip(halves, teams, strict=True):
            names = np.array([answer.subject or "" for answer in team.identify(probes)])
            right += int(np.sum(names == subjects))
            strangers += int(np.sum((names != "") & ~np.isin(subjects, half)))
        table[change] = {
            "Rank-1, built-in": named_rightly(built_in.identify(probes, closed_set=True), probes),
            "Rank-1, trained on d1": trained[change]["rank1"] * trained[change]["total"] / len(subjects),
            "Named rightly at 1%": 100 * right / len(subjects),
            "Strangers named": 100 * strangers / len(subjects),
            "Clips lost": int(np.sum(probes.walks.counts == 0)),
        }
    table["mean"] = {name: float(np.mean([row[name] for row in table.values()])) for name in table["d2"]}
    return table


def casia_b(videos: Path, masks: Path) -> Table:
    """Each clip against everyone's first four plain walks, without that of the clip itself."""
    conditions = ("nm-01", "nm-02", "nm-03", "nm-04")
    official = gaitsub.preprocess(
        [
            gaitsub.Walk(folder, subject=folder.parts[-3], condition=condition)
            for condition in conditions
            for folder in sorted(masks.glob(f"*/{condition}/{SIDE}"))
        ]
    )
    clips = gaitsub.preprocess(videos)
    table: Table = {}
    galleries = {}
    for condition in clips.walks.labels["condition"].tolist():
        others = tuple(each for each in conditions if each != condition)
        if others not in galleries:
            galleries[others] = gaitsub.enroll(official.select(condition=list(others)))
        [answer] = galleries[others].identify(clips.select(condition=condition), top=len(official.walks))
        ranked = [candidate.subject for candidate in answer.candidates]
        table[condition] = {"Rank of 001": ranked.index("001") + 1, "Named": answer.subject == "001"}
    return table


def casia_a(masks: Path, views: str = "*") -> Table:
    """Each walk is filmed in a place and in clothes of its own. Walks 1-2 are the gallery."""
    folders = sorted(folder for folder in masks.glob(f"**/{views}_[1-4]") if folder.is_dir())
    labels = [{"subject": each.parent.name, "view": each.name[:2], "walk": each.name[3:]} for each in folders]
    with tempfile.TemporaryDirectory() as scratch:
        videos = [_filmed(scratch, number, read_masks(folder)) for number, folder in enumerate(folders)]
        return {
            name: _rates_by_view([gaitsub.Walk(path, **own) for path, own in zip(paths, labels, strict=True)])
            for name, paths in (("masks", folders), ("videos", videos))
        }


def crossings(masks: Path) -> Table:
    """Everyone is enrolled from videos of side walks 1-2, and crosses the next subject in walk 3 or 4."""
    folders = sorted(masks.rglob("00_[12]"))
    people = sorted({folder.parent for folder in folders})
    first = named = wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        enrolled = [
            gaitsub.Walk(_filmed(scratch, number, read_masks(folder)), subject=folder.parent.name)
            for number, folder in enumerate(folders)
        ]
        gallery = gaitsub.enroll(gaitsub.preprocess(enrolled))
        for number, (one, other) in enumerate(pairwise([*people, people[0]]), len(folders)):
            [answer] = gallery.identify([_filmed(scratch, number, _going(one, -1), _going(other, 1))])
            truth = {one.name, other.name}
            names = {walker.subject for walker in answer.walkers} - {None}
            first += len(truth & {walker.candidates[0].subject for walker in answer.walkers})
            named += len(truth & names)
            wrong += len(names - truth)
    counts = {"Ranked first": first, "Named rightly at 1%": named, "Named wrongly": wrong}
    return {"people": {name: 100 * count / (2 * len(people)) for name, count in counts.items()}}


def look_alikes(masks: Path) -> Table:
    """Side walk 1 is followed, in the same clothes, by walk 3 or 4 of the same subject or of the next."""
    people = sorted(folder.parent for folder in masks.rglob("00_1"))
    table: Table = {}
    with tempfile.TemporaryDirectory() as scratch:

        def is_one_walker(seed: int, first: Path, second: Path, turn: int) -> bool:
            leading = read_masks(first / "00_1")
            following = _going(second, turn * _way(leading))
            actors = [Actor(leading, 0, seed), Actor(following, len(leading) + PAUSE, seed)]
            return len(find_walkers(_film(scratch, seed, actors)).walkers) == 1

        for way, turn in (("the same way", 1), ("the other way", -1)):
            table[way] = {}
            for name, followers in (("One person", people), ("Two people", [*people[1:], people[0]])):
                pairs = enumerate(zip(people, followers, strict=True))
                joined = [is_one_walker(seed, one, other, turn) for seed, (one, other) in pairs]
                table[way][f"{name} taken for one"] = 100 * float(np.mean(joined))
    return table


def _filmed(folder: str, seed: int, *walks: np.ndarray) -> Path:
    """A video of these masks together. The seed chooses the place and the clothes."""
    actors = [Actor(masks, clothes=seed + OTHER_CLOTHES * place) for place, masks in enumerate(walks)]
    return _film(folder, seed, actors)


def _film(folder: str, seed: int, actors: list[Actor]) -> Path:
    video = Path(folder, f"{seed}.mp4")
    write_video(video, film(actors, Filming(place=seed), np.random.default_rng(seed)))
    return video


def _going(person: Path, way: int) -> np.ndarray:
    """The masks of whichever of their side walks 3 and 4 goes left (-1) or right (1)."""
    walks = [read_masks(person / walk) for walk in ("00_3", "00_4")]
    return next(walk for walk in walks if _way(walk) == way)


def _way(masks: np.ndarray) -> int:
    frames, _, columns = np.nonzero(masks)
    return int(np.sign(np.polyfit(frames, columns, 1)[0]))


def _rates_by_view(walks: list[gaitsub.Walk]) -> dict[str, float]:
    samples = gaitsub.preprocess(walks)
    rates = {}
    for view in np.unique(samples.walks.labels["view"]).tolist():
        gallery = gaitsub.enroll(samples.select(view=view, walk="1..2"))
        probes = samples.select(view=view, walk="3..4")
        rates[view] = named_rightly(gallery.identify(probes, closed_set=True), probes)
    return rates | {"mean": float(np.mean(list(rates.values())))}


def main() -> None:
    measures: dict[str, Callable[..., Table]] = {
        "kth": kth,
        "casia-b": casia_b,
        "casia-a": casia_a,
        "crossings": crossings,
        "look-alikes": look_alikes,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("folders", type=Path, nargs="+")
    arguments = parser.parse_args()
    table = measures[arguments.measure](*arguments.folders)
    print(tabulate([{"": name} | row for name, row in table.items()], "keys", "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
