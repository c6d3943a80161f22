"""Search a method's parameters by cross-validation on the training walks."""

import json
import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gaitsub.data.rows import PathName
from gaitsub.data.samples import Samples
from gaitsub.data.tuning import Setting, Tuning
from gaitsub.errors import UsageError, choose, concerning
from gaitsub.evaluation.folds import SAME_WALK, make_folds
from gaitsub.evaluation.protocol import SHIPPED, Protocol, Rules
from gaitsub.evaluation.running import run_trials
from gaitsub.evaluation.sets import Split, split_walks
from gaitsub.methods.chain import Chain
from gaitsub.methods.stages.distortions import distorted_copies
from gaitsub.pipeline.config import ConfigLike, configure, method_from, one_method
from gaitsub.pipeline.inputs import as_samples
from gaitsub.pipeline.project import project_in_memory
from gaitsub.pipeline.train import fit, training_spans
from gaitsub.runtime.progress import progress
from gaitsub.runtime.threads import threads
from gaitsub.runtime.workers import process_map
from gaitsub.silhouettes.templates import grey_levels
from gaitsub.walks.packing import pack
from gaitsub.walks.spans import Spans

log = logging.getLogger(__name__)

ROUNDS = 2
# Not a method's own seed, or it could have learnt the very copies that it is judged on.
DISTORTION_SEED = 2**32


class Fold(NamedTuple):
    """`distorted` holds the packed samples that stand for the probes, if those share their walks."""

    split: Split
    distorted: np.ndarray | None


def tune(
    method: Any,
    samples: Samples | PathName,
    search: Mapping[str, Iterable[Any]] | None = None,
    *,
    folds: int = 3,
    protocol: PathName | None = None,
    partition: PathName | None = None,
    config: ConfigLike = None,
    seed: int | None = None,
    scheduler: str | None = None,
    jobs: int | None = None,
) -> Tuning:
    """Try one parameter's values at a time, with the others at their best so far. No probe is read.

    `search` maps parameters to the values to try, in place of the method's own lists.
    """
    if folds < 2:
        raise UsageError(f"cross-validation needs at least 2 folds, not {folds}")
    settings = configure(config, protocol=protocol, partition=partition, seed=seed)
    chain = one_method(settings, method, seed)
    if settings.sweep:
        log.warning("the config's sweeps are for `compare`; give the values to try with --search")
    if settings.evaluate.matcher or settings.evaluate.distance or settings.evaluate.features:
        log.warning("validating with the method's own matcher and all its features, and not the config's")
    space = _search_space(chain, search or {})
    samples = as_samples(samples)
    settings.preprocess.check_made(samples.name, samples.provenance.preprocessing)
    chosen = samples.choose_protocol(settings.protocol, settings.partition)
    if chosen and len(chosen.repeats()) > 1:
        log.warning("tuning on the first split, whose training walks are among the probes of the others")
    held_out, splits = _splits(samples, chosen, folds)
    log.info("validating on %s, in %d folds", held_out, len(splits))
    work = partial(_validate, samples, chosen.rules() if chosen else Rules())

    best = chain.get_params()
    tried: dict[str, Setting] = {}
    with threads(jobs):
        ready = [
            Fold(split, _distorted_probes(samples, split) if held_out == SAME_WALK else None)
            for split in splits
        ]
        for name, values in [*space.items()] * ROUNDS:
            candidates = {json.dumps(each): each for each in [best, *(best | {name: v} for v in values)]}
            untried = {key: each for key, each in candidates.items() if key not in tried}
            methods = [chain.unfitted().set_params(**each) for each in untried.values()]
            tasks = list(product(methods, ready))
            rates = list(progress(process_map(work, tasks, scheduler), len(tasks), "fits"))
            means = np.reshape(rates, (len(untried), len(splits), 2)).mean(1).tolist()
            for (key, parameters), (rank1, reciprocal_rank) in zip(untried.items(), means, strict=True):
                tried[key] = Setting(parameters, rank1, reciprocal_rank)
            # The setting in hand comes first, so a tie keeps it.
            best = max((tried[key] for key in candidates), key=_merit).parameters

    label = method or settings.method
    return Tuning(
        method=_config_name(settings.table(label).get("method", label), chain),
        best=best,
        held_out=held_out,
        searched=list(space),
        tried=list(tried.values()),
        protocol=_config_protocol(settings.protocol, chosen),
        preprocessing=samples.provenance.preprocessing,
        partition=settings.partition and str(Path(settings.partition).absolute()),
    )


def _merit(setting: Setting) -> tuple[float, float]:
    """The mean reciprocal rank leads, since it still tells settings apart where rank-1 is flat."""
    return setting.reciprocal_rank, setting.rank1


def _search_space(method: Chain, search: Mapping[str, Iterable[Any]]) -> dict[str, list[Any]]:
    parameters = method.parameters()
    space = {}
    for name, values in search.items():
        declared = choose(parameters, name, f"{method.name} parameter")
        # The command line gives every value as text.
        space[name] = [
            declared.parse(name, value) if isinstance(value, str) else declared.check(name, value)
            for value in values
        ]
    if len(space) == 1:  # of several, one may wake another
        method.refuse_idle(space)
    if not space:
        idle = method.idle_parameters()
        space = {
            name: [each.check(name, value) for value in each.search]  # or 1 would be tried beside 1.0
            for name, each in parameters.items()
            if each.search and name not in idle
        }
    if not space:
        raise UsageError(f"{method.name} has no values to search; give some with --search")
    return space


def _splits(samples: Samples, protocol: Protocol | None, count: int) -> tuple[str, list[Split]]:
    subjects = samples.walks.subjects
    train = training_spans(samples, protocol)
    with concerning(samples.name):
        gallery = split_walks(protocol, samples.walks).gallery if protocol else train
        meets_new_people = not np.isin(subjects[gallery.walks], subjects[train.walks]).any()
        return make_folds(train, subjects, count, meets_new_people)


def _validate(samples: Samples, rules: Rules, task: tuple[Chain, Fold]) -> tuple[float, float]:
    """Rank-1 and the mean reciprocal rank of one fold's held-out samples, in per cent."""
    method, (fold, distorted) = task
    [probes] = fold.probes.values()
    model = fit(method, samples, spans=fold.train)
    with samples.opened():
        judged = samples.pick(Spans.joined(fold.gallery, probes)).in_memory()
    if distorted is not None:
        known = judged.packed[: -len(distorted)]
        judged = replace(judged, packed=np.concatenate([known, distorted]))
    features = project_in_memory(model, judged)

    gallery = features.walks.spans(slice(len(fold.gallery.walks)))
    probes = features.walks.spans(slice(len(fold.gallery.walks), None))
    split = Split(gallery, gallery, {"validation": probes}, [])
    trials = run_trials(features.rows, features.walks, split, rules, method.matcher, features.weights)
    counted = trials.held & trials.mated[:, None]
    ranks = trials.sample_ranks[counted.repeat(probes.counts, 0)]
    return 100 * float(np.mean(ranks == 1)), 100 * float(np.mean(1 / ranks))


def _distorted_probes(samples: Samples, fold: Split) -> np.ndarray:
    """A packed copy of each held-out sample. Every setting is judged on the same ones."""
    [probes] = fold.probes.values()
    copies = distorted_copies(samples[probes.rows()], 1, seed=DISTORTION_SEED)
    return pack(copies > 0 if copies.dtype == np.uint8 else grey_levels(copies))


def _config_name(method: Any, chain: Chain) -> str:
    """What finds the method again from a config, wherever that is kept."""
    if chain.installed:
        return chain.name
    if isinstance(method, str):
        return method_from(Path.cwd(), method)
    cls = method if isinstance(method, type) else type(method)
    return chain.name if isinstance(method, Chain) else f"{cls.__module__}:{cls.__name__}"


def _config_protocol(given: str | None, protocol: Protocol | None) -> str | None:
    if given and given not in SHIPPED:
        return str(Path(given).absolute())
    return protocol.name if protocol and protocol.name in SHIPPED else None
