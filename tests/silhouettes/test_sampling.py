import numpy as np
import pytest

from gaitsub.errors import UsageError
from gaitsub.pipeline.config import Preprocessing
from gaitsub.pipeline.sampling import make_plan, sample_walks
from gaitsub.readers.source import Source, Walk
from gaitsub.report.figures import figure_bytes, styled
from gaitsub.report.walk_pictures import walks_figure
from gaitsub.walks.sampled import SampledWalk
from tests.silhouettes.scenes import process
from tests.tools import walk, write_walk

SHAPE = (64, 44, 20)


def source_of(*contents):
    return Source("given", "frames", [Walk(each, "ann") for each in contents])


def test_the_limit_is_on_the_values_that_a_sample_really_has():
    source = source_of(walk(1))
    plan = make_plan(source, Preprocessing(kind="average", size="352x288"))
    (sampled,) = sample_walks(plan, source.walks)
    assert sampled.rows.shape[1] == 352 * 288
    with pytest.raises(UsageError, match="352x288x20"):
        make_plan(source, Preprocessing(size="352x288"))


def test_frames_and_stages_are_named():
    frames = walk(1).copy()
    frames[4] = False
    source = source_of(write_walk("ann", frames), "nowhere")
    used, missing = sample_walks(make_plan(source, Preprocessing()), source.walks)
    assert used.faults == [("005.png", "blank frame")] and not used.stage
    assert missing.fault and missing.stage == "reading"


def drawn(walks, shape):
    """The heading and the number of panels of each band."""
    with styled():
        figure = walks_figure([("ann", each) for each in walks], shape)
        assert figure_bytes(figure, "png", "test").startswith(b"\x89PNG")
    return [(band.get_suptitle(), len(band.axes)) for band in figure.subfigs]


def test_every_kind_of_walk_is_drawn_as_far_as_it_came():
    legs = walk(1) & (np.arange(144) > 72)[:, None]
    walks = [process(each) for each in (walk(1), legs, walk(1)[:12], walk(1)[:, :100])]
    used, doubtful, short, cut, bare = drawn([*walks, SampledWalk(fault="blank frame")], SHAPE)
    assert "period" in used[0] and used[1] == 4
    assert "Doubtful: legs alone" in doubtful[0] and doubtful[1] == 5
    assert "Lost in finding the cycles: too short" in short[0] and short[1] == 3
    assert "Lost in finding the walker: walker cut by the edge" in cut[0] and cut[1] == 1
    assert bare == ("ann\nLost: blank frame.", 0)


@pytest.mark.parametrize("samples", [np.ones((2, *SHAPE), bool), np.full((1, 128, 88), 99, np.uint8)])
def test_ready_made_samples_are_drawn_without_frames(samples):
    assert drawn([SampledWalk.of_samples(samples)], samples.shape[1:]) == [("ann", 2)]
