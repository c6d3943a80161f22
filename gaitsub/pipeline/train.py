"""From samples to a model."""

import logging
import time
from typing import Any

import msgspec
import numpy as np

from gaitsub.data.model import Model
from gaitsub.data.provenance import ModelProvenance, Training
from gaitsub.data.rows import PathName
from gaitsub.data.samples import Samples
from gaitsub.digests import sha256
from gaitsub.errors import DataError, UsageError, concerning
from gaitsub.evaluation.protocol import Protocol
from gaitsub.evaluation.sets import split_walks
from gaitsub.methods.chain import Chain
from gaitsub.methods.training_set import training_set
from gaitsub.pipeline.cohorts import with_training_cohort
from gaitsub.pipeline.config import ConfigLike, configure, one_method
from gaitsub.pipeline.inputs import as_samples
from gaitsub.pipeline.reuse import Reuse
from gaitsub.runtime.threads import threads
from gaitsub.walks.spans import Spans

log = logging.getLogger(__name__)


def train(
    method: Any,
    samples: Samples | PathName,
    *,
    protocol: PathName | None = None,
    partition: PathName | None = None,
    split: int | None = None,
    config: ConfigLike = None,
    seed: int | None = None,
    jobs: int | None = None,
    **parameters: Any,
) -> Model:
    """Learn from the protocol's training walks, or from every walk if there is no protocol.

    `method` is a name, a place such as "mine.py:MyMethod", or an unfitted `Method`, which is not changed.
    Other keywords are its parameters. `split` chooses among the splits of a random protocol.
    """
    settings = configure(config, protocol=protocol, partition=partition, seed=seed)
    chain = one_method(settings, method, seed, **parameters)
    chain.refuse_idle(set(parameters) - {"seed"})
    samples = as_samples(samples)
    settings.preprocess.check_made(samples.name, samples.provenance.preprocessing)
    chosen = samples.choose_protocol(settings.protocol, settings.partition)
    if split is not None:
        if not chosen or not 1 <= split <= len(chosen.repeats()):
            raise UsageError(f"the protocol has no split {split}")
        chosen = chosen.repeats()[split - 1]
    with threads(jobs):
        model, _ = timed_fit(chain, samples, chosen)
    _, learnt = model.provenance.features
    asked = (settings.table(method) | parameters).get("features")
    if isinstance(asked, int) and learnt < asked:
        log.warning("%s finds only %d features in these samples, and not %d", chain.name, learnt, asked)
    return model


def timed_fit(
    method: Chain, samples: Samples, protocol: Protocol | None, reuse: Reuse | None = None, kept: bool = True
) -> tuple[Model, float]:
    """The model, with a cohort if it is to be `kept`, and the seconds that loading and fitting took."""
    started = time.perf_counter()
    spans = training_spans(samples, protocol)
    model = fit(method, samples, protocol, spans, reuse)
    seconds = time.perf_counter() - started
    training = model.provenance.training
    log.info(
        "trained %s on %d samples of %d subjects in %.1f s",
        method.name,
        training.samples,
        training.subjects,
        seconds,
    )
    return with_training_cohort(model, samples, spans) if kept else model, seconds


def training_spans(samples: Samples, protocol: Protocol | None) -> Spans:
    """With no protocol there are no probes, so every walk trains."""
    with concerning(samples.name):
        spans = (
            split_walks(protocol, samples.walks, ["training"]).train if protocol else samples.walks.spans()
        )
        spans = spans.usable()
        subjects = len(set(samples.walks.subjects[spans.walks]))
        if subjects < 2:
            raise DataError(
                f"training needs at least two subjects with usable walks, and there are {subjects}"
            )
    return spans


def fit(
    method: Chain,
    samples: Samples,
    protocol: Protocol | None = None,
    spans: Spans | None = None,
    reuse: Reuse | None = None,
) -> Model:
    """Train a copy of the method, on `spans` or else as the protocol says. All training comes here."""
    if spans is None:
        spans = training_spans(samples, protocol)
    with samples.opened():
        training = samples.pick(spans).in_memory()
    walks = training.walks
    fitted = method.unfitted()
    with concerning(samples.name):
        walk_numbers = spans.walks.repeat(spans.counts)  # two spans may be stretches of one walk
        data = training_set(training.stack(), training.subjects, walk_numbers)
        periods = walks.periods.repeat(walks.counts)
        fitted.fit_set(data._replace(periods=periods, offer=reuse.accept if reuse else None))
        first_features, _ = fitted.project_walks(training[: walks.counts[0]], walks.counts[:1])

    provenance = ModelProvenance(
        method=fitted.name,
        parameters=fitted.get_params(),
        seed=fitted.get_params().get("seed"),
        matcher=fitted.matcher,
        ranked=fitted.ranked,
        installed=fitted.installed,
        code=fitted.code_digest,
        features=first_features.shape[1:],
        training=Training(training.provenance.subjects, len(walks), len(training)),
        protocol=protocol,
        inputs={"samples": samples.provenance.digest},
        shape=samples.provenance.shape,
        preprocessing=samples.provenance.preprocessing,
        direction=samples.provenance.direction,
        synthetic=samples.provenance.synthetic,
    )
    state = fitted.state()
    digest = sha256(msgspec.json.encode(provenance, order="sorted"))
    for array in state.values():
        digest.update(np.ascontiguousarray(array).data)
    provenance = msgspec.structs.replace(provenance, digest=digest.hexdigest())
    subjects = walks.subject_digests()
    return Model(f"the {fitted.name} model", provenance, state, np.array(walks.digests), subjects, fitted)
