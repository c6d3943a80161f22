"""Outputs other than artifacts. Each is known by its own structure, and replaces only its own kind."""

import codecs
import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gaitsub.store.atomic import SIGNATURE, check_output, replacing

OutputKind = Literal[
    "results", "comparison", "config", "page", "picture", "scores", "submission", "export", "annotation"
]

CONFIG_HEADING = f"# Config {SIGNATURE}"
PAGE_GENERATOR = f'<meta name="generator" content="{SIGNATURE}">'
ANNOTATION_COMMENT = f"Outlines and names {SIGNATURE}"
SCORES_HEADING = "probe_set,probe,subject,status,true_rank,"

HEAD_BYTES = 4096
PDF_TAIL_BYTES = 1 << 18  # a PDF names its creator just before the table of objects that ends it


def check_text_output(path: Path, kind: OutputKind, inputs: Iterable[Path] = ()) -> None:
    """Refuse a path that holds an input, or anything but an earlier output of this kind."""
    known = _KINDS[kind]
    check_output(path, inputs, known.recognises, known.description)


def write_output(path: Path, kind: OutputKind, content: str | bytes, inputs: Iterable[Path] = ()) -> None:
    """Check the path and write atomically. Text is written as UTF-8, with its line ends as they are."""
    check_text_output(path, kind, inputs)
    if isinstance(content, str):
        content = content.encode("utf-8", "backslashreplace")  # a file's name need not be valid Unicode
    with replacing(path) as partial:
        partial.write_bytes(content)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES).removeprefix(codecs.BOM_UTF8)


def _tail(path: Path, count: int) -> bytes:
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - count))
        return file.read()


def _record(path: Path) -> dict[str, Any]:
    """The JSON object in a file. It is empty unless gaitsub wrote it."""
    head = _head(path)
    if not head.lstrip().startswith(b"{"):
        return {}
    try:
        record = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return {}
    return record if record.get("generator") == SIGNATURE else {}


def _compares_methods(record: dict[str, Any]) -> bool:
    return "methods" in record and "best" in record


def _is_results(path: Path) -> bool:
    record = _record(path)
    return bool(record) and not _compares_methods(record)


def _is_comparison(path: Path) -> bool:
    return _compares_methods(_record(path))


def _is_config(path: Path) -> bool:
    return _head(path).startswith(CONFIG_HEADING.encode())


def _is_page(path: Path) -> bool:
    head = _head(path)
    return head.lower().startswith(b"<!doctype html") and PAGE_GENERATOR.encode() in head


def _is_picture(path: Path) -> bool:
    """A PNG, SVG or PDF file whose metadata names gaitsub as its maker."""
    head = _head(path)
    if head.startswith(b"\x89PNG"):
        return f"tEXtSoftware\0{SIGNATURE}".encode() in head
    if head.startswith(b"<?xml"):
        return f"<dc:title>{SIGNATURE}</dc:title>".encode() in head
    if head.startswith(b"%PDF"):
        return f"/Creator ({SIGNATURE})".encode() in _tail(path, PDF_TAIL_BYTES)
    return False


def _is_scores(path: Path) -> bool:
    return _head(path).startswith(SCORES_HEADING.encode())


def _is_submission(path: Path) -> bool:
    """The organisers fix the form, which leaves no room for a mark. So the columns alone tell it."""
    heading, _, _ = _head(path).partition(b"\n")
    _, *columns = heading.split(b",")
    return bool(columns) and columns == [b"rank%d" % rank for rank in range(1, len(columns) + 1)]


def _is_export(path: Path) -> bool:
    """An archive that ends with gaitsub's comment."""
    return _head(path).startswith(b"PK") and _tail(path, HEAD_BYTES).endswith(SIGNATURE.encode())


def _is_annotation(path: Path) -> bool:
    """An MP4 file whose index, at its end, ends with gaitsub's comment."""
    return _head(path)[4:8] == b"ftyp" and ANNOTATION_COMMENT.encode() in _tail(path, HEAD_BYTES)


class _Kind(NamedTuple):
    description: str
    recognises: Callable[[Path], bool]


_KINDS: dict[OutputKind, _Kind] = {
    "results": _Kind("a results file", _is_results),
    "comparison": _Kind("a comparison", _is_comparison),
    "config": _Kind("a config", _is_config),
    "page": _Kind("a report page", _is_page),
    "picture": _Kind("a picture", _is_picture),
    "scores": _Kind("a table of scores", _is_scores),
    "submission": _Kind("a submission", _is_submission),
    "export": _Kind("an export", _is_export),
    "annotation": _Kind("an annotated video", _is_annotation),
}
