"""One run of the staged Pi, from its start to its shutdown."""

import json
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.journal import Journal
from solpi_doctor.stage.launch import launch
from solpi_doctor.stage.loader_log import LoaderLog
from solpi_doctor.stage.record import RunRecord
from solpi_doctor.stage.rpc import Message, PiEndedError, Rpc
from solpi_doctor.stage.script import PROBE_NAME, Request, Script
from solpi_doctor.stage.watchdog import TimeLimitError, Watchdog
from solpi_doctor.system import progress
from solpi_doctor.system.json.file import read_json_file
from solpi_doctor.system.limits import MIB

# An extension can delay or queue a run, as OCC does. Pi counts as done when it has answered "idle"
# this many times in a row. A busy machine slows the answers too, so it never ends a trial.
_IDLE_ANSWERS = 30
_IDLE_PAUSE_SECONDS = 0.05
# An extension can answer each turn with another, for ever.
_MOST_UNSCRIPTED_REQUESTS = 8
_LARGEST_ANSWER = 16 * MIB


class _EndlessRunError(Exception):
    pass


class Conversation:
    def __init__(
        self, stage: Stage, script: Script, at_first_request: Callable[[RunRecord], None]
    ) -> None:
        self.record = RunRecord(Journal(stage.root / "journal.jsonl"), LoaderLog(stage.project))
        self._stage, self._script, self._at_first_request = stage, script, at_first_request
        self._unscripted_requests = 0

    def hold(
        self,
        command: list[str],
        environment: dict[str, str],
        timeout: float | None,
        once_launched: Callable[[], None],
    ) -> None:
        """Fills `record`. Raises OSError when no process can be started."""
        record, stage = self.record, self._stage
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        record.times["launched"] = time.monotonic()
        with launch(stage, command, cwd=stage.project, env=environment, **pipes) as process:
            self._watchdog = Watchdog(record, timeout)
            self._rpc = Rpc(process, self._watchdog.check, self._listen, record.loader.take)
            once_launched()
            try:
                with suppress(_EndlessRunError):
                    self._drive()
                self._shut_down()
            except TimeLimitError:
                pass
            except PiEndedError:
                record.ending, record.exit_status = "exited", process.returncode
            finally:
                progress.tell("", 0)
            record.times["ended"] = time.monotonic()
        self._rpc.close()
        self._catch_up()

    def _drive(self) -> None:
        rpc, record = self._rpc, self.record
        listed = (rpc.call("get_commands").get("data") or {}).get("commands", ())
        record.times["ready"] = time.monotonic()
        self._watchdog.note_progress()
        # Pi sends an unknown slash command to the user's model as a prompt.
        if not any(command.get("name") == PROBE_NAME for command in listed):
            record.ending = "probe-absent"
            return
        rpc.call("prompt", message=f"/{PROBE_NAME}")
        if (self._state().get("model") or {}).get("provider") != PROBE_NAME:
            return
        record.times["prompted"] = time.monotonic()
        self._prompt()
        # What was hidden as the run ended shows only in the next one.
        latest = record.journal.of_type("request", "hid")[-1:]
        if self._script.is_over and latest and latest[0]["type"] == "hid":
            self._script.is_over = False
            self._prompt()

    def _prompt(self) -> None:
        self._rpc.call("prompt", message="Run the scripted task.")
        idle_answers = 0
        while idle_answers < _IDLE_ANSWERS:
            self._rpc.wait_for("agent_settled", _IDLE_PAUSE_SECONDS)
            state = self._state()
            self.record.journal.catch_up()
            if state.get("isStreaming") or state.get("isCompacting") or self.record.journal.running:
                idle_answers = 0
            elif self._script.is_over:
                return
            else:
                idle_answers += 1
        if "request" in self.record.times:
            self.record.ending = "stopped"

    def _shut_down(self) -> None:
        """Pi runs its shutdown handlers when its input ends, and they let go of their locks."""
        self._watchdog.note_progress()
        self._rpc.end_input()
        with suppress(PiEndedError):
            while not self._has_exited():
                self._rpc.wait_for("", _IDLE_PAUSE_SECONDS / 10)

    def _has_exited(self) -> bool:
        journal = self.record.journal
        journal.catch_up()
        return any(entry["type"] == "exit" for entry in journal.entries[-20:])

    def _listen(self, message: Message) -> None:
        kind = message.get("type")
        if kind == "extension_error":
            self.record.errors.append(message)
        elif kind == "compaction_end":
            self.record.compactions.append(message)
        elif kind == "extension_ui_request" and message.get("title") == PROBE_NAME:
            self._reply(message["id"], Request.of(json.loads(message["placeholder"])))

    def _reply(self, dialog: str, request: Request) -> None:
        record = self.record
        record.journal.catch_up()
        if request.kind == "main" and "request" not in record.times:
            record.times["request"] = time.monotonic()
            self._catch_up()
            self._at_first_request(record)
        is_unscripted = self._script.is_over or request.kind != "main"
        self._unscripted_requests = self._unscripted_requests + 1 if is_unscripted else 0
        reply = json.dumps(asdict(self._script.reply(request)))
        self._rpc.send(type="extension_ui_response", id=dialog, value=reply)
        if self._unscripted_requests < _MOST_UNSCRIPTED_REQUESTS:
            self._watchdog.note_progress()
        elif self._unscripted_requests == _MOST_UNSCRIPTED_REQUESTS and self._script.is_over:
            record.ending = "endless"
            raise _EndlessRunError

    def _state(self) -> Message:
        return self._rpc.call("get_state").get("data") or {}

    def _catch_up(self) -> None:
        record = self.record
        record.journal.catch_up()
        answer = read_json_file(self._stage.root / "answer.json", limit=_LARGEST_ANSWER)
        record.answer, record.stderr = answer.value or {}, self._rpc.stderr()
