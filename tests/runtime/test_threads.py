"""Items that another thread makes early."""

from itertools import count

import pytest

from gaitsub.runtime.threads import made_early, threads


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_error_comes_after_the_items_before_it(jobs):
    def failing():
        yield from range(5)
        raise OSError("unreadable")

    seen = []
    with threads(jobs), pytest.raises(OSError, match="unreadable"):
        seen.extend(made_early(failing(), 3))
    assert seen == [0, 1, 2, 3, 4]


def test_no_more_are_made_than_were_asked_for():
    source = count()
    with threads(2):
        early = made_early(source, 3)
        assert next(early) == 0
        early.close()
    assert next(source) <= 4
