"""Another extension's bash is given a command that does nothing, and the probe sees what starts."""

from solpi_doctor.stage.script import SHELL_MARK
from solpi_doctor.trials.context import Steps, TrialContext


def steps(context: TrialContext) -> Steps[None]:
    yield from context.run(context.call("bash", command=f": {SHELL_MARK}-bash"))
    # Once it is seen to start what Pi's own would, it is as safe to call.
    if context.record.journal.shell_of("bash") in ("same", "drops-settings"):
        context.barred.pop("bash", None)
