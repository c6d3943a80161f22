"""Videos as cameras and users save them give the same upright frames, or a cause."""

import select
import socket
import wave
from fractions import Fraction
from itertools import product
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from gaitsub import limits
from gaitsub.errors import DataError, RefusalError
from gaitsub.readers.video import is_video, open_clip, read_empty_scene
from gaitsub.runtime.threads import threads
from gaitsub.store.video import write_timed_video
from gaitsub.video.colours import to_picture
from tests.tools import walk, write_walk
from tests.videos import PATCHES, chart, encode, patches_of

QUIET_X265 = {"x265-params": "log-level=none"}


@pytest.fixture(params=[1, 3])
def any_threads(request):
    with threads(request.param):
        yield


def first_picture(path, **options):
    clip = open_clip(path, **options)
    frame = next(clip.frames())
    assert frame.pixels.shape == (3, *clip.working_size)
    assert frame.pixels.dtype == np.uint8
    return to_picture(frame.pixels, clip.luma)


def noise(count):
    return np.random.default_rng(0).integers(256, size=(count, 48, 64, 3), dtype=np.uint8)


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "given"),
    [
        ("a.mp4", "libx264", "yuv420p", {}),
        ("a.MOV", "libx264", "yuv422p", {"full_range": True}),
        ("é %d 1.mkv", "libx264", "yuv444p", {"space": 1}),
        ("a.mp4", "libx265", "yuv420p10le", {"options": QUIET_X265, "space": 9}),
        ("a.avi", "mpeg4", "yuv420p", {}),
        ("a.avi", "libx264", "yuv420p", {}),
        ("a.avi", "mjpeg", "yuvj422p", {"full_range": True}),
        ("a.avi", "rawvideo", "bgr24", {"full_range": True}),
        ("a.webm", "libvpx-vp9", "yuv420p", {}),
        ("a.mkv", "ffv1", "yuv411p", {}),
        ("a.mov", "prores", "yuv422p10le", {}),
    ],
)
def test_every_form_gives_the_same_colours_and_times(tmp_path, name, codec, pixels, given):
    path = encode(tmp_path / f"made{Path(name).suffix}", [chart()] * 20, codec, pixels, **given)
    path = path.rename(tmp_path / name)
    assert is_video(path)
    assert np.abs(patches_of(first_picture(path)) - PATCHES).max() <= 5
    clip = open_clip(path)
    assert [frame.time for frame in clip.frames()] == pytest.approx(np.arange(20) / 25, abs=1e-3)
    assert (clip.size, clip.rate, clip.damage) == ((64, 96), 25, [])


def test_grey_has_no_colour(tmp_path):
    path = encode(tmp_path / "a.mkv", [chart()], "ffv1", "gray", full_range=True)
    planes = next(open_clip(path).frames()).pixels
    assert (planes[1:] == 128).all()
    assert patches_of(planes[0])[1].tolist() == [0, 128, 255]


@pytest.mark.parametrize(("quarters", "mirrored"), list(product(range(4), (False, True))))
def test_a_phone_s_turn_is_undone(tmp_path, quarters, mirrored):
    stored = np.rot90(chart()[:, ::-1] if mirrored else chart(), -quarters)
    path = encode(
        tmp_path / "a.mov", [stored], prepare=lambda s: s.set_display_rotation(90 * quarters, hflip=mirrored)
    )
    assert open_clip(path).size == (64, 96)
    assert np.abs(patches_of(first_picture(path)) - PATCHES).max() <= 5


def test_long_pixels_are_made_square(tmp_path):
    def stretch(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    path = encode(tmp_path / "a.mp4", [chart(64, 48)], prepare=stretch)
    assert first_picture(path).shape == (64, 96, 3)


@pytest.mark.parametrize("ending", ["mp4", "mkv"])
def test_a_variable_rate_keeps_its_times(tmp_path, ending):
    times = [0, 33, 66, 140, 150, 900, 940, 980]
    clip = open_clip(encode(tmp_path / f"a.{ending}", [chart()] * len(times), times=times))
    assert [round(1000 * frame.time) for frame in clip.frames()] == times
    assert not clip.damage


def test_written_times_are_read_back(tmp_path):
    times = [0, 0.03, 0.1, 0.7, 0.74]
    write_timed_video(tmp_path / "a.mp4", [(time, chart()[:63, :95]) for time in times], 30)
    assert [frame.time for frame in open_clip(tmp_path / "a.mp4").frames()] == pytest.approx(times)
    assert np.abs(patches_of(first_picture(tmp_path / "a.mp4"))[:2, :3] - PATCHES).max() <= 5


def test_interlacing_leaves_no_comb(tmp_path):
    combed = np.zeros((64, 96, 3), np.uint8)
    combed[::2, 10:30] = combed[1::2, 50:70] = 255
    path = encode(tmp_path / "a.mp4", [combed] * 3, options={"flags": "+ildct+ilme", "crf": "10"})
    picture = first_picture(path)
    assert picture[:, 12:28].min() > 240
    assert picture[:, 52:68].max() < 15


@pytest.mark.parametrize(
    ("size", "working"), [((120, 162), (120, 162)), ((482, 726), (241, 363)), ((2160, 3840), (270, 480))]
)
def test_only_large_frames_are_reduced(tmp_path, size, working):
    path = encode(tmp_path / "a.mp4", [chart(*size)], options={"preset": "ultrafast"})
    picture = first_picture(path, most_side=400)
    assert picture.shape[:2] == working
    assert np.abs(patches_of(picture)[:2, :3] - PATCHES).max() <= 5


@pytest.mark.parametrize(
    ("name", "codec", "container"),
    [("a.mp4", "libx264", {"movflags": "faststart"}), ("a.avi", "mpeg4", {}), ("a.mkv", "libx264", {})],
)
def test_a_truncated_file_gives_its_start_and_says_so(tmp_path, any_threads, name, codec, container):
    path = encode(tmp_path / name, noise(100), codec, container=container)
    whole = {frame.number: frame.pixels for frame in open_clip(path).frames()}
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    clip = open_clip(path)
    frames = list(clip.frames())
    assert 20 < len(frames) < 60
    assert all(np.array_equal(frame.pixels, whole[round(25 * frame.time)]) for frame in frames)
    assert "truncated" in clip.damage[0]
    assert "of its 4.0 s" in clip.damage[0]


def test_damage_in_the_middle_loses_only_the_frames_that_it_smears(tmp_path, any_threads):
    path = encode(tmp_path / "a.mp4", noise(100), options={"g": "10", "bf": "0"})
    whole = [frame.pixels for frame in open_clip(path).frames()]
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 3000] = bytes(3000)
    path.write_bytes(content)
    clip = open_clip(path)
    frames = list(clip.frames())
    assert 75 < len(frames) < 100
    assert all(np.array_equal(frame.pixels, whole[frame.number]) for frame in frames)
    assert f"{100 - len(frames)} of its 100 frames" in clip.damage[0]


def test_files_with_no_frames_are_refused_with_their_cause(tmp_path):
    whole = encode(tmp_path / "whole.mp4", noise(10)).read_bytes()
    with wave.open(str(tmp_path / "sound"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))
    cases = [
        (b"", "empty"),
        (b"some words", "not an MP4"),
        (whole[: len(whole) // 2], "truncated"),
        ((tmp_path / "sound").read_bytes(), "not an MP4"),
    ]
    for content, cause in cases:
        (tmp_path / "a.mp4").write_bytes(content)
        with pytest.raises(DataError, match=cause):
            open_clip(tmp_path / "a.mp4")


def test_a_camcorder_s_file_is_told_to_be_converted(tmp_path):
    path = encode(tmp_path / "a.m2ts", noise(5))
    assert is_video(path)
    with pytest.raises(DataError, match="convert it"):
        open_clip(path)


def test_sound_alone_is_no_video(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("aac", 8000)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 2048), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux(stream.encode(silence) + stream.encode(None))
    with pytest.raises(DataError, match="holds no video"):
        open_clip(tmp_path / "a.mp4")


@pytest.mark.parametrize(
    ("limit", "value"), [("VIDEO_PIXELS", 2000), ("VIDEO_FRAMES", 9), ("VIDEO_HOURS", 1e-5)]
)
def test_the_limits_are_checked_on_opening(tmp_path, monkeypatch, limit, value):
    path = encode(tmp_path / "a.mp4", noise(10))
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(RefusalError, match="past the limit"):
        open_clip(path)


def test_a_file_opens_no_other_file_and_no_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "other.mp4", noise(5))
    encode(tmp_path / "other.ts", noise(5))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/other.ts"
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        lists = [
            "ffconcat version 1.0\nfile other.mp4\n",
            playlist.format("other.ts"),
            playlist.format(address),
        ]
        for text, name in product(lists, ("a.mp4", "a.m3u8")):
            Path(name).write_text(text)
            with pytest.raises(DataError, match="not an MP4"):
                open_clip(Path(name))
        assert not select.select([listener], [], [], 0)[0]


def test_a_mov_file_s_reference_to_another_is_not_followed(tmp_path):
    whole = encode(tmp_path / "other.mov", noise(5)).read_bytes()
    # An alias record, which names the file beside this one as the place of the frames.
    alias = b"alis" + bytes(4 + 130) + b"\0\1\0\1" + bytes(16) + b"\0\2\0\x0a/other.mov\xff\xff\0\0"
    start = whole.rindex(b"moov") - 4
    index = bytearray(whole[start:])
    entry = index.index(b"dref") + 12
    index[entry : entry + 12] = (4 + len(alias)).to_bytes(4) + alias
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        size = slice(index.index(box) - 4, index.index(box))
        index[size] = (int.from_bytes(index[size]) + len(alias) - 8).to_bytes(4)
    frames_start = whole.index(b"mdat") + 4
    path = tmp_path / "a.mov"
    path.write_bytes(whole[:frames_start].ljust(start, b"\0") + index)

    with av.open(path.as_posix(), container_options={"enable_drefs": "1"}) as following:
        assert len(list(following.decode(video=0))) == 5
    with pytest.raises(DataError):
        open_clip(path)


def photographs(folder, count=12):
    folder.mkdir()
    for number in range(count):
        Image.fromarray(chart()).save(folder / f"frame{2 * number}.png")
    return folder


def test_a_folder_of_photographs_is_a_clip(tmp_path):
    folder = photographs(tmp_path / "walk")
    (folder / "frame6.png").write_bytes(b"broken")
    assert is_video(folder)
    assert np.abs(patches_of(first_picture(folder)) - PATCHES).max() <= 2
    clip = open_clip(folder)
    assert [round(25 * frame.time) for frame in clip.frames()] == [0, 1, 2, *range(4, 12)]
    assert "frame6.png" in clip.damage[0]


def test_masks_and_cut_outs_are_no_video(tmp_path):
    write_walk(tmp_path / "masks.avi", walk(1))
    assert not is_video(tmp_path / "masks.avi")
    (tmp_path / "cut-outs").mkdir()
    for number, mask in enumerate(walk(1)[:20]):
        cloth = np.random.default_rng(number).integers(60, 256, (*mask.shape, 3), np.uint8)
        Image.fromarray(cloth * (mask[..., None] > 0)).save(tmp_path / "cut-outs" / f"{number}.png")
    assert not is_video(tmp_path / "cut-outs")


def test_an_empty_scene_takes_the_size_and_colours_of_the_clip(tmp_path):
    clip = open_clip(encode(tmp_path / "a.mp4", [chart()], space=1))
    Image.fromarray(chart(320, 480)).save(tmp_path / "empty.png")
    encode(tmp_path / "empty.avi", [chart(128, 192)] * 5, "mpeg4")
    own = np.moveaxis(next(clip.frames()).pixels, 0, 2)
    for name in ("empty.png", "empty.avi"):
        empty = np.moveaxis(read_empty_scene(tmp_path / name, clip), 0, 2)
        assert empty.shape == own.shape
        assert np.abs(patches_of(empty) - patches_of(own)).max() <= 3
    Image.fromarray(chart(96, 96)).save(tmp_path / "square.png")
    with pytest.raises(DataError, match=r"square\.png.*96x96"):
        read_empty_scene(tmp_path / "square.png", clip)
