"""A digest of the code behind an outside method, so that a comparison can tell when it has changed."""

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import resolve_name
from itertools import accumulate
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from gaitsub.digests import sha256


def text_digest(parts: Iterable[bytes]) -> str:
    """Line endings do not count, so a file has one digest on every platform."""
    digest = sha256()
    for part in parts:
        digest.update(part.replace(b"\r\n", b"\n") + b"\0")
    return digest.hexdigest()


def class_digest(cls: type) -> str:
    """Of the file that defines a class or, if it has none, as in a notebook, of its compiled code."""
    module = sys.modules.get(cls.__module__)
    source = Path(getattr(module, "__file__", None) or "")
    if source.is_file():
        return files_digest(own_sources(source, getattr(module, "__package__", None) or ""))
    return text_digest(_fingerprint(cls, cls.__module__, set()))


def files_digest(sources: dict[str, Path]) -> str:
    return text_digest(path.read_bytes() for path in sources.values())


def own_sources(file: Path, package: str = "") -> dict[str, Path]:
    """The file, under the name "", then the user's own modules that it imports, directly or not.

    They are those in the same folder as the file or its package. Among installed packages, only the
    file's own counts.
    """
    file = file.resolve()
    root = file.parents[package.count(".") + 1 if package else 0]
    is_installed = root.name in ("site-packages", "dist-packages")
    found: dict[str, Path] = {}
    waiting = [(file, package)]
    while waiting:
        for name in _imported_names(*waiting.pop()):
            top, *below = name.split(".")
            if name in found or top == "gaitsub" or (is_installed and top != package.partition(".")[0]):
                continue
            place = root.joinpath(top, *below)
            as_package = (place / "__init__.py", name)
            as_module = (place.with_suffix(".py"), name.rpartition(".")[0])
            for path, parent in (as_package, as_module):
                if path.is_file() and path != file and name not in found:
                    found[name] = path
                    waiting.append((path, parent))
    return {"": file} | dict(sorted(found.items()))


def _imported_names(file: Path, package: str) -> Iterator[str]:
    """Whatever may be a module in the imports of a file, even in those within functions."""
    try:
        nodes = ast.walk(ast.parse(file.read_bytes()))
    except (SyntaxError, ValueError):  # it is reported if it is ever run
        return
    for node in nodes:
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                source = resolve_name("." * node.level + (node.module or ""), package)
                names = [f"{source}.{alias.name}" for alias in node.names]
        for name in names:
            yield from accumulate(name.split("."), "{}.{}".format)


def _fingerprint(value: Any, module: str, seen: set[int]) -> Iterator[bytes]:
    """The instructions and constants of `value`, and of whatever it uses from the same module."""
    if value is None or isinstance(value, bool | int | float | str | bytes):
        yield repr(value).encode()
    elif isinstance(value, np.ndarray):
        yield value.tobytes()
    elif id(value) not in seen:
        seen.add(id(value))
        for part in _parts(value, module):
            yield from _fingerprint(part, module, seen)


def _parts(value: Any, module: str) -> Iterable[Any]:
    if isinstance(value, tuple | list):
        return value
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_consts
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, FunctionType) and value.__module__ == module:
        used = [value.__globals__.get(name) for name in _global_names(value.__code__)]
        return [value.__code__, value.__defaults__, *used]
    if isinstance(value, type) and value.__module__ == module:
        return [item for name, item in vars(value).items() if name != "__firstlineno__"]
    return ()


def _global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)
