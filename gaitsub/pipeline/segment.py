"""Write the masks of a video's walkers."""

import logging
from collections import Counter
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from gaitsub.data.rows import PathName
from gaitsub.errors import DataError, concerning
from gaitsub.pipeline.filmed import Filmed, find_walkers
from gaitsub.pipeline.spool import Spool
from gaitsub.readers.names import empty_scene_beside
from gaitsub.readers.video import is_video
from gaitsub.runtime.threads import threads
from gaitsub.store.atomic import temporary_files_beside
from gaitsub.store.masks import check_masks_folder, pass_name, replacing_masks, write_mask

log = logging.getLogger(__name__)


def segment(
    video: PathName, output: PathName, *, background: PathName | None = None, jobs: int | None = None
) -> list[Path]:
    """Write a folder of masks for each pass of each walker, and return those folders.

    The masks have the size of the video, and are named by their frames' numbers, from 0.

    Args:
        video: A video, or a folder of photographs.
        output: A new folder, or one that holds only the masks of an earlier call, which are replaced.
        background: A picture or a clip of the same view with nobody in it.
    """
    path = Path(video)
    folder = Path(output)
    empty = Path(background) if background else None
    check_masks_folder(folder, filter(None, [path, empty]))
    with threads(jobs), temporary_files_beside(folder), closing(Spool()) as spool:
        filmed = film_into(spool, path, empty)
        if filmed.fault:
            raise DataError(f"{path}: {filmed.fault}")
        with replacing_masks(folder) as staging:
            names = _write_passes(staging, filmed, spool)
    if filmed.damage:
        log.warning("%s: %s", path, filmed.damage)
    log.info("%s: %s", path, account_of(filmed))
    return [folder / name for name in names]


def _write_passes(folder: Path, filmed: Filmed, spool: Spool) -> list[str]:
    """Returns the names of their folders."""
    names = []
    for walker in filmed.walkers:
        in_time = sorted(walker.stays, key=lambda stay: spool.kept[stay].first)
        for place, stay in enumerate(in_time, 1):
            name = pass_name(walker.number, place)
            (folder / name).mkdir()
            masks = spool.masks(stay)
            for number in masks.frames.tolist():
                mask = _enlarged(masks.mask(number), filmed.clip.size)
                write_mask(folder / name / f"{number:06d}.png", mask)
            names.append(name)
    return names


def film_into(spool: Spool, path: Path, background: Path | None) -> Filmed:
    """The walkers of a clip that the user named. Their masks go to the `spool`."""
    path.stat()
    if path.is_dir() and not is_video(path):
        raise DataError(f"{path}: not a video or a folder of photographs; give one video by its own path")
    with concerning(path):
        return find_walkers(path, background or empty_scene_beside(path), watch=spool.watch)


def account_of(filmed: Filmed) -> str:
    """What became of every frame."""
    causes = Counter(fault.partition(";")[0] for fault in filmed.faults if fault)
    account = f"{len(filmed.faults) - causes.total()} of {len(filmed.faults)} frames show a walker"
    left_out = "; ".join(f"{cause} ({count})" for cause, count in causes.most_common())
    return f"{account}. Left out: {left_out}" if causes else account


def _enlarged(mask: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(mask * np.uint8(255), size[::-1], interpolation=cv2.INTER_LINEAR) > 127
