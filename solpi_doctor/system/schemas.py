"""The published JSON Schemas."""

import json
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parent.parent


def load_schema(name: str) -> Any:
    # A wheel carries the folder inside the package; a checkout keeps it beside the package.
    folder = _PACKAGE if (_PACKAGE / "schemas").is_dir() else _PACKAGE.parent
    return json.loads((folder / "schemas" / f"{name}.schema.json").read_bytes())
