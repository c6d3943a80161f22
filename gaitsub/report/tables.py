"""Tables, and their text, Markdown, LaTeX, HTML and CSV forms. Users' text stays text in each."""

import csv
import html
import io
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

Cell = str | int | float | None  # None where there is no figure

LATEX_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        # After the \\ or the rule that ends a row, these would be read as its arguments.
        **{character: "{" + character + "}" for character in "[]*("},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


class Table(NamedTuple):
    """A titled table whose first column names the rows."""

    title: str
    header: list[str]
    rows: Sequence[Sequence[Cell]]


def cell(value: Cell) -> str:
    if value is None:
        return "-"
    return f"{value:.1f}" if isinstance(value, float) else str(value)


def render(tables: Sequence[Table], notes: Sequence[str], style: str = "text") -> str:
    """`style` is text, markdown, latex or html."""
    render_table, render_note = STYLES[style]
    parts = [*map(render_table, tables), "\n".join(map(render_note, notes))]
    return "\n\n".join(parts).rstrip()


def _body(table: Table, form: str, escape: Callable[[str], str]) -> str:
    from tabulate import tabulate

    return tabulate(
        [[escape(cell(value)) for value in row] for row in table.rows],
        [escape(name) for name in table.header],
        form,
        disable_numparse=True,  # or 007 becomes 7
        colalign=["left"] + ["right"] * (len(table.header) - 1),
    )


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def _text_table(table: Table) -> str:
    return f"{table.title}\n{_body(table, 'simple', str)}"


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]&])", r"\\\1", _one_line(text))


def _markdown_table(table: Table) -> str:
    return f"{_markdown(table.title)}\n\n{_body(table, 'pipe', _markdown)}"


def _markdown_note(note: str) -> str:
    return f"- {_markdown(note)}"


def _latex(text: str) -> str:
    escaped = _one_line(text).translate(LATEX_ESCAPES)
    return re.sub(r"-(?=-)", "-{}", escaped)  # or two hyphens become a dash


def _latex_table(table: Table) -> str:
    """No float, so that it can stand in the user's own. The title has the caveats, so it is typeset."""

    def line(row: Sequence[Cell]) -> str:
        return " & ".join(_latex(cell(value)) for value in row) + r" \\"

    alignment = "l" + "r" * (len(table.header) - 1)
    lines = [
        rf"\noindent {_latex(table.title)}\par\nopagebreak\smallskip",
        rf"\noindent\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line(table.header),
        r"\midrule",
        *map(line, table.rows),
        r"\bottomrule",
        r"\end{tabular}\par\medskip",
    ]
    return "\n".join(lines)


def _latex_note(note: str) -> str:
    return rf"{{\footnotesize\noindent {_latex(note)}\par}}"


def _html_table(table: Table) -> str:
    return f"<p><b>{html.escape(table.title)}</b></p>\n{_body(table, 'unsafehtml', html.escape)}"


def _html_note(note: str) -> str:
    return f"<div><small>{html.escape(note)}</small></div>"


STYLES: dict[str, tuple[Callable[[Table], str], Callable[[str], str]]] = {
    "text": (_text_table, str),
    "markdown": (_markdown_table, _markdown_note),
    "latex": (_latex_table, _latex_note),
    "html": (_html_table, _html_note),
}


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """Text is quoted, so that 007 stays a name. A header of plain words is not."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    if all(name.isidentifier() for name in header):
        text.write(",".join(header) + "\n")
    else:
        writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(value: Cell) -> Cell:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe comes first."""
    if isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value):
        return f"'{value}"
    return value
