"""The floors of recognition from real videos, as `scripts/video_rates.py` measures them."""

from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def rates(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    return import_module("video_rates")


def test_kth_from_one_clip_of_each_person(real_data, rates):
    mean = rates.kth(real_data / "videos/kth")["mean"]
    assert mean["Clips lost"] == 0
    assert mean["Rank-1, built-in"] >= 85
    assert mean["Rank-1, trained on d1"] >= 85
    assert mean["Strangers named"] <= 3.1


def test_casia_b_clips_match_the_official_silhouettes(real_data, rates):
    table = rates.casia_b(real_data / "videos/casia-b", real_data / "casia-b")
    assert [row["Rank of 001"] for row in table.values()] == [1] * 10


def test_filming_casia_a_from_the_side_costs_little(real_data, rates):
    table = rates.casia_a(real_data / "casia-a", "00")
    assert table["videos"]["mean"] >= table["masks"]["mean"] - 3


def test_people_who_cross_are_named(real_data, rates):
    people = rates.crossings(real_data / "casia-a")["people"]
    assert people["Ranked first"] >= 95
    assert people["Named rightly at 1%"] >= 75
    assert people["Named wrongly"] == 0
