"""One spelling for each label, so that two people never merge and one person never splits."""

import unicodedata

from gaitsub.walks.table import printable

MOST_VIEWS = 1000  # with more, as in GREW, they are made-up names of walks, and are not compared


def normalised(label: str) -> str:
    """The label in composed Unicode (NFC), as it is typed. macOS decomposes accents in file names."""
    return label if label.isascii() else unicodedata.normalize("NFC", printable(label))


def loosely(name: str) -> str:
    """Names that agree in this form are probably one name, mistyped or changed by a spreadsheet.

    Letter case, Unicode form, spacing, invisible marks, a final full stop and a number's leading zeros or
    final ".0" make no difference.
    """
    folded = unicodedata.normalize("NFKC", name).casefold()
    visible = "".join(letter for letter in folded if unicodedata.category(letter) != "Cf")
    key = " ".join(visible.split()).rstrip(".")
    number = key.removesuffix(".0")
    if number.isdecimal():
        return number.lstrip("0") or "0"
    return key


class Spellings:
    """Remembers how each subject, set and view was first spelt."""

    def __init__(self) -> None:
        self._views = 0
        self._first = {("set", name): name for name in ("gallery", "train")}
        self._accepted: set[tuple[str, str]] = set()

    def clash(self, labels: dict[str, str]) -> str | None:
        """The question to put to the user, if these labels spell an earlier name in another way."""
        for column in ("subject", "set", "view"):
            if column not in labels or (column, labels[column]) in self._accepted:
                continue
            if column == "view":
                self._views += 1
                if self._views > MOST_VIEWS:
                    continue
            # Protocols select sets in any letter case, so there it is no second spelling.
            spelling = labels[column].casefold() if column == "set" else labels[column]
            first = self._first.setdefault((column, loosely(spelling)), spelling)
            if first != spelling:
                return f"is {column} '{spelling}' the same as '{first}'? Use one spelling"
            self._accepted.add((column, labels[column]))
        return None
