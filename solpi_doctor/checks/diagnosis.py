"""Every check of an install, in one list."""

from solpi_doctor.catalogue.finding import Finding, run_this
from solpi_doctor.catalogue.reasons.install import SOLPI_NOT_INSTALLED
from solpi_doctor.catalogue.reasons.toolchain import PI_TOO_OLD, PI_VERSION_UNTESTED
from solpi_doctor.checks.common.command_lines import doctor_command
from solpi_doctor.checks.common.isolation import InstallCheck, run_check
from solpi_doctor.checks.extensions import clashes, sources
from solpi_doctor.checks.extensions.costs import check_leftovers, check_slowness
from solpi_doctor.checks.extensions.startup import check_startup, solpi_failed_to_start
from solpi_doctor.checks.host import machine
from solpi_doctor.checks.host.confinement import check_confinement
from solpi_doctor.checks.host.fidelity import unverified
from solpi_doctor.checks.host.pi_settings import check_broken_files
from solpi_doctor.checks.host.pi_warnings import check_pi_warnings
from solpi_doctor.checks.host.shell import check_bash_wrapper
from solpi_doctor.checks.host.toolchain import check_toolchain
from solpi_doctor.checks.solpi.config_choice import check_config_choice, check_restart
from solpi_doctor.checks.solpi.config_file import check_config_file
from solpi_doctor.checks.solpi.context import check_context
from solpi_doctor.checks.solpi.fusion_backend import check_fusion_backend
from solpi_doctor.checks.solpi.install import check_install
from solpi_doctor.checks.solpi.tools import check_tools
from solpi_doctor.checks.solpi.trials import check_trials
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.versions import PI_FLOOR


def check_config(facts: InstallFacts) -> list[Finding]:
    return [
        *check_config_choice(facts.configs, facts.trust, facts.locations, facts.dialect),
        *check_restart(facts.stale_pis, facts.config_file),
    ]


_OF_ANY_INSTALL = (
    check_toolchain,
    check_install,
    check_config,
    check_startup,
    check_confinement,
    check_bash_wrapper,
    *machine.CHECKS,
    *sources.CHECKS,
    *clashes.CHECKS,
    check_pi_warnings,
    check_slowness,
    check_leftovers,
)
_OF_SOLPIS_TOOLS = (check_tools, check_fusion_backend)


def diagnose(facts: InstallFacts, *, before_install: bool = False) -> list[Finding]:
    """With `before_install`, a host without SoL-Pi is judged as a home for it."""
    checks: list[InstallCheck] = list(_OF_ANY_INSTALL)
    if (facts.solpi or before_install) and not solpi_failed_to_start(facts):
        # Guesses about tools are noise beside the error that kept Pi from starting.
        if facts.probe.has_started or not facts.probe.failed_to_start:
            checks += _OF_SOLPIS_TOOLS
        checks += [check_context, check_trials]
    return [finding for check in checks for finding in run_check(check, facts)]


def diagnose_without_solpi(facts: InstallFacts) -> list[Finding]:
    """For someone who does not use SoL-Pi: are Pi and its extensions sound?"""
    findings = []
    for check in _OF_ANY_INSTALL:
        if check is check_config:
            continue
        for finding in run_check(check, facts):
            if finding.code == PI_TOO_OLD.code:
                message = f"The doctor can start only Pi {PI_FLOOR} or later."
                findings.append(finding.but(severity="warning", message=message))
            elif finding.code not in (SOLPI_NOT_INSTALLED.code, PI_VERSION_UNTESTED.code):
                findings.append(finding)
    return findings


def diagnose_for_listing(facts: InstallFacts) -> list[Finding]:
    """For `status` and `graph`, which also serve a machine that has no Pi or no SoL-Pi."""
    if facts.solpi and facts.toolchain.pi:
        toolchain = run_check(check_toolchain, facts)
        causes = (found for found in toolchain if found.severity == "error")
        return [
            *(cause.but(severity="warning") for cause in causes),
            *(found for found in diagnose(facts) if found not in toolchain),
        ]
    file = facts.config_file
    why = "no SoL-Pi loads here" if facts.toolchain.pi else "no Pi was found"
    fix = run_this(
        "If SoL-Pi is meant to run on this machine, see:", doctor_command(facts, "doctor")
    )
    return [
        *(run_check(check_config_file, file, facts.dialect) if file else ()),
        *run_check(check_broken_files, facts.settings.broken),
        unverified(why, fix),
    ]
