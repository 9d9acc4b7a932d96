"""Which mechanisms the trials try, and which tools they may call."""

from solpi_doctor.checks.common.needs import solpi_failed_to_start
from solpi_doctor.checks.common.tool_surface import WATCHED_TOOLS, surface_of
from solpi_doctor.checks.host.machine import stopped_mechanisms
from solpi_doctor.checks.host.shell import bash_lacks_shell
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Probe
from solpi_doctor.install.trial import MAY_BE_ALLOWED, TrialPlan
from solpi_doctor.solpi.config.file import FUSION, REDUCER


def plan_trials(facts: InstallFacts, *, allow_foreign: bool) -> TrialPlan:
    """A tool that another extension owns may act on a remote machine."""
    surface = surface_of(facts)
    barred, foreign = {}, set()
    for name in ("read", *WATCHED_TOOLS):
        owner = surface.tools[name].owner if name in surface.tools else None
        if not surface.reaches_model(name):
            barred[name] = f"{name} does not reach the model"
        elif owner and not facts.is_solpi(owner):
            foreign.add(name)
            if not (allow_foreign and name in MAY_BE_ALLOWED):
                barred[name] = f"{name} belongs to another extension"
    if bash_lacks_shell(facts):
        barred["bash"] = "its shell cannot run"
        foreign.discard("bash")
    left_out = dict.fromkeys(stopped_mechanisms(facts), "it cannot work on this machine")
    if facts.probe.route and not facts.probe.route.model_known:
        left_out[REDUCER] = "Pi does not list the model of its route"
    if solpi_failed_to_start(facts):
        left_out = dict.fromkeys(facts.mechanisms_on, "SoL-Pi did not start")
    mechanisms = [key for key in facts.mechanisms_on if facts.solpi and key not in left_out]
    return TrialPlan(
        mechanisms=mechanisms,
        left_out=left_out,
        barred=barred,
        solpis_paths={copy.extension.path for copy in facts.loading_copies},
        compares_bash="bash" in foreign and (is_confined(facts.probe) or allow_foreign),
        can_fuse_write=FUSION in mechanisms and "write" not in barred,
        has_shell_prefix=facts.settings.shell_prefix is not None,
    )


def is_confined(probe: Probe) -> bool:
    confinement = probe.confinement
    return bool(confinement and (confinement.guarded or confinement.confines_well))
