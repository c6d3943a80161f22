import numpy as np
import pytest

from gaitsub.evaluation.summary import ViewTable
from gaitsub.report.figures import figure_bytes, styled
from gaitsub.report.pictures import features_figure, model_figure
from gaitsub.report.plots import Line, cmc_plot, numbered, steps_plot, sweep_plot, view_heat_map


@pytest.fixture(autouse=True)
def in_style():
    with styled():
        yield


def test_lines_differ_without_their_colours():
    (axes,) = cmc_plot({str(number): [97, 98, 99] for number in range(30)}, "").axes
    looks = [(line._unscaled_dash_pattern, line.get_marker()) for line in axes.get_lines()]
    assert len(set(map(repr, looks))) == 30
    assert len({repr(dashes) for dashes, _ in looks[:6]}) == len({marker for _, marker in looks[:6]}) == 6


def test_axes_do_not_magnify_small_differences():
    assert cmc_plot({"a": [97, 98, 99]}, "").axes[0].get_ylim() == (0, 100)
    assert steps_plot({"a": numbered([0.51, 0.5])}, "iteration", "objective", "").axes[0].get_ylim()[0] == 0


@pytest.mark.parametrize(
    ("values", "scale"), [([1, 2, 15], "linear"), ([1e-6, 1, 100], "log"), ([0, 0.001, 1], "symlog")]
)
def test_a_sweep_s_values_stand_at_their_true_distances(values, scale):
    (axes,) = sweep_plot({"a": Line(values, [1, 2, 3])}, {}, "eta", "", "").axes
    assert axes.get_lines()[0].get_xydata()[:, 0].tolist() == values
    assert axes.get_xscale() == scale and ("logarithmic" in axes.get_xlabel()) == (scale != "linear")
    assert axes.get_xlim()[0] <= values[0] and values[-1] <= axes.get_xlim()[1]


def test_long_names_and_titles_stay_inside_the_column():
    names = ["_hidden", "A Long Name With Many Words " * 3]
    figure = cmc_plot(dict.fromkeys(names, (50, 60)), "A title with [SYNTHETIC walkers] and more " * 3)
    figure_bytes(figure, "png", "")
    box = figure.get_tightbbox()
    assert box.x0 >= 0 and box.x1 <= figure.get_figwidth() and box.y0 >= 0
    assert figure.legends[0].get_texts()[0].get_text() == "_hidden"


def test_every_image_has_a_colour_bar_and_exact_zeros_stand_out():
    sparse = np.array([[0.5, 0], [0, -1e-9], [0, 1]])
    figures = [
        model_figure("sbda", {"sbda/projections/0": sparse}, (3, 3)),
        view_heat_map(ViewTable(["0", "1"], ["0", "1"], [[None, 40], [60, None]]), ""),
    ]
    images = [figure.axes[0].images[0] for figure in figures]
    assert all(image.colorbar for image in images)
    assert (images[0].get_array().mask == (sparse == 0)).all()
    assert "50% are exactly zero" in figures[0].axes[0].get_title()


def test_a_lone_feature_is_not_drawn_as_two():
    """LDA gives just one for two people."""
    (axes,) = features_figure(np.array([[0.5], [0.7], [-2]]), np.array(["ann", "ann", "bob"])).axes
    assert [each.get_offsets().tolist() for each in axes.collections] == [[[0.5, 0], [0.7, 0]], [[-2, 1]]]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["ann", "bob"]
