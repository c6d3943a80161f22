"""Put the images of a folder in the order of time, by the numbers in their names."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from gaitsub.errors import DataError

DIGITS = re.compile(r"\d+")
DECIMAL = re.compile(r"\d+(?:\.\d+)?")
CLOCK = re.compile(r"([0-2]\d)\D?([0-5]\d)\D?([0-5]\d)\D(\d+)\D*$")  # 14-05-59.960, 140559_960
LEAST_SERIES = 3  # fewer images that are named alike are strays, not a second walk
FRACTION_DIGITS = (3, 6, 9)
LEAST_FILLED = 0.8  # of the time from the first frame to the last


class Numbering(NamedTuple):
    names: list[str]  # the frames, in the order of time
    numbers: np.ndarray  # (frames,), in any unit
    strays: list[str]  # images that are not named like the frames


def number_frames(names: list[str]) -> Numbering:
    """`names` are in natural order. Raises DataError if they are the frames of several walks."""
    stems = {name: name.rpartition(".")[0] for name in names}
    frames = _one_series(stems)
    strays = sorted(set(names) - set(frames))
    frame_stems = [stems[name] for name in frames]

    counted = _count([DIGITS.findall(stem) for stem in frame_stems])
    timed = _seconds(frame_stems, counted)
    if timed is not None:
        order = np.argsort(timed)
        return Numbering([frames[place] for place in order], timed[order], strays)
    if counted is None:
        _refuse_repeats(frames, frame_stems)
    _refuse_random(frames, frame_stems, counted)
    if counted is not None:
        return Numbering(frames, counted, strays)
    return Numbering(frames, np.arange(len(frames)), strays)


def _one_series(stems: dict[str, str]) -> list[str]:
    """The names that differ only in their numbers, where most do."""
    by_shape = defaultdict(list)
    for name, stem in stems.items():
        by_shape[DECIMAL.sub("0", stem).casefold()].append(name)
    series = [names for names in by_shape.values() if len(names) >= LEAST_SERIES]
    in_series = sum(map(len, series))
    if 2 * in_series <= len(stems) or len(by_shape) > len(stems) / 2 + 1:  # names with a random part
        return list(stems)
    if len(series) > 1:
        raise _several_walks(series[0][0], series[1][0])
    return series[0]


def _count(numbers: list[list[str]]) -> np.ndarray | None:
    """The last of each name's numbers that counts the frames: it never repeats, and if possible rises."""
    shared = min(map(len, numbers))
    places = [*range(-1, -shared - 1, -1), 0] if shared else []
    unrepeated = None
    for place in places:
        column = np.array([float(own[place]) for own in numbers])
        if np.all(np.diff(column) > 0):
            return column
        alike = shared == max(map(len, numbers))
        if unrepeated is None and alike and len(set(column)) == len(column):
            unrepeated = column
    return unrepeated


def _seconds(stems: list[str], counted: np.ndarray | None) -> np.ndarray | None:
    """Times, if the names are `0.04`, `0.2`, `1`, or readings of a clock, and not `walk1.9`, `walk1.10`."""
    readings = [_decimal_times(stems)] if any("." in stem for stem in stems) else []
    if counted is None or np.any(np.diff(counted) < 0):  # the last number may be a fraction of a second
        readings += [_clock_times(stems), _split_times(stems)]
    distinct = [times for times in readings if times is not None and len(set(times)) == len(times) > 1]
    if not distinct:
        return None
    times = min(distinct, key=lambda each: _irregular_steps(np.sort(each)))
    if counted is not None:
        return times if _irregular_steps(np.sort(times)) < _irregular_steps(counted) else None
    return None if _counts_by_ones(stems) and not _fill_each_second(times) else times


def _decimal_times(stems: list[str]) -> np.ndarray | None:
    numbers = [DECIMAL.findall(stem) for stem in stems]
    for back in range(1, min(map(len, numbers)) + 1):
        times = np.array([float(own[-back]) for own in numbers])
        if len(set(times)) == len(times):
            return times
    return None


def _clock_times(stems: list[str]) -> np.ndarray | None:
    times = []
    for stem in stems:
        reading = CLOCK.search(stem)
        if not reading:
            return None
        hours, minutes, seconds, fraction = reading.groups()
        times.append(3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}"))
    return np.array(times)


def _split_times(stems: list[str]) -> np.ndarray | None:
    """Whole seconds and then milli-, micro- or nanoseconds, as in 1700000000_40000000."""
    pairs = [DIGITS.findall(stem)[-2:] for stem in stems]
    if min(map(len, pairs)) < 2 or _counts_by_ones(stems):
        return None
    digits = max(len(fraction) for _, fraction in pairs)
    seconds, fractions = np.array(pairs, float).T
    times = seconds + fractions / 10**digits
    return times if digits in FRACTION_DIGITS and _fill_each_second(times) else None


def _counts_by_ones(stems: list[str]) -> bool:
    last_numbers = [float(DIGITS.findall(stem)[-1]) for stem in stems]
    return bool(np.median(np.diff(last_numbers)) == 1)


def _fill_each_second(times: np.ndarray) -> bool:
    """Two series, 1.001 to 1.060 and 2.001 to 2.060, leave most of each second empty."""
    usual_step = np.median(np.diff(np.sort(times)))
    return bool(len(times) * usual_step >= LEAST_FILLED * np.ptp(times))


def _irregular_steps(numbers: np.ndarray) -> int:
    steps = np.diff(numbers)
    usual = np.median(steps)
    return int(np.count_nonzero(np.abs(steps - usual) > abs(usual) / 2))


def _refuse_repeats(names: list[str], stems: list[str]) -> None:
    """No number counts these frames. If they are named alike, that is because the numbers start again."""
    if len({DIGITS.sub("0", stem).casefold() for stem in stems}) > 1:
        return
    columns = zip(*(map(int, DIGITS.findall(stem)) for stem in stems), strict=True)
    varying = [column for column in columns if len(set(column)) > 1]
    if not varying:
        return
    firsts: dict[int, str] = {}
    for name, number in zip(names, varying[-1], strict=True):
        if firsts.setdefault(number, name) != name:
            raise _several_walks(firsts[number], name)


def _refuse_random(names: list[str], stems: list[str], counted: np.ndarray | None) -> None:
    """Names such as hashes have digits all over, and sort into an order that is not that of time."""
    shapes = {DIGITS.sub("0", stem) for stem in stems}
    if len(shapes) <= len(stems) / 2 + 1 or not DIGITS.search("".join(stems)):
        return
    if counted is None or 2 * _irregular_steps(counted) > len(counted):
        raise DataError(f"its frames' names do not give their order, as {names[0]} shows; number the frames")


def _several_walks(one: str, other: str) -> DataError:
    return DataError(f"holds two series of frames, such as {one} and {other}; give each walk its own folder")
