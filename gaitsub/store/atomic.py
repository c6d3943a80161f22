"""Outputs appear whole or not at all, and are never readable by more people than what they replace."""

import errno
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from gaitsub.errors import DataError, WriteError
from gaitsub.runtime.files import delete_file, replace_file
from gaitsub.runtime.permissions import copy_permissions, create_private_file, create_private_folder
from gaitsub.runtime.signals import uninterrupted

SIGNATURE = "written by gaitsub"
ABANDONED_AFTER = 7 * 24 * 3600  # seconds; a younger scratch file may belong to a job on another machine

_unfinished: set[Path] = set()
_destinations: dict[Path, Path] = {}  # for each staging folder, the folder that its files are meant for
_temporary_beside: ContextVar[Path | None] = ContextVar("temporary_beside", default=None)


# Checks, made before the work starts.


def check_output(path: Path, inputs: Iterable[Path], replaceable: Callable[[Path], bool], what: str) -> None:
    """Refuse a path that cannot be a file, is an input, or holds something that is not `replaceable`."""
    _check_reachable(path)
    if not path.exists():
        return
    if any(each.exists() and path.samefile(each) for each in inputs):
        raise DataError(f"{path}: the output is also an input; choose another name")
    if path.is_file() and (path.stat().st_size == 0 or replaceable(path)):
        return
    raise DataError(f"{path}: exists and is not {what} written by gaitsub; move it or choose another name")


def check_folder(folder: Path) -> None:
    """Refuse a path that is not a folder and cannot become one."""
    _check_reachable(folder)
    if folder.exists() and not folder.is_dir():
        raise DataError(f"{folder}: exists and is not a folder; move it or choose another name")


def _check_reachable(path: Path) -> None:
    try:
        path.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise WriteError(
                f"{path}: is a loop of symbolic links; remove it or choose another name"
            ) from None
        above = _nearest_existing_parent(path)
        if not above.is_dir():
            raise WriteError(f"{path}: {above} is a file, not a folder; choose another name") from None


def _followed(path: Path) -> Path:
    """Outputs are written through symbolic links."""
    return Path(os.path.realpath(path))


def _nearest_existing_parent(path: Path) -> Path:
    target = _followed(path)
    return next((parent for parent in target.parents if os.path.exists(parent)), target.parent)


# Scratch files and folders.


def discard_unfinished() -> None:
    """For a signal handler, which cannot wait for the stack to unwind."""
    for path in list(_unfinished):
        _remove(path)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def _remove_abandoned(folder: Path) -> None:
    """What a process left behind when it was killed outright."""
    for old in folder.glob(".gaitsub-*.partial"):
        with suppress(OSError):
            if time.time() - old.lstat().st_mtime > ABANDONED_AFTER:
                _remove(old)


@contextmanager
def _hidden_name(folder: Path) -> Iterator[Path]:
    """An unused name in `folder`. Whatever is left under it is removed afterwards."""
    path = folder / f".gaitsub-{os.urandom(8).hex()}.partial"
    _unfinished.add(path)
    try:
        yield path
    finally:
        _remove(path)
        _unfinished.discard(path)


@contextmanager
def _created_beside(output: Path, create: Callable[[Path], None]) -> Iterator[Path]:
    """A hidden file or folder on the output's file system, so that it can be renamed into place."""
    _check_reachable(output)
    folder = _nearest_existing_parent(output)
    _remove_abandoned(folder)
    with _hidden_name(folder) as path:
        with _writing_to(output):
            create(path)
        yield path


@contextmanager
def scratch(beside: Path) -> Iterator[Path]:
    """An unused name, in a private folder beside an output. Whatever is left there is removed afterwards."""
    with _created_beside(beside, create_private_folder) as folder:
        yield folder / "scratch"


@contextmanager
def temporary_files_beside(output: Path) -> Iterator[None]:
    """Keep temporary data on the output's disk: the system's place for it is often small, or in memory."""
    _check_reachable(output)
    token = _temporary_beside.set(output.absolute())
    try:
        yield
    finally:
        _temporary_beside.reset(token)


def temporary_place() -> Path | None:
    """The `dir` to give to `tempfile`. None stands for the system's place."""
    output = _temporary_beside.get()
    if output is None:
        return None
    if output.is_dir():  # it may be a mounted disk, or the only place where the user may write
        return output
    return _nearest_existing_parent(output)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """An empty private folder, which is removed afterwards, and when a signal stops the command."""
    import tempfile

    place = temporary_place() or Path(tempfile.gettempdir())
    _remove_abandoned(place)
    with _hidden_name(place) as folder:
        with _writing_to(place):
            create_private_folder(folder)
        yield folder


# Moving finished files into place.


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An empty private file, which becomes `path` once it is complete and on disk."""
    with _created_beside(path, create_private_file) as partial:
        try:
            yield partial
        except OSError as error:
            if error.filename not in (None, str(partial)):  # about an input
                raise
            raise _cannot_write(path, error) from None
        _prepare(partial, path)
        _rename(partial, path)


@contextmanager
def publishing(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    """A private folder in which to write the files `names`, which then move into `folder` together.

    The last name marks the folder as finished, so its old self goes first and it arrives last.
    Nothing in `folder` changes if the block fails.
    """
    check_folder(folder)
    with _created_beside(folder / names[-1], create_private_folder) as staging:
        _destinations[staging] = folder
        try:
            yield staging
        finally:
            del _destinations[staging]
        for name in names:
            _prepare(staging / name, folder / name)
        marker = folder / names[-1]
        with uninterrupted():
            if len(names) > 1:
                with _writing_to(marker):
                    delete_file(_followed(marker))
            for name in names:
                _rename(staging / name, folder / name)


def _prepare(finished: Path, path: Path) -> None:
    """Flush a file, and give it the permissions of the one at `path`, or those of any new file there."""
    target = _followed(path)
    with _writing_to(path):
        with finished.open("r+b") as file:
            os.fsync(file.fileno())
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists():
            copy_permissions(target, finished)
            return
        with _hidden_name(target.parent) as new_file:
            new_file.touch()  # shows what the umask and the folder's default ACL give
            copy_permissions(new_file, finished)


def _rename(finished: Path, path: Path) -> None:
    with _writing_to(path):
        replace_file(finished, _followed(path))


@contextmanager
def _writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _cannot_write(path, error) from None


def _cannot_write(path: Path, error: OSError) -> WriteError:
    """The message names the user's path, and never a staging folder."""
    for staging, folder in list(_destinations.items()):
        if path.is_relative_to(staging):
            path = folder / path.relative_to(staging)
    return WriteError(f"{path}: cannot be written: {error.strerror or error}")
