"""Write a clip again, with each walker's outline and name."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from gaitsub.errors import UsageError
from gaitsub.pipeline.filmed import Filmed
from gaitsub.pipeline.spool import Spool
from gaitsub.readers.video import open_clip
from gaitsub.report.outlines import Outlined, draw_outlines
from gaitsub.runtime.progress import progress
from gaitsub.store.atomic import temporary_files_beside
from gaitsub.store.outputs import ANNOTATION_COMMENT, check_text_output
from gaitsub.store.video import write_timed_video
from gaitsub.video.colours import to_picture
from gaitsub.video.frames import Clip

log = logging.getLogger(__name__)

MOST_SIDE = 1200  # so 4K is written at half its size


class Annotation:
    """Give `watch` to `find_walkers`, call `write` once the walkers are named, and then `close`."""

    def __init__(self, output: Path, inputs: Iterable[Path] = ()) -> None:
        if output.suffix.lower() != ".mp4":
            raise UsageError(f"{output}: the annotated video must end in .mp4")
        self.output = output
        self._inputs = list(inputs)
        check_text_output(output, "annotation", self._inputs)
        with temporary_files_beside(output):
            self._spool = Spool()
        self.watch = self._spool.watch
        self.close = self._spool.close

    def write(self, filmed: Filmed, names: Mapping[int, str]) -> None:
        """`names` are by the walkers' numbers."""
        check_text_output(self.output, "annotation", [*self._inputs, filmed.path])
        clip = open_clip(filmed.path, MOST_SIDE)
        pictures = progress(self._pictures(clip, filmed, names), len(filmed.faults), "frames")
        write_timed_video(self.output, pictures, clip.rate, comment=ANNOTATION_COMMENT)
        log.info("wrote %s", self.output)

    def _pictures(
        self, clip: Clip, filmed: Filmed, names: Mapping[int, str]
    ) -> Iterator[tuple[float, np.ndarray]]:
        # Numbers tell two unknown people apart, and match those of the printed answers.
        numbered = len(filmed.walkers) > 1
        labels = {number: f"{number}: {name}" if numbered else name for number, name in names.items()}
        for frame, masks in self._spool.beside(clip.frames(), filmed.walkers):
            picture = to_picture(frame.pixels, clip.luma)
            draw_outlines(picture, [Outlined(mask, number, labels.get(number, "")) for number, mask in masks])
            yield frame.time, picture
