"""Search a method's parameters by cross-validation on the training walks, and write a config."""

import json
import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gaitsub.algebra.stacks import LazyStack
from gaitsub.errors import UsageError, choose, concerning
from gaitsub.evaluation.folds import SAME_WALK, make_folds
from gaitsub.evaluation.protocol import SHIPPED, Split, split_walks
from gaitsub.evaluation.trials import run_trials
from gaitsub.methods import make_method
from gaitsub.methods.chain import Chain
from gaitsub.methods.stages.distortions import distorted_copies
from gaitsub.pipeline.config import Config
from gaitsub.report.tables import Table
from gaitsub.runtime.workers import process_map, progress
from gaitsub.steps.project import projected_blocks
from gaitsub.steps.stored_samples import SamplesFile
from gaitsub.steps.train import choose_protocol, fit, training_walks
from gaitsub.store.atomic import SIGNATURE, check_signed, write_signed
from gaitsub.walks.spans import Spans

log = logging.getLogger(__name__)

ROUNDS = 2


def tune(
    path: Path, output: Path, config: Config, search: Sequence[str], count: int, scheduler: str | None
) -> Table:
    """One parameter at a time, the others at their best so far. A tie keeps the value in hand."""
    check_signed(output, [path])
    method, samples = config.make_default(), SamplesFile(path)
    space, protocol = _space(method, search), choose_protocol(config.protocol, samples.about)
    train, subjects = training_walks(samples, protocol), samples.walks.subjects
    gallery = split_walks(protocol, samples.walks).gallery if protocol else train
    new_people = not np.isin(subjects[gallery.walks], subjects[train.walks]).any()
    with concerning(path):
        held_out, folds = make_folds(train, subjects, count, new_people)
    log.info("validating on %s, in %d folds", held_out, len(folds))
    views = protocol.views if protocol else "pooled"
    work = partial(_validate, path.absolute(), method.name, views, held_out == SAME_WALK)

    best = method.get_params()
    scores: dict[str, list[float]] = {}
    for name, values in [*space.items()] * ROUNDS:
        candidates = {json.dumps(each): each for each in (best, *(best | {name: value} for value in values))}
        new = [key for key in candidates if key not in scores]
        tasks = [(candidates[key], fold) for key in new for fold in folds]
        done = np.reshape(
            list(progress(process_map(work, tasks, scheduler), len(tasks), "fits")), (len(new), len(folds), 2)
        )
        scores |= dict(zip(new, done.mean(1).tolist(), strict=True))
        best = candidates[max(candidates, key=lambda key: scores[key][::-1])]

    named = protocol.name if protocol and protocol.name in SHIPPED else None
    named = (
        str(Path(config.protocol).absolute()) if config.protocol and config.protocol not in SHIPPED else named
    )
    write_signed(output, _config_text(method.name, best, named, samples.about, held_out), [path])
    rows = [
        [*(str(json.loads(key)[name]) for name in space), *score, "best" * (json.loads(key) == best)]
        for key, score in scores.items()
    ]
    return Table(
        f"{method.name}, validated on {held_out}",
        [*space, "sample rank-1", "mean reciprocal rank, %", ""],
        rows,
    )


def _space(method: Chain, search: Sequence[str]) -> dict[str, Sequence[Any]]:
    space: dict[str, Sequence[Any]] = {}
    for text in search:
        name, _, values = text.partition("=")
        declared = choose(method.parameters(), name := name.replace("-", "_"), f"{method.name} parameter")
        try:
            space[name] = [
                declared.check(name, msgspec.convert(v, declared.kind, strict=False))
                for v in values.split(",")
            ]
        except msgspec.ValidationError as error:
            raise UsageError(f"--search {text}: {error}") from None
    space = space or {
        name: declared.search for name, declared in method.parameters().items() if declared.search
    }
    if not space:
        raise UsageError(f"{method.name} has no values to search; give some with --search")
    return space


def _validate(
    path: Path, name: str, views: str, distort: bool, task: tuple[dict[str, Any], Split]
) -> tuple[float, float]:
    """Rank-1 of the held-out samples, and their mean reciprocal rank, which is the smoother guide."""
    (parameters, fold), samples = task, SamplesFile(path)
    method, probes = fit(make_method(name, **parameters), samples, fold.train), fold.probes["validation"]

    def features(spans: Spans, distorted: bool) -> np.ndarray:
        stack = samples.load(spans.rows())
        # Another seed than a method's own, which could otherwise have learnt these very copies.
        return np.concatenate(
            list(projected_blocks(method, distorted_copies(stack, 1, seed=2**32) if distorted else stack))
        )

    rows = np.r_[fold.gallery.rows(), probes.rows()]
    place, joined = (
        np.zeros(rows.max() + 1, int),
        np.concatenate([features(fold.gallery, False), features(probes, distort)]),
    )
    place[rows] = np.arange(len(rows))
    stack = LazyStack((len(place), *joined.shape[1:]), lambda part: joined[place[part]])
    trials = run_trials(stack, samples.walks, fold, views, method.matcher, method.match_weights())
    ranks = trials.sample_ranks[(trials.held & trials.mated[:, None]).repeat(probes.counts, 0)]
    return 100 * float(np.mean(ranks == 1)), 100 * float(np.mean(1 / ranks))


def _config_text(
    name: str, parameters: dict[str, Any], protocol: str | None, about: dict[str, Any], held_out: str
) -> str:
    def lines(values: dict[str, Any]) -> str:  # JSON's scalars are TOML's
        return "".join(
            f"{key} = {json.dumps(value, ensure_ascii=False)}\n"
            for key, value in values.items()
            if value is not None
        )

    return (
        f"# Config {SIGNATURE} tune, validated on {held_out}.\n"
        f"{lines({'method': name, 'protocol': protocol})}"
        f"\n[preprocess]\n{lines(about['preprocessing'])}\n[train.{name}]\n{lines(parameters)}"
    )
