"""Decode a video file with PyAV, a frame at a time, and account for what is damaged."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple, cast

import av
from av.container import InputContainer
from av.stream import Disposition

from gaitsub import limits
from gaitsub.errors import DataError, RefusalError
from gaitsub.runtime.threads import thread_count

# FFmpeg goes by a file's content, so a playlist that is called walk.mp4 would open whatever it lists. It is
# given a Python file, these containers alone, and no protocol with which to open anything else.
CLOSED_DOORS = {"format_whitelist": "mov,avi,matroska", "protocol_whitelist": "none"}
MP4_SIGNATURE = b"ftyp"  # after the first four bytes
USUAL_RATE = 25.0
MOST_THREADS = 8  # each holds frames of its own
MISSING_SECONDS = 0.5  # a header's length may be this far out in a whole file
COPY_AGAIN = "copy it again from the camera"


class Decoded(NamedTuple):
    number: int
    time: float
    frame: av.VideoFrame


@contextmanager
def opened(path: Path) -> Iterator[av.VideoStream]:
    """The file's main video stream, once its header is known to be within the limits."""
    with path.open("rb") as file:
        start = file.read(8)
        if not start:
            raise DataError(f"the file is empty; {COPY_AGAIN}")
        file.seek(0)
        try:
            container = av.open(
                file,
                "r",
                container_options=CLOSED_DOORS,
                options=_decoder_options(),
            )
        except (av.FFmpegError, OSError):
            if start[4:] == MP4_SIGNATURE:
                raise DataError(
                    f"the video is truncated or damaged, and has lost its index; {COPY_AGAIN}"
                ) from None
            raise DataError("not an MP4, MOV, AVI, MKV or WebM video; convert it to one of them") from None
        with container:
            streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
            if not streams:
                raise DataError("the file holds no video, only sound or data; give the camera's own file")
            if not (known := [stream for stream in streams if stream.codec_context]):
                raise DataError("the video's codec is unknown; convert it to H.264")
            stream = max(known, key=lambda each: each.codec_context.width * each.codec_context.height)
            check_size(path, stream.codec_context.height, stream.codec_context.width)
            check_length(path, stream.frames, stated_seconds(stream) or 0)
            yield stream


def check_size(path: Path, height: int, width: int) -> None:
    if height * width > limits.VIDEO_PIXELS:
        raise RefusalError(
            f"{path}: frames of {width}x{height} are past the limit of {limits.VIDEO_PIXELS:,} pixels; "
            "export the video at 4K or less"
        )


def check_length(path: Path, frames: int, seconds: float) -> None:
    if frames > limits.VIDEO_FRAMES or seconds > limits.VIDEO_HOURS * 3600:
        raise RefusalError(
            f"{path}: the video is past the limit of {limits.VIDEO_HOURS} hours or "
            f"{limits.VIDEO_FRAMES:,} frames; cut it into shorter clips"
        )


def frame_rate(stream: av.VideoStream) -> float:
    return float(stream.average_rate or stream.guessed_rate or USUAL_RATE)


def stated_seconds(stream: av.VideoStream) -> float | None:
    """The length by the header, which a truncated file still has."""
    container = stream.container
    if container.format.name == "avi" and stream.frames:  # FFmpeg shortens its duration to fit the file
        return stream.frames * float(stream.time_base or 0)
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    whole = getattr(container, "duration", None)
    if not whole:
        return None
    try:  # Matroska's own length is that of its longest stream, which may be the sound
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
        end = 3600 * hours + 60 * minutes + seconds
    except (KeyError, ValueError):
        end = whole / av.time_base
    return end - float((stream.start_time or 0) * (stream.time_base or 0))


def decode(path: Path, damage: list[str]) -> Generator[Decoded, None, None]:
    """The sound frames, with rising times from 0. At the end, `damage` says what was lost."""
    with opened(path) as stream:
        clock = _Clock(stream)
        number = -1
        lost = 0
        smeared = False  # frames are predicted from earlier ones, so damage lasts until the next key frame
        shown_until = 0.0
        for number, frame in enumerate(_frames_or_none(stream)):
            time = clock.time_of(frame)
            check_length(path, number, time)
            smeared = frame is None or (smeared and not frame.key_frame)
            if frame is None or smeared:
                lost += 1
                continue
            check_size(path, frame.height, frame.width)
            shown_until = time + max(clock.step, frame.duration * clock.tick)
            yield Decoded(number, time, frame)

        whole = stated_seconds(stream) or 0
        if whole - max(shown_until, clock.time) > MISSING_SECONDS:
            damage[:] = [f"the file is truncated: {shown_until:.1f} s of its {whole:.1f} s could be read"]
        elif lost:
            damage[:] = [f"the file is damaged: {lost} of its {number + 1} frames could not be decoded"]


class _Clock:
    """Seconds from the first frame. One whose own time is missing or goes back comes a usual step later."""

    def __init__(self, stream: av.VideoStream) -> None:
        self.step = 1 / frame_rate(stream)
        self.tick = float(stream.time_base or 0)
        self.time = -self.step
        self._origin: float | None = None
        self._by_decoding = stream.container.format.name == "avi"  # which has no times of presentation

    def time_of(self, frame: av.VideoFrame | None) -> float:
        stamp = None
        if frame is not None:
            stamp = frame.dts if self._by_decoding else frame.pts
        time = self.time + self.step
        if stamp is not None:
            if self._origin is None:
                self._origin = stamp * self.tick - time
            stated = stamp * self.tick - self._origin
            if stated > self.time:
                time = stated
        self.time = time
        return time


def _frames_or_none(stream: av.VideoStream) -> Iterator[av.VideoFrame | None]:
    """None stands for a frame that could not be decoded, or that the decoder patched up."""
    decoder = stream.codec_context
    decoder.options = {**_decoder_options()}
    # One more thread than cores, since one always waits for its frame to be taken.
    decoder.thread_count = min(thread_count() + 1, MOST_THREADS) if thread_count() > 1 else 1
    decoder.thread_type = "AUTO"
    for packet in chain(_packets(stream), [None]):  # None drains the decoder
        try:
            for frame in decoder.decode(packet):
                yield None if frame.is_corrupt or frame.decode_error_flags else frame
        except av.FFmpegError:
            yield None


def _packets(stream: av.VideoStream) -> Iterator[av.Packet]:
    """As far as the container can be read."""
    container = cast("InputContainer", stream.container)
    with suppress(av.FFmpegError):
        yield from (packet for packet in container.demux(stream) if packet.size)


def _decoder_options() -> dict[str, str]:
    """A frame that is far larger than its header says is refused before its memory is taken."""
    return {"max_pixels": str(limits.IMAGE_PIXELS)}
