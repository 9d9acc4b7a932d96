"""The model's part in an ordinary prompt: it reads a file, and runs a command that only prints."""

from collections.abc import Callable

from solpi_doctor.install.trial import TrialPlan
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.script import Reply, Request, Script, ToolCall

_FILE = "solpi-doctor-notes.md"
ORDINARY_CALLS = (
    ToolCall("ordinary1", "read", {"path": _FILE}),
    ToolCall("ordinary2", "bash", {"command": "echo The tests pass."}),
)


class OwnTools(Script):
    """A tool that another extension owns is not called."""

    def __init__(self, stage: Stage, plan: Callable[[], TrialPlan]) -> None:
        # Now, so that a prompt that lists the project's files does not change for it.
        (stage.project / _FILE).write_text("# Notes\n\nThe database has tests.\n")
        self._plan = plan
        self._has_called = False

    def reply(self, request: Request) -> Reply:
        if request.kind != "main" or self._has_called:
            return super().reply(request)
        self._has_called = True
        barred = self._plan().barred
        calls = tuple(call for call in ORDINARY_CALLS if call.name not in barred)
        return Reply("I will look.", calls) if calls else super().reply(request)
