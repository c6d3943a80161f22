"""A folder of masks from one video: numbered PNGs, in a folder for each pass of each walker."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from gaitsub.errors import DataError, WriteError
from gaitsub.runtime.signals import uninterrupted
from gaitsub.store.atomic import SIGNATURE, check_folder, scratch

PASS_NAME = re.compile(r"walker-\d+-pass-\d+")
MAKER = f"A mask {SIGNATURE}"
HEAD_BYTES = 128  # the maker is named just after the header
CLUTTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def pass_name(walker: int, number: int) -> str:
    return f"walker-{walker}-pass-{number}"


def write_mask(path: Path, mask: np.ndarray) -> None:
    """As 0 and 255, which every gait tool reads."""
    about = PngInfo()
    about.add_text("Software", MAKER)
    Image.fromarray(mask * np.uint8(255)).save(path, pnginfo=about, compress_level=1)


def check_masks_folder(folder: Path, inputs: Iterable[Path] = ()) -> None:
    """Earlier masks may be replaced, but nothing that the user put among them."""
    check_folder(folder)
    for each in inputs:
        if each.resolve().is_relative_to(folder.resolve()):
            raise DataError(f"{folder}: holds the input {each}; choose a new folder for the masks")
        if folder.resolve().is_relative_to(each.resolve()):
            raise DataError(f"{folder}: lies inside the input {each}; choose a folder outside it")
    for inner in _contents(folder):
        is_pass = PASS_NAME.fullmatch(inner.name) and inner.is_dir() and not inner.is_symlink()
        foreign = [path for path in _contents(inner) if not _is_mask(path)] if is_pass else [inner]
        if foreign:
            raise DataError(
                f"{foreign[0]}: exists and is not a mask written by gaitsub; move it or choose another folder"
            )


@contextmanager
def replacing_masks(folder: Path) -> Iterator[Path]:
    """An empty folder for the passes, which take the place of those in `folder` if the block succeeds."""
    with scratch(folder / "masks") as staging:
        new = staging / "new"
        old = staging / "old"
        try:
            new.mkdir(parents=True)
            old.mkdir()
            yield new
            check_masks_folder(folder)
            # The folder itself stays, with its permissions and whatever links to it.
            with uninterrupted():
                folder.mkdir(parents=True, exist_ok=True)
                for earlier in _contents(folder):
                    earlier.rename(old / earlier.name)
                for later in _contents(new):
                    later.rename(folder / later.name)
        except OSError as error:
            raise WriteError(f"{folder}: cannot be written: {error.strerror or error}") from None


def _contents(folder: Path) -> list[Path]:
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    return [path for path in paths if path.name not in CLUTTER and not path.match(".gaitsub-*.partial")]


def _is_mask(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return f"tEXtSoftware\0{MAKER}".encode() in file.read(HEAD_BYTES)
