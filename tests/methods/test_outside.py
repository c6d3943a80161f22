"""Methods that users write: how they are declared, what they are given, and what is checked."""

from dataclasses import dataclass
from math import prod
from typing import ClassVar, Literal

import numpy as np
import pytest
from sklearn.decomposition import PCA

from gaitsub import DataError, UsageError
from gaitsub.algebra.stacks import LazyStack
from gaitsub.evaluation.matching import Matcher
from gaitsub.methods import Method, TrainingSet, make_method, parameter

SAMPLES = (np.random.default_rng(0).random((12, 6, 5, 4)) < 0.5).astype(np.uint8)
SUBJECTS = np.repeat(["ann", "bob", "cy"], 4)
AVERAGES = SAMPLES.mean(axis=3)


@dataclass(eq=False)
class RandomProjection(Method):
    """Random directions.

    They learn nothing.
    """

    features: int = parameter(50, "Directions to draw.", low=1, search=(25, 50, 100))
    seed: int = parameter(0, "Seeds the directions.", low=0)

    def learn(self, data: TrainingSet) -> None:
        size = prod(data.samples.shape[1:])
        self.axes_ = np.random.default_rng(self.seed).standard_normal((size, self.features), np.float32)

    def project(self, block: np.ndarray) -> np.ndarray:
        return block.reshape(len(block), -1) @ self.axes_


class Flat(Method):
    def project(self, block):
        return block.reshape(len(block), -1)


def variant(**body):
    return type("Variant", (Flat,), body)


@pytest.mark.parametrize("samples", [SAMPLES, AVERAGES])
def test_a_method_learns_from_averages_unless_it_says_otherwise(samples):
    model = make_method(RandomProjection, features=3, seed=4).fit(samples, SUBJECTS)
    axes = np.random.default_rng(4).standard_normal((30, 3), np.float32)
    expected = AVERAGES.reshape(12, 30) @ axes
    np.testing.assert_allclose(model.transform(samples), expected, atol=1e-5)
    np.testing.assert_allclose(RandomProjection(3, 4).fit_transform(samples, SUBJECTS), expected, atol=1e-5)
    assert model.project(samples[:2]).shape == (2, 1, 3)


def test_a_chain_describes_the_class():
    chain = make_method(RandomProjection)
    assert (chain.name, chain.summary, chain.installed) == ("RandomProjection", "Random directions.", False)
    assert (chain.takes, chain.ranked, chain.matcher) == ("averages", True, Matcher("median-nearest", "l2"))
    assert chain.parameters()["features"].search == (25, 50, 100)
    other = make_method(variant(matcher=("nearest-mean", "l1"), ranked=False))
    assert (other.ranked, other.matcher) == (False, Matcher("nearest-mean", "l1"))


class Undecorated(Flat):
    size: int = parameter(3, "The size.", low=1)
    side: "Literal['left', 'right']" = "left"
    limit: ClassVar[int] = 9
    takes: str = "either"
    mean_: np.ndarray


@dataclass
class Decorated(Flat):
    size: int = parameter(3, "The size.", low=1)
    side: Literal["left", "right"] = "left"


class Constructed(Flat):
    def __init__(self, size=3, side: Literal["left", "right"] = "left"):
        self.size = size
        self.side = side


@dataclass
class Inheriting(Undecorated):
    size: int = 3


@pytest.mark.parametrize("cls", [Undecorated, Decorated, Constructed, Inheriting])
def test_parameters_can_be_declared_in_any_usual_way(cls):
    assert make_method(cls).get_params() == {"size": 3, "side": "left"}
    chain = make_method(cls(size=5), side="right").fit(SAMPLES, SUBJECTS)
    assert chain.get_params() == {"size": 5, "side": "right"}
    for wrong in ({"size": "big"}, {"side": "up"}, {"colour": 1}):
        with pytest.raises(UsageError, match=next(iter(wrong))):
            make_method(cls, **wrong)


def test_a_list_can_be_a_parameter():
    declared = make_method(variant(sizes=parameter((2, 3)), __annotations__={"sizes": tuple[int, int]}))
    assert declared.set_params(sizes=[4, 5]).get_params() == {"sizes": (4, 5)}
    assert declared.parameters()["sizes"].parse("sizes", "6,7") == (6, 7)


def test_what_a_constructor_derives_follows_the_parameters():
    @dataclass
    class Scaled(Flat):
        power: int = 0

        def __post_init__(self):
            self.scale = 10**self.power

        def project(self, block):
            return self.scale * super().project(block)

    model = make_method(Scaled, power=2).fit(AVERAGES, SUBJECTS)
    reloaded = make_method(Scaled, power=2).restore(model.state())
    for each in (model, reloaded):
        np.testing.assert_allclose(each.transform(AVERAGES), 100 * AVERAGES.reshape(12, -1))


@pytest.mark.parametrize("wrap", [lambda method: method, make_method])
def test_an_instance_is_copied(wrap):
    original = wrap(RandomProjection(features=2))
    copy = make_method(original, seed=1).fit(SAMPLES, SUBJECTS)
    assert copy.get_params() == {"features": 2, "seed": 1}
    assert original.get_params() == {"features": 2, "seed": 0}
    assert not original.__sklearn_is_fitted__()


@pytest.mark.parametrize("takes", ["averages", "half-cycles", "either"])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_a_method_gets_arrays_of_floats_that_are_its_own(takes, dtype):
    def learn(self, data):
        assert type(data.samples) is np.ndarray and data.samples.dtype == np.float32
        self.mean_ = data.samples.mean(0)
        data.samples[:] = 0

    def project(self, block):
        block -= self.mean_
        return block.reshape(len(block), -1)

    samples = SAMPLES.astype(dtype)
    model = make_method(variant(takes=takes, learn=learn, project=project))
    model.fit(LazyStack(samples.shape, samples.__getitem__), SUBJECTS)
    expected = AVERAGES if takes == "averages" else SAMPLES
    expected = (expected - expected.mean(0)).reshape(12, -1)
    np.testing.assert_allclose(model.transform(samples), expected, atol=1e-6)
    np.testing.assert_array_equal(samples, SAMPLES)


def test_a_lazy_method_gets_the_stack_as_it_is():
    stack = LazyStack(SAMPLES.shape, SAMPLES.__getitem__)
    seen = []
    cls = variant(takes="either", lazy=True, learn=lambda self, data: seen.append(data.samples))
    make_method(cls).fit(stack, SUBJECTS)
    assert seen[0] is stack
    np.testing.assert_array_equal(np.asarray(stack), SAMPLES)


@pytest.mark.parametrize("takes", ["half-cycles", "sequences"])
def test_a_method_that_needs_frames_refuses_averages(takes):
    with pytest.raises(DataError, match=r"Variant works on frames.*--kind half-cycle"):
        make_method(variant(takes=takes)).fit(AVERAGES, SUBJECTS)


class Widths(Method):
    takes = "sequences"
    pooled: bool = False

    def learn(self, data):
        self.walks_ = [frames for frames, _ in data.sequences()]
        self.labels_ = np.array([label for _, label in data.sequences()])

    def project(self, frames):
        widths = frames.sum(axis=2)
        return widths.max(axis=0) if self.pooled else widths


def test_sequences_are_the_half_cycles_of_each_walk_joined_in_order():
    walks = np.array([7, 3, 7, 7, 3, 3, 3, 3, 1, 1, 2, 2])
    state = make_method(Widths).fit(SAMPLES, SUBJECTS, walks).state()
    np.testing.assert_array_equal(state["method/labels"], [0, 0, 1, 2, 2])
    frames = [SAMPLES[row, :, :, frame] for row in (0, 2, 3) for frame in range(4)]
    np.testing.assert_array_equal(state["method/walks/0"], frames)


def test_a_walk_gives_one_row_or_several():
    counts = np.array([3, 0, 1])
    widths = SAMPLES[:4].sum(axis=2).transpose(0, 2, 1).reshape(16, 1, 6)
    features, rows = make_method(Widths).fit(SAMPLES, SUBJECTS).project_walks(SAMPLES[:4], counts)
    np.testing.assert_array_equal(rows, [12, 0, 4])
    np.testing.assert_array_equal(features, widths)

    pooled = make_method(Widths, pooled=True).fit(SAMPLES, SUBJECTS)
    features, rows = pooled.project_walks(SAMPLES[:4], counts)
    np.testing.assert_array_equal(rows, [1, 0, 1])
    np.testing.assert_array_equal(features, [widths[:12].max(axis=0), widths[12:].max(axis=0)])
    assert pooled.transform(SAMPLES).shape == (12, 6)


def test_numbers_and_lists_come_back_usable():
    def learn(self, data):
        self.count_ = 3
        self.scale_ = np.float32(0.5)
        self.flip_ = True
        self.shape_ = data.samples.shape[1:]
        self.pair_ = (np.ones(3), np.ones(7))
        self.nothing_ = []

    def project(self, block):
        assert type(self.count_) is int and self.flip_ is True and len(self.nothing_) == 0
        flat = block.reshape(-1, prod(self.shape_))
        return flat[:, : self.count_] * self.scale_ + self.pair_[0]

    cls = variant(learn=learn, project=project)
    model = make_method(cls).fit(SAMPLES, SUBJECTS)
    reloaded = make_method(cls).restore(model.state())
    np.testing.assert_array_equal(reloaded.transform(SAMPLES), model.transform(SAMPLES))
    assert reloaded.state()["method/scale"].dtype == np.float32


def learning(**attributes):
    return lambda self, data: vars(self).update(attributes)


def remember_in_place(self, data):
    self.memory.append(1.0)


FAULTS = {
    r"sets self\.mean, .* call it self\.mean_": variant(learn=learning(mean=np.ones(3))),
    r"sets self\._mean, .* call it self\.mean_": variant(learn=learning(_mean=np.ones(3))),
    r"Variant\.pca_ holds a PCA": variant(learn=learning(pca_=PCA())),
    r"Variant\.means_ holds a dict": variant(learn=learning(means_={0: np.ones(3)})),
    "changes the parameter size": variant(size=parameter(3), learn=learning(size=2)),
    "after it is saved and loaded;": variant(
        __init__=lambda self: setattr(self, "memory", []),
        learn=remember_in_place,
        project=lambda self, block: block[:, 0] + len(self.memory),
    ),
    r"after it is saved and loaded \(.*mean_": variant(
        learn=learning(mean_=None), project=lambda self, block: block[:, 0] + (self.mean_ or 0)
    ),
    r"shape \(1, 30\) for 4 samples": variant(project=lambda self, block: block[0].reshape(1, -1)),
    r"shape \(4,\) for 4 samples": variant(project=lambda self, block: block.sum(axis=(1, 2))),
    "returned a NoneType": variant(project=lambda self, block: None),
    "array of complex": variant(project=lambda self, block: np.fft.fft(block)),
    "returned no features": variant(project=lambda self, block: block[:, 0, :0]),
    "NaN or infinity": variant(project=lambda self, block: block * np.nan),
    "must not depend on the samples": variant(project=lambda self, block: block[:, 0] @ block[:, 0].T),
    "for one walk": variant(takes="sequences", project=lambda self, frames: frames),
    "match_weights must return": variant(match_weights=lambda self: np.ones(2)),
    r"learn failed: .*test_outside\.py, line \d+: LinAlgError": variant(
        learn=lambda self, data: np.linalg.inv(np.zeros((2, 2)))
    ),
    "must define project": type("Empty", (Method,), {}),
    "fit would never be called": variant(fit=lambda self, X, y: self),
    r"Variant\.takes 'frames'; choose from: averages": variant(takes="frames"),
    "must be a rule and a distance": variant(matcher="l2"),
    r"Variant\.matcher: unknown distance": variant(matcher=("nearest-mean", "l7")),
    r"Variant\.size needs a default": variant(__annotations__={"size": int}),
    "rename the parameter": variant(state=parameter(1)),
    "annotate a constant with ClassVar": variant(table=parameter(np.ones(3))),
    "size must be at least 1": variant(size=parameter(0, low=1)),
    "PCA is neither": PCA(),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_faulty_method_is_refused_with_the_cause(message):
    with pytest.raises((UsageError, DataError), match=message):
        make_method(FAULTS[message]).fit(SAMPLES, SUBJECTS).transform(SAMPLES)


def test_an_attribute_of_one_instance_is_not_dropped_quietly():
    method = RandomProjection()
    method.featurs = 3
    with pytest.raises(UsageError, match="featurs was set on this RandomProjection alone"):
        make_method(method)


def test_the_state_of_a_built_in_method_is_refused():
    with pytest.raises(DataError, match="not trained by Flat"):
        make_method(Flat).restore(make_method("pca").fit(SAMPLES, SUBJECTS).state())
