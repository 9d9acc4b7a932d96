"""Action Fusion: a passing, a failing and a timed-out then_run, on edit and on write."""

import sys
from contextlib import suppress
from dataclasses import dataclass

from solpi_doctor.install.trial import PREFIX_FAILS, TrialFault
from solpi_doctor.solpi.config.file import FUSION
from solpi_doctor.stage.script import SHELL_MARK, ToolCall
from solpi_doctor.system.files import text_or_empty
from solpi_doctor.trials.context import Steps, TrialContext

_ENDINGS = {"passing": "exit 0", "failing": "exit 3", "timed-out": "sleep 90"}
# The later ones are for a machine so busy that the shell had not started when the first ran out.
_TIMEOUTS = (0.3, 3.0, 15.0)
_DYING_SECONDS = 10
_NO_START = "the file changed, and the command could not start"
# Git Bash numbers processes on its own. WSL's bash has no number on Windows, which leaves 0.
_FIND_PID = "pid=0; read -r pid 2>&- < /proc/$$/winpid" if sys.platform == "win32" else "pid=$$"


@dataclass(frozen=True)
class _Attempt:
    case: str
    stem: str
    call: ToolCall

    @property
    def name(self) -> str:
        return f"{self.case} {self.call.name}"


def steps(context: TrialContext) -> Steps[None]:
    cases = ["passing", "failing"]
    if context.is_repeat:
        cases = ["passing"]
    elif context.is_long:
        cases = list(_ENDINGS)
    waiting = []
    for tool in ("edit", "write"):
        for case in cases:
            why = context.barred.get(tool)
            context.score(FUSION, f"{case} {tool}", "not-run", why or "Pi gave no result")
            if not why:
                waiting.append((tool, case))
    for timeout in _TIMEOUTS:
        attempts = [_prepare(context, tool, case, timeout) for tool, case in waiting]
        if attempts:
            yield from context.run(*(attempt.call for attempt in attempts))
        for attempt in attempts:
            _judge(context, attempt)
        late = (attempt for attempt in attempts if _timed_out_too_early(context, attempt))
        waiting = [(attempt.call.name, attempt.case) for attempt in late]


def _prepare(context: TrialContext, tool: str, case: str, timeout: float) -> _Attempt:
    stem = f"{tool}-{case}-{timeout}"
    changed, ran, ended = (
        context.shell_path(f"{stem}.{ending}") for ending in ("txt", "ran", "ended")
    )
    # The marker holds what the command found in the file, which proves the order of the two.
    command = f'read -r seen < {changed}; {_FIND_PID}; echo "$seen $pid" >> {ran}'
    command += f"; {_ENDINGS[case]}; : > {ended}"
    if case == "passing":
        command += f"; : {SHELL_MARK}-then_run-{tool}"
    limit = {"timeout": timeout} if case == "timed-out" else {}
    change: dict[str, object] = {"content": "new\n"}
    if tool == "edit":
        context.file(f"{stem}.txt").write_bytes(b"old\n")
        change = {"edits": [{"oldText": "old", "newText": "new"}]}
    call = context.call(tool, path=f"{stem}.txt", **change, then_run={"command": command} | limit)
    return _Attempt(case, stem, call)


def _timed_out_too_early(context: TrialContext, attempt: _Attempt) -> bool:
    never_began = not text_or_empty(context.file(f"{attempt.stem}.ran"))
    return attempt.case == "timed-out" and never_began and context.result(attempt.call).is_error


def _judge(context: TrialContext, attempt: _Attempt) -> None:
    flaw = _flaw(context, attempt)
    if flaw is None:
        detail = "ran after the change" if attempt.case == "passing" else "recorded as an error"
        context.score(FUSION, attempt.name, "passed", detail)
        return
    detail, fault = flaw
    if detail == _NO_START and context.plan.has_shell_prefix:
        context.score(FUSION, attempt.name, "not-run", PREFIX_FAILS)
        return
    cause = context.meddling(attempt.call, "tool_call")
    if fault != "lost" and not (cause and cause["kind"] == "blocked"):
        cause = _changed_the_verdict(context, attempt) or (None if fault else cause)
    context.fail(FUSION, attempt.name, detail, fault, cause)


def _changed_the_verdict(context: TrialContext, attempt: _Attempt) -> dict[str, object] | None:
    """A hook that only added to the result's text, as a linter's does, is not to blame."""
    cause = context.meddling(attempt.call)
    return cause if cause and cause.get("flipped") else None


def _flaw(context: TrialContext, attempt: _Attempt) -> tuple[str, TrialFault | None] | None:
    is_error = context.result(attempt.call).is_error
    seen, _, pid = text_or_empty(context.file(f"{attempt.stem}.ran")).strip().rpartition(" ")
    if text_or_empty(context.file(f"{attempt.stem}.txt")).strip() != "new":
        outcome = "failed, and" if is_error else "succeeded, but"
        return f"the call {outcome} the file on the stage is unchanged", None
    if not pid.isdigit():
        if is_error:
            return _NO_START, None
        return "the file changed, and the command never ran", "lost"
    if seen != "new":
        return "the command ran twice, or before the change", None
    if attempt.case == "passing":
        return ("a passing command was recorded as an error", None) if is_error else None
    if attempt.case == "timed-out" and (
        context.file(f"{attempt.stem}.ended").exists() or _lives_on(int(pid))
    ):
        return "the command was not stopped at its timeout", None
    if not is_error:
        return "the command failed, and was recorded as a success", "false-success"
    return None


def _lives_on(pid: int) -> bool:
    import psutil

    if not pid:
        return False
    with suppress(psutil.NoSuchProcess):
        _, alive = psutil.wait_procs([psutil.Process(pid)], _DYING_SECONDS)
        return bool(alive)
    return False
