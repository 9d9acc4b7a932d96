"""Which objects the caller asks about."""

import re
from collections.abc import Iterable

from solpi_doctor.pi.sessions.store import pasted_id, refuse_several
from solpi_doctor.system.errors import UsageError


class Selection:
    """Ids as typed: whole or a prefix, with or without `obs_`, or as the path of the object."""

    def __init__(self, typed: Iterable[str]) -> None:
        self.typed = tuple(dict.fromkeys(map(_bare, typed)))
        self.prefixes = tuple(prefix for text in self.typed for prefix in _prefixes(text))

    def __contains__(self, object_id: str) -> bool:
        return object_id.startswith(self.prefixes)

    def unknown(self, found: Iterable[str]) -> tuple[str, ...]:
        """What matches no id. Raises UsageError for a prefix of several."""
        ids = sorted(set(found))
        unknown = []
        for text in self.typed:
            matches = [object_id for object_id in ids if object_id.startswith(_prefixes(text))]
            refuse_several(text, matches, "object ids")
            if not matches:
                unknown.append(text)
        return tuple(unknown)


def _bare(typed: str) -> str:
    text = pasted_id(typed.strip().rstrip(",;."))
    if not text:
        raise UsageError("An object's id cannot be empty.")
    file = re.search(r"(\w+)(?:\.txt|\.meta\.json)\Z", text)
    return file[1] if file else text


def _prefixes(text: str) -> tuple[str, ...]:
    return (text,) if text.startswith("obs_") else (text, f"obs_{text}")
