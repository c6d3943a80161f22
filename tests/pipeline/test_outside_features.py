"""Features and scores that another program made."""

import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import gaitsub as library
from gaitsub.pipeline.tying import tied_to
from gaitsub.readers import npz
from tests.tools import CONDITIONS, as_json, refused

SUBJECTS = 12


@pytest.fixture
def arrays():
    """Noisy enough for some probes to miss, and exact in half precision."""
    random = np.random.default_rng(0)
    subjects = np.arange(1, SUBJECTS + 1).repeat(len(CONDITIONS))
    conditions = np.tile(CONDITIONS, SUBJECTS)
    features = random.normal(size=(SUBJECTS + 1, 2, 4))[subjects] + random.normal(size=(len(subjects), 2, 4))
    return {
        "features": np.round(8 * features).astype(np.float32),
        "subject": np.array([f"{each:03d}" for each in subjects]),
        "condition": conditions,
        "view": np.full(len(subjects), "090"),
        "path": np.array([f"{s:03d}/{c}/090" for s, c in zip(subjects, conditions, strict=True)]),
    }


def figures(given, **options):
    found = library.evaluate(given, protocol="casia-b-side", **options).to_dict()
    return found["probes"], found["interval"], found["open_set"]


def distances_of(features, metric="euclidean"):
    return np.mean([cdist(group, group, metric) for group in features.swapaxes(0, 1)], axis=0)


@pytest.mark.parametrize(("option", "metric"), [([], "euclidean"), (["--distance", "cosine"], "cosine")])
def test_the_distance_is_averaged_over_the_groups(arrays, option, metric):
    np.savez("mine.npz", **arrays)
    result = as_json("evaluate", "mine.npz", "--protocol", "casia-b-side", *option)
    gallery = np.isin(arrays["condition"], ["nm-01", "nm-02"])
    probes = arrays["condition"] == "bg-01"
    nearest = distances_of(arrays["features"], metric)[probes][:, gallery].argmin(axis=1)
    expected = 100 * np.mean(arrays["subject"][gallery][nearest] == arrays["subject"][probes])
    assert 0 < expected < 100
    assert result["probes"]["bg"]["rank1"] == pytest.approx(expected)
    assert result["method"] == "mine"
    assert result["interval"] and result["open_set"]["eer"] and result["cmc"]


AS_SAVED = {
    "bytes": lambda a: a | {name: a[name].astype("S") for name in ("subject", "condition", "path")},
    "integers": lambda a: a | {name: a[name].astype(int) for name in ("subject", "view")},
    "floats in a column": lambda a: a | {"subject": a["subject"].astype(float)[:, None]},
    "one view for all": lambda a: a | {"view": 90},
    "half precision": lambda a: a | {"features": a["features"].astype(np.float16)},
    "quantised": lambda a: a | {"features": a["features"].astype(np.int8)},
    "big-endian": lambda a: a | {"features": a["features"].astype(">f4")},
    "Fortran order": lambda a: a | {"features": np.asfortranarray(a["features"])},
    "capitals and padding": lambda a: {
        n.title(): np.char.add(v, " ") if n == "subject" else v for n, v in a.items()
    },
    "other things": lambda a: a | {"settings": {"epochs": 3}, "logits": a["features"][:, 0], "loss": 0.1},
    "shuffled": lambda a: {n: v[np.random.default_rng(1).permutation(len(v))] for n, v in a.items()},
    "OpenGait's names": lambda a: {
        "embeddings": a["features"].swapaxes(1, 2),
        "labels": a["subject"].tolist(),
        "types": a["condition"].tolist(),
        "views": a["view"].tolist(),
    },
}


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("held", [npz.HELD_BYTES, 0], ids=["in memory", "on disk"])
@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_users_save_it_gives_the_same_rates(arrays, form, held, save, monkeypatch):
    monkeypatch.setattr(npz, "HELD_BYTES", held or arrays["features"].size - 1)
    save("mine.npz", **AS_SAVED[form](arrays))
    found, _, _ = figures("mine.npz")
    expected, _, _ = figures(arrays)
    assert found == expected


def test_python_arrays_are_taken_as_they_are_and_saved(arrays):
    labels = {name: column.astype(object) for name, column in arrays.items() if name != "features"}
    features = library.Features.of(arrays["features"].tolist(), name="ours", **labels)
    features.save("features.h5")
    assert figures("features.h5")[0] == figures(features)[0] == figures(arrays)[0]
    assert as_json("info", "features.h5")["method"] == "ours"


def test_sets_imply_the_protocol_and_flat_features_are_one_group():
    arrays = {"features": [[0.0], [5], [1], [1]], "subject": list("abab"), "set": ["gallery"] * 2 + ["x"] * 2}
    np.savez("mine.npz", **arrays)
    assert library.evaluate(library.load("mine.npz")).probes["x"].rates["rank1"] == 50


def test_a_matrix_gives_the_figures_of_its_features(arrays):
    expected = figures(arrays | {"features": arrays["features"].astype(float)})
    distances = distances_of(arrays.pop("features"))
    np.fill_diagonal(distances, np.inf)
    assert figures(arrays | {"distances": distances}) == expected

    known = np.isin(arrays["condition"], ["nm-01", "nm-02"])
    sides = {f"gallery_{name}": column[known] for name, column in arrays.items()}
    sides |= {f"probe_{name}": column[~known] for name, column in arrays.items()}
    np.savez("scores.npz", scores=-distances[~known][:, known], **sides)
    library.load("scores.npz").save("scores.h5")
    assert figures("scores.npz") == figures("scores.h5") == expected
    assert as_json("evaluate", "scores.npz")["probes"]["probe"]["total"] == 2 * SUBJECTS
    assert "matrix of scores" in refused("evaluate", "scores.npz", "--distance", "l1", status=2)
    Path("swapped.toml").write_text('gallery = { set = "probe" }\nprobes.x = { set = "gallery" }')
    assert "must be rows of the matrix" in refused("evaluate", "scores.npz", "--protocol", "swapped.toml")


def test_a_view_is_the_same_on_both_sides_of_a_matrix():
    """Each probe is nearest to its own subject in its own view alone, which does not count."""
    probes = {"subject": np.repeat([1, 2], 2), "view": np.tile([0, 90], 2)}
    gallery = {"subject": np.repeat([1, 2], 3), "view": np.tile([0, 90, 180], 2)}
    same_subject, same_view = (probes[name][:, None] == gallery[name] for name in ("subject", "view"))
    sides = {f"probe_{name}": column for name, column in probes.items()}
    sides |= {f"gallery_{name}": column for name, column in gallery.items()}
    Path("across.toml").write_text('views = "across"\ngallery.set = "gallery"\nprobes.all.set = "probe"')
    result = library.evaluate({"scores": same_subject == same_view, **sides}, protocol="across.toml")
    assert result.mean["rank1"] == 0


def changed(array, place, value):
    array = array.copy()
    array[place] = value
    return array


def without(arrays, *names):
    return {name: array for name, array in arrays.items() if name not in names}


FAULTS = {
    "features of 002/nm-02/090 hold NaN": lambda a: (
        a | {"features": changed(a["features"], (5, 1, 2), np.nan)}
    ),
    "hold infinity": lambda a: a | {"features": changed(a["features"], 5, np.inf)},
    "too large to square": lambda a: a | {"features": changed(a["features"], 5, 1e30)},
    "subject has 47 entries, but the features are of 48": lambda a: a | {"subject": a["subject"][1:]},
    "no label called subject, but condition": lambda a: without(a, "subject"),
    "it selects on condition": lambda a: without(a, "condition"),
    "subject of 001/nm-05/090 is missing": lambda a: a | {"subject": changed(a["subject"], 2, "")},
    "view of 001/nm-05/090 is missing": lambda a: a | {"view": changed(a["view"].astype(float), 2, np.nan)},
    "is subject '001' the same as '1'": lambda a: a | {"subject": changed(a["subject"], 0, "1")},
    "001/nm-01/090 is in rows 0 and 2": lambda a: a | {"path": changed(a["path"], 2, a["path"][0])},
    "under two subjects": lambda a: a | {"path": changed(a["path"], 9, a["path"][0])},
    "no array called features, scores or distances, but": lambda a: without(a, "features"),
    "both features and scores": lambda a: a | {"scores": a["features"]},
    "not (48, 2, 2, 2)": lambda a: a | {"features": a["features"].reshape(-1, 2, 2, 2)},
    "features is empty": lambda a: a | {"features": a["features"][:0]},
    "real numbers": lambda a: a | {"features": a["features"].astype(complex)},
    "not UTF-8": lambda a: a | {"subject": changed(a["subject"].astype("S"), 0, b"\xff")},
    "needs probe_subject": lambda a: without(a, "features") | {"scores": np.ones((48, 3))},
    "NaN for 001/nm-01/090 against 001/nm-02/090": lambda a: (
        without(a, "features") | {"scores": changed(np.ones((48, 48)), (0, 1), np.nan)}
    ),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_faulty_arrays_are_refused_by_name(arrays, cause):
    np.savez("mine.npz", **FAULTS[cause](arrays))
    message = refused("evaluate", "mine.npz", "--protocol", "casia-b-side")
    assert message.startswith("Error: mine.npz: ") and cause in message


def test_an_array_of_objects_is_never_unpickled(arrays, monkeypatch):
    np.savez("mine.npz", **arrays | {"subject": arrays["subject"].astype(object)})
    monkeypatch.delattr(pickle, "load")
    message = refused("evaluate", "mine.npz", "--protocol", "casia-b-side")
    assert message.count("holds Python objects") == 1 and "np.array(subject, dtype=str)" in message


@pytest.mark.parametrize("held", [npz.HELD_BYTES, 1000])
def test_damaged_files_are_refused(arrays, held, monkeypatch):
    monkeypatch.setattr(npz, "HELD_BYTES", held)
    np.savez("mine.npz", **arrays)
    content = Path("mine.npz").read_bytes()
    for damaged in (content[:-40], content[:500] + b"\1" + content[501:], b"", b"features"):
        Path("mine.npz").write_bytes(damaged)
        assert "truncated or damaged" in refused("evaluate", "mine.npz")
    with zipfile.ZipFile("mine.npz", "w") as archive:
        archive.writestr("features.npy", "no array")
    assert "truncated or damaged" in refused("evaluate", "mine.npz")
    np.save("mine.npy", arrays["features"])
    assert "has no labels" in refused("evaluate", "mine.npy")
    assert "No such file" in refused("evaluate", "absent.npz")


@pytest.fixture
def samples(done):
    return library.load(done / "samples.h5")


def tied(arrays, samples):
    return tied_to(library.Features.of(**arrays), samples, samples.require_protocol())


@pytest.mark.parametrize(
    "change",
    [
        lambda a: a,
        lambda a: a | {"path": [f"Silhouette_{number}" for number in range(16)]},
        lambda a: without(a, "path") | {"subject": a["subject"].astype(int)},
        lambda a: without(a, "view", "condition") | {"path": [f"D:\\pkl\\{p}\\090.pkl" for p in a["path"]]},
    ],
)
def test_labels_tie_rows_to_the_samples_walks(arrays, samples, change):
    ours = {name: column[:16] for name, column in arrays.items()}
    features = tied(change({name: column[::-1] for name, column in ours.items()}), samples)
    assert features.walks.paths.tolist() == samples.walks.paths.tolist()
    by_path = dict(zip(ours["path"], ours["features"], strict=True))
    np.testing.assert_array_equal(features.array(), [by_path[path] for path in samples.walks.paths])


@pytest.mark.parametrize(
    ("count", "change", "cause"),
    [
        (15, lambda a: a, "has no row for 004/bg-01/090"),
        (17, lambda a: a, r"005/nm-01/090 \(subject 005.* is not a walk of"),
        (16, lambda a: a | {"subject": a["subject"][::-1]}, r"001/nm-01/090 \(subject 004.* is not a walk"),
        (16, lambda a: without(a, "path", "condition"), "row 0 .* could be 001/bg-01/090 or 001/nm-01/090"),
        (16, lambda a: without(a, "path") | {"condition": "nm-01"}, "row 0 and row 1 are both 001/nm-01/090"),
    ],
)
def test_walks_that_do_not_line_up_are_refused(arrays, samples, count, change, cause):
    with pytest.raises(library.DataError, match=cause):
        tied(change({name: column[:count] for name, column in arrays.items()}), samples)
