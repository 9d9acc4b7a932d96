"""Another extension's bash is given a command that does nothing, and the probe sees what starts."""

from solpi_doctor.stage.script import SHELL_MARK
from solpi_doctor.trials.rehearsal import Rehearsal, Steps


def steps(rehearsal: Rehearsal) -> Steps[None]:
    yield from rehearsal.run(rehearsal.call("bash", command=f": {SHELL_MARK}-bash"))
    # Once it is seen to start what Pi's own would, it is as safe to call.
    if rehearsal.record.journal.shell_of("bash") in ("same", "drops-settings"):
        rehearsal.barred.pop("bash", None)
