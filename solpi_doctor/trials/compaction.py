"""OCC: a completed plan step leads to a compaction, and the run goes on."""

from solpi_doctor.solpi.config.file import OCC
from solpi_doctor.stage.script import ToolCall
from solpi_doctor.trials.context import Steps, TrialContext

# With a cache that costs nothing to rewrite, any real saving makes OCC compact. Window pressure
# would do too, but Pi's own compaction then goes first.
CONFIG: dict[str, str | int] = {"cacheWriteReadRatio": 1}
SETTINGS = {("compaction", "keepRecentTokens"): 20_000, ("compaction", "reserveTokens"): 16_384}

_OLDEST = "This is the oldest part of the history."
# A link's definition in Markdown, which the terminal UI spends no time on drawing.
_FILLER = f'[filler]: # "{"The history has to be long enough for Pi to cut. " * 1000}"'
# Well above what OCC keeps, and below where other extensions begin to compact.
_REPORTED_TOKENS = 45_000
# In a smaller window, Pi's own compaction would go first.
_LEAST_WINDOW = 128_000


def steps(context: TrialContext) -> Steps[None]:
    why = context.barred.get("update_plan")
    context.score(OCC, "compacted", "not-run", why or "Pi gave no result")
    context.score(OCC, "continued", "not-run", why or "there was no compaction")
    if why:
        return
    for text in (_OLDEST, _FILLER, _FILLER, _FILLER):
        yield from context.run(_plan(context, "in_progress"), text=text, least_window=_LEAST_WINDOW)
    boundary = _plan(context, "completed")
    try:
        yield from context.run(boundary, tokens=_REPORTED_TOKENS)
    except GeneratorExit:
        if _was_compacted(context, boundary, "the run stopped, and nothing was compacted"):
            context.fail(OCC, "continued", "OCC stopped the run for good", "not-resumed")
        raise
    if not _was_compacted(context, boundary, "the run went on, and nothing was compacted"):
        return
    history = (message for message in context.last.messages if message.role == "assistant")
    if any(_OLDEST in message.text for message in history):
        cause = context.meddling(None, "context", "session_before_compact")
        context.fail(OCC, "compacted", "the old history is still sent", cause=cause)
    yield from _carry_on(context)


def _plan(context: TrialContext, first_status: str) -> ToolCall:
    plan = [
        {"id": "first", "goal": "Reach a boundary", "status": first_status},
        {"id": "second", "goal": "Go on afterwards", "status": "pending"},
    ]
    return context.call("update_plan", steps=plan)


def _was_compacted(context: TrialContext, boundary: ToolCall, otherwise: str) -> bool:
    # Pi's own compactions have the reason "threshold" or "overflow".
    ended = context.record.journal.of_type("compaction")
    if any(one["reason"] == "manual" and one["result"] for one in ended):
        context.score(OCC, "compacted", "passed", "at the completed step")
        return True
    cause = context.meddling(None, "session_before_compact")
    cause = cause or context.meddling(boundary, "tool_call")
    context.fail(OCC, "compacted", otherwise, cause=cause)
    return False


def _carry_on(context: TrialContext) -> Steps[None]:
    context.fail(OCC, "continued", "the run stopped after one request", "not-resumed")
    can_write = "write" not in context.barred
    call = context.call("write", path="continued.txt", content="yes\n")
    call = call if can_write else _plan(context, "in_progress")
    yield from context.run(call)
    if can_write and not context.file("continued.txt").exists():
        context.score(OCC, "continued", "passed", "the model was asked again")
    else:
        context.score(OCC, "continued", "passed", "a later call took effect")
