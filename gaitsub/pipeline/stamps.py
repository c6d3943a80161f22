"""Stamps for make: small files that change exactly when the inputs of a step do."""

import os
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gaitsub import __version__
from gaitsub.digests import sha256
from gaitsub.errors import DataError
from gaitsub.methods import METHODS, make_method
from gaitsub.readers.names import MANIFEST_ENDINGS, MANIFEST_NAME, is_clutter
from gaitsub.settings import read_text
from gaitsub.store.atomic import replacing

OUTPUT_OPTION = "--scores"  # the one option of a step that names a file to be written


def update_stamp(path: Path, options: Sequence[str], source: Path | None, method: str | None) -> None:
    """Leave the stamp untouched if it still describes the options, their files, the walks and the method."""
    lines = [f"gaitsub {__version__}", f"options: {list(options)}"]
    for file in _files_named_by(options):
        lines.append(f"{file}: {sha256(file.read_bytes()).hexdigest()}")
    if source is not None:
        lines.append(f"{source}: {_source_digest(source, outputs=path.parent)}")
    if method is not None:
        lines.append(f"{method}: {_code_digest(method)}")

    content = "".join(f"{line}\n" for line in lines).encode("utf-8", "backslashreplace")
    if not path.is_file() or path.read_bytes() != content:
        with replacing(path) as partial:
            partial.write_bytes(content)


def _files_named_by(options: Sequence[str]) -> Iterator[Path]:
    """Configs and protocols, and the files that those name in turn."""
    words = [word for option in options for word in option.split("=", 1)]
    for previous, word in zip(["", *words], words, strict=False):
        if previous == OUTPUT_OPTION or not os.path.isfile(word):
            continue
        file = Path(word)
        yield file
        for text in _texts_in_toml(file):
            if os.path.isfile(file.parent / text):
                yield file.parent / text


def _texts_in_toml(path: Path) -> Iterator[str]:
    """Nothing for a file of another format, or a faulty one, which the step itself will report."""
    with suppress(DataError, tomllib.TOMLDecodeError):
        yield from _texts(tomllib.loads(read_text(path)))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts(list(value.values()))
    elif isinstance(value, list):
        for each in value:
            yield from _texts(each)


def _code_digest(method: str) -> str | None:
    """None for a built-in method, which is found without loading NumPy."""
    if method in METHODS:
        return None
    return make_method(method).code_digest


def _source_digest(source: Path, outputs: Path) -> str:
    """Of the name, size and time of every file in the source, and of those that its manifests list."""
    source.stat()
    visited = {os.path.realpath(outputs)} - {os.path.realpath(source)}
    digest = sha256()
    for file in _source_files(source, visited):
        try:
            status = os.stat(file)
            state = f"{status.st_size} {status.st_mtime_ns}"
        except OSError:
            state = "missing"
        digest.update(os.fsencode(f"{file}\0{state}\0"))
    return digest.hexdigest()


def _source_files(source: Path, visited: set[str]) -> Iterator[str]:
    manifests = [source] if source.is_file() and source.name.lower().endswith(MANIFEST_ENDINGS) else []
    for file in _files_under(str(source), visited):
        yield file
        if os.path.basename(file).lower() == MANIFEST_NAME and source.is_dir():
            manifests.append(Path(file))
    for manifest in manifests:
        for place in _places_listed_in(manifest):
            yield from _files_under(str(place), visited)


def _files_under(place: str, visited: set[str]) -> Iterator[str]:
    """Links are followed, each folder is listed once, and hidden files are ignored, as the readers do."""
    if not os.path.isdir(place):
        yield place
        return
    real = os.path.realpath(place)
    if real in visited:
        return
    visited.add(real)
    for name in sorted(os.listdir(place)):
        if not is_clutter(name):
            yield from _files_under(os.path.join(place, name), visited)


def _places_listed_in(manifest: Path) -> list[Path]:
    from gaitsub.readers.manifest import read_manifest

    try:
        walks = read_manifest(manifest).walks
    except DataError:  # `preprocess` will report it, if it is the manifest that it reads
        return []
    places = (place for walk in walks for place in (walk.content, walk.background))
    return [place for place in places if isinstance(place, Path)]
