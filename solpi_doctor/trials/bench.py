"""What each mechanism's steps work with: the stage, the tools they may call, the score."""

import itertools
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from solpi_doctor.install.trial import Trial, TrialFault, TrialResult
from solpi_doctor.pi.sessions.store import session_at
from solpi_doctor.solpi.archive.facts import ObjectFacts
from solpi_doctor.solpi.archive.gather import gather_evidence
from solpi_doctor.stage.conversation import RunRecord
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.script import ModelMessage, Reply, Request, ToolCall

Outcome = TypeVar("Outcome")

# Steps yield the model's reply, and are resumed with the request that Pi makes next.
Steps: TypeAlias = Generator[Reply, Request, Outcome]


@dataclass
class Bench:
    stage: Stage
    record: RunRecord
    # Why a tool may not be called. Any other may.
    barred: dict[str, str]
    has_session: bool
    trials: dict[tuple[str, str], Trial] = field(default_factory=dict)
    # The trials of the mechanisms whose steps have all been played.
    settled: tuple[Trial, ...] = ()
    last: Request = field(default_factory=lambda: Request("main", (), {}))
    _numbers: "itertools.count[int]" = field(default_factory=itertools.count)

    def score(
        self,
        mechanism: str,
        name: str,
        result: TrialResult,
        detail: str,
        fault: TrialFault | None = None,
    ) -> None:
        """A later score replaces an earlier one, so a step can note what its silence would mean."""
        self.trials[mechanism, name] = Trial(
            mechanism=mechanism, name=name, result=result, detail=detail, fault=fault
        )

    def call(self, name: str, **arguments: Any) -> ToolCall:
        return ToolCall(f"selftest_{next(self._numbers)}", name, arguments)

    def run(self, *calls: ToolCall, text: str = "", tokens: int = Reply.tokens) -> Steps[None]:
        self.last = yield Reply(text, calls, tokens)

    def result(self, call: ToolCall) -> ModelMessage:
        """The call's result as the latest request carries it."""
        absent = ModelMessage("toolResult", "", call.id, is_error=True)
        return next((turn for turn in self.last.turns if turn.call_id == call.id), absent)

    def file(self, name: str) -> Path:
        return self.stage.project / name

    def archived(self, object_id: str | None) -> ObjectFacts | None:
        logs = (session_at(str(log)) for log in self.stage.sessions.glob("*.jsonl"))
        objects = (one for log in logs for one in gather_evidence(log).objects)
        return next((one for one in objects if one.id == object_id), None)


def printing(name: str) -> str:
    """A command that prints a file with the shell alone, whatever is on PATH."""
    return f"while IFS= read -r line; do printf '%s\\n' \"$line\"; done < {name}"
