"""Labels that come as arrays, in whatever type the user's program saved them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from gaitsub.algebra.stacks import LazyStack, Stack
from gaitsub.errors import DataError
from gaitsub.readers.labels import Spellings, normalised
from gaitsub.readers.npz import PickledArrayError
from gaitsub.walks.table import Walks

USUAL_LABELS = ("subject", "path", "set", "condition", "view", "sample")
MISSING = ("", "nan", "None", "<NA>")  # what becomes of an empty cell on its way to text
STAND_IN_PATH = re.compile(r"(row|probe|gallery) \d+")  # of a walk that came without a path

Labels = dict[str, np.ndarray]


class NamedArrays:
    """The user's arrays, by their names in any letter case."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given = given
        self._keys: dict[str, str] = {}
        for key in given:
            if self._keys.setdefault(str(key).casefold(), key) != key:
                raise DataError(f"two arrays are called {str(key).casefold()}; keep one of them")

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._keys))

    def __contains__(self, name: str) -> bool:
        return name in self._keys

    def rename(self, new_names: dict[str, str]) -> None:
        self._keys = {new_names.get(name, name): key for name, key in self._keys.items()}

    def take(self, name: str) -> Stack:
        """The array. Taking it removes its name."""
        key = self._keys.pop(name)
        try:
            given = self._given[key]
            return given if isinstance(given, LazyStack) else np.asarray(given)
        except DataError:
            raise
        except (ValueError, TypeError, RuntimeError) as error:  # ragged lists, or tensors on a GPU
            raise DataError(f"{key} cannot be made an array: {error}") from None


def read_labels(arrays: NamedArrays, count: int, content: str, side: str = "") -> Labels:
    """Text arrays (count,), with `path` and `subject` first.

    An array of another name is a label too if it has text or a whole number for each row.
    With a `side`, the labels are those whose names begin with it, as in probe_subject.
    """
    prefix = f"{side}_" if side else ""
    if f"{prefix}subject" not in arrays:
        raise DataError(
            f"has no label called {prefix}subject, but {', '.join(arrays) or 'none at all'}; "
            f"save one with a name or a number for each of the {count:,} walks"
        )
    labels = {}
    for key in arrays:
        name = key.removeprefix(prefix)
        if not key.startswith(prefix):
            continue
        if name in USUAL_LABELS:
            labels[name] = _usual_label(key, arrays.take(key), count, content)
        elif (other := _other_label(key, arrays, count)) is not None:
            labels[name] = other

    if "path" in labels:
        labels["path"] = np.strings.replace(labels["path"], "\\", "/")
    else:
        labels["path"] = np.strings.add(f"{side or 'row'} ", np.arange(count).astype(f"U{len(str(count))}"))
    for name in USUAL_LABELS:
        if name in labels:
            _refuse_gaps(prefix + name, labels[name], labels["path"])
    return {"path": labels["path"], "subject": labels["subject"]} | labels


def _usual_label(key: str, given: Stack, count: int, content: str) -> np.ndarray:
    values = np.asarray(given)
    if not values.ndim:
        values = np.full(count, values)
    if values.size != count or count not in values.shape:
        found = f"{len(values):,} entries" if values.ndim == 1 else f"the shape {values.shape}"
        raise DataError(f"{key} has {found}, but the {content} are of {count:,} walks; give one for each")
    return _as_text(key, values.ravel())


def _other_label(key: str, arrays: NamedArrays, count: int) -> np.ndarray | None:
    """Files hold other things too, such as logits and settings."""
    try:
        values = arrays.take(key)
    except PickledArrayError:
        return None
    is_label = values.shape == (count,) and values[:].dtype.kind in "USOiu"
    return _as_text(key, values[:]) if is_label else None


def _as_text(key: str, values: np.ndarray) -> np.ndarray:
    if values.dtype.kind not in "USOTiuf":
        raise DataError(f"{key} must hold text or whole numbers, not {values.dtype}")
    entries = values.tolist()
    if values.dtype.kind == "U" and "".join(entries).isascii():  # the usual case needs no conversion
        return np.strings.strip(values).astype(str)
    try:
        texts = {entry: _entry_as_text(entry) for entry in set(entries)}
    except UnicodeDecodeError:
        raise DataError(f"{key} holds bytes that are not UTF-8 text; save it as text") from None
    except TypeError:
        raise DataError(f"{key} must hold text or a whole number for each walk") from None
    return np.array([texts[entry] for entry in entries], str)


def _entry_as_text(entry: Any) -> str:
    if isinstance(entry, bytes):
        entry = entry.decode()
    elif isinstance(entry, float) and entry.is_integer():  # as MATLAB and pandas keep numbers
        entry = int(entry)
    return normalised(str(entry).strip())


def _refuse_gaps(key: str, column: np.ndarray, paths: np.ndarray) -> None:
    gaps = np.flatnonzero(np.isin(column, MISSING))
    if len(gaps):
        walk = f"row {gaps[0]}" if column is paths else paths[gaps[0]]
        raise DataError(f"the {key} of {walk} is missing ('{column[gaps[0]]}'); give every walk one")


def walks_of_rows(labels: Labels) -> tuple[Walks, np.ndarray | None]:
    """The table of walks, and the order that brings each walk's rows together if it has several.

    Rows are of one walk if they differ in the label `sample` alone.
    """
    if "view" in labels and np.strings.isdecimal(labels["view"]).all():  # so that 18 comes before 108
        widest = np.strings.str_len(labels["view"]).max()
        labels = labels | {"view": np.strings.zfill(labels["view"], widest)}
    _refuse_second_spellings(labels)
    of_walks = {name: column for name, column in labels.items() if name != "sample"}
    count = len(labels["path"])
    if len(set(labels["path"].tolist())) == count:
        return Walks(of_walks, np.ones(count, np.int64), np.zeros(count, np.uint64)), None

    _refuse_repeats(labels)
    numbers: dict[tuple[str, ...], int] = {}
    rows = zip(*(column.tolist() for column in of_walks.values()), strict=True)
    owners = np.array([numbers.setdefault(row, len(numbers)) for row in rows])
    _, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
    first_labels = {name: column[firsts] for name, column in of_walks.items()}
    return Walks(first_labels, counts, np.zeros(len(counts), np.uint64)), np.argsort(owners, kind="stable")


def _refuse_second_spellings(labels: Labels) -> None:
    spellings = Spellings()
    for name in labels.keys() & {"subject", "set", "view"}:
        for label in dict.fromkeys(labels[name].tolist()):
            if question := spellings.clash({name: label}):
                raise DataError(question)


def _refuse_repeats(labels: Labels) -> None:
    """As in a manifest, a walk may be listed again for another set."""
    owners: dict[str, str] = {}
    for path, subject in zip(labels["path"].tolist(), labels["subject"].tolist(), strict=True):
        if owners.setdefault(path, subject) != subject:
            raise DataError(f"{path} is listed under two subjects, {owners[path]} and {subject}")
    firsts: dict[tuple[str, ...], int] = {}
    telling = [labels[name].tolist() for name in ("path", "set", "sample") if name in labels]
    for row, key in enumerate(zip(*telling, strict=True)):
        if firsts.setdefault(key, row) != row:
            raise DataError(
                f"{key[0]} is in rows {firsts[key]} and {row}; give each walk one row, "
                "or number a walk's rows in a label called sample"
            )
