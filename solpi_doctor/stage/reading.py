"""From the raw record of a run to facts that are safe to report."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solpi_doctor.install.probe import (
    ExtensionError,
    Handler,
    Loaded,
    Probe,
    ProbeOutcome,
    Route,
    Tool,
)
from solpi_doctor.pi.settings import Place
from solpi_doctor.stage.conversation import PROBE_EXTENSION, RunRecord
from solpi_doctor.stage.credentials import DUMMY
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.loader_log import error_line, files_by_extension
from solpi_doctor.system.secrets import scrub
from solpi_doctor.system.text import shortened

_LONGEST_MESSAGE = 400
_CONFLICT = re.compile(r'Tool "(.+?)" conflicts with (.+)')
_FAILED_TO_LOAD = re.compile(r'(?m)^Error: Failed to load extension "(.+?)": (.*)')
_SOURCE_PLACE = re.compile(r"(?m)^\s*(/.*):(\d+):(\d+)\s*$")


@dataclass(frozen=True)
class Digest:
    record: RunRecord
    stage: Stage
    environment: dict[str, str]
    secrets: set[str]

    def imports(self) -> dict[str, list[str]]:
        return files_by_extension(self.record.stderr, self.stage.project)

    def probe(self, route: tuple[str, str]) -> Probe:
        answer = self.record.answer
        errors = tuple(dict.fromkeys(self._errors()))
        outcome, why = self._outcome(errors)
        asked = answer.get("route")
        return Probe(
            outcome=outcome,
            why=why,
            culprit=self._culprit() if outcome in ("timeout", "failed") else None,
            pi_version=answer.get("version"),
            node_version=answer.get("node"),
            trusted=answer.get("trusted"),
            tools=tuple(map(self._tool, answer["tools"])) if "tools" in answer else None,
            extensions=self._extensions(),
            errors=errors,
            route=asked and Route(provider=route[0], model=route[1], **asked),
        )

    def safe(self, text: str) -> str:
        scrubbed = scrub(self.stage.unstaged(text[: 50 * _LONGEST_MESSAGE]), self.secrets)
        return shortened(" ".join(scrubbed.split()), _LONGEST_MESSAGE)

    def _outcome(self, errors: tuple[ExtensionError, ...]) -> tuple[ProbeOutcome, str]:
        record = self.record
        if "sent" in record.answer:
            return "answered", ""
        if refused := record.answer.get("refused"):
            return "no-request", f"a request for the real model {self.safe(refused)} was aborted"
        if record.ending == "finished":
            return "no-request", "an extension kept the prompt from the scripted model"
        if record.ending == "probe-absent":
            return "stage", "Pi started without the doctor's probe extension"
        if record.ending == "timeout":
            return "timeout", "Pi did not answer in time"
        if record.answer.get("stalled"):
            return "timeout", "Pi waits for something that never happens"
        fatal = [error for error in errors if error.handler.event is None]
        said = error_line(record.stderr)
        lacking = [error.stage_lacks for error in fatal] or [self._stage_lacks(said)]
        if all(lacking):
            return "stage", f"Pi did not start on the stage, which lacks {lacking[0]}"
        status = f"Pi exited with status {record.exit_status}"
        return "failed", f"{status}: {self.safe(said)}" if said and not fatal else status

    def _culprit(self) -> Handler | None:
        answer = self.record.answer
        if "extensions" in answer:
            return _handler(answer.get("running"))
        last = next(reversed(self.imports()), None)
        return Handler(path=last) if last and last != os.path.realpath(PROBE_EXTENSION) else None

    def _tool(self, raw: dict[str, Any]) -> Tool:
        answer, name = self.record.answer, raw["name"]
        sent, owner = answer.get("sent"), raw.get("owner")
        return Tool(
            name=name,
            owner=None if not owner or _is_builtin(owner) else self.stage.unstaged(owner),
            active=raw["active"],
            has_then_run=raw["thenRun"],
            sent=None if sent is None else name in sent,
            sent_then_run=None if sent is None else sent.get(name, False),
            hidden_by=_handler(answer["hiddenBy"].get(name)),
            stripped_by=_handler(answer["strippedBy"].get(name)),
        )

    def _extensions(self) -> tuple[Loaded, ...] | None:
        if "extensions" not in self.record.answer:
            return None
        return tuple(
            Loaded(**raw, builtin=_is_builtin(raw["path"]))
            for raw in self.record.answer["extensions"]
            if raw["path"] != PROBE_EXTENSION
        )

    def _errors(self) -> Iterator[ExtensionError]:
        listed = [(raw["path"], raw["error"]) for raw in self.record.answer.get("loadErrors", ())]
        for path, text in listed or _FAILED_TO_LOAD.findall(self.record.stderr):
            yield self._error(Handler(path=self.stage.unstaged(path)), text)
        for raw in self.record.errors:
            handler = Handler(path=str(raw.get("extensionPath")), event=str(raw.get("event")))
            yield self._error(handler, str(raw.get("error")))

    def _error(self, handler: Handler, text: str) -> ExtensionError:
        conflict = _CONFLICT.fullmatch(text) if handler.event is None else None
        at = _SOURCE_PLACE.search(text) if "ParseError" in text else None
        message = text.replace(at[0], "") if at else text
        return ExtensionError(
            handler=handler,
            message=self.safe(message.removeprefix("Failed to load extension: ")),
            # The parser counts columns from 0.
            place=Place(path=at[1], line=int(at[2]), column=int(at[3]) + 1) if at else None,
            conflict_tool=conflict[1] if conflict else None,
            conflict_with=conflict[2] if conflict else None,
            stage_lacks=None if at or conflict else self._stage_lacks(text),
        )

    def _stage_lacks(self, text: str) -> str | None:
        """The stage has no project files, home files, repository or real variables."""
        if "lets no request reach a real model" in text:
            return "a real model"
        if re.search(r"ENOSPC: no space|EDQUOT", text) and str(self.stage.root) in text:
            return "free space"
        for path in re.findall(re.escape(str(self.stage.root)) + r"[^\s'\":,]*", text):
            for needed in (path, os.path.dirname(path)):
                if not os.path.exists(needed) and os.path.exists(
                    real := self.stage.unstaged(needed)
                ):
                    return real
        if re.search(r"ENOENT|[Nn]o such file", text):
            for name in re.findall(r"'([^'/\0][^'\0]{0,200})'", text):
                if os.path.exists(real := os.path.join(self.stage.real.project, name)):
                    return real
        for name in re.findall(r"\b[A-Z][A-Z\d]*_[A-Z\d_]+\b", text):
            if os.environ.get(name) and self.environment.get(name, DUMMY) == DUMMY:
                return f"the value of ${name}"
        project = Path(self.stage.real.project)
        in_repository = any(os.path.exists(up / ".git") for up in (project, *project.parents))
        return "the git repository" if in_repository and "not a git repo" in text else None


def _handler(raw: dict[str, str] | None) -> Handler | None:
    return Handler(**raw) if raw and not _is_builtin(raw["path"]) else None


def _is_builtin(path: str) -> bool:
    return path.startswith(("builtin:", "<"))
