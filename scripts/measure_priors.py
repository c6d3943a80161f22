"""Measure what strangers score against a cohort, and print `MEASURED` for gaitsub/evaluation/priors.py.

    python scripts/measure_priors.py casia-b.h5    # samples from `preprocess`

Only CASIA-B's subjects 001-074 are used. Models learn from 001-050 and meet 051-074, and the built-in one
meets them all. They are seen from the side, where strangers are most alike. Other cameras and segmenters
are imitated by spoiling the masks of the enrolled and the strangers in the same way.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import NormalDist

import numpy as np
from msgspec.structs import astuple
from scipy import ndimage

import gaitsub
from gaitsub.data.model import Model
from gaitsub.data.samples import Samples
from gaitsub.evaluation.priors import Novelty, Priors, foreignness
from gaitsub.evaluation.strangers import Strangers
from gaitsub.pipeline.enrolment import make_templates
from gaitsub.pipeline.inputs import as_model, as_samples
from gaitsub.pipeline.scoring import Scorer
from gaitsub.walks.packing import pack

VIEWS = (72, 90, 108)
OTHER_METHODS = ("pca", "lda", "rumlda", "sbda", "dater")
TAIL = 0.995  # the deviation is the one that puts this quantile where it was seen
BLOCK = 4  # pixels: the side of a hole


def thickened(masks: np.ndarray, pixels: int) -> np.ndarray:
    """`masks` are (n, height, width, frames). A negative number of pixels thins them."""
    spread = ndimage.maximum_filter1d if pixels > 0 else ndimage.minimum_filter1d
    return spread(masks, abs(pixels) + 1, axis=2)


def with_shadow(masks: np.ndarray, rows: int) -> np.ndarray:
    shaded = masks.copy()
    shaded[:, -rows:, 8:-6] = 1
    return shaded


def with_holes(masks: np.ndarray, share: float) -> np.ndarray:
    count, height, width, frames = masks.shape
    kept = np.random.default_rng(0).random((count, height // BLOCK, width // BLOCK, frames)) > share
    return masks & kept.repeat(BLOCK, axis=1).repeat(BLOCK, axis=2)


def without_feet(masks: np.ndarray, share: float) -> np.ndarray:
    return masks[:, (np.arange(masks.shape[1]) * (1 - share)).astype(int)]


def coarse(masks: np.ndarray, pixels: int) -> np.ndarray:
    return masks[:, ::pixels, ::pixels].repeat(pixels, axis=1).repeat(pixels, axis=2)


SPOILINGS: list[Callable[[np.ndarray], np.ndarray]] = [
    *(partial(thickened, pixels=pixels) for pixels in (2, 4, -2)),
    *(partial(with_shadow, rows=rows) for rows in (2, 5)),
    *(partial(with_holes, share=share) for share in (0.05, 0.15)),
    *(partial(without_feet, share=share) for share in (0.04, 0.08)),
    partial(coarse, pixels=2),
]


def settings(samples: Samples, subjects: str) -> Iterator[tuple[Samples, Samples]]:
    """Walks to enrol and walks to try: as filmed from three cameras, and then spoilt in each way."""

    def halves(walks: Samples) -> tuple[Samples, Samples]:
        return walks.select(condition=["nm-01", "nm-02"]), walks.select(condition=["nm-05", "nm-06"])

    plain = samples.select(subject=subjects, condition=["nm-01", "nm-02", "nm-05", "nm-06"])
    for view in VIEWS:
        yield halves(plain.select(view=view))
    side = plain.select(view=90)
    masks = side.array()
    for spoil in SPOILINGS:
        yield halves(replace(side, packed=pack(spoil(masks) > 0)))


def measure(model: Model, gallery: Samples, probes: Samples) -> tuple[list[Novelty], tuple[float, float]]:
    """Each person's novelty, and the centre and log deviation of strangers' scores."""
    everyone = make_templates(model, gallery).ordered()
    tried = make_templates(model, probes)
    novelties = []
    scores = []
    for subject in np.unique(everyone.walks.subjects):
        enrolled = everyone.pick(np.flatnonzero(everyone.walks.subjects == subject))
        scorer = Scorer(model, enrolled)
        novelties.append(scorer.novelty())
        _, own = scorer.scores(tried.templates[:], tried.walks.counts, tried.sketches)
        scores.append(own[tried.walks.subjects != subject])
    pooled = np.concatenate(scores)
    deviation = (np.quantile(pooled, TAIL) - pooled.mean()) / NormalDist().inv_cdf(TAIL)
    return novelties, (float(pooled.mean()), float(np.log(deviation)))


def priors(model: Model, samples: Samples, subjects: str) -> Priors:
    """The mean and the scatter of the settings, each counted by how familiar, or how foreign, it looks.

    A real cohort that looks familiar is taken to be filmed as the enrolled are. A synthetic one never is.
    """
    novelties, rows = zip(*(measure(model, *each) for each in settings(samples, subjects)), strict=True)
    clean = np.median(np.concatenate(novelties[: len(VIEWS)]), axis=0)
    spoilt = np.median(np.concatenate(novelties[len(VIEWS) :]), axis=0)
    shapes, grains = zip(clean, spoilt, strict=True)
    foreign = np.array(
        [np.mean([foreignness(each, shapes, grains) for each in people]) for people in novelties]
    )
    familiar = 1 - foreign
    if model.cohort and model.cohort.has_templates:
        familiar[len(VIEWS) :] = 0
        foreign[: len(VIEWS)] = 0

    def summary(weights: np.ndarray) -> Strangers:
        centre, log_deviation = np.average(rows, axis=0, weights=weights)
        covariance = np.cov(np.transpose(rows), aweights=weights)
        centre_error, deviation_error = np.sqrt(covariance.diagonal())
        correlation = covariance[0, 1] / (centre_error * deviation_error)
        return Strangers(centre, centre_error, np.exp(log_deviation), deviation_error, correlation)

    return Priors(summary(familiar), summary(foreign), shapes, grains)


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("samples", type=Path)
    parser.add_argument("kinds", nargs="*", default=["synthetic", "default", "other"])
    parser.add_argument("--model", type=Path, help="the default method, already trained on subjects 001-050")
    parser.add_argument("--synthetic", default="built-in", help="a model with a synthetic cohort")
    options = parser.parse_args()
    samples = as_samples(options.samples)
    training = samples.select(subject="001..050")
    training = training.one_set(training.walks.spans())

    for kind in options.kinds:
        if kind == "synthetic":
            models = [as_model(options.synthetic)]
        elif kind == "default":
            models = [as_model(options.model) if options.model else gaitsub.train("band-kda", training)]
        else:
            side = training.select(view=90, condition=["nm-01", "nm-02", "nm-03", "nm-04"])
            models = [gaitsub.train(name, side) for name in OTHER_METHODS]
            models.append(gaitsub.train("band-kda", side.select(subject="001..012")))
        subjects = "001..074" if kind == "synthetic" else "051..074"
        familiar, foreign, shapes, grains = zip(
            *(priors(model, samples, subjects) for model in models), strict=True
        )
        ramps = (tuple(np.median(each, axis=0).round(2).tolist()) for each in (shapes, grains))
        print(f'"{kind}": {Priors(envelope(familiar), envelope(foreign), *ramps)},', flush=True)


if __name__ == "__main__":
    main()
