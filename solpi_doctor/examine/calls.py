"""From the record of a run to how an author's calls came out."""

from collections.abc import Sequence
from typing import Literal

from solpi_doctor.install.calls import Call, CallOutcome, name_of_call
from solpi_doctor.stage.journal import Entry
from solpi_doctor.stage.live import Run
from solpi_doctor.system.secrets import scrub

_Verdict = tuple[Literal["passed", "failed", "not-run"], str]


def calls_seen(calls: Sequence[Call], run: Run) -> tuple[CallOutcome, ...]:
    outcomes = []
    for number, call in enumerate(calls):
        result, detail = _verdict(call, number, run)
        outcomes.append(CallOutcome(name=scrub(name_of_call(call)), result=result, detail=detail))
    return tuple(outcomes)


def _verdict(call: Call, number: int, run: Run) -> _Verdict:
    if run.record is None:
        return "not-run", "Pi did not start"
    entries = run.record.journal.of_type("calling", "misshapen", "called")
    own = {entry["type"]: entry for entry in entries if entry.get("number") == number}
    if "misshapen" in own:
        return "failed", f"its result {own['misshapen']['fault']}"
    if "called" in own:
        return _of_finished(call, own["called"], run)
    if own and run.record.scene == "calls" and run.record.ending in ("exited", "stalled"):
        return "failed", f"Pi {run.record.ending} before it was done and drawn"
    return "not-run", run.record.scenes.get("calls") or "Pi did not get that far"


def _of_finished(call: Call, seen: Entry, run: Run) -> _Verdict:
    if seen.get("isAbsent"):
        return "failed", "the package does not register it, or another extension has that name"
    if not seen.get("hasRun"):
        return "not-run", "an extension kept it from being made"
    if "error" in seen and not call.fails:
        return "failed", f"it ended in an error: {run.safe(seen['error']).rstrip('.')}"
    if call.fails and "error" not in seen:
        return "failed", 'it succeeded, though "fails" is true'
    if call.contains not in "\n".join(seen["texts"]):
        return "failed", 'its output lacks the text in "contains"'
    for renderer, said in seen["renderers"].items():
        return "failed", f"its {renderer} threw, so Pi drew plain text: {run.safe(said)}"
    return "passed", ""
