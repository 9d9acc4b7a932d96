"""What a report may repeat of all that Pi and its extensions said in a run."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from solpi_doctor.pi.foreign_text.allow_list import AllowList
from solpi_doctor.pi.manifest import value_at
from solpi_doctor.pi.model_files import MCP
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.solpi.config.rules import KEYS
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.record import RunRecord
from solpi_doctor.system.json.file import read_json_file
from solpi_doctor.system.secrets import scrub


@dataclass(frozen=True)
class Quoter:
    record: RunRecord
    stage: Stage
    toolchain: Toolchain

    def safe(self, text: str, extension: str | None = None) -> str:
        """Another program's words, fit for a report. `extension` is the path of who said them."""
        allowed, before = self._allow_list(extension), self.record.before_resume
        quote = allowed.quote if before is None or text in before else allowed.quote_wording
        return text and quote(self.stage.unstaged(text))

    @cached_property
    def _allow_list(self) -> Callable[[str | None], AllowList]:
        return cache(lambda extension: AllowList(self._names(), self._code_of(extension)))

    def _code_of(self, extension: str | None) -> Iterator[str]:
        """Its files, or every extension's, and Pi's API. The loader sees no native import."""
        loaded = self.record.loader.files_by_extension()
        entries = [os.path.realpath(extension)] if extension else list(loaded)
        yield from (file for entry in entries for file in loaded.get(entry, [entry]))
        if (pi := self.toolchain.pi) and pi.package_dir:
            yield os.path.join(pi.package_dir, "dist", "core", "extensions")
        yield from map(os.path.dirname, entries)

    def _names(self) -> Iterator[str]:
        """What the report names anyway, and the keys that Pi may find fault with."""
        answer = self.record.answer
        yield from KEYS
        for folder in (self.stage.agent_dir, self.stage.project_dir):
            yield from _keys_at(folder / MCP, "mcpServers")
        for theme in self.record.refused_themes:
            yield from (*_keys_at(theme), *_keys_at(theme, "colors"))
        yield from answer.get("machine", {}).get("providers", ())
        yield from (tool["name"] for tool in answer.get("tools", ()))
        for extension in answer.get("extensions", ()):
            yield from (os.path.basename(extension["path"]), Path(extension["path"]).stem)
            yield from (*extension["tools"], *extension["hooks"])
        for claimant in answer.get("claims", {}).get("claimants", ()):
            for kind in ("commands", "flags", "keys"):
                yield from claimant.get(kind, ())


def _keys_at(file: str | Path, *keys: str) -> Iterator[str]:
    found = value_at(read_json_file(file, allow_bom=True).value, *keys)
    return map(scrub, found if isinstance(found, dict) else ())
