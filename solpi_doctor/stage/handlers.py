"""Whose handler an entry of the probe names."""

from typing import Any

from solpi_doctor.install.probe import Handler
from solpi_doctor.pi.host import BUILTIN_PREFIX


def handler_in(raw: dict[str, Any] | None) -> Handler | None:
    if not raw or not raw.get("path") or is_builtin(raw["path"]):
        return None
    return Handler(path=raw["path"], event=raw.get("event"))


def is_builtin(path: str) -> bool:
    return path.startswith((BUILTIN_PREFIX, "<"))
