"""Write an MP4 video (H.264), a frame at a time."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from gaitsub.runtime.threads import thread_count
from gaitsub.store.atomic import replacing

TICK = Fraction(1, 90_000)  # of a second, which divides every usual frame rate
QUALITY = 21  # x264's constant rate factor: lower is better, and 23 is its default


def write_video(
    path: Path, pictures: Iterable[np.ndarray], rate: float = 25, quality: int = QUALITY, comment: str = ""
) -> None:
    """From uint8 RGB pictures (height, width, 3), at a constant rate."""
    timed = ((number / rate, picture) for number, picture in enumerate(pictures))
    write_timed_video(path, timed, rate, quality, comment)


def write_timed_video(
    path: Path,
    timed: Iterable[tuple[float, np.ndarray]],
    rate: float,
    quality: int = QUALITY,
    comment: str = "",
) -> None:
    """Each picture comes with its time in seconds. The file appears whole or not at all."""
    with replacing(path) as partial, partial.open("wb") as file, av.open(file, "w", "mp4") as container:
        if comment:
            container.metadata["comment"] = comment
        options = {"crf": str(quality), "preset": "veryfast"}
        stream = container.add_stream("libx264", Fraction(rate).limit_denominator(1001), options)
        stream.time_base = stream.codec_context.time_base = TICK
        stream.codec_context.colorspace = Colorspace.ITU601
        stream.codec_context.color_range = ColorRange.MPEG
        stream.codec_context.thread_count = thread_count()
        converter = VideoReformatter()
        tick = -1
        for time, picture in timed:
            # Players expect colour at half the resolution, and so even sides.
            height, width = (side - side % 2 for side in picture.shape[:2])
            if tick < 0:
                stream.codec_context.height = height
                stream.codec_context.width = width
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture[:height, :width]), "rgb24")
            frame = converter.reformat(
                frame, format="yuv420p", dst_colorspace=Colorspace.ITU601, dst_color_range=ColorRange.MPEG
            )
            tick = max(tick + 1, round(time / TICK))
            frame.pts = tick
            frame.time_base = TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
