"""The scripted model that plays the mechanisms' steps, one after another."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from solpi_doctor.install.trial import UNPLAYED, Playbill, Trial
from solpi_doctor.solpi.config.file import FUSION, OCC, PACK, REDUCER
from solpi_doctor.stage.conversation import RunRecord
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.script import PROBE_NAME, REDUCER_MODEL, Reply, Request, Script
from solpi_doctor.trials import compaction, fusion, packing, reduction
from solpi_doctor.trials.bench import Bench, Steps

# Compaction comes last, since it discards the results that the others look at.
_STEPS: dict[str, Callable[[Bench], Steps[None]]] = {
    FUSION: fusion.steps,
    PACK: packing.steps,
    REDUCER: reduction.steps,
    OCC: compaction.steps,
}

CONFIG: dict[str, Any] = {
    "evidencePreservingReducerProvider": PROBE_NAME,
    "evidencePreservingReducerModel": REDUCER_MODEL,
    **compaction.CONFIG,
}
SETTINGS = compaction.SETTINGS


class Scenario(Script):
    def __init__(self, *, has_session: bool) -> None:
        self._has_session = has_session
        self._bench: Bench | None = None
        self._steps: Steps[None] | None = None
        self._next: Reply | None = None

    def prepare(self, stage: Stage, record: RunRecord, playbill: Playbill) -> None:
        """Called at the first request, when the owner of each tool is known."""
        self._bench = Bench(stage, record, playbill.barred, self._has_session)
        self._steps = _all_steps(self._bench, playbill.mechanisms)

    def reply(self, request: Request) -> Reply:
        if request.kind == "reducer":
            return reduction.stand_in(request)
        if request.kind == "side":
            return Reply("The selftest is under way.")
        try:
            if self._steps and self._next is None:
                self._next = next(self._steps)
            elif self._steps:
                self._next = self._steps.send(request)
        except StopIteration:
            self._steps = None
        self.is_over = self._steps is None
        return Reply("Done.") if self.is_over or not self._next else self._next

    def finish(self, mechanisms: Sequence[str]) -> tuple[Trial, ...]:
        """Every trial so far, and one for each of these mechanisms that had none."""
        bench = self._bench
        if self._steps and bench and bench.record.ending == "timeout":
            return (*bench.settled, *_out_of_time(bench, mechanisms))
        if self._steps:
            self._steps.close()
        trials = list(bench.trials.values()) if bench else []
        tried = {trial.mechanism for trial in trials}
        why = "the run ended before this" if self._bench else "Pi made no request"
        untried = (key for key in mechanisms if key not in tried)
        return (
            *trials,
            *(Trial(mechanism=k, name=UNPLAYED, result="not-run", detail=why) for k in untried),
        )


def _all_steps(bench: Bench, mechanisms: Sequence[str]) -> Steps[None]:
    for key, steps in _STEPS.items():
        if key in mechanisms:
            yield from steps(bench)
            bench.settled = tuple(bench.trials.values())


def _out_of_time(bench: Bench, mechanisms: Sequence[str]) -> Iterator[Trial]:
    """The doctor's own deadline is no fault of the mechanism that it happened to cut short."""
    for key in mechanisms:
        if all(trial.mechanism != key for trial in bench.settled):
            yield Trial(mechanism=key, name=UNPLAYED, result="not-run", detail="--timeout ran out")
