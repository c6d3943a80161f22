"""The floors that the project promises on real data, through the command line and with default settings."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

import gaitsub as library
from tests.tools import as_json, gaitsub

CONFIGS = Path(__file__).parents[1] / "configs"


@pytest.fixture(scope="module")
def samples(real_data, tmp_path_factory):
    """The samples file of a data set, made once."""
    folder = tmp_path_factory.mktemp("real")

    def make(name):
        if not (path := folder / f"{name}.h5").exists():
            gaitsub("preprocess", real_data / name, "-o", path)
        return path

    return make


def means(source, *options):
    return {
        label: each["mean"]["rank1"]
        for label, each in as_json("compare", source, "-o", "out", *options)["methods"].items()
    }


def test_the_papers_methods_on_usf(samples):
    comparison = as_json(
        "compare", samples("usf-v1.7"), "-o", "out", "--methods", "rumlda,sbda,sbda-lda,dater"
    )
    probes = comparison["methods"]["rumlda"]["probes"].values()
    assert [each["total"] for each in probes] == [71, 41, 41, 66, 42, 66, 42]
    assert [each["unmated"] for each in probes] == [0, 0, 0, 4, 1, 4, 1]
    rates = {label: each["mean"]["rank1"] for label, each in comparison["methods"].items()}
    assert rates["rumlda"] >= 38 and rates["sbda"] >= 39 and rates["sbda-lda"] >= 42
    assert rates["sbda"] >= rates["dater"] - 2 and comparison["published"]


def test_sbda_does_not_decay_with_more_iterations(samples):
    Path("sweep.toml").write_text('methods = ["sbda"]\nsweep.sbda.iterations = [1, 5, 30]')
    first, *later = means(samples("usf-v1.7"), "--config", "sweep.toml").values()
    assert min(later) >= max(39, first - 2)


def test_regularisation_helps_in_the_first_experiment(samples):
    methods = as_json("compare", samples("usf-v1.7"), "-o", "out", "--config", CONFIGS / "rumlda-fig3.toml")[
        "methods"
    ]
    weak, strong = (methods[f"rumlda eta={eta}"]["probes"]["same-walk"]["samples"] for eta in (1e-6, 12.5))
    assert weak["total"] == 376 and strong["rank1"] > weak["rank1"] + 2


def test_the_default_on_usf_and_what_its_copies_give(samples):
    rates = means(
        samples("usf-v1.7"), "--config", CONFIGS / "ablation.toml", "--methods", "band-kda,no distortions"
    )
    assert rates["band-kda"] >= 73 and rates["band-kda"] > rates["no distortions"] + 5


def test_casia_a_from_raw_frames(samples):
    rates = means(samples("casia-a"), "--methods", "rumlda,sbda-lda,band-kda")
    assert rates["rumlda"] >= 80 and rates["sbda-lda"] >= 90 and rates["band-kda"] >= 96


@pytest.fixture(scope="module")
def side_view(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("side")
    for walk in real_data.glob("casia-b/*/*/090"):
        shutil.copytree(walk, folder / walk.relative_to(real_data))
    return folder / "casia-b"


def test_the_default_on_casia_b_from_the_side(side_view):
    probes = as_json("run", side_view, "-o", "out")["probes"]
    assert probes["nm"]["rank1"] >= 98 and probes["bg"]["rank1"] >= 96 and probes["cl"]["rank1"] >= 90


def test_the_built_in_model_on_casia_b(samples):
    """Within and across two views that are 72 degrees apart. The floors are of these views alone."""
    walks = library.load(samples("casia-b")).select(subject="075..124", view=[18, 90])
    features = library.project("built-in", walks)
    for protocol, floors in [
        (CONFIGS / "protocols/casia-b-same-view.toml", [98, 94, 70]),
        ("casia-b-cross-view", [35, 29, 14]),
    ]:
        probes = library.evaluate(features, protocol=protocol).to_dict()["probes"]
        rates = [probes[name]["rank1"] for name in ("nm", "bg", "cl")]
        assert np.all(np.greater_equal(rates, floors)), rates


@pytest.mark.parametrize("view", ["018", "180"])
def test_the_period_agrees_with_the_side_views(samples, view):
    with h5py.File(samples("casia-b")) as file:
        long = file["walks/frames"][:] >= 30
        paths = file["walks/labels"].asstr()[:, 0]
        periods = dict(zip(paths[long], file["walks/period"][:][long], strict=True))
    gaps = [
        periods[path] - periods[side]
        for path in periods
        if path.endswith(view) and (side := path[:-3] + "090") in periods
    ]
    assert len(gaps) > 1200 and np.mean(np.abs(gaps) <= 2) >= 0.95


def test_enrolled_people_are_named_and_strangers_are_not(side_view):
    walks = sorted(side_view.glob("*/nm-*/090"))
    enrolled = [walk for walk in walks if int(walk.parts[-3]) % 3 and walk.parts[-2] < "nm-05"]
    Path("people.csv").write_text(
        "path,subject\n" + "".join(f"{walk},{walk.parts[-3]}\n" for walk in enrolled)
    )
    gaitsub("preprocess", "people.csv", "-o", "samples.h5")
    gaitsub("train", "band-kda", "samples.h5", "-o", "model.h5")
    gaitsub("enroll", "model.h5", "samples.h5", "-o", "gallery.h5")
    found = as_json("identify", "gallery.h5", *(walk for walk in walks if walk not in enrolled))["walks"]
    pairs = [(Path(each["path"]).parts[-3], each["subject"]) for each in found]
    assert np.mean([truth == name for truth, name in pairs if int(truth) % 3]) >= 0.9
    assert np.mean([name is not None for truth, name in pairs if not int(truth) % 3]) <= 0.03
