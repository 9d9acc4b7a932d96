"""Action Fusion: a passing, a failing and a timed-out then_run, on edit and on write."""

from dataclasses import dataclass

from solpi_doctor.install.trial import TrialFault, TrialResult
from solpi_doctor.solpi.config.file import FUSION
from solpi_doctor.stage.script import ToolCall
from solpi_doctor.system.files import text_or_empty
from solpi_doctor.trials.bench import Bench, Steps

_ENDINGS = {"passing": "exit 0", "failing": "exit 3", "timed-out": "sleep 20"}
# The second is for a machine so busy that the shell had not started when the first ran out.
_TIMEOUTS = (0.3, 4.0)


@dataclass(frozen=True)
class _Attempt:
    case: str
    stem: str
    call: ToolCall

    @property
    def name(self) -> str:
        return f"{self.case} {self.call.name}"


def steps(bench: Bench) -> Steps[None]:
    cases = list(_ENDINGS) if bench.has_session else ["passing"]
    waiting = []
    for tool in ("edit", "write"):
        for case in cases:
            why = bench.barred.get(tool)
            bench.score(FUSION, f"{case} {tool}", "not-run", why or "Pi gave no result")
            waiting += [] if why else [(tool, case)]
    for timeout in _TIMEOUTS:
        attempts = [_prepare(bench, tool, case, timeout) for tool, case in waiting]
        if attempts:
            yield from bench.run(*(attempt.call for attempt in attempts))
        for attempt in attempts:
            bench.score(FUSION, attempt.name, *_judge(bench, attempt))
        waiting = [
            (attempt.call.name, attempt.case)
            for attempt in attempts
            if attempt.case == "timed-out"
            and bench.result(attempt.call).is_error
            and bench.trials[FUSION, attempt.name].fault == "lost"
        ]


def _prepare(bench: Bench, tool: str, case: str, timeout: float) -> _Attempt:
    stem = f"{tool}-{case}-{timeout}"
    # The marker holds what the command found in the file, which proves the order of the two.
    command = f'read -r seen < {stem}.txt; echo "$seen $$" >> {stem}.ran; {_ENDINGS[case]}'
    then_run = {"command": f"{command}; echo > {stem}.ended"}
    limit = {"timeout": timeout} if case == "timed-out" else {}
    change: dict[str, object] = {"content": "new\n"}
    if tool == "edit":
        bench.file(f"{stem}.txt").write_text("old\n")
        change = {"edits": [{"oldText": "old", "newText": "new"}]}
    call = bench.call(tool, path=f"{stem}.txt", **change, then_run=then_run | limit)
    return _Attempt(case, stem, call)


def _judge(bench: Bench, attempt: _Attempt) -> tuple[TrialResult, str, TrialFault | None]:
    import psutil

    is_error = bench.result(attempt.call).is_error
    seen, _, pid = text_or_empty(bench.file(f"{attempt.stem}.ran")).strip().rpartition(" ")
    if text_or_empty(bench.file(f"{attempt.stem}.txt")).strip() != "new":
        if is_error:
            return "not-run", "the change itself was refused, perhaps by a guard", None
        return "failed", "the call succeeded, but the file on the stage is unchanged", None
    if not pid.isdigit():
        return "failed", "the file changed, and the command never ran", "lost"
    if seen != "new":
        return "failed", "the command ran twice, or before the change", None
    if attempt.case == "passing":
        if is_error:
            return "failed", "a passing command was recorded as an error", None
        return "passed", "ran after the change", None
    if attempt.case == "timed-out" and (
        bench.file(f"{attempt.stem}.ended").exists() or psutil.pid_exists(int(pid))
    ):
        return "failed", "the command was not stopped at its timeout", None
    if not is_error:
        return "failed", "the command failed, and was recorded as a success", "false-success"
    return "passed", "recorded as an error", None
