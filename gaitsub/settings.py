"""Read the files that users write: plain text, and TOML into a typed structure."""

import re
import tomllib
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import msgspec

from gaitsub.errors import DataError

T = TypeVar("T")

SHOWN_CHARACTERS = 80


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise DataError(f"{path}: not UTF-8 text; save it as UTF-8") from None


def read_toml(path: Path, kind: type[T]) -> T:
    """An unknown key is an error that names it."""
    text = read_text(path)
    try:
        return msgspec.convert(tomllib.loads(text), kind)
    except tomllib.TOMLDecodeError as error:
        raise DataError(f"{path}: {error}{_faulty_line(text, str(error))}") from None
    except msgspec.ValidationError as error:
        raise DataError(f"{path}: {error}{_choices(kind, str(error))}") from None


def _faulty_line(text: str, message: str) -> str:
    """Quoted in ASCII, which shows up the no-break spaces and curly quotes of pasted text."""
    place = re.search(r"at line (\d+)", message)
    if not place:
        return ""
    line = text.split("\n")[int(place[1]) - 1]
    return f": {line[:SHOWN_CHARACTERS]!a}"


def _choices(kind: type, message: str) -> str:
    """The words that a key may hold, if the message is about a wrong one."""
    place = re.search(r"Invalid enum value .* at `\$\.([\w.]+)`", message)
    if not place:
        return ""
    hint: Any = kind
    for key in place[1].split("."):
        hint = get_type_hints(hint)[key]
    if get_origin(hint) is not Literal:  # Literal[...] | None
        hint, *_ = get_args(hint)
    return f"; choose from: {', '.join(get_args(hint))}"
