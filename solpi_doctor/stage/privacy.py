"""Once a real session is resumed, whatever Pi or an extension says may quote it.

The allow-list does not help there, since a prompt is made of plain words.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from solpi_doctor.install.probe import ExtensionError, Probe, Unfinished
from solpi_doctor.stage.journal import Journal
from solpi_doctor.system.secrets import REDACTED

_Failure = TypeVar("_Failure", ExtensionError, Unfinished)


@dataclass(frozen=True)
class SaidSoFar:
    """All that was said before the resume, and so cannot come from that session."""

    texts: frozenset[str]
    stderr: str

    @classmethod
    def of(cls, journal: Journal, answer: dict[str, Any], stderr: str) -> "SaidSoFar":
        entries = [entry for entry in journal.entries if entry["type"] != "request"]
        return cls(frozenset(_strings_in([entries, answer])), stderr)

    def __contains__(self, text: str) -> bool:
        return text in self.texts or f"Warning: {text}" in self.stderr


def without_later_paths(probe: Probe, before: SaidSoFar, unstaged: Callable[[str], str]) -> Probe:
    """An extension may look for a file because the session names it."""
    earlier = [unstaged(text) for text in before.texts if os.sep in text]

    def shown(lack: str) -> str:
        is_new_path = os.path.isabs(lack) and not any(lack in text for text in earlier)
        return REDACTED if is_new_path else lack

    def cleared(failure: _Failure) -> _Failure:
        return failure.but(stage_lacks=failure.stage_lacks and shown(failure.stage_lacks))

    denials = (
        one.but(what=shown(one.what)) if one.kind == "file" else one for one in probe.shortfalls
    )
    return probe.but(
        errors=tuple(map(cleared, probe.errors)),
        unfinished=probe.unfinished and cleared(probe.unfinished),
        shortfalls=tuple(dict.fromkeys(denials)),
    )


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(item)
