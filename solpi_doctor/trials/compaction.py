"""OCC: a completed plan step leads to a compaction, and the run goes on."""

from solpi_doctor.solpi.config.file import OCC
from solpi_doctor.stage.script import ToolCall
from solpi_doctor.trials.bench import Bench, Steps

# With a cache that costs nothing to rewrite, any real saving makes OCC compact. Window pressure
# would do too, but Pi's own compaction then goes first.
CONFIG = {"cacheWriteReadRatio": 1}
SETTINGS = {("compaction", "keepRecentTokens"): 20_000, ("compaction", "reserveTokens"): 16_384}

_OLDEST = "This is the oldest part of the history."
_FILLER = "The history has to be long enough for Pi to cut. " * 1000
# Well above what OCC keeps, and below where other extensions begin to compact.
_REPORTED_TOKENS = 45_000


def steps(bench: Bench) -> Steps[None]:
    why = bench.barred.get("update_plan")
    bench.score(OCC, "compacted", "not-run", why or "Pi gave no result")
    bench.score(OCC, "continued", "not-run", why or "there was no compaction")
    if why:
        return
    for text in (_OLDEST, _FILLER, _FILLER):
        yield from bench.run(_plan(bench, "in_progress"), text=text)
    try:
        yield from bench.run(_plan(bench, "completed"), tokens=_REPORTED_TOKENS)
    except GeneratorExit:
        _score_compaction(bench, "the run stopped, and nothing was compacted")
        bench.score(OCC, "continued", "failed", "OCC stopped the run for good", "not-resumed")
        raise
    if not _score_compaction(bench, "the run went on, and nothing was compacted"):
        return
    if any(_OLDEST in turn.text for turn in bench.last.turns if turn.role == "assistant"):
        bench.score(OCC, "compacted", "failed", "the old history is still sent")
    yield from _carry_on(bench)


def _plan(bench: Bench, first_status: str) -> ToolCall:
    plan = [
        {"id": "first", "goal": "Reach a boundary", "status": first_status},
        {"id": "second", "goal": "Go on afterwards", "status": "pending"},
    ]
    return bench.call("update_plan", steps=plan)


def _score_compaction(bench: Bench, otherwise: str) -> bool:
    # Pi's own compactions have the reason "threshold" or "overflow".
    asked = (one for one in bench.record.compactions if one.get("reason") == "manual")
    if any(compaction.get("result") for compaction in asked):
        bench.score(OCC, "compacted", "passed", "at the completed step")
        return True
    bench.score(OCC, "compacted", "failed", otherwise)
    return False


def _carry_on(bench: Bench) -> Steps[None]:
    bench.score(OCC, "continued", "failed", "the run stopped after one request", "not-resumed")
    can_write = "write" not in bench.barred
    call = bench.call("write", path="continued.txt", content="yes\n")
    call = call if can_write else _plan(bench, "in_progress")
    yield from bench.run(call)
    if can_write and not bench.file("continued.txt").exists():
        bench.score(OCC, "continued", "not-run", "the write after the compaction was refused")
    else:
        bench.score(OCC, "continued", "passed", "a later call took effect")
