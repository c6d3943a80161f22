"""The methods of a comparison, each under a label of its own."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gaitsub.data.features import Features
from gaitsub.errors import UsageError
from gaitsub.methods import method_names
from gaitsub.methods.chain import Chain
from gaitsub.pipeline.config import Config, names_features
from gaitsub.pipeline.ready_made import ready_made
from gaitsub.walks.table import printable

Methods = str | Iterable[Any] | Mapping[str, Any]
Entry = Chain | Features  # a method to train, or features that were made beforehand


def line_up(methods: Methods | None, settings: Config) -> dict[str, Entry]:
    """Those given, or else the config's, or else all. A name with a sweep stands for all its values."""
    if isinstance(methods, Mapping):
        given = list(methods.values())
        labelled = [(str(label), _entry(method, settings)) for label, method in methods.items()]
    else:
        given = _listed(methods, settings)
        labelled = [pair for method in given for pair in _labelled(method, settings)]
    if not labelled:
        raise UsageError("the list of methods is empty; name some, or leave it out to compare all")

    names = [] if isinstance(methods, Mapping) else [each for each in given if isinstance(each, str)]
    _refuse_idle_sweeps(settings, names)
    uses = Counter(label for label, _ in labelled)
    distinct = {}
    for label, entry in labelled:
        namesakes = [other for other_label, other in labelled if other_label == label]
        distinct[label if uses[label] == 1 else _told_apart(label, entry, namesakes)] = entry
    if len(distinct) < len(labelled):
        raise UsageError("two methods have the same label; list each once, or give them labels of your own")
    return distinct


def line_up_features(source: Features, methods: Methods | None, settings: Config) -> dict[str, Entry]:
    """Where features stand in for the samples. They come first, unless they are listed too."""
    if methods is None:
        methods = settings.methods or [source]
    entries = line_up(methods, settings)
    for label, entry in entries.items():
        if isinstance(entry, Chain):
            raise UsageError(
                f"{source.name}: holds features, but {label} needs samples; give those as the source"
            )
    if _identity(source) in map(_identity, entries.values()):
        return entries
    label = source.provenance.method
    if label in entries:
        label = _told_apart(label, source, [source, entries[label]])
    return {label: source, **entries}


def reference_label(reference: Any, entries: dict[str, Entry], settings: Config) -> str | None:
    """The label of the method that is given, or else of the config's. None stands for the best."""
    if reference is None:
        reference = settings.reference
    if reference is None or (isinstance(reference, str) and reference in entries):
        return reference
    with suppress(UsageError):  # a mistyped label is no method either
        wanted = _identity(_entry(reference, settings))
        for label, entry in entries.items():
            if _identity(entry) == wanted:
                return label
    raise UsageError(f"the reference {reference} is not among the methods; choose from: {', '.join(entries)}")


def _entry(method: Any, settings: Config) -> Entry:
    features = ready_made(method, settings)
    return settings.make(method) if features is None else features


def _listed(methods: str | Iterable[Any] | None, settings: Config) -> list[Any]:
    if methods is None:
        return list(method_names() if settings.methods is None else settings.methods)
    if isinstance(methods, Features):
        return [methods]
    if isinstance(methods, str):
        return [name.strip() for name in methods.split(",") if name.strip()]
    return list(methods) if isinstance(methods, Iterable) else [methods]


def _labelled(method: Any, settings: Config) -> list[tuple[str, Entry]]:
    """A class is labelled by its name, wherever its file lies, and a file of features by its stem."""
    is_own_label = "method" in settings.table(method)
    features = ready_made(method, settings)
    if features is not None:
        return [(method if is_own_label else features.provenance.method, features)]
    if not isinstance(method, str):
        chain = settings.make(method)
        return [(chain.name, chain)]
    variants = settings.variants(method)
    if is_own_label:
        return list(variants.items())
    return [(chain.name + label.removeprefix(method), chain) for label, chain in variants.items()]


def _refuse_idle_sweeps(settings: Config, names: list[str]) -> None:
    """An option may choose among the config's own methods, and so leave out one that it sweeps."""
    known = [*names, *(settings.methods or ())]
    for label in settings.sweep:
        if label not in known and not any(_same_class(label, name, settings) for name in known):
            raise UsageError(f"the config has a sweep of {label}, which is not among the methods; list it")


def _same_class(first: str, second: str, settings: Config) -> bool:
    """One file may be spelt in several ways."""
    if ":" not in first or ":" not in second or names_features(second):
        return False
    return _identity(settings.make(first)) == _identity(settings.make(second))


def _identity(entry: Entry) -> tuple[Any, ...]:
    if isinstance(entry, Chain):
        return entry.name, entry.code_digest, entry.get_params()
    file = file_of(entry)
    return (file.resolve(), entry.provenance.matcher) if file else (id(entry),)


def file_of(entry: Entry) -> Path | None:
    """The file that an entry's features were read from, if they were."""
    if not isinstance(entry, Features) or not names_features(entry.name):
        return None
    # Fresh from `project`, features bear the name of their samples.
    is_own_name = entry.artifact.path == Path(entry.name) if entry.artifact else entry.provenance.outside
    return Path(entry.name) if is_own_name else None


def _told_apart(label: str, entry: Entry, namesakes: list[Entry]) -> str:
    """Files by their paths, methods by the parameters in which they differ, and else by their order."""
    if [_identity(each) for each in namesakes].count(_identity(entry)) > 1:
        raise UsageError(f"the method {label} is listed twice; list it once")
    by_order = f"{label} ({1 + namesakes.index(entry)})"
    if isinstance(entry, Features):
        file = file_of(entry)
        return printable(file.as_posix()) if file else by_order
    others = [each for each in namesakes if each is not entry and isinstance(each, Chain)]
    if any(each.code_digest != entry.code_digest for each in others):
        return by_order
    values = entry.get_params()
    differing = [name for name in values if any(each.get_params()[name] != values[name] for each in others)]
    return " ".join([label, *(f"{name}={values[name]}" for name in differing)])
