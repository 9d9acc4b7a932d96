"""What extensions threw in a run, as they loaded or later."""

import os
import re
from collections.abc import Iterator

from solpi_doctor.history.error_texts import CODE_ERROR
from solpi_doctor.install.probe import (
    ExtensionError,
    Handler,
)
from solpi_doctor.install.scenes import SceneName
from solpi_doctor.pi.settings import Place
from solpi_doctor.stage.refusals import lack_before, lack_named_in
from solpi_doctor.stage.run_reader import RunReader
from solpi_doctor.stage.stacks import class_in, place_in
from solpi_doctor.system.secrets import scrub

_CONFLICT = re.compile(r'(?:Tool|Flag) "(.+?)" conflicts with (.+)')
_FAILED_TO_LOAD = re.compile(r'(?m)^Error: Failed to load extension "(.+?)": (.*)')
_SOURCE_PLACE = re.compile(r"(?m)^\s*((?:/|\w:).*):(\d+):(\d+)\s*$")


class ErrorReader(RunReader):
    def errors(self) -> Iterator[ExtensionError]:
        listed = [(raw["path"], raw["error"]) for raw in self.record.answer.get("loadErrors", ())]
        for path, text in listed or _FAILED_TO_LOAD.findall(self.record.stderr):
            path = self.stage.unstaged(path)
            yield self._error(Handler(path=path if os.path.lexists(path) else scrub(path)), text)
        firsts: dict[ExtensionError, tuple[int, SceneName]] = {}
        for at, raw in enumerate(self.record.journal.entries):
            if raw["type"] == "error":
                handler = Handler(path=str(raw.get("extensionPath")), event=str(raw.get("event")))
                firsts.setdefault(self._error(handler, str(raw.get("error"))), (at, raw["scene"]))
        for error, (at, scene) in firsts.items():
            lack = None if scene == "start" else self._lack_behind_error(at)
            stack = str(self.record.journal.entries[at].get("stack"))
            yield self._with_stack(error, stack).but(scene=scene, stage_lacks=lack)
        # An extension that changes Pi's own code fails outside any handler.
        for scene, refusal in self.record.refusals.items():
            if refusal.get("by") and CODE_ERROR.search(refusal["error"]) and scene != "resume":
                handler = Handler(path=refusal["by"], event="Pi's own code")
                yield self._error(handler, refusal["error"]).but(scene=scene)

    def _with_stack(self, error: ExtensionError, stack: str) -> ExtensionError:
        entry = os.path.realpath(error.handler.path)
        files = {entry, *self.record.loader.files_by_extension().get(entry, ())}
        return error.but(message=class_in(stack) + error.message, place=place_in(stack, files))

    def _error(self, handler: Handler, text: str) -> ExtensionError:
        conflict = _CONFLICT.fullmatch(text) if handler.event is None else None
        at = _SOURCE_PLACE.search(text) if "ParseError" in text else None
        message = text.replace(at[0], "") if at else text
        return ExtensionError(
            handler=handler,
            message=self.quoter.safe(
                message.removeprefix("Failed to load extension: "), handler.path
            ),
            # The parser counts columns from 0.
            place=Place(path=os.path.normpath(at[1]), line=int(at[2]), column=int(at[3]) + 1)
            if at
            else None,
            conflict_tool=conflict[1] if conflict else None,
            conflict_with=conflict[2] if conflict else None,
        )

    def _lack_behind_error(self, at: int) -> str | None:
        """For the error that is this entry of the journal."""
        *earlier, raw = self.record.journal.entries[: at + 1]
        path, event, text = (str(raw.get(key)) for key in ("extensionPath", "event", "error"))
        left = (entry for entry in reversed(earlier) if entry["type"] == "leave")
        mark = next(
            (one["id"] for one in left if (one["path"], one["event"]) == (path, event)), None
        )
        return lack_before(earlier, path, mark) or lack_named_in(text, self.stage, self.environment)
