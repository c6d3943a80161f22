"""Measure what strangers score against a cohort, and print `MEASURED` for gaitsub/evaluation/priors.py.

    python scripts/measure_priors.py casia-b.h5    # samples from `preprocess`

Only CASIA-B's subjects 001-074 are used. Models learn from two thirds of them and meet the rest, and the
built-in one meets them all. They are seen from the side, where strangers are most alike. Other cameras and
segmenters are imitated by spoiling the masks of the enrolled and the strangers in the same way.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple
from spoilings import invent_camera, spoilt

import gaitsub
from gaitsub.data.enrolled import Enrolled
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
OTHER_METHODS = ("pca", "lda", "rumlda", "sbda", "dater")
TAIL = 0.995  # the deviation is the one that puts this quantile where it was seen
CAMERAS = 20  # invented ones, for each third
# Where each kind's prior is measured. They span the novelties that occur.
NOVELTIES = {
    "synthetic": (0.01, 0.04, 0.08, 0.14, 0.2),
    "real": (-0.03, 0.01, 0.05, 0.1, 0.2, 0.3),
    "other": (0.0, 0.035, 0.07),
}


def settings(samples: Samples, third: int) -> Iterator[tuple[float, Samples]]:
    """Walks from three real cameras and then from invented ones, with weights. Each kind counts for half."""
    plain = samples.select(subject=THIRDS[third], condition=ENROLLED + TRIED)
    random = np.random.default_rng(third)
    cameras = [invent_camera(random) for _ in range(CAMERAS)]
    for view in VIEWS:
        yield 1 / len(VIEWS), plain.select(view=view)
    for walks in spoilt(plain.select(view=90), cameras):
        yield 1 / CAMERAS, walks


class Measured(NamedTuple):
    """One person's novelty, and the distribution of strangers' scores in their setting."""

    novelty: float
    centre: float
    deviation: float
    weight: float


def measure(model: Model, everyone: Enrolled, tried: Enrolled, weight: float) -> list[Measured]:
    """Each person is enrolled alone."""
    novelties = []
    scores = []
    for subject in np.unique(everyone.walks.subjects):
        scorer = Scorer(model, everyone.pick(np.flatnonzero(everyone.walks.subjects == subject)))
        novelties.append(scorer.novelty())
        _, own = scorer.scores(tried.templates[:], tried.walks.counts, tried.sketches)
        scores.append(own[tried.walks.subjects != subject])
    pooled = np.concatenate(scores)
    deviation = (np.quantile(pooled, TAIL) - pooled.mean()) / normal_quantile(TAIL)
    return [Measured(novelty, pooled.mean(), deviation, weight) for novelty in novelties]


def measure_third(model: Model, samples: Samples, third: int) -> list[Measured]:
    measured = []
    for weight, walks in settings(samples, third):
        everyone = make_templates(model, walks.select(condition=ENROLLED)).ordered()
        measured += measure(model, everyone, make_templates(model, walks.select(condition=TRIED)), weight)
    return measured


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


def of_synthetic(samples: Samples) -> list[list[Measured]]:
    measured = []
    for third in range(len(THIRDS)):
        measured += measure_third(built_in_model(), samples, third)
    return [measured]


def of_real(samples: Samples) -> list[list[Measured]]:
    """For each third, a model of all the views, and one of the side view alone."""
    measured = []
    for third, conditions in enumerate(SIDE_VIEW_WALKS):
        rest = without(samples, third)
        for training in (rest, rest.select(view=90, condition=conditions)):
            measured += measure_third(gaitsub.train("band-kda", training), samples, third)
    return [measured]


def of_others(samples: Samples) -> list[list[Measured]]:
    last = len(THIRDS) - 1
    side = without(samples, last).select(view=90, condition=PLAIN[:4])
    models = [gaitsub.train(name, side) for name in OTHER_METHODS]
    models.append(gaitsub.train("band-kda", side.select(subject="001..012")))
    return [measure_third(model, samples, last) for model in models]


KINDS = {"synthetic": of_synthetic, "real": of_real, "other": of_others}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("samples", type=Path)
    parser.add_argument("kinds", nargs="*", default=list(KINDS), help=f"some of {', '.join(KINDS)}")
    options = parser.parse_args()
    samples = as_samples(options.samples)
    for kind in options.kinds:
        knots = NOVELTIES[kind]
        by_model = [priors(measured, knots) for measured in KINDS[kind](samples)]
        print(f'"{kind}": {{')
        for knot, *several in zip(knots, *by_model, strict=True):
            print(f"    {knot}: Strangers{astuple(envelope(several))},")
        print("},", flush=True)


if __name__ == "__main__":
    main()
