"""Small teams of real people are named, and strangers are not."""

import shutil
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pytest

import gaitsub
from gaitsub.silhouettes.spoiling import thickened, with_holes
from gaitsub.walks.packing import pack

TESTED = [f"{number:03d}" for number in range(75, 125)]


@pytest.fixture(scope="module")
def side_view(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("side") / "casia-b"
    conditions = ("nm-01", "nm-02", "nm-05", "bg-01", "cl-01")
    for subject, condition in product(range(1, 125), conditions):
        walk = f"{subject:03d}/{condition}/090"
        if (real_data / "casia-b" / walk).exists():
            shutil.copytree(real_data / "casia-b" / walk, folder / walk)
    samples = gaitsub.preprocess(folder)
    return samples.one_set(samples.walks.spans())


@pytest.fixture(scope="module")
def casia_a(real_data):
    return gaitsub.preprocess(real_data / "casia-a").split()


@pytest.fixture(scope="module")
def trained(side_view):
    return gaitsub.train("band-kda", side_view.select(subject="001..074"))


def rates(model, enrolled, probes, teams):
    """For each team and walk: whether a member's is named rightly, and whether a stranger's is named."""
    truth = probes.walks.subjects
    right = []
    wrong = []
    for team in teams:
        answers = gaitsub.enroll(enrolled.select(subject=list(team)), model).identify(probes)
        named = np.array([answer.subject or "" for answer in answers])
        in_team = np.isin(truth, team)
        right.append(np.where(in_team, named == truth, np.nan))
        wrong.append(np.where(in_team, np.nan, named != ""))
    return np.array(right), np.array(wrong)


@pytest.mark.parametrize(("name", "floors"), [("built-in", (0.95, 0.8, 0.5)), ("trained", (0.95, 0.85, 0.7))])
def test_teams_on_casia_b(name, floors, side_view, request):
    model = request.getfixturevalue(name) if name == "trained" else None
    enrolled = side_view.select(subject=TESTED, condition=["nm-01", "nm-02"])
    probes = side_view.select(subject=TESTED, condition=["nm-05", "bg-01", "cl-01"])
    teams = np.split(np.array(TESTED), [1, 2, 5, 8, 11, 14, 17, 20, 35])
    right, wrong = rates(model, enrolled, probes, teams)
    for condition, floor in zip(("nm-05", "bg-01", "cl-01"), floors, strict=True):
        chosen = probes.walks.labels["condition"] == condition
        assert np.nanmean(right[:, chosen]) >= floor
        assert np.nanmean(wrong[:, chosen]) <= 0.03


@pytest.mark.parametrize(
    "spoil", [partial(thickened, pixels=-2), partial(with_holes, share=0.05)], ids=["thin", "holes"]
)
def test_one_person_is_enough_in_masks_that_the_model_never_saw(spoil, side_view, trained):
    walks = side_view.select(subject=TESTED[:20], condition=["nm-01", "nm-02", "nm-05"]).in_memory()
    walks = replace(walks, packed=pack(spoil(walks.array()) > 0))
    alone = [[name] for name in TESTED[:20]]
    right, wrong = rates(
        trained, walks.select(condition=["nm-01", "nm-02"]), walks.select(condition="nm-05"), alone
    )
    assert np.nanmean(wrong) <= 0.03
    assert np.nanmean(right) >= 0.7


@pytest.mark.parametrize("name", ["built-in", "trained"])
@pytest.mark.parametrize("cuts", [range(1, 20), [3, 6, 9, 12]], ids=["alone", "teams"])
def test_strangers_are_not_named_on_casia_a(name, cuts, casia_a, request):
    model = request.getfixturevalue(name) if name == "trained" else None
    enrolled = casia_a.gallery.select(view=0)
    teams = np.split(np.unique(enrolled.subjects), cuts)
    right, wrong = rates(model, enrolled, casia_a.probes["00"], teams)
    assert np.nanmean(wrong) <= 0.03
    assert np.nanmean(right) >= 0.6
