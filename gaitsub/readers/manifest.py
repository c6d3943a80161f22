"""A CSV file that lists walks: `path`, `subject`, and optionally `set` and covariates."""

import csv
import io
import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from gaitsub.errors import DataError
from gaitsub.readers.folders import form_of
from gaitsub.readers.frames import IMAGE_ENDINGS, with_endings
from gaitsub.readers.layouts import labelled_protocol
from gaitsub.readers.source import SYNTHETIC_MARKER, Source, Walk
from gaitsub.settings import read_text


def read_manifest(path: Path) -> Source:
    walks: list[Walk] = []
    shown: dict[str, str] = {}  # one name for each place, however its rows spell it
    lines: dict[tuple[str, ...], int] = {}
    owners: dict[str, str] = {}
    spellings = {("set", name): name for name in ("gallery", "train")}
    for line, labels in _records(path):
        if missing := [column for column in ("path", "subject") if not labels[column]]:
            raise DataError(f"{path}, line {line}: the {missing[0]} is empty")
        for column in {"subject", "set"} & set(labels):
            text = labels[column].casefold() if column == "set" else labels[column]
            if (first := spellings.setdefault((column, _loosely(text, column)), text)) != text:
                raise DataError(
                    f"{path}, line {line}: is {column} '{text}' the same as '{first}'? Use one spelling"
                )
        spelling = labels.pop("path").replace("\\", "/")
        place = path.parent / spelling
        name = shown.setdefault(os.path.realpath(place), os.path.normpath(spelling))
        if owners.setdefault(name, labels["subject"]) != labels["subject"]:
            raise DataError(f"{path}, line {line}: {name} is listed under two subjects")
        if lines.setdefault((name, *labels.values()), line) != line:
            raise DataError(f"{path}, line {line}: repeats line {lines[name, *labels.values()]}; remove one")
        walks.append(Walk.found(name, labels, place))
    if not walks:
        raise DataError(f"{path}: the manifest lists no walks")

    counts = [image_count(Path(place)) for place in list(shown)[:: 1 + len(shown) // 200]]
    synthetic = path.with_name(SYNTHETIC_MARKER).exists()
    return Source(
        "manifest",
        form_of([n for n in counts if n is not None]),
        walks,
        labelled_protocol(walks),
        [],
        synthetic,
    )


def _loosely(text: str, column: str) -> str:
    """Labels that agree in this form are probably one label, mistyped or changed by a spreadsheet."""
    text = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
    return str(int(text)) if text.isdecimal() and column == "subject" else text


def image_count(place: Path) -> int | None:
    if not place.exists():
        return None
    return len(with_endings(os.listdir(place) if place.is_dir() else [place.name], *IMAGE_ENDINGS))


def _records(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Rows under the header, which is the first row that names both required columns."""
    text = read_text(path)
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise DataError(f"{path}, line {reader.line_num}: {error}") from None
        for place, (_, row) in enumerate(rows):
            if {"path", "subject"} <= set(header := [cell.casefold() for cell in row]):
                return _under_header(path, header, rows[place + 1 :])
    raise DataError(
        f"{path}: no header row with the columns path and subject, split by commas, semicolons or tabs"
    )


def _under_header(
    path: Path, header: list[str], rows: list[tuple[int, list[str]]]
) -> Iterator[tuple[int, dict[str, str]]]:
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise DataError(f"{path}: two columns are called {twice[0]}")
    for line, row in rows:
        if any(row[len(header) :]):
            raise DataError(
                f"{path}, line {line}: more cells than the header has; quote cells that hold the separator"
            )
        if any(row) and [cell.casefold() for cell in row] != header:
            yield (
                line,
                {name: cell for name, cell in zip(header, row + [""] * len(header), strict=False) if name},
            )
