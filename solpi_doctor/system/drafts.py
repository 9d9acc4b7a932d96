"""Files as they would be after a change. Whatever has no draft is read from the disk."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from solpi_doctor.system.json.file import JsonFile, parse_json_file, read_json_file


@dataclass(frozen=True)
class Draft:
    # The file that reports name. It differs from the draft's own place for a copy.
    origin: str
    # None when the origin is absent or unreadable, and reading it will say why.
    data: bytes | None


@dataclass(frozen=True)
class Drafts:
    by_path: Mapping[str, Draft] = field(default_factory=dict)

    def origin(self, path: str) -> str:
        return self.by_path[path].origin if path in self.by_path else path

    def exists(self, path: str) -> bool:
        return path in self.by_path or os.path.exists(path)

    def json(self, path: str, *, allow_bom: bool = False) -> JsonFile:
        draft = self.by_path.get(path, Draft(path, None))
        if draft.data is None:
            return read_json_file(draft.origin, allow_bom=allow_bom)
        return parse_json_file(draft.data, allow_bom=allow_bom)


AS_ON_DISK = Drafts()
