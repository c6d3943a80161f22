"""The large benchmarks' rules, against rankings that are written out one probe at a time."""

import csv
import json
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pytest

import gaitsub as library
from gaitsub.evaluation import candidates
from gaitsub.evaluation.matching import Matcher
from gaitsub.evaluation.protocol import Protocol, Rules
from gaitsub.evaluation.running import run_trials
from gaitsub.evaluation.sets import split_walks
from gaitsub.walks.table import Walks
from tests.tools import as_json, gaitsub, refused


class Row(NamedTuple):
    subject: str
    condition: str
    view: str
    features: np.ndarray


def made(subjects, conditions, views, absent=lambda *labels: False):
    """Noisy walks of each subject, with a tenth of them missing. They are saved as mine.npz."""
    random = np.random.default_rng(0)
    people = {subject: random.normal(size=(2, 3)) for subject in subjects}
    rows = [
        Row(*labels, people[labels[0]] + 0.7 * random.normal(size=(2, 3)))
        for labels in product(subjects, conditions, views)
        if random.random() > 0.1 and not absent(*labels)
    ]
    return saved(rows)


def saved(rows, **more):
    np.savez("mine.npz", **dict(zip(Row._fields, zip(*rows, strict=True), strict=True)), **more)
    return rows


def ranking(probe, gallery):
    return sorted(gallery, key=lambda row: np.linalg.norm(row.features - probe.features, axis=1).mean())


def places(probe, gallery):
    """Those of the probe's own subject, counted from 1."""
    return [place for place, row in enumerate(ranking(probe, gallery), 1) if row.subject == probe.subject]


def rate(probes, gallery, rank):
    return 100 * fmean(any(place <= rank for place in places(probe, gallery)) for probe in probes)


def cross_view(probes, gallery, rank=1, camera=lambda row: row.view):
    return fmean(
        rate(
            [row for row in probes if camera(row) == seen],
            [row for row in gallery if camera(row) == known],
            rank,
        )
        for seen, known in product(set(map(camera, probes)), set(map(camera, gallery)))
        if seen != known
    )


def retrieval(found):
    """Rank-1, mAP and mINP from each probe's places, of the probes that have any."""
    found = list(filter(None, found))
    return [
        100 * fmean(own[0] == 1 for own in found),
        100 * fmean(fmean(hit / place for hit, place in enumerate(own, 1)) for own in found),
        100 * fmean(len(own) / own[-1] for own in found),
    ]


def having(rows, *conditions):
    return [row for row in rows if row.condition in conditions]


def partition(**lists):
    Path("split.json").write_text(json.dumps(lists))
    return "--partition", "split.json"


def scored(protocol, *options):
    return as_json("evaluate", "mine.npz", "--protocol", protocol, *options)


@pytest.fixture(params=["held", "read in parts"], autouse=True)
def gallery_size(request, monkeypatch):
    if request.param != "held":
        monkeypatch.setattr(candidates, "HELD_WALKS", 1)
        monkeypatch.setattr(candidates, "PART_SAMPLES", 7)
        monkeypatch.setattr(candidates, "BLOCK_SAMPLES", 9)


def test_casia_b_counts_a_probe_without_gallery_walks_as_a_miss():
    subjects = ["074", *(f"{number:03d}" for number in range(75, 83))]
    rows = made(
        subjects, ["nm-01", "nm-02", "cl-01"], ["000", "090", "180"], lambda s, c, _: s == "080" and "nm" in c
    )
    tested = [row for row in rows if row.subject != "074"]
    found = scored("casia-b-cross-view")["probes"]["cl"]
    assert found["rank1"] == pytest.approx(
        cross_view(having(tested, "cl-01"), having(tested, "nm-01", "nm-02"))
    )
    assert found["total"] == len(having(tested, "cl-01")) and found["unmated"] > 0


def test_ou_mvlp_tests_the_even_subjects_and_the_last():
    subjects = [f"{number:05d}" for number in range(10292, 10308)]
    rows = made(subjects, ["00", "01"], ["000", "015", "270"], lambda s, c, _: (s, c) == ("10294", "01"))
    tested = [row for row in rows if int(row.subject) % 2 == 0 or row.subject == "10307"]
    expected = cross_view(having(tested, "00"), having(tested, "01"))
    assert scored("ou-mvlp")["mean"] == {"rank1": pytest.approx(expected)}


def test_casia_e_drops_view_270():
    conditions = ["H-scene1-nm-1", "L-scene1-nm-2", "H-scene1-bg-1", "H-scene2-bg-1", "L-scene3_s-bg-2"]
    rows = made(["200", "201", "202", "999", "1000", "1014"], conditions, ["000", "090", "270"])
    tested = [row for row in rows if row.subject != "200" and row.view != "270"]
    expected = cross_view(having(tested, *conditions[3:]), having(tested, *conditions[:2]))
    assert scored("casia-e")["probes"]["bg"]["rank1"] == pytest.approx(expected)


def test_sustech1k_finds_its_probe_sets_by_substring():
    subjects = [f"{number:04d}" for number in range(12)]
    rows = made(subjects, ["00-nm", "01-nm", "01-bg-nt", "02-bg"], ["000", "000-far", "090"])
    tested = [row for row in rows if row.subject in subjects[2:]]
    found = scored("sustech1k", *partition(TRAIN_SET=subjects[:2], TEST_SET=subjects[2:]))["probes"]
    sets = {"normal": ["01-nm"], "bag": ["01-bg-nt", "02-bg"], "night": ["01-bg-nt"]}
    sets["overall"] = ["01-nm", "01-bg-nt", "02-bg"]
    assert list(found) == list(sets)
    for (name, conditions), rank in product(sets.items(), (1, 5)):
        expected = cross_view(having(tested, *conditions), having(tested, "00-nm"), rank)
        assert found[name][f"rank{rank}"] == pytest.approx(expected)
    assert "--partition" in refused("evaluate", "mine.npz", "--protocol", "sustech1k")


def test_ccpg_has_a_gallery_for_each_experiment_and_leaves_out_the_same_camera():
    def camera(row):
        return row.view[:2]

    def absent(subject, condition, view):
        only_one_camera = (subject, condition) == ("101", "U0_D0") and view[:2] != "01"
        return only_one_camera or (subject, condition) == ("102", "U0_D3")

    conditions = ["U0_D0", "U0_D0_BG", "U1_D1", "U2_D2", "U3_D3", "U0_D3", "U1_D0"]
    rows = made(["099", "100", "101", "102", "103"], conditions, ["01_0", "01_1", "02_0", "10_0"], absent)
    rows = [row for row in rows if row.subject != "099"]
    experiments = {
        "cl": (conditions[:2], conditions[2:5]),
        "up": (["U3_D3"], ["U0_D3"]),
        "dn": (["U1_D0"], ["U1_D1"]),
        "bg": (["U0_D0_BG"], ["U0_D0"]),
    }
    result = scored("ccpg")
    for name, sides in experiments.items():
        probes, gallery = (having(rows, *side) for side in sides)
        found = result["probes"][name]
        assert found["rank1"] == pytest.approx(cross_view(probes, gallery, camera=camera))
        pooled = [
            places(
                probe,
                [row for row in gallery if (row.subject, camera(row)) != (probe.subject, camera(probe))],
            )
            for probe in probes
        ]
        assert [found["pooled_rank1"], found["map"], found["minp"]] == pytest.approx(retrieval(pooled))
    assert result["retrieval"]["map"] == pytest.approx(
        fmean(each["map"] for each in result["probes"].values())
    )
    printed = gaitsub("evaluate", "mine.npz", "--protocol", "ccpg").stdout
    for words in ("mINP", "walks are ranked in each other view", "is a miss", "own gallery", "probe's view"):
        assert words in printed
    assert '"pooled_rank1","bg"' in library.evaluate("mine.npz", protocol="ccpg").to_csv()


@pytest.fixture
def gait3d():
    subjects = [f"{number:04d}" for number in range(14)]
    cameras = ["camid0_videoid2", "camid33_videoid1"]
    rows = made(
        subjects, cameras, ["seq0", "seq1"], lambda s, c, v: s == "0007" and (c, v) != (cameras[0], "seq0")
    )
    probes = [row for row in rows if row.subject > "0001" and row[1:3] == (cameras[0], "seq0")]
    names = ["-".join(row[:3]) for row in probes]
    gallery = [row for row in rows if row.subject > "0001" and "-".join(row[:3]) not in names]
    return rows, probes, gallery, partition(TRAIN_SET=subjects[:2], TEST_SET=subjects[2:], PROBE_SET=names)


def test_gait3d_ranks_walks_and_leaves_out_a_probe_without_any(gait3d):
    _, probes, gallery, option = gait3d
    result = scored("gait3d", *option)
    found = result["probes"]["test"]
    assert [found["rank1"], found["map"], found["minp"]] == pytest.approx(
        retrieval(places(probe, gallery) for probe in probes)
    )
    mated = [probe for probe in probes if probe.subject != "0007"]
    assert [found["rank5"], found["rank10"]] == pytest.approx(
        [rate(mated, gallery, 5), rate(mated, gallery, 10)]
    )
    assert found["cmc"] == pytest.approx([rate(mated, gallery, rank + 1) for rank in range(len(gallery))])
    assert (found["unmated"], result["rules"]["partition"]) == (1, "split.json")


def test_a_partition_fits_numbers_paths_or_sets_in_place_of_its_names(gait3d):
    rows, probes, _, option = gait3d
    expected = scored("gait3d", *option)["probes"]
    saved([row._replace(subject=int(row.subject)) for row in rows])
    assert scored("gait3d", *option)["probes"] == expected

    plain = {"features": [row.features for row in rows], "subject": [row.subject for row in rows]}
    np.savez("mine.npz", **plain, path=["/".join(["sils", *row[:3], "sils.pkl"]) for row in rows])
    assert scored("gait3d", *option)["probes"] == expected
    names = [row[:3] for row in probes]
    sets = ["train" if row.subject <= "0001" else "probe" if row[:3] in names else "gallery" for row in rows]
    np.savez("mine.npz", **plain, set=sets)
    assert scored("gait3d")["probes"] == expected
    assert "have no condition and view" in refused("evaluate", "mine.npz", "--protocol", "gait3d", *option)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"TEST_SET": ["0002"', "not a partition"),
        ('{"TEST_SET": "0002"}', "not a partition"),
        ('{"TRAIN_SET": ["0002"]}', "has no TEST_SET"),
        ('{"TEST_SET": ["ann"]}', "lists subjects such as ann"),
        ('{"TEST_SET": ["0002", "0003"]}', "the partition must list the probes"),
    ],
)
def test_a_faulty_partition_is_refused(gait3d, content, cause):
    Path("split.json").write_text(content)
    assert cause in refused("evaluate", "mine.npz", "--protocol", "gait3d", "--partition", "split.json")


def test_a_partition_replaces_the_subjects_of_any_protocol():
    subjects = [f"{number:03d}" for number in range(1, 9)]
    rows = made(subjects, ["nm-01", "bg-01"], ["000", "090"])
    tested = [row for row in rows if row.subject > "002"]
    found = scored("casia-b-cross-view", *partition(TRAIN_SET=subjects[:2], TEST_SET=subjects[2:]))
    assert found["mean"]["rank1"] == pytest.approx(
        cross_view(having(tested, "bg-01"), having(tested, "nm-01"))
    )


@pytest.fixture
def grew():
    random = np.random.default_rng(1)
    rows = made([f"{number:05d}" for number in range(1, 16)], ["01", "02"], [""])
    for subject, condition, count in [
        ("probe", "03", 12),
        ("distractor", "distractor", 30),
        ("00001train", "00", 2),
    ]:
        rows += [Row(subject, condition, "", random.normal(size=(2, 3))) for _ in range(count)]
    return saved([row._replace(view=f"Xw{number:06d}") for number, row in enumerate(rows)])


def test_grew_ranks_each_distractor(grew):
    result = scored("grew", "--scores", "scores.csv")
    gallery = having(grew, "01", "distractor")
    assert result["mean"] == {
        f"rank{k}": pytest.approx(rate(having(grew, "02"), gallery, k)) for k in (1, 5, 10, 20)
    }
    assert result["rules"]["distractors"] == 30
    assert not any("belong to none" in note for note in result["notes"])
    with open("scores.csv", encoding="utf-8-sig") as file:
        first = [row["match"] for row in csv.DictReader(file)][:10]
    nearest = ranking(having(grew, "02")[0], gallery)[:10]
    assert first == [
        f"row {int(row.view[2:])}" if row.subject == "distractor" else row.subject for row in nearest
    ]


def test_grews_submission_ranks_both_gallery_walks(grew):
    for _ in range(2):  # it replaces its old self
        scored("grew", "--submission", "entry.csv")
    header, *lines = Path("entry.csv").read_text().splitlines()
    assert header == "videoId," + ",".join(f"rank{rank}" for rank in range(1, 21))
    assert lines == [
        ",".join(
            [probe.view, *(str(int(row.subject)) for row in ranking(probe, having(grew, "01", "02"))[:20])]
        )
        for probe in having(grew, "03")
    ]
    Path("notes.csv").write_text("mine")
    assert "exists" in refused("evaluate", "mine.npz", "--protocol", "grew", "--submission", "notes.csv")
    assert "no hidden" in refused(
        "evaluate", "mine.npz", "--protocol", "ccpg", "--submission", "e.csv", status=2
    )


def test_a_protocol_of_ones_own_has_all_these_keys():
    rows = made(list("abcdefgh"), ["old", "new", "newer"], ["left", "right"])
    Path("mine.toml").write_text(
        'gallery = { condition = "old" }\ndistractors = { subject = "h" }\nexclude_same = "view"\n'
        'retrieval = true\nranks = [2]\nprobes.later = { condition = "!old" }\n'
    )
    gallery = [row for row in rows if row.condition == "old" or row.subject == "h"]
    probes = [row for row in rows if row.condition != "old" and row.subject != "h"]
    kept = [
        [row for row in gallery if (row.subject, row.view) != (each.subject, each.view)] for each in probes
    ]
    found = scored("mine.toml")["probes"]["later"]
    assert [found["map"], found["minp"]] == pytest.approx(retrieval(map(places, probes, kept))[1:])

    hits = []  # subjects are ranked, and each distractor is one
    for probe, own in zip(probes, kept, strict=True):
        names = list(
            dict.fromkeys(row[:3] if row.subject == "h" else row.subject for row in ranking(probe, own))
        )
        hits += [probe.subject in names[:2]] if probe.subject in names else []
    assert found["rank2"] == pytest.approx(100 * fmean(hits))


@pytest.mark.parametrize("rule", ["nearest-mean", "blended-walks"])
def test_asking_for_retrieval_leaves_the_rates_as_they_are(rule):
    rows = made(list("abcdefghijkl"), ["old", "new"], ["left", "front", "right"])
    found = {}
    for asked in ("false", "true"):
        sets = 'gallery = { condition = "old" }\nprobes.later = { condition = "new" }'
        Path("mine.toml").write_text(f"retrieval = {asked}\n{sets}")
        found[asked] = scored("mine.toml", "--matcher", rule)
    assert found["true"]["cmc"] == found["false"]["cmc"]
    assert found["true"]["open_set"] == found["false"]["open_set"]
    _, precision, _ = retrieval(places(probe, having(rows, "old")) for probe in having(rows, "new"))
    assert found["true"]["retrieval"]["map"] == pytest.approx(precision)


def test_features_that_tell_nothing_score_nothing(gait3d):
    rows, _, gallery, option = gait3d
    saved([row._replace(features=np.ones((2, 3))) for row in rows])
    found = scored("gait3d", *option)["probes"]["test"]
    assert found["rank10"] == 0 and found["minp"] <= 100 * 3 / len(gallery)


def test_lost_walks_stand_last_and_samples_are_judged_alone():
    labels = {"subject": np.array(list("aabcaac")), "set": np.array(list("ggggppp"))}
    walks = Walks(labels | {"path": np.array(list("0123456"))}, np.array([1, 0, 2, 1, 2, 0, 1]), np.zeros(7))
    features = np.array([0.0, 1, 3, 9, 0, 4, 9])[:, None, None]  # the walks' means are 0, 2, 9; and 2, 9
    split = split_walks(Protocol({"set": "g"}, {"p": {"set": "p"}}), walks)
    trials = run_trials(
        features, walks, split, Rules(ranking="walks", retrieval=True), Matcher("walk-mean", "l2"), None
    )
    assert trials.ranks[[0, 2], 0].tolist() == [2, 1] and trials.sample_ranks[:, 0].tolist() == [1, 2, 1]
    assert trials.precisions.tolist() == [(1 / 2 + 2 / 4) / 2, 0, 1]
    assert trials.penalties.tolist() == [2 / 4, 0, 1]
