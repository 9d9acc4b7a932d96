"""How a run ended, and whose doing that was."""

import os
import re
from collections import Counter
from functools import cached_property
from itertools import pairwise
from typing import Any

from solpi_doctor.install.probe import (
    ExtensionError,
    Handler,
    ProbeOutcome,
    TimeUsed,
    Unfinished,
)
from solpi_doctor.stage.handlers import handler_in, is_builtin
from solpi_doctor.stage.loader_log import error_line
from solpi_doctor.stage.record import PROBE_EXTENSION
from solpi_doctor.stage.refusals import lack_before, lack_named_in
from solpi_doctor.stage.run_reader import RunReader

_MOST_TIME_USERS = 3
# Pi's own words for a misuse of its API, which no refusal brings about.
_NEVER_THE_STAGES = re.compile(r"ctx is stale|exceeds terminal width")


class EndReader(RunReader):
    def outcome(self, errors: tuple[ExtensionError, ...]) -> tuple[ProbeOutcome, str]:
        record = self.record
        if "sent" in record.answer:
            return "answered", ""
        for failed in (*record.journal.of_type("request-failed"), *record.refusals.values()):
            error = self.quoter.safe(failed["error"])
            return "no-request", f"Pi could not make a request ({error})"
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
        return "failed", f"{status}: {self.quoter.safe(said)}" if said and not fatal else status

    def _lack_behind_end(self) -> str | None:
        """At Pi's start, that is for the control to say."""
        record, culprit = self.record, self.culprit()
        if record.scene == "start":
            return None
        journal, said = record.journal, self._last_words() if record.ending == "exited" else ""
        if _NEVER_THE_STAGES.search(said):
            return None
        mark = self._crash.get("mark") if self._crash else next(reversed(journal.running), None)
        refused = lack_before(journal.entries, culprit.path, mark) if culprit else None
        return refused or lack_named_in(said, self.stage, self.environment)

    @cached_property
    def _crash(self) -> dict[str, Any] | None:
        """The latest, since an extension's own handler may have let Pi outlive an earlier one."""
        crashes = self.record.journal.of_type("crash")
        return crashes[-1] if crashes and self.record.ending == "exited" else None

    def _last_words(self) -> str:
        return (self._crash or {}).get("said") or error_line(self.record.stderr)

    def culprit(self) -> Handler | None:
        """Whose code ended Pi, or else what Pi was in when it stopped."""
        record = self.record
        if self._crash and ("path" in self._crash or "extensions" in record.answer):
            return handler_in(self._crash)
        if record.journal.running:
            return handler_in(next(reversed(record.journal.running.values())))
        last = record.loader.latest
        if "extensions" in record.answer or last in (None, os.path.realpath(PROBE_EXTENSION)):
            return None
        return Handler(path=last or "")

    def unfinished(self) -> Unfinished | None:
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
            handler=self.culprit(),
            said=self.quoter.safe(said),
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
        return tuple(TimeUsed(path=path, ms=ms) for path, ms in slowest if not is_builtin(path))
