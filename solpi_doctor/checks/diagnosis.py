"""Every check of an install, and the two answers that they give for each mechanism."""

from solpi_doctor.catalogue.finding import Finding, run_this
from solpi_doctor.checks import machine, sources
from solpi_doctor.checks.config_choice import check_config_choice, check_restart
from solpi_doctor.checks.config_file import check_config_file
from solpi_doctor.checks.context import check_context, is_reducer_hooked, lacks_storage, route_works
from solpi_doctor.checks.fidelity import is_verified, unverified
from solpi_doctor.checks.fusion_backend import check_fusion_backend
from solpi_doctor.checks.install import broken_file, check_install
from solpi_doctor.checks.isolation import InstallCheck, run_check
from solpi_doctor.checks.startup import check_startup, solpi_failed_to_start
from solpi_doctor.checks.tool_surface import MECHANISM_TOOLS, surface_of
from solpi_doctor.checks.toolchain import check_toolchain
from solpi_doctor.checks.tools import check_tools, obstacle_of
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.report.doctor import Mechanism
from solpi_doctor.solpi.config.file import MECHANISMS, PACK, REDUCER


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
    *machine.CHECKS,
    *sources.CHECKS,
)
_OF_SOLPIS_TOOLS = (check_tools, check_fusion_backend)


def diagnose(facts: InstallFacts, *, before_install: bool = False) -> list[Finding]:
    """With `before_install`, a host without SoL-Pi is judged as a home for it."""
    checks: list[InstallCheck] = list(_OF_ANY_INSTALL)
    if (facts.solpi or before_install) and not solpi_failed_to_start(facts):
        # Guesses about tools are noise beside the error that kept Pi from starting.
        if facts.probe.tools is not None or facts.probe.outcome not in ("timeout", "failed"):
            checks += _OF_SOLPIS_TOOLS
        checks.append(check_context)
    return [finding for check in checks for finding in run_check(check, facts)]


def diagnose_for_listing(facts: InstallFacts) -> list[Finding]:
    """For `status` and `graph`, which also serve a machine that has no Pi or no SoL-Pi."""
    if facts.solpi and facts.toolchain.pi:
        toolchain = run_check(check_toolchain, facts)
        causes = (one for one in toolchain if one.severity == "error")
        return [
            *(cause.model_copy(update={"severity": "warning"}) for cause in causes),
            *(found for found in diagnose(facts) if found not in toolchain),
        ]
    file = facts.config_file
    why = "no SoL-Pi loads here" if facts.toolchain.pi else "no Pi was found"
    return [
        *(check_config_file(file, facts.dialect) if file else ()),
        *map(broken_file, facts.settings.broken),
        unverified(
            why, run_this("If SoL-Pi is meant to run on this machine, see:", "solpi-doctor doctor")
        ),
    ]


def mechanisms_of(facts: InstallFacts) -> dict[str, Mechanism]:
    is_reachable = reachable(facts)
    return {
        key: Mechanism(enabled=is_on, reachable=is_reachable[key])
        for key, is_on in enabled(facts).items()
    }


def enabled(facts: InstallFacts) -> dict[str, bool | None]:
    file = facts.config_file
    is_unread = file is not None and any(one.kind == "too_large" for one in file.problems)
    return {key: None if is_unread else facts.is_on(key) for key in MECHANISMS}


def reachable(facts: InstallFacts) -> dict[str, bool | None]:
    is_known = is_verified(facts)
    return {
        key: _is_reachable(facts, key) if is_known and is_on is not None else None
        for key, is_on in enabled(facts).items()
    }


def _is_reachable(facts: InstallFacts, key: str) -> bool | None:
    if not facts.solpi or not facts.is_on(key) or solpi_failed_to_start(facts):
        return False
    if key in (PACK, REDUCER) and lacks_storage(facts):
        return False
    if key == REDUCER:
        return is_reducer_hooked(facts) and route_works(facts.probe.route)
    surface = surface_of(facts)
    return not any(obstacle_of(facts, surface, name) for name in MECHANISM_TOOLS[key])
