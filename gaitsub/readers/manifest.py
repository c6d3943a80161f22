"""A CSV file that lists walks: `path`, `subject`, and optionally `set`, `background` and covariates."""

import csv
import io
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from gaitsub.errors import DataError
from gaitsub.readers.averages import form_of
from gaitsub.readers.labels import Spellings, normalised
from gaitsub.readers.layouts import labelled_protocol
from gaitsub.readers.names import names_a_view
from gaitsub.readers.source import SYNTHETIC_MARKER, Source, Walk
from gaitsub.settings import read_text

REQUIRED = ("path", "subject")
DELIMITERS = ",;\t"
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")  # all but white space
SPOILT_BY_SPREADSHEET = re.compile(r"\d([.,]\d+)?E\+\d\d|#N/A|#[A-Z/0]+[!?]")  # rounded numbers, and errors

Rows = list[tuple[int, list[str]]]  # each row's line number and cells


def read_manifest(path: Path) -> Source:
    walks = []
    spellings = Spellings()
    firsts: dict[str, Walk] = {}  # one name for each place, however its rows spell it
    lines: dict[tuple[str, ...], int] = {}
    records = list(_records(path))
    has_empty_scenes = any(names_a_view(cells.get("background", "")) for _, cells in records)
    for line, cells in records:
        where = f"{path}, line {line}"
        for column in REQUIRED:
            if not cells[column]:
                raise DataError(f"{where}: the {column} is empty")
        if SPOILT_BY_SPREADSHEET.fullmatch(cells["subject"]):
            raise DataError(
                f"{where}: a spreadsheet has turned the subject into {cells['subject']}, which several "
                "people may share; format that column as text and fill it in again"
            )
        spelling = cells.pop("path").replace("\\", "/")
        empty_spelling = cells.pop("background").replace("\\", "/") if has_empty_scenes else ""
        if "\0" in spelling + empty_spelling:
            raise DataError(f"{where}: the path holds a NUL character")
        for column, label in cells.items():
            if CONTROL_CHARACTER.search(label):
                raise DataError(f"{where}: the {column} {label!r} holds a control character; remove it")
        background = path.parent / empty_spelling if empty_spelling else None
        walk = Walk.found(posixpath.normpath(spelling), cells, path.parent / spelling, background)
        if question := spellings.clash(walk.labels):
            raise DataError(f"{where}: {question}")

        first = firsts.setdefault(os.path.realpath(path.parent / spelling), walk)
        walk.path = first.path
        if first.labels["subject"] != walk.labels["subject"]:
            raise DataError(f"{where}: {walk.path} is listed under two subjects")
        first_line = lines.setdefault((walk.path, *walk.labels.values()), line)
        if first_line != line:
            raise DataError(f"{where}: repeats line {first_line}; remove one")
        walks.append(walk)
    if not walks:
        raise DataError(f"{path}: the manifest lists no walks")

    form = form_of([walk.content for walk in firsts.values()])
    synthetic = path.with_name(SYNTHETIC_MARKER).exists()
    return Source("manifest", form, walks, labelled_protocol(walks), synthetic=synthetic)


def _records(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Rows under the header, which is the first row that names both required columns."""
    text = read_text(path)
    for delimiter in DELIMITERS:
        rows = _rows(path, text, delimiter)
        for place, (_, row) in enumerate(rows):
            header = _as_header(row)
            if set(REQUIRED) <= set(header):
                return _under_header(path, header, rows[place + 1 :])
    raise DataError(
        f"{path}: no header row with the columns path and subject, split by commas, semicolons or tabs"
    )


def _rows(path: Path, text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        return [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise DataError(f"{path}, line {reader.line_num}: {error}") from None


def _as_header(row: list[str]) -> list[str]:
    return [normalised(cell.removeprefix("\ufeff")).casefold() for cell in row]


def _under_header(path: Path, header: list[str], rows: Rows) -> Iterator[tuple[int, dict[str, str]]]:
    for name in header:
        if name and header.count(name) > 1:
            raise DataError(f"{path}: two columns are called {name}")
    for line, row in rows:
        if any(row[len(header) :]):
            raise DataError(
                f"{path}, line {line}: more cells than the header has; quote cells that hold the separator"
            )
        if any("\n" in cell for name, cell in zip(header, row, strict=False) if name in (*REQUIRED, "set")):
            raise DataError(f"{path}, line {line}: a cell runs over several lines; close its quotation mark")
        if not any(row) or _as_header(row) == header:  # files that were joined repeat the header
            continue
        cells = row + [""] * (len(header) - len(row))
        yield line, {name: cell for name, cell in zip(header, cells, strict=False) if name}
