"""From the raw record of a run to facts that are safe to report."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from solpi_doctor.history.error_texts import CODE_ERROR
from solpi_doctor.install.probe import (
    Denial,
    Effect,
    ExtensionError,
    Handler,
    Loaded,
    Probe,
    ProbeOutcome,
    Race,
    Route,
    ShellMatch,
    TimeUsed,
    Tool,
    Unfinished,
)
from solpi_doctor.install.scenes import SceneName
from solpi_doctor.pi.foreign_text.allow_list import AllowList
from solpi_doctor.pi.settings import Place
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.solpi.config.rules import KEYS
from solpi_doctor.stage.day_facts import day_of
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.guarding import confinement_shown
from solpi_doctor.stage.loader_log import error_line
from solpi_doctor.stage.privacy import without_later_paths
from solpi_doctor.stage.record import PROBE_EXTENSION, RunRecord
from solpi_doctor.stage.refusals import lack_before, lack_named_in
from solpi_doctor.stage.stacks import class_in, place_in
from solpi_doctor.system.secrets import scrub

_MOST_DENIALS = 100
_MOST_TIME_USERS = 3
# Pi's own words for a misuse of its API, which no refusal brings about.
_NEVER_THE_STAGES = re.compile(r"ctx is stale|exceeds terminal width")
_CONFLICT = re.compile(r'(?:Tool|Flag) "(.+?)" conflicts with (.+)')
_FAILED_TO_LOAD = re.compile(r'(?m)^Error: Failed to load extension "(.+?)": (.*)')
_SOURCE_PLACE = re.compile(r"(?m)^\s*((?:/|\w:).*):(\d+):(\d+)\s*$")


@dataclass(frozen=True)
class RecordReader:
    record: RunRecord
    stage: Stage
    environment: dict[str, str]
    toolchain: Toolchain

    def probe(self, route: tuple[str, str]) -> Probe:
        answer = self.record.answer
        errors = tuple(dict.fromkeys(self._errors()))
        outcome, why = self._outcome(errors)
        asked = answer.get("route")
        probe = Probe(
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
            confinement=confinement_shown(self.stage),
            effects=tuple(dict.fromkeys(self._effects())),
            shortfalls=tuple(dict.fromkeys(self._denials()))[:_MOST_DENIALS],
            shells=self._shells(),
            unfinished=self._unfinished(),
            races=tuple(dict.fromkeys(self._races())),
            day=day_of(self.record, self.safe),
            has_resources=answer.get("hasResources"),
        )
        before = self.record.before_resume
        return without_later_paths(probe, before, self.stage.unstaged) if before else probe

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
        """What the report names anyway."""
        answer = self.record.answer
        yield from KEYS
        yield from answer.get("machine", {}).get("providers", ())
        yield from (tool["name"] for tool in answer.get("tools", ()))
        for extension in answer.get("extensions", ()):
            yield from (os.path.basename(extension["path"]), Path(extension["path"]).stem)
            yield from (*extension["tools"], *extension["hooks"])
        for claimant in answer.get("claims", {}).get("claimants", ()):
            for kind in ("commands", "flags", "keys"):
                yield from claimant.get(kind, ())

    def _outcome(self, errors: tuple[ExtensionError, ...]) -> tuple[ProbeOutcome, str]:
        record = self.record
        if "sent" in record.answer:
            return "answered", ""
        for failed in (*record.journal.of_type("request-failed"), *record.refusals.values()):
            return "no-request", f"Pi could not make a request ({self.safe(failed['error'])})"
        if record.ending == "finished":
            return "no-request", "an extension kept the prompt from the scripted model"
        if record.ending == "probe-absent":
            return "stage", "Pi started, and the doctor's probe extension cannot drive it"
        if lack := self._lack_behind_end():
            return "stage", f"Pi did not get on, on a stage that lacks {lack}"
        if record.ending != "exited":
            return "timeout", "Pi did not answer in time"
        if record.answer.get("stalled"):
            return "timeout", "Pi waits for something that never happens"
        fatal = [error for error in errors if error.handler.event is None]
        said = self._last_words()
        status = f"Pi exited with status {record.exit_status}"
        return "failed", f"{status}: {self.safe(said)}" if said and not fatal else status

    def _lack_behind_end(self) -> str | None:
        """At Pi's start, that is for the control to say."""
        record, culprit = self.record, self._culprit()
        if record.scene == "start":
            return None
        journal, said = record.journal, self._last_words() if record.ending == "exited" else ""
        if _NEVER_THE_STAGES.search(said):
            return None
        mark = self._crash.get("mark") if self._crash else next(reversed(journal.running), None)
        refused = lack_before(journal.entries, culprit.path, mark) if culprit else None
        return refused or lack_named_in(said, self.stage, self.environment)

    def _lack_behind_error(self, at: int) -> str | None:
        """For the error that is this entry of the journal."""
        *earlier, raw = self.record.journal.entries[: at + 1]
        path, event, text = (str(raw.get(key)) for key in ("extensionPath", "event", "error"))
        left = (entry for entry in reversed(earlier) if entry["type"] == "leave")
        mark = next(
            (one["id"] for one in left if (one["path"], one["event"]) == (path, event)), None
        )
        return lack_before(earlier, path, mark) or lack_named_in(text, self.stage, self.environment)

    @cached_property
    def _crash(self) -> dict[str, Any] | None:
        """The latest, since an extension's own handler may have let Pi outlive an earlier one."""
        crashes = self.record.journal.of_type("crash")
        return crashes[-1] if crashes and self.record.ending == "exited" else None

    def _last_words(self) -> str:
        return (self._crash or {}).get("said") or error_line(self.record.stderr)

    def _culprit(self) -> Handler | None:
        """Whose code ended Pi, or else what Pi was in when it stopped."""
        record = self.record
        if self._crash and ("path" in self._crash or "extensions" in record.answer):
            return _handler(self._crash)
        if record.journal.running:
            return _handler(next(reversed(record.journal.running.values())))
        last = record.loader.latest
        if "extensions" in record.answer or last in (None, os.path.realpath(PROBE_EXTENSION)):
            return None
        return Handler(path=last or "")

    def _unfinished(self) -> Unfinished | None:
        record = self.record
        if record.ending in ("finished", "probe-absent"):
            return None
        if record.ending in ("endless", "stopped"):
            return Unfinished(how=record.ending)
        is_stuck = record.ending == "exited" and record.answer.get("stalled")
        said = self._last_words() if record.ending == "exited" else ""
        return Unfinished(
            how="stalled" if is_stuck else record.ending,
            scene=record.scene,
            handler=self._culprit(),
            said=self.safe(said),
            stage_lacks=self._lack_behind_end(),
            time_used=self._time_used() if record.ending == "timeout" else (),
        )

    def _time_used(self) -> tuple[TimeUsed, ...]:
        record, spent = self.record, Counter[str]()
        now, loads = record.times["ended"], record.loader.loads
        marks = record.journal.of_type("enter", "leave")
        loaded_at = next((entry["seen"] for entry in record.journal.of_type("loaded")), now)
        starts = [*(load.began for load in loads.values()), loaded_at]
        for path, (began, ended) in zip(loads, pairwise(starts), strict=True):
            spent[path] += int(max(0, ended - began) * 1000)
        for mark in marks:
            if mark["type"] == "leave":
                spent[mark["path"]] += int(mark["ms"])
            elif mark["id"] in record.journal.running:
                spent[mark["path"]] += int((now - mark["seen"]) * 1000)
        del spent[os.path.realpath(PROBE_EXTENSION)]
        slowest = spent.most_common(_MOST_TIME_USERS)
        return tuple(TimeUsed(path=path, ms=ms) for path, ms in slowest if not _is_builtin(path))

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

    def _shells(self) -> dict[str, ShellMatch]:
        journal = self.record.journal
        tools = (entry["tool"] for entry in journal.of_type("shell"))
        return {tool: match for tool in tools if (match := journal.shell_of(tool))}

    def _races(self) -> Iterator[Race]:
        for entry in self.record.journal.of_type("race"):
            if handler := _handler(entry):
                yield Race(handler=handler, ms=int(float(entry["ms"])))

    def _effects(self) -> Iterator[Effect]:
        for entry in self.record.journal.of_type("effect"):
            if handler := _handler(entry):
                yield Effect(handler=handler, kind=entry["kind"])

    def _denials(self) -> Iterator[Denial]:
        for entry in self.record.journal.of_type("blocked", "withheld", "lacked"):
            handler = Handler(path=entry.get("path", ""), event=entry.get("event"))
            if entry["type"] == "withheld":
                yield Denial(handler=handler, kind="file", what=entry["real"], why=entry["why"])
            elif entry["type"] == "lacked":
                yield Denial(handler=handler, kind="model", what=entry["what"])
            else:
                yield Denial(handler=handler, kind=entry["kind"], what=self.safe(entry["what"]))

    def _errors(self) -> Iterator[ExtensionError]:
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
            message=self.safe(message.removeprefix("Failed to load extension: "), handler.path),
            # The parser counts columns from 0.
            place=Place(path=os.path.normpath(at[1]), line=int(at[2]), column=int(at[3]) + 1)
            if at
            else None,
            conflict_tool=conflict[1] if conflict else None,
            conflict_with=conflict[2] if conflict else None,
        )


def _handler(raw: dict[str, Any] | None) -> Handler | None:
    if not raw or not raw.get("path") or _is_builtin(raw["path"]):
        return None
    return Handler(path=raw["path"], event=raw.get("event"))


def _is_builtin(path: str) -> bool:
    return path.startswith(("builtin:", "<"))
