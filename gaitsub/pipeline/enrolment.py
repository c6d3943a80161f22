"""Choose the walks of a source that belong in a gallery, and make their templates."""

import logging
from dataclasses import dataclass, replace
from itertools import islice
from os import PathLike
from pathlib import Path

import msgspec
import numpy as np

from gaitsub.data.enrolled import Enrolled
from gaitsub.data.model import Model
from gaitsub.data.provenance import Sampling
from gaitsub.data.rows import PathName
from gaitsub.data.samples import Samples
from gaitsub.errors import DataError, UsageError, concerning
from gaitsub.evaluation.protocol import Protocol, load_protocol, protocol_of_sets
from gaitsub.evaluation.sets import split_walks
from gaitsub.pipeline.calibrate import MOST_PEOPLE
from gaitsub.pipeline.config import Preprocessing
from gaitsub.pipeline.inputs import as_samples, holds_artifact
from gaitsub.pipeline.preprocess import (
    SourceLike,
    against_background,
    check_preprocessed,
    found_walks,
    source_name,
    write_samples,
)
from gaitsub.pipeline.sampling import is_filmed
from gaitsub.pipeline.templates import walk_templates
from gaitsub.readers.discover import walks_of
from gaitsub.readers.labels import loosely, normalised
from gaitsub.readers.memory import loose_walks
from gaitsub.readers.parts import as_protocol_says
from gaitsub.readers.source import Source
from gaitsub.store.atomic import temporary_folder
from gaitsub.walks.spans import Spans
from gaitsub.walks.table import Walks, printable

log = logging.getLogger(__name__)

SHOWN_DOUBTS = 20


@dataclass(frozen=True)
class Choice:
    """Which walks of a source to enrol, and as whom."""

    subject: str | None = None
    pattern: str | None = None
    protocol: PathName | None = None
    walker: int | None = None
    background: PathName | None = None

    def __post_init__(self) -> None:
        if self.walker is not None and self.walker < 1:
            raise UsageError(f"walkers are numbered from 1, so there is no walker {self.walker}")
        if self.subject is not None and not self.subject.strip():
            raise UsageError("the subject's name is empty")
        if self.subject and self.pattern:
            raise UsageError("a subject and a pattern both say whose the walks are; give only one")


def wanted_by(model: Model | None) -> Preprocessing:
    """The preprocessing that gives a model the samples that it knows."""
    sampling: Sampling | None = model.provenance.preprocessing if model else None
    return Preprocessing(sampling.kind, sampling.size, sampling.frames) if sampling else Preprocessing()


def chosen_samples(source: SourceLike | Samples, choice: Choice, model: Model | None) -> Samples:
    """The samples of the walks to enrol, under the names that they will have."""
    if isinstance(source, Samples) or holds_artifact(source):
        samples = as_samples(source)
        check_preprocessed(samples, Preprocessing(pattern=choice.pattern))
        if choice.walker or choice.background:
            raise UsageError(f"{samples.name}: holds samples, and --walker and --background apply to videos")
        with concerning(samples.name):
            protocol = _protocol(samples.walks, samples.provenance.protocol, choice, model)
            samples = samples.one_set(_gallery_spans(samples.walks, protocol))
            return _named(samples, choice.subject)

    name = source_name(source)
    if choice.subject is None:
        with found_walks(source, choice.pattern, people=True) as found:
            return _sampled(name, found, choice, model)
    subject = normalised(choice.subject.strip())
    if not isinstance(source, str | PathLike):
        return _sampled(name, loose_walks(source, subject), choice, model)
    with temporary_folder() as unpacked:
        return _sampled(name, walks_of(subject, Path(source), unpacked), choice, model)


def _sampled(name: str, source: Source, choice: Choice, model: Model | None) -> Samples:
    """Only the chosen walks are read."""
    implied = source.protocol
    with concerning(name):
        source = as_protocol_says(source, load_protocol(str(choice.protocol)) if choice.protocol else None)
    labelled = Walks.labelled(source.labels())
    protocol = _protocol(labelled, implied, choice, model)
    with concerning(name):
        chosen = _gallery_spans(labelled, protocol)
    source = replace(source, walks=[source.walks[place] for place in chosen.walks], protocol=None)
    if choice.walker and not (len(source.walks) == 1 and is_filmed(source.walks[0])):
        raise UsageError("--walker chooses a person in one video; give that video alone, with --subject")
    source = against_background(source, choice.background)
    samples = write_samples(name, source, wanted_by(model), None, several=choice.walker or "refuse")
    spans = samples.walks.spans()
    if protocol and protocol.first_samples:
        spans = spans._replace(counts=np.minimum(spans.counts, protocol.first_samples))
    return samples.pick(spans)


def _protocol(walks: Walks, implied: Protocol | None, choice: Choice, model: Model | None) -> Protocol | None:
    """The one that says which walks are the gallery. With None, all are."""
    if not choice.protocol:
        if implied and implied.submission:  # hidden probes share one label, but are not one person
            return msgspec.structs.replace(implied, gallery=implied.submission.gallery)
        return protocol_of_sets([]) if "set" in walks.labels else None
    protocol = load_protocol(str(choice.protocol))
    learnt = model.provenance.protocol if model else None
    if learnt and learnt.name == protocol.name and not protocol.partition:
        protocol = msgspec.structs.replace(protocol, partition=learnt.partition)
    if protocol.random and learnt and learnt.random and learnt.name == protocol.name:
        protocol = msgspec.structs.replace(protocol, random=learnt.random)  # the split that trained it
    return protocol


def _gallery_spans(walks: Walks, protocol: Protocol | None) -> Spans:
    if protocol is None:
        return walks.spans()
    gallery_alone = msgspec.structs.replace(protocol, probes={}, train=None)
    gallery = split_walks(gallery_alone, walks).gallery
    if not len(gallery.walks):
        raise DataError("none of its walks is in the gallery set")
    if len(gallery.walks) < len(walks):
        log.info("leaving out %d walks that are not in the gallery set", len(walks) - len(gallery.walks))
    return gallery


def _named(samples: Samples, subject: str | None) -> Samples:
    names = [normalised(name) for name in samples.walks.subjects.tolist()]
    if subject is not None:
        if len(set(names)) > 1:
            raise DataError(
                f"holds {len(set(names))} people, who cannot all be enrolled as {subject}; "
                "leave out --subject"
            )
        names = [printable(normalised(subject.strip()))] * len(names)
    labels = samples.walks.labels | {"subject": np.array(names, str)}
    return replace(samples, walks=replace(samples.walks, labels=labels))


def make_templates(model: Model, samples: Samples) -> Enrolled:
    spans = samples.walks.spans().usable()
    if not len(spans.walks):
        raise DataError(f"{samples.name}: none of its gallery walks can be used")
    usable = samples.pick(spans)
    if lost := set(samples.walks.subjects) - set(usable.walks.subjects):
        log.warning("not enrolled, for lack of a usable walk: %s", ", ".join(sorted(lost)))
    for path, doubt in islice(usable.doubts.items(), SHOWN_DOUBTS):  # a gallery keeps no list of them
        log.warning("%s: doubtful: %s", path, doubt)

    templates, counts, sketches = walk_templates(model, usable)
    labels = {"path": usable.walks.paths, "subject": usable.walks.subjects}
    walks = replace(usable.walks, labels=labels, counts=counts)

    known = model.knows(walks)
    known &= np.isin(walks.subjects, np.unique(walks.subjects[known])[:MOST_PEOPLE])
    kept = usable.packed[usable.walks.spans(known).rows()]
    kept_counts = np.where(known, spans.counts, 0)
    return Enrolled(walks, templates, sketches, kept, kept_counts, _owned_exclusions(samples))


def _owned_exclusions(samples: Samples) -> np.ndarray:
    """Those of the chosen walks, each with its subject, so that removing a person removes these too."""
    owners = dict(zip(samples.walks.paths.tolist(), samples.walks.subjects.tolist(), strict=True))
    rows = [[*each, owners[each.walk]] for each in samples.exclusions if each.walk in owners]
    return np.array(rows, str).reshape(-1, 4)


def check_distinct(old: Walks, new: Walks) -> None:
    """Refuse to enrol one person twice. They would be their own best impostor, and lift the threshold."""
    spellings = {loosely(name): name for name in old.subjects.tolist()}
    enrolled = set(old.subjects.tolist())
    owners = dict(zip(old.digests.tolist(), old.subjects.tolist(), strict=True))
    for path, name, digest in zip(
        new.paths.tolist(), new.subjects.tolist(), new.digests.tolist(), strict=True
    ):
        spelling = spellings.setdefault(loosely(name), name)
        if spelling != name and name not in enrolled:
            raise DataError(f"is '{name}' the same person as '{spelling}'? Use one spelling, or another name")
        owner = owners.setdefault(digest, name)
        if owner != name:
            raise DataError(f"{path} cannot be a walk of {name}, since the same walk is enrolled as {owner}")
