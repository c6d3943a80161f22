"""Other programs' features and scores in `compare` and `report`."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import gaitsub as library
from tests.tools import as_json, gaitsub, refused

PROTOCOL = "--protocol", "casia-b-side"


@pytest.fixture
def arrays(done):
    """One row for each of the samples' walks, in another order. Subjects 001 and 002 swap their bag walks."""
    labels = {name: column[::-1] for name, column in library.load(done / "samples.h5").walks.labels.items()}
    people = labels["subject"].astype(int)
    people = np.where((labels["condition"] == "bg-01") & (people < 3), 3 - people, people)
    noise = np.random.default_rng(0).normal(0, 0.01, (len(people), 5))
    return {"features": np.eye(5)[people] + noise, **labels}


def rates(entry):
    return {name: probes["rank1"] for name, probes in entry["probes"].items()}


def test_features_and_scores_stand_beside_a_method(arrays, done, clean_result):
    np.savez("mine.npz", **arrays)
    features = arrays.pop("features")
    np.savez("matrix.npz", distances=cdist(features, features), **arrays)
    command = "compare", done / "samples.h5", "-o", "out", "--methods", "lda,mine.npz,matrix.npz"
    methods = as_json(*command, "--reference", "mine.npz")["methods"]
    assert methods["lda"]["probes"] == clean_result["probes"]
    assert rates(methods["mine"]) == rates(methods["matrix"]) == {"nm": 100, "bg": 50}
    assert (methods["mine"]["p_value"], methods["matrix"]["p_value"]) == (None, 1)
    assert methods["mine"]["interval"] and methods["mine"]["train_seconds"] is None

    Path("mine.npz").unlink()
    Path("matrix.npz").unlink()
    for reference in ("mine", "matrix"):
        gaitsub("report", "out", "-o", "page.html", "--reference", reference)
        page = Path("page.html").read_text("utf-8")
        assert f"The worst mistakes of {reference}" in page and page.count('alt="wrong match"') == 2
        assert "note on mine, matrix: made by another program" in page


def test_a_changed_file_is_scored_again_and_nothing_else_is(arrays, done):
    def again():
        printed = gaitsub("compare", done / "samples.h5", "-o", "out", "--methods", "pca,mine.npz")
        reused = [line for line in printed.stderr.splitlines() if line.startswith("reusing")]
        return reused, library.load("out/comparison.json").methods["mine"].mean["rank1"]

    np.savez("mine.npz", **arrays)
    assert again() == ([], 75)
    np.savez_compressed("mine.npz", **arrays)
    assert again() == (["reusing pca, mine"], 75)
    np.savez("mine.npz", **arrays | {"features": np.eye(5)[arrays["subject"].astype(int)]})
    assert again() == (["reusing pca"], 100)


def test_python_takes_files_objects_and_arrays_and_tells_namesakes_apart(arrays, done):
    np.savez("pca.npz", **arrays)
    ours = library.Features.of(name="ours", **arrays)
    table = library.compare(done / "samples.h5", ["pca", Path("pca.npz"), ours, arrays], reference=ours)
    assert list(table.methods) == ["pca", "pca.npz", "ours", "features"] and table.reference == "ours"
    assert [each.mean["rank1"] for each in table.methods.values()][1:] == [75] * 3
    assert list(library.compare(done / "samples.h5", {"Ours": "pca.npz"}).methods) == ["Ours"]


def test_features_of_the_same_samples_are_told_apart(done):
    samples = library.load(done / "samples.h5")
    few, many = (library.project(library.train("pca", samples, features=n), samples) for n in (1, 5))
    assert library.compare(samples, {"few": few, "many": many}, reference=many).reference == "many"
    assert list(library.compare(few, [many]).methods) == ["pca (1)", "pca"]


def test_a_config_gives_a_file_its_label_and_distance(arrays, done):
    """One subject has long features in the gallery, which only the angle ignores."""
    lengths = np.where((arrays["subject"] == "004") & (arrays["condition"] < "nm-05"), 100, 1)
    Path("paper").mkdir()
    np.savez("paper/mine.npz", **arrays | {"features": arrays["features"] * lengths[:, None]})
    tables = 'train.Ours = { method = "mine.npz", distance = "cosine" }'
    Path("paper/table.toml").write_text(f'methods = ["mine.npz", "Ours"]\n{tables}', "utf-8")
    methods = as_json("compare", done / "samples.h5", "-o", "out", "--config", "paper/table.toml")["methods"]
    assert (rates(methods["mine"])["nm"], rates(methods["Ours"])["nm"]) == (75, 100)
    assert [each["matcher"]["distance"] for each in methods.values()] == ["l2", "cosine"]


def test_a_missing_walk_is_named_before_anything_is_trained(arrays, done):
    np.savez("mine.npz", **{name: array[1:] for name, array in arrays.items()})
    message = refused("compare", done / "samples.h5", "-o", "out", "--methods", "lda,mine.npz")
    assert "mine.npz" in message and arrays["path"][0] in message


def test_features_need_no_samples_where_nothing_is_trained(arrays):
    np.savez("theirs.npz", **arrays)
    perfect = arrays | {"features": np.eye(5)[arrays["subject"].astype(int)]}
    np.savez("mine.npz", **{name: array[::-1] for name, array in perfect.items()})
    printed = as_json("compare", "theirs.npz", "-o", "out", "--methods", "mine.npz", *PROTOCOL)
    means = {label: each["mean"]["rank1"] for label, each in printed["methods"].items()}
    assert means == {"theirs": 75, "mine": 100}
    gaitsub("report", "out", "-o", "page.html")
    assert "2 methods" in Path("page.html").read_text("utf-8")
    assert "needs samples" in refused(
        "compare", "mine.npz", "-o", "out", "--methods", "lda", *PROTOCOL, status=2
    )


def test_report_takes_a_file_of_features(arrays, done):
    np.savez("mine.npz", **arrays)
    gaitsub("report", "mine.npz", "-o", "page.html", "--plots", "plots", *PROTOCOL)
    page = Path("page.html").read_text("utf-8")
    assert "<td>mean</td><td>75.0</td>" in page and "002/bg-01" in page
    assert {path.stem for path in Path("plots").iterdir()} == {"cmc", "det"}
    assert "cannot apply" in refused("report", done, "-o", "page.html", *PROTOCOL, status=2)


def test_a_file_among_the_methods_is_never_replaced(done):
    command = "compare", done / "samples.h5", "-o", "out", "--methods"
    gaitsub(*command, "pca")
    assert "input" in refused(*command, "out/methods/pca/features.h5")


def test_map_and_minp_are_tabulated_where_the_protocol_reports_them(arrays):
    """A swapped probe finds both walks of the wrong subject first, so its precision is at most a half."""
    rules = 'retrieval = true\nranking = "walks"\ngallery.condition = ["nm-01", "nm-02"]\n'
    Path("ranked.toml").write_text(
        f'{rules}probes.nm.condition = "nm-05"\nprobes.bg.condition = "bg-01"', "utf-8"
    )
    np.savez("theirs.npz", **arrays)
    np.savez("mine.npz", **arrays | {"features": np.eye(5)[arrays["subject"].astype(int)]})
    comparison = library.compare("theirs.npz", ["mine.npz"], protocol="ranked.toml", output="out")

    table = comparison.tables()[-1]
    theirs, mine = (dict(zip(table.header, row, strict=True)) for row in table.rows)
    alone = as_json("evaluate", "theirs.npz", "--protocol", "ranked.toml")["probes"]["bg"]
    assert 50 < theirs["mAP bg"] == alone["map"] <= 75 and theirs["mINP bg"] == alone["minp"]
    assert theirs["mean mAP"] == pytest.approx((100 + alone["map"]) / 2) and mine["mean mINP"] == 100
    assert '"mAP bg"' in comparison.to_csv() and "gallery walks are ranked" in comparison.to_latex()
    for source in (["out"], ["theirs.npz", "--protocol", "ranked.toml"]):
        gaitsub("report", *source, "-o", "page.html")
        assert f"<td>{alone['map']:.1f}</td>" in Path("page.html").read_text("utf-8")
