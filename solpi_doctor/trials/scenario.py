"""The scripted model that plays the mechanisms' steps, one after another."""

from collections.abc import Callable, Sequence

from solpi_doctor.install.trial import RUN_ENDED, Trial, unplayed
from solpi_doctor.solpi.config.file import FUSION, OCC, PACK, REDUCER
from solpi_doctor.stage.script import Reply, Request, Script
from solpi_doctor.trials import compaction, fusion, packing, reduction, shell
from solpi_doctor.trials.context import Steps, TrialContext

# Compaction comes last, since it discards the results that the others look at.
_STEPS: dict[str, Callable[[TrialContext], Steps[None]]] = {
    FUSION: fusion.steps,
    PACK: packing.steps,
    REDUCER: reduction.steps,
    OCC: compaction.steps,
}
# What OCC's trial needs in sol-pi.json, and in Pi's settings.
CONFIG = {OCC: compaction.CONFIG}
SETTINGS = compaction.SETTINGS
_CUT_SHORT = {
    "timeout": "--timeout ran out",
    "stalled": "Pi stopped making progress",
    "exited": "Pi exited",
}


class Scenario(Script):
    """`prepare` is called at the first request, when the owner of each tool is known."""

    def __init__(self, prepare: Callable[[], TrialContext]) -> None:
        self._prepare = prepare
        self._context: TrialContext | None = None
        self._steps: Steps[None] | None = None
        self._next: Reply | None = None

    def reply(self, request: Request) -> Reply:
        if request.kind == "side":
            return reduction.stand_in(request) or super().reply(request)
        if self._context is None:
            self._context = self._prepare()
            self._steps = _all_steps(self._context)
        try:
            if self._steps and self._next is None:
                self._next = next(self._steps)
            elif self._steps:
                self._next = self._steps.send(request)
        except StopIteration:
            self._steps = None
        self.is_over = self._steps is None
        return Reply("Done.") if self.is_over or not self._next else self._next

    def close(self) -> None:
        if self._steps:
            self._steps.close()
        self._steps, self.is_over = None, True

    def finish(self, mechanisms: Sequence[str]) -> tuple[Trial, ...]:
        """Every trial so far, and one for each of these mechanisms that had none."""
        context = self._context
        if context is None:
            return tuple(unplayed(key, "Pi made no request") for key in mechanisms)
        # What stopped Pi is no fault of the mechanism that it happened to cut short.
        if self._steps and (why := _CUT_SHORT.get(context.record.ending)):
            trials = context.settled
        else:
            self.close()
            trials, why = tuple(context.trials.values()), RUN_ENDED
        untried = [key for key in mechanisms if all(trial.mechanism != key for trial in trials)]
        reasons = context.plan.left_out
        return (*trials, *(unplayed(key, reasons.get(key) or why or "") for key in untried))


def _all_steps(context: TrialContext) -> Steps[None]:
    if context.plan.compares_bash:
        yield from shell.steps(context)
    for key, steps in _STEPS.items():
        if key in context.plan.mechanisms:
            yield from steps(context)
            context.settled = tuple(context.trials.values())
