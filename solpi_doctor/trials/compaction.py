"""OCC: a completed plan step leads to a compaction, and the run goes on."""

from solpi_doctor.solpi.config.file import OCC
from solpi_doctor.stage.script import ToolCall
from solpi_doctor.trials.rehearsal import Rehearsal, Steps

# With a cache that costs nothing to rewrite, any real saving makes OCC compact. Window pressure
# would do too, but Pi's own compaction then goes first.
CONFIG: dict[str, str | int] = {"cacheWriteReadRatio": 1}
SETTINGS = {("compaction", "keepRecentTokens"): 20_000, ("compaction", "reserveTokens"): 16_384}

_OLDEST = "This is the oldest part of the history."
_FILLER = "The history has to be long enough for Pi to cut. " * 1000
# Well above what OCC keeps, and below where other extensions begin to compact.
_REPORTED_TOKENS = 45_000


def steps(rehearsal: Rehearsal) -> Steps[None]:
    why = rehearsal.barred.get("update_plan")
    rehearsal.score(OCC, "compacted", "not-run", why or "Pi gave no result")
    rehearsal.score(OCC, "continued", "not-run", why or "there was no compaction")
    if why:
        return
    for text in (_OLDEST, _FILLER, _FILLER, _FILLER):
        yield from rehearsal.run(_plan(rehearsal, "in_progress"), text=text)
    boundary = _plan(rehearsal, "completed")
    try:
        yield from rehearsal.run(boundary, tokens=_REPORTED_TOKENS)
    except GeneratorExit:
        if _was_compacted(rehearsal, boundary, "the run stopped, and nothing was compacted"):
            rehearsal.fail(OCC, "continued", "OCC stopped the run for good", "not-resumed")
        raise
    if not _was_compacted(rehearsal, boundary, "the run went on, and nothing was compacted"):
        return
    history = (message for message in rehearsal.last.messages if message.role == "assistant")
    if any(_OLDEST in message.text for message in history):
        cause = rehearsal.meddling(None, "context", "session_before_compact")
        rehearsal.fail(OCC, "compacted", "the old history is still sent", cause=cause)
    yield from _carry_on(rehearsal)


def _plan(rehearsal: Rehearsal, first_status: str) -> ToolCall:
    plan = [
        {"id": "first", "goal": "Reach a boundary", "status": first_status},
        {"id": "second", "goal": "Go on afterwards", "status": "pending"},
    ]
    return rehearsal.call("update_plan", steps=plan)


def _was_compacted(rehearsal: Rehearsal, boundary: ToolCall, otherwise: str) -> bool:
    # Pi's own compactions have the reason "threshold" or "overflow".
    asked = (ended for ended in rehearsal.record.compactions if ended.get("reason") == "manual")
    if any(compaction.get("result") for compaction in asked):
        rehearsal.score(OCC, "compacted", "passed", "at the completed step")
        return True
    cause = rehearsal.meddling(None, "session_before_compact")
    cause = cause or rehearsal.meddling(boundary, "tool_call")
    rehearsal.fail(OCC, "compacted", otherwise, cause=cause)
    return False


def _carry_on(rehearsal: Rehearsal) -> Steps[None]:
    rehearsal.fail(OCC, "continued", "the run stopped after one request", "not-resumed")
    can_write = "write" not in rehearsal.barred
    call = rehearsal.call("write", path="continued.txt", content="yes\n")
    call = call if can_write else _plan(rehearsal, "in_progress")
    yield from rehearsal.run(call)
    if can_write and not rehearsal.file("continued.txt").exists():
        rehearsal.score(OCC, "continued", "passed", "the model was asked again")
    else:
        rehearsal.score(OCC, "continued", "passed", "a later call took effect")
