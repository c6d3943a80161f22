"""Measure what strangers score against a cohort, and print `MEASURED` for gaitsub/evaluation/priors.py.

    python scripts/measure_priors.py casia-b.h5 kth.h5 usf.h5    # samples of the default size

Of CASIA-B only subjects 001-074 are used. Models learn from two thirds of them and meet the rest, and the
built-in one meets them all. They are seen from the side, where strangers are most alike: as they were filmed,
and through invented cameras. KTH and USF show what real cameras do that no invented one foresees.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple
from spoilings import invent_camera, spoilt

import gaitsub
from gaitsub.data.model import Model
from gaitsub.data.samples import Samples
from gaitsub.evaluation.normal import normal_quantile
from gaitsub.evaluation.strangers import Strangers
from gaitsub.pipeline.built_in import built_in_model
from gaitsub.pipeline.enrolment import make_templates
from gaitsub.pipeline.inputs import as_samples
from gaitsub.pipeline.scoring import Scorer

THIRDS = ("001..025", "026..050", "051..074")
VIEWS = (72, 90, 108)
PLAIN = [f"nm-0{number}" for number in range(1, 7)]
ENROLLED = PLAIN[:2]
TRIED = PLAIN[4:]
# What trains each third's model of one view: few plain walks, few of every kind, and many.
SIDE_VIEW_WALKS = (PLAIN[:4], [*PLAIN[:3], "bg-01", "cl-01"], [*PLAIN, "bg-01", "bg-02", "cl-01", "cl-02"])
KTH_SCENARIOS = ("d1", "d2", "d3", "d4")
OTHER_METHODS = ("pca", "lda", "rumlda", "sbda", "dater")
TAIL = 0.995  # the deviation is the one that puts this quantile where it was seen
CAMERAS = 20  # invented ones, for each third
SHARES = {"familiar": 0.5, "invented": 0.25, "foreign": 0.25}  # of the cameras that a model is taken to meet
# Where each kind's prior is measured. They span the novelties that occur.
NOVELTIES = {
    "synthetic": (0.02, 0.06, 0.1, 0.16, 0.24, 0.35),
    "real": (0.02, 0.06, 0.1, 0.15, 0.22, 0.32, 0.45, 0.6),
    "other": (0.0, 0.05, 0.12, 0.22),
}


class Setting(NamedTuple):
    """People who were filmed alike: their walks to enrol, and their walks to try."""

    enrolled: Samples
    tried: Samples


class Data(NamedTuple):
    casia_b: Samples
    foreign: list[Setting]


def halved(samples: Samples) -> Setting:
    """For people who have one long walk each."""
    spans = samples.walks.spans().usable()
    first = spans.counts // 2
    second = spans._replace(starts=spans.starts + first, counts=spans.counts - first)
    return Setting(samples.pick(spans._replace(counts=first)), samples.pick(second))


def settings(data: Data, third: int) -> Iterator[tuple[Setting, float]]:
    """Each with its weight."""

    def divided(walks: Samples) -> Setting:
        return Setting(walks.select(condition=ENROLLED), walks.select(condition=TRIED))

    plain = data.casia_b.select(subject=THIRDS[third], condition=ENROLLED + TRIED)
    for view in VIEWS:
        yield divided(plain.select(view=view)), SHARES["familiar"] / len(VIEWS)
    random = np.random.default_rng(third)
    cameras = [invent_camera(random) for _ in range(CAMERAS)]
    for walks in spoilt(plain.select(view=90), cameras):
        yield divided(walks), SHARES["invented"] / CAMERAS
    for setting in data.foreign:
        yield setting, SHARES["foreign"] / len(data.foreign)


class Measured(NamedTuple):
    """One person's novelty, and the distribution of strangers' scores in their setting."""

    novelty: float
    centre: float
    deviation: float
    weight: float


def measure(model: Model, setting: Setting, weight: float) -> list[Measured]:
    """Each person is enrolled alone."""
    everyone = make_templates(model, setting.enrolled).ordered()
    tried = make_templates(model, setting.tried)
    novelties = []
    scores = []
    for subject in np.unique(everyone.walks.subjects):
        scorer = Scorer(model, everyone.pick(np.flatnonzero(everyone.walks.subjects == subject)))
        novelties.append(scorer.novelty())
        _, own = scorer.scores(tried.templates[:], tried.walks.counts, tried.sketches)
        scores.append(own[tried.walks.subjects != subject])
    pooled = np.concatenate(scores)
    deviation = (np.quantile(pooled, TAIL) - pooled.mean()) / normal_quantile(TAIL)
    return [Measured(novelty, pooled.mean(), deviation, weight / len(novelties)) for novelty in novelties]


def measure_third(model: Model, data: Data, third: int) -> list[Measured]:
    return [each for setting, weight in settings(data, third) for each in measure(model, setting, weight)]


def priors(measured: list[Measured], knots: Sequence[float]) -> list[Strangers]:
    """At each of these novelties, the mean and the scatter of the measurements that are near it."""
    novelties, centres, deviations, shares = np.transpose(measured)
    observed = np.array([centres, np.log(deviations)])

    def summary(weights: np.ndarray) -> Strangers:
        centre, log_deviation = np.average(observed, axis=1, weights=weights)
        covariance = np.cov(observed, aweights=weights)
        centre_error, deviation_error = np.sqrt(covariance.diagonal())
        correlation = covariance[0, 1] / (centre_error * deviation_error)
        return Strangers(centre, centre_error, np.exp(log_deviation), deviation_error, correlation)

    return [summary(shares * np.interp(novelties, knots, peak)) for peak in np.eye(len(knots))]


def envelope(several: Sequence[Strangers]) -> Strangers:
    """One prior for several models: as wary as the wariest, and as uncertain as they are different."""
    centres, centre_errors, deviations, deviation_errors, correlations = np.transpose(
        list(map(astuple, several))
    )
    values = (
        centres.max(),
        np.hypot(centre_errors.max(), centres.std()),
        deviations.max(),
        np.hypot(deviation_errors.max(), np.log(deviations).std()),
        correlations.mean(),
    )
    return Strangers(*np.round(values, 3).tolist())


def without(samples: Samples, third: int) -> Samples:
    """The rest of the development subjects, as one set."""
    rest = samples.select(subject=[*THIRDS[:third], *THIRDS[third + 1 :]])
    return rest.one_set(rest.walks.spans())


def of_synthetic(data: Data) -> list[list[Measured]]:
    measured = []
    for third in range(len(THIRDS)):
        measured += measure_third(built_in_model(), data, third)
    return [measured]


def of_real(data: Data) -> list[list[Measured]]:
    """For each third, a model of all the views, and one of the side view alone."""
    measured = []
    for third, conditions in enumerate(SIDE_VIEW_WALKS):
        rest = without(data.casia_b, third)
        for training in (rest, rest.select(view=90, condition=conditions)):
            measured += measure_third(gaitsub.train("band-kda", training), data, third)
    return [measured]


def of_others(data: Data) -> list[list[Measured]]:
    last = len(THIRDS) - 1
    side = without(data.casia_b, last).select(view=90, condition=PLAIN[:4])
    models = [gaitsub.train(name, side) for name in OTHER_METHODS]
    models.append(gaitsub.train("band-kda", side.select(subject="001..012")))
    return [measure_third(model, data, last) for model in models]


KINDS = {"synthetic": of_synthetic, "real": of_real, "other": of_others}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("casia_b", "kth", "usf"):
        parser.add_argument(name, type=Path)
    parser.add_argument("kinds", nargs="*", default=list(KINDS), help=f"some of {', '.join(KINDS)}")
    options = parser.parse_args()
    kth = as_samples(options.kth)
    foreign = [kth.select(scenario=scenario) for scenario in KTH_SCENARIOS]
    foreign.append(as_samples(options.usf).split().gallery)
    data = Data(as_samples(options.casia_b), [halved(each) for each in foreign])
    for kind in options.kinds:
        knots = NOVELTIES[kind]
        by_model = [priors(measured, knots) for measured in KINDS[kind](data)]
        print(f'"{kind}": {{')
        for knot, *several in zip(knots, *by_model, strict=True):
            print(f"    {knot}: Strangers{astuple(envelope(several))},")
        print("},", flush=True)


if __name__ == "__main__":
    main()
