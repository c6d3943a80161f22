"""Keep the masks of a clip's passes on disk until its walkers are known, so that memory stays level."""

import tempfile
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gaitsub.store.atomic import temporary_place
from gaitsub.video.frames import Frame
from gaitsub.video.tracks import Stay
from gaitsub.video.walkers import Walker


class Kept(NamedTuple):
    """Where one pass lies in the clip and in the file."""

    first: int
    last: int
    offset: int
    size: tuple[int, int]


class Masks(NamedTuple):
    """One pass: its frames' numbers (n,), and its runs as rows of place in those, row, start and stop."""

    frames: np.ndarray
    runs: np.ndarray
    size: tuple[int, int]

    def mask(self, number: int) -> np.ndarray:
        """Boolean, and empty if the pass lacks that frame of the clip."""
        mask = np.zeros(self.size, bool)
        for place in np.flatnonzero(self.frames == number):
            for _, row, start, stop in self.runs[self.runs[:, 0] == place].tolist():
                mask[row, start:stop] = True
        return mask


class Spool:
    """`watch` is for `find_walkers`. The file goes when it is closed, or however the process ends."""

    def __init__(self) -> None:
        self.kept: dict[int, Kept] = {}
        # Only Windows gives it a name, which marks it as gaitsub's own in a folder of masks.
        self._file = tempfile.TemporaryFile(  # noqa: SIM115
            prefix=".gaitsub-", suffix=".partial", dir=temporary_place()
        )

    def close(self) -> None:
        self._file.close()

    def watch(self, stay: Stay) -> None:
        offset = self._file.seek(0, 2)
        runs = stay.runs
        np.save(self._file, stay.frames)
        np.save(self._file, np.column_stack([runs.frame, runs.row, runs.start, runs.stop]).astype(np.int32))
        self.kept[stay.number] = Kept(int(stay.frames[0]), int(stay.frames[-1]), offset, stay.size)

    def masks(self, stay: int) -> Masks:
        self._file.seek(self.kept[stay].offset)
        frames = np.load(self._file)
        return Masks(frames, np.load(self._file), self.kept[stay].size)

    def beside(
        self, frames: Iterable[Frame], walkers: Iterable[Walker]
    ) -> Iterator[tuple[Frame, list[tuple[int, np.ndarray]]]]:
        """Each of the frames, which are in order, with the number and the mask of every walker in it."""
        owners = {stay: walker.number for walker in walkers for stay in walker.stays}
        waiting = sorted(owners, key=lambda stay: -self.kept[stay].first)
        present: dict[int, Masks] = {}
        for frame in frames:
            while waiting and self.kept[waiting[-1]].first <= frame.number:
                stay = waiting.pop()
                if self.kept[stay].last >= frame.number:
                    present[stay] = self.masks(stay)
            present = {stay: own for stay, own in present.items() if self.kept[stay].last >= frame.number}
            yield frame, [(owners[stay], own.mask(frame.number)) for stay, own in present.items()]
