"""Matplotlib figures: one style, and bytes that do not change from run to run."""

import io
import warnings
from contextlib import AbstractContextManager

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")
STYLE = {
    "text.parse_math": False,  # a name with dollar signs is a name
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.hashsalt": "gaitsub",
    "pdf.fonttype": 42,
}


def styled() -> AbstractContextManager[None]:
    return mpl.rc_context(STYLE)  # type: ignore[arg-type]


def new_figure(width: float = 5.4, height: float = 3.6) -> Figure:
    return Figure((width, height), layout="constrained")


def picture(axes: Axes, image: np.ndarray, title: str = "") -> None:
    axes.imshow(image, cmap="gray", vmin=0, vmax=1, interpolation="nearest")
    axes.set_title(title)
    axes.set_axis_off()


def figure_bytes(figure: Figure, form: str, creator: str) -> bytes:
    metadata: dict[str, dict[str, str | None]] = {
        "png": {"Software": creator},
        "svg": {"Creator": creator, "Date": None},
        "pdf": {"Creator": creator, "CreationDate": None},
    }
    content = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the font lacks some scripts that names may use
        figure.savefig(content, format=form, dpi=130, metadata=metadata[form])
    return content.getvalue()
