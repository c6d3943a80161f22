"""What an artifact says about itself."""

from pathlib import Path
from typing import Any

from gaitsub.steps.stored_artifact import Reader


def info(path: Path) -> dict[str, Any]:
    reader = Reader(path)
    described = {"kind": reader.kind, "format_version": reader.version, **reader.about}
    if "state" in reader:  # the figures that a method keeps about its own training
        histories = [name for name in reader.names("state") if name.endswith(("scatter_ratios", "objective"))]
        described["history"] = {name: reader.get(f"state/{name}").tolist() for name in histories}
    rows = reader.get("excluded").tolist() if "excluded" in reader else []
    return described | {
        "excluded": [dict(zip(("path", "reason", "level"), row, strict=False)) for row in rows]
    }
