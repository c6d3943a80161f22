"""Unpack zip and tar archives: plain data files only, inside one folder, within the limits."""

import lzma
import posixpath
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from gaitsub import limits
from gaitsub.errors import DataError
from gaitsub.readers.labels import normalised
from gaitsub.readers.names import IMAGE_ENDINGS, PICKLE_ENDINGS, VIDEO_ENDINGS, is_clutter

ARCHIVE_ENDINGS = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
ARCHIVE_ENDING = re.compile(f"({'|'.join(map(re.escape, ARCHIVE_ENDINGS))})$", re.IGNORECASE)
WANTED = (*IMAGE_ENDINGS, *PICKLE_ENDINGS, *VIDEO_ENDINGS, *ARCHIVE_ENDINGS, ".mat", ".txt", ".csv")
DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    RuntimeError,
    UnicodeError,
)
ZIP_UTF8_FLAG = 0x800

# What Windows would take for a drive, a stream or a device, or would drop from the end of a name.
SPECIAL_ON_WINDOWS = re.compile(
    r'[\x00-\x1f<>:"|?*]|[. ]$|^(?=(?:con|prn|aux|nul|conin\$|conout\$|com[\d¹²³]|lpt[\d¹²³]) *(?:\.|$)).',
    re.IGNORECASE,
)
PRIVATE_USE = 0xF000  # such characters are kept in this block of Unicode, as Cygwin keeps them
FROM_PRIVATE_USE = {PRIVATE_USE + code: code for code in range(128)}


class Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None] | None  # None for a folder


def archive_stem(name: str) -> str:
    return ARCHIVE_ENDING.sub("", name)


def plain_name(name: str) -> str:
    """A name for one level of a member's path that is an ordinary file name on every platform."""
    return SPECIAL_ON_WINDOWS.sub(lambda special: chr(PRIVATE_USE + ord(special[0])), name)


def member_name(name: str) -> str:
    """The inverse of `plain_name`."""
    return name if name.isascii() else name.translate(FROM_PRIVATE_USE)


class Unpacker:
    """Holds one budget for a source, so that nested archives cannot multiply it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.packed_bytes = 0
        self.unpacked_bytes = 0
        self.files = 0

    def unpack(self, archive: Path, shown: str, depth: int) -> Path:
        """The folder that now holds the members. `depth` counts the archives around this one."""
        limits.enforce(shown, depth + 1, limits.ARCHIVE_DEPTH, "levels of archives")
        if not depth:
            self.packed_bytes += archive.stat().st_size
        target = self.folder / str(self.files)
        self.files += 1
        target.mkdir(parents=True)
        members = _zip_members if archive.name.lower().endswith(".zip") else _tar_members
        spellings: dict[str, str] = {}
        try:
            with closing(members(archive)) as listed:
                for member in listed:
                    self._count(shown, member.size)
                    _write(member, target, shown, spellings)
        except DAMAGE as error:
            cause = str(error).partition("\n")[0].rstrip(":")
            raise DataError(f"{shown}: the archive is damaged, truncated or encrypted ({cause})") from None
        except OSError as error:
            raise DataError(f"{shown}: cannot be unpacked: {error.strerror or error}") from None
        return target

    def _count(self, shown: str, size: int) -> None:
        self.unpacked_bytes += size
        self.files += 1
        by_ratio = max(limits.ARCHIVE_FREE_BYTES, limits.ARCHIVE_RATIO * self.packed_bytes)
        allowed = min(limits.ARCHIVE_BYTES, by_ratio)
        limits.enforce(shown, self.unpacked_bytes, allowed, "bytes of archive expansion")
        limits.enforce(shown, size, limits.ARCHIVE_MEMBER_BYTES, "bytes in one member")
        limits.enforce(shown, self.files, limits.ARCHIVE_FILES, "archive members")


def _zip_members(archive: Path) -> Generator[Member, None, None]:
    with zipfile.ZipFile(archive) as packed:
        for entry in packed.infolist():
            name = entry.filename
            if not entry.flag_bits & ZIP_UTF8_FLAG:  # macOS writes UTF-8 without saying so
                with suppress(UnicodeError):
                    name = name.encode("cp437").decode()
            is_folder = name.endswith(("/", "\\"))
            yield Member(name, entry.file_size, None if is_folder else partial(packed.open, entry))


def _tar_members(archive: Path) -> Generator[Member, None, None]:
    files: dict[str, tarfile.TarInfo] = {}
    with tarfile.open(archive) as tar:
        for entry in tar:
            if entry.isdir():
                yield Member(entry.name, 0, None)
            elif entry.isfile() or entry.islnk():  # identical frames may be stored once, and linked
                stored = files.get(posixpath.normpath(entry.linkname)) if entry.islnk() else entry
                if stored is None:
                    raise tarfile.TarError(f"{entry.name} links to {entry.linkname}, which it does not hold")
                files[posixpath.normpath(entry.name)] = stored
                yield Member(entry.name, stored.size, partial(tar.extractfile, stored))


def _write(member: Member, target: Path, shown: str, spellings: dict[str, str]) -> None:
    """`spellings` remembers the archive's folders, which some file systems would merge."""
    parts = PurePosixPath(member.name.replace("\\", "/").lstrip("/")).parts
    if ".." in parts:
        raise DataError(f"{shown}: the member {member.name} points outside the archive")
    if any(map(is_clutter, parts)):
        return
    folder = ""
    for part in parts[:-1] if member.open else parts:
        folder += normalised(part) + "/"
        first = spellings.setdefault(folder.casefold(), folder)
        if first != folder:
            raise DataError(f"{shown}: is the folder {folder} the same as {first}? Use one spelling")

    path = target.joinpath(*map(plain_name, parts))
    if not member.open:
        path.mkdir(parents=True, exist_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    content = member.open() if member.name.lower().endswith(WANTED) else None
    if content:
        with content, path.open("wb") as file:
            shutil.copyfileobj(content, file)
