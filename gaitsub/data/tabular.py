"""What results and comparisons share: they print as tables, and are kept as JSON."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gaitsub.errors import DataError, UsageError
from gaitsub.report.tables import Table, render
from gaitsub.store.outputs import OutputKind, write_output

OTHER_FORMS = {".tex": "to_latex", ".md": "to_markdown", ".csv": "to_csv"}


class Tabular:
    """The forms of whatever has tables and notes. Each form carries every caveat."""

    __slots__ = ()

    def tables(self) -> list[Table]:
        raise NotImplementedError

    def footnotes(self) -> list[str]:
        raise NotImplementedError

    def to_markdown(self) -> str:
        return render(self.tables(), self.footnotes(), "markdown")

    def to_latex(self) -> str:
        """For a document that loads the booktabs package."""
        return render(self.tables(), self.footnotes(), "latex")

    def _repr_html_(self) -> str:
        return render(self.tables(), self.footnotes(), "html")

    def __repr__(self) -> str:
        return render(self.tables(), self.footnotes())


def write_json(path: Path, kind: OutputKind, content: dict[str, Any]) -> None:
    other_form = OTHER_FORMS.get(path.suffix.lower())
    if other_form:
        raise UsageError(f"{path}: save writes JSON; for this form, write the text of {other_form}()")
    write_output(path, kind, json.dumps(content, indent=1) + "\n")


@contextmanager
def reading_json(path: Path) -> Iterator[Any]:
    """The file's content. If the block does not find the keys and types it expects, the file is refused."""
    content = path.read_bytes()
    try:
        yield json.loads(content)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise DataError(f"{path}: not gaitsub's results, or damaged; make it again") from None
