"""One self-contained HTML page. The template escapes every value."""

import base64
import io
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
from PIL import Image

from gaitsub.report.tables import cell
from gaitsub.walks.table import printable


class Face(NamedTuple):
    """One of the three walks that show a mistake, with its average silhouette if that is at hand."""

    role: str
    subject: str
    path: str
    average: np.ndarray | None


def data_url(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _silhouette_url(average: np.ndarray) -> str:
    content = io.BytesIO()
    Image.fromarray(np.rint(255 * average).astype(np.uint8)).save(content, "PNG")
    return data_url(content.getvalue())


def render_page(**content: Any) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters.update(cell=cell, png=data_url, silhouette=_silhouette_url)
    template = Path(__file__).with_name("page.html.jinja").read_text("utf-8")
    return printable(environment.from_string(template).render(content))
