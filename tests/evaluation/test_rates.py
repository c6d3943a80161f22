from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_curve

from gaitsub.errors import DataError
from gaitsub.evaluation.calibration import fit_tail
from gaitsub.evaluation.folds import SAME_WALK, make_folds
from gaitsub.evaluation.matching import Matcher
from gaitsub.evaluation.protocol import Protocol, Rules, load_protocol
from gaitsub.evaluation.published import published_figures
from gaitsub.evaluation.rates import summarise
from gaitsub.evaluation.running import run_trials
from gaitsub.evaluation.sets import split_walks
from gaitsub.evaluation.statistics import interval, paired_p_value
from gaitsub.evaluation.verification import detection_rates, histograms, verification_rates
from gaitsub.walks.table import Walks


def table(rows, counts=1):
    labels = dict(zip(("subject", "set", "view"), np.array(rows, str).T, strict=True))
    labels["path"] = np.arange(len(rows)).astype(str)
    return Walks(labels, np.full(len(rows), counts), np.zeros(len(rows)))


def rates(features, walks, views="pooled", ranks=(1, 2), **options):
    split = split_walks(Protocol({"set": "g"}, {"p": {"set": "p"}}, views=views), walks)
    trials = run_trials(
        features[:, None], walks, split, Rules(views), Matcher("walk-mean", "l2"), None, **options
    )
    return summarise(trials, ranks, views == "across").probes["p"]


def test_a_tie_is_a_miss():
    walks = table([("a", "g", 0), ("b", "g", 0), ("c", "g", 0), ("a", "p", 0), ("b", "p", 0)])
    found = rates(np.array([[1.0], [1], [5], [2], [2]]), walks)
    assert (found.rates, found.cmc) == ({"rank1": 0, "rank2": 100}, [0, 100, 100])


@given(st.integers(0, 1000), st.sampled_from(["within", "across"]))
def test_rates_by_view_agree_with_a_plain_loop(seed, views):
    random = np.random.default_rng(seed)
    rows = [(s, role, v) for s in range(6) for role in "ggp" for v in range(3) if (s, role, v) != (2, "p", 1)]
    walks, (subject, role, view) = table(rows), np.array(rows).T
    features = random.normal(size=(6, 3))[subject.astype(int)] + random.normal(size=(len(rows), 3))
    hits = {}
    for seen in "012":
        for known in "012":
            probes, gallery = (role == "p") & (view == seen), (role == "g") & (view == known)
            hits[seen, known] = (
                subject[gallery][cdist(features[probes], features[gallery]).argmin(1)] == subject[probes]
            )
    across = np.mean([each.mean() for pair, each in hits.items() if len(set(pair)) == 2])
    found = rates(features, walks, views)
    assert found.total == 17
    assert found.rates["rank1"] == pytest.approx(
        100 * (across if views == "across" else np.concatenate([hits[v, v] for v in "012"]).mean())
    )
    if views == "across":
        assert found.views.rank1[0][:2] == [None, pytest.approx(100 * hits["0", "1"].mean())]


def test_a_probe_is_judged_alone_unless_adapted():
    walks, people = table([(s, role, 0) for role in "gp" for s in range(5)]), np.arange(5.0)[:, None]
    assert rates(np.r_[people, people + 9], walks).rates["rank1"] == 20
    assert rates(np.r_[people, people + 9], walks, adapt=True).rates["rank1"] == 100


def test_verification_agrees_with_scikit_learns_roc():
    scores = np.random.default_rng(0).normal(size=(400, 400)) + 2 * np.eye(400)
    equal_error, by_level = verification_rates(histograms(scores, np.arange(400)))
    alarms, hits, _ = roc_curve(np.eye(400).ravel(), scores.ravel(), drop_intermediate=False)
    assert equal_error == pytest.approx(100 * alarms[np.argmin(np.abs(1 - hits - alarms))], abs=0.3)
    for level, rate in by_level.items():
        assert rate == pytest.approx(100 * hits[alarms <= int(level) / 100].max(), abs=0.3)


def test_detection_lets_the_stated_share_of_strangers_through():
    assert detection_rates(np.array([-np.inf, 89.5, 98.5, 200]), np.arange(100.0)) == {"1": 50, "10": 75}


def test_intervals_and_the_paired_test_agree_with_the_binomial():
    def tally(hits):
        return np.stack([hits, np.ones(100)])[..., None] / 100

    better, worse = np.arange(100) < 60, (np.arange(100) < 63) & (np.arange(100) >= 12)
    np.testing.assert_allclose(interval(tally(better)), stats.binom.interval(0.95, 100, 0.6), atol=1.5)
    assert paired_p_value(tally(better), tally(worse)) == pytest.approx(
        stats.binomtest(12, 15).pvalue, abs=0.015
    )
    assert paired_p_value(tally(better), tally(better)) == 1


@pytest.mark.parametrize("people", [20, 1000])
def test_the_threshold_keeps_its_promise_on_a_normal_tail(people):
    threshold = fit_tail(np.random.default_rng(0).normal(3, 2, 1_000_000)).threshold(people, 1)
    assert 0.004 < 1 - stats.norm.cdf(threshold, 3, 2) ** people < 0.013
    assert fit_tail(np.arange(30.0)) is None


def test_random_splits_differ_and_never_overlap():
    walks = table([(f"{s:03d}", "", v) for s in range(1, 31) for v in range(10)])
    splits = [split_walks(each, walks) for each in load_protocol("casia-b-random").repeats()]
    assert len({each.gallery.walks.tobytes() for each in splits}) == 10
    for each in splits:
        assert len(each.gallery.walks) == 50
        assert sorted([*each.gallery.walks, *each.probes["rest"].walks]) == list(range(250))


@pytest.mark.parametrize(
    ("each", "new_people", "expected"),
    [(1, False, SAME_WALK), (4, False, "held-out walks"), (4, True, "held-out subjects")],
)
def test_folds_never_validate_on_what_they_train_on(each, new_people, expected):
    walks = table([(s, "g", 0) for s in range(12) for _ in range(each)], counts=7)
    held_out, folds = make_folds(walks.spans(), walks.subjects, 3, new_people)
    assert held_out == expected and len(folds) == 3
    for fold in folds:
        probes = fold.probes["validation"]
        assert not set(probes.rows()) & {*fold.train.rows(), *fold.gallery.rows()}
        assert bool(set(probes.walks) & set(fold.train.walks)) == (expected == SAME_WALK)
        assert set(walks.subjects[probes.walks]) <= set(walks.subjects[fold.gallery.walks])


def test_every_fold_of_held_out_subjects_has_probes():
    """Every third subject has a single walk, which cannot be both gallery and probe."""
    walks = table([(f"{s:02d}", "g", 0) for s in range(18) for _ in range(2 if s % 3 else 1)])
    _, folds = make_folds(walks.spans(), walks.subjects, 3, new_people=True)
    assert folds and all(len(fold.probes["validation"].walks) for fold in folds)


def test_a_rank_has_a_figure_only_if_it_could_miss_in_every_gallery():
    """There are eight subjects, but four in each view. Each probe is nearest to the wrong end of its view."""
    rows = [(subject, role, subject // 4) for role in "gp" for subject in range(8)]
    features = np.r_[np.arange(8.0), np.full(8, -1.0)][:, None]
    found = rates(features, table(rows), "within", ranks=(1, 3, 4, 5))
    assert found.rates == found.samples.rates == {"rank1": 25, "rank3": 75, "rank4": None, "rank5": None}
    assert found.hits == {"rank1": 2, "rank3": 6, "rank4": None, "rank5": None}
    assert rates(features, table(rows), "pooled", ranks=(5,)).rates == {"rank5": 62.5}


def test_walks_that_failed_do_not_make_a_certain_rank_worth_reporting():
    walks = table([(subject, role, 0) for role in "gp" for subject in range(4)])
    walks.counts[[3, 4]] = 0  # the last subject's gallery walk, and the first one's probe
    found = rates(np.array([[0.0], [1], [2], [1], [2], [3]]), walks, ranks=(2, 3))
    assert found.rates == {"rank2": 50, "rank3": None}


def tally_of(hits, probes=1):
    return np.stack([hits, np.full(len(hits), probes)])[..., None] / (probes * len(hits))


@pytest.mark.parametrize(("right", "subjects"), [(4, 4), (0, 4), (3, 8), (20, 20), (123, 124), (500, 500)])
def test_with_few_subjects_or_few_misses_the_interval_is_the_exact_binomial(right, subjects):
    exact = 100 * np.array(stats.binomtest(right, subjects).proportion_ci())
    found = interval(tally_of(np.arange(subjects) < right))
    np.testing.assert_allclose(found, exact, atol=0.06 * np.ptp(exact))


def test_subjects_who_all_score_alike_leave_room_for_doubt():
    low, high = interval(tally_of(np.ones(60), probes=2))
    assert low < 48 and high > 52


@pytest.mark.parametrize(("subjects", "rate"), [(4, 0.9), (12, 0.6), (40, 0.97), (70, 0.7)])
def test_the_interval_covers_the_true_rate(subjects, rate):
    random = np.random.default_rng(0)
    covered = []
    for _ in range(100):
        own_rates = random.beta(2 * rate, 2 * (1 - rate), subjects)  # people differ much
        low, high = interval(tally_of(random.binomial(4, own_rates), probes=4))
        covered.append(low <= 100 * rate <= high)
    assert np.mean(covered) >= 0.9


def test_a_protocol_that_selects_nothing_says_what_it_wants_and_what_there_is():
    walks = table([(f"{subject:03d}", "g", 0) for subject in range(1, 16)])
    walks.labels["condition"] = np.full(15, "nm-01")
    with pytest.raises(DataError, match=r"wants subject 075\.\.124, and the walks have 001, .*, 015"):
        split_walks(load_protocol("casia-b-cross-view"), walks, ["training", "gallery", "probe"])
    with pytest.raises(DataError, match="probe set nm it wants view 90, and the walks have 0;"):
        split_walks(Protocol({"set": "g"}, {"nm": {"view": 90}}), walks, ["probe"])
    with pytest.raises(DataError, match="subject 1 with path 5, and no walk has them together"):
        split_walks(Protocol({"subject": 1, "path": 5}), walks, ["gallery"])


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ("sizes = { galery = 3 }", "sizes.galery"),
        ("galleries.coat = { view = 0 }", "galleries.coat"),
        ("frames = [{ first = 9, last = 2 }]", "run backwards"),
        ("random = { splits = 3, gallery_share = 0.5, split = 2 }", "random.split"),
        ("random = { splits = 3, gallery_share = 0.5 }\nprobes.rest = { view = 0 }", "'rest'"),
        ("first_samples = 2\nprobes.same-walk = { view = 0 }", "'same-walk'"),
    ],
)
def test_a_protocol_key_that_would_do_nothing_is_refused(keys, named):
    Path("mine.toml").write_text(f"gallery = {{ view = 90 }}\n{keys}", "utf-8")
    with pytest.raises(DataError, match=named):
        load_protocol("mine.toml")


def test_published_figures_belong_to_a_protocol_and_not_to_its_name():
    Path("casia-b-side.toml").write_text("gallery = { view = 0 }", "utf-8")
    assert not published_figures(load_protocol("casia-b-side.toml"))
    assert [each.method for each in published_figures(load_protocol("casia-b-side"))] == ["GEI", "AESI"]
    assert published_figures(load_protocol("casia-b-random").repeats()[3])
