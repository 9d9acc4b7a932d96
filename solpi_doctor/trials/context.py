"""What each mechanism's steps work with: the stage, the tools they may call, and the score."""

import itertools
import shlex
import sys
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from solpi_doctor.install.probe import Handler
from solpi_doctor.install.trial import Trial, TrialFault, TrialPlan, TrialResult
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.journal import Entry
from solpi_doctor.stage.record import RunRecord
from solpi_doctor.stage.refusals import lack_in_handler
from solpi_doctor.stage.script import ModelMessage, Reply, Request, ToolCall

if TYPE_CHECKING:
    from solpi_doctor.solpi.archive.facts import ObjectFacts

Returned = TypeVar("Returned")
# Steps yield the model's reply, and are resumed with the request that Pi makes next.
Steps: TypeAlias = Generator[Reply, Request, Returned]


@dataclass
class TrialContext:
    stage: Stage
    record: RunRecord
    plan: TrialPlan
    is_long: bool
    has_session: bool
    # A second start, which only asks what is lost without a session.
    is_repeat: bool
    trials: dict[tuple[str, str], Trial] = field(default_factory=dict)
    # The trials of the mechanisms whose steps have all been played.
    settled: tuple[Trial, ...] = ()
    last: Request = field(default_factory=lambda: Request("main", ()))
    # How long the journal was when the latest calls were made.
    _entries_before: int = 0
    _numbers: "itertools.count[int]" = field(default_factory=itertools.count)

    @property
    def barred(self) -> dict[str, str]:
        return self.plan.barred

    def score(self, mechanism: str, name: str, result: TrialResult, detail: str) -> None:
        """A later score replaces an earlier one, so a step can note what its silence would mean."""
        self.trials[mechanism, name] = Trial(
            mechanism=mechanism, name=name, result=result, detail=detail
        )

    def fail(
        self,
        mechanism: str,
        name: str,
        detail: str,
        fault: TrialFault | None = None,
        cause: Entry | None = None,
    ) -> None:
        """`cause` is what another extension's handler did to the trial, if one did anything."""
        trial = Trial(mechanism=mechanism, name=name, result="failed", detail=detail, fault=fault)
        if cause:
            trial = trial.but(culprit=Handler(path=cause["path"], event=cause["event"]))
            asked = (entry.get("mark") for entry in self.record.journal.of_type("asked"))
            if cause["kind"] == "blocked" or cause["mark"] in asked:
                trial = trial.but(result="not-run", fault=None, detail="a guard refused the call")
            elif lack := lack_in_handler(self.record.journal, cause["path"], cause["mark"]):
                why = self.stage.unstaged(f"a handler took part, on a stage that lacks {lack}")
                trial = trial.but(result="not-run", fault=None, detail=why)
        if any(
            e["type"] == "unstarted" for e in self.record.journal.entries[self._entries_before :]
        ):
            why = "its command was changed, and with no sandbox only the doctor's own may run"
            trial = trial.but(result="not-run", fault=None, detail=why)
        self.trials[mechanism, name] = trial

    def meddling(self, call: ToolCall | None, *events: str) -> Entry | None:
        """The last thing that another extension did to this call, or in these events."""
        self.record.journal.catch_up()
        for effect in reversed(self.record.journal.of_type("effect")):
            is_about_it = call is None or effect["call"] == call.id
            is_foreign = effect["path"] not in self.plan.solpis_paths
            if is_about_it and is_foreign and (not events or effect["event"] in events):
                return effect
        return None

    def call(self, name: str, **arguments: Any) -> ToolCall:
        # Mistral takes only ids of nine letters and digits.
        return ToolCall(f"trial{next(self._numbers):04}", name, arguments)

    def run(self, *calls: ToolCall, **reply: Any) -> Steps[None]:
        self._entries_before = len(self.record.journal.entries)
        self.last = yield Reply(calls=calls, **reply)

    def result(self, call: ToolCall) -> ModelMessage:
        """The call's result as the latest request carries it."""
        absent = ModelMessage("toolResult", "", call.id, is_error=True)
        return next((sent for sent in self.last.messages if sent.call_id == call.id), absent)

    def file(self, name: str) -> Path:
        return self.stage.project / name

    def shell_path(self, name: str) -> str:
        """The file for a shell. The user's command prefix may have changed the folder."""
        if sys.platform == "win32" and not self.plan.has_shell_prefix:
            # Without Git Bash, Pi takes WSL's bash, for which C:/ is no path.
            return shlex.quote(name)
        return shlex.quote(self.file(name).as_posix())

    def print_command(self, name: str) -> str:
        """A command that prints a file with the shell alone, whatever is on PATH."""
        path = self.shell_path(name)
        return f"while IFS= read -r line; do printf '%s\\n' \"$line\"; done < {path}"

    def archived(self, object_id: str | None) -> "ObjectFacts | None":
        from solpi_doctor.pi.sessions.store import session_at
        from solpi_doctor.solpi.archive.gather import gather_object

        logs = (session_at(str(log)) for log in self.stage.sessions.glob("*.jsonl"))
        return next(filter(None, (gather_object(log, object_id or "") for log in logs)), None)
