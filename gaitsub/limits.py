"""Size limits, well above real data. Each is checked before the memory is spent."""

from gaitsub.errors import RefusalError

IMAGE_PIXELS = 40_000_000
WALK_FRAMES = 20_000
WALK_RUNS = 20_000_000  # of foreground, once specks are dropped
VIDEO_PIXELS = 4096 * 2304
VIDEO_HOURS = 4
VIDEO_FRAMES = 1_000_000
ARRAY_BYTES = 2 << 30
SAMPLE_VALUES = 2_000_000  # height x width, times the frames of a half cycle
ARCHIVE_BYTES = 100 << 30
ARCHIVE_MEMBER_BYTES = 8 << 30
ARCHIVE_FILES = 30_000_000
ARCHIVE_RATIO = 500  # applies once an archive has given more than ARCHIVE_FREE_BYTES
ARCHIVE_FREE_BYTES = 256 << 20
ARCHIVE_DEPTH = 3


def enforce(path: object, amount: int, limit: int, unit: str) -> None:
    """Refuse the file at `path` if it holds more than `limit` of `unit`."""
    if amount > limit:
        raise RefusalError(f"{path}: {amount:,} {unit} is past the limit of {limit:,}")
