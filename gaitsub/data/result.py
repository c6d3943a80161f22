"""The rates of one method, as `evaluate` and `run` give them."""

from os import PathLike
from pathlib import Path
from typing import Any, Self

import msgspec

from gaitsub.data.tabular import Tabular, reading_json, write_json
from gaitsub.evaluation.compared import Recorded
from gaitsub.report.result import result_csv, result_notes, result_tables
from gaitsub.report.tables import Table
from gaitsub.store.atomic import SIGNATURE


class Result(Tabular, Recorded):
    """Rates in per cent, which print as a table. The attributes are the keys of `to_dict()`.

    Attributes:
        mean: The mean over the probe sets, such as `mean["rank1"]`.
        probes: Each probe set's figures, such as `probes["nm"].rates["rank1"]`.
        interval: The 95% interval of mean rank-1.
        record: How the result was made. It is saved, but is not part of `to_dict()`.
    """

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Self:
        """From a saved result, or from the output of `gaitsub evaluate --json`."""
        with reading_json(Path(path)) as stored:
            return cls.from_dict(_migrated(stored))

    def save(self, path: str | PathLike[str]) -> None:
        """As JSON: `to_dict()`, with `generator` and `record`."""
        stored = {"generator": SIGNATURE, **self.to_dict(), "record": msgspec.to_builtins(self.record)}
        write_json(Path(path), "results", stored)

    def tables(self) -> list[Table]:
        return list(result_tables(self))

    def footnotes(self) -> list[str]:
        return result_notes(self)

    def to_csv(self) -> str:
        return result_csv(self)


def _migrated(stored: dict[str, Any]) -> dict[str, Any]:
    """In the first release's files the record was the whole object, with the figures under `result`."""
    if "result" not in stored:
        return stored
    return stored["result"] | {"record": stored}
