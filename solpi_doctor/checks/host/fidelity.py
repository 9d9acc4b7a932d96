"""Where the stage's answer may not be a real start's. Unknown must never pass for sound."""

from collections.abc import Iterator
from typing import NamedTuple

from solpi_doctor.catalogue.finding import Finding, Fix, run_this
from solpi_doctor.catalogue.reasons.install import PI_FLAGS_NOT_APPLIED
from solpi_doctor.catalogue.reasons.tools import TOOL_SURFACE_UNVERIFIED
from solpi_doctor.checks.common.naming import name_of
from solpi_doctor.checks.common.needs import REQUEST
from solpi_doctor.checks.host.missing_packages import doubt_about_packages
from solpi_doctor.checks.registry import Need, check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import McpServer
from solpi_doctor.install.trial import PREFIX_FAILS
from solpi_doctor.pi.actions import RunDoctor
from solpi_doctor.system.text import counted, printable

_USE_STATUS = TOOL_SURFACE_UNVERIFIED.steps[1]
_RUN_AGAIN = "Clear the cause, which has a finding of its own, and run this again."
WITHOUT_STATIC = "Run this again without --static."
MORE_TIME = "Allow more time with --timeout 120, or leave --timeout out."


class _Gap(NamedTuple):
    why: str
    fix: Fix


_VERIFIED = Need("the tools of a real start", lambda facts: is_verified(facts), rests_on=REQUEST)


@check("startup", observes=(_VERIFIED,))
def check_fidelity(facts: InstallFacts) -> list[Finding]:
    if facts.probe.outcome == "handed-over":
        fix = run_this("To try the mechanisms, run:", RunDoctor("doctor"))
        return [unverified(facts.probe.why, fix).but(severity="info")]
    findings = []
    if gaps := list(_gaps(facts)):
        findings.append(unverified("; ".join(gap.why for gap in gaps), gaps[0].fix))
    if servers := [server for server in facts.probe.mcp_servers or () if server.not_started]:
        findings.append(_not_measured(servers))
    if names := facts.flags.not_applied:
        message = f"Not applied on the stage: {', '.join(names)}."
        findings.append(PI_FLAGS_NOT_APPLIED.finding("stage", message))
    return findings


@check("elsewhere")
def check_elsewhere(facts: InstallFacts) -> list[Finding]:
    why = "no SoL-Pi loads here" if facts.toolchain.pi else "no Pi was found"
    lead = "If SoL-Pi is meant to run on this machine, see:"
    return [unverified(why, run_this(lead, RunDoctor("doctor")))]


def is_verified(facts: InstallFacts) -> bool:
    return not (facts.probe.has_unverified_failure or any(_gaps(facts)))


def unverified(why: str, fix: Fix) -> Finding:
    message = f"What the model is sent is not verified: {why}."
    return TOOL_SURFACE_UNVERIFIED.finding("tools", message, fix)


def time_used(facts: InstallFacts) -> str:
    """A bracket to go after a clause, or nothing."""
    used = facts.probe.unfinished.time_used if facts.probe.unfinished else ()
    listed = ", ".join(f"{name_of(facts, user.path)} {user.ms / 1000:.1f} s" for user in used)
    return f" (the time went to {listed})" if listed else ""


def _not_measured(servers: list[McpServer]) -> Finding:
    listed = ", ".join(f"{printable(server.name)} ({server.not_started})" for server in servers)
    message = f"The tools of {counted(len(servers), 'MCP server')} are not measured: {listed}."
    fix = "To see them, type /mcp in Pi."
    return TOOL_SURFACE_UNVERIFIED.finding("mcp", message, fix, severity="info")


def _gaps(facts: InstallFacts) -> Iterator[_Gap]:
    is_told_as_suspicion = facts.probe.outcome == "stage" and facts.probe.has_unverified_failure
    if facts.probe.outcome != "answered" and not is_told_as_suspicion:
        yield _no_answer(facts)
    if facts.probe.has_started:
        yield from _differences(facts)
        yield from (_Gap(why, fix) for why, fix in doubt_about_packages(facts))


def _no_answer(facts: InstallFacts) -> _Gap:
    pi, probe = facts.toolchain.pi, facts.probe
    if probe.failed_to_start:
        return _Gap("Pi did not start", _RUN_AGAIN)
    if probe.outcome == "static":
        fix = WITHOUT_STATIC
    elif probe.outcome == "no-stage":
        fix = "Point TMPDIR at a writable folder with free space, outside any repository."
    elif pi and pi.kind == "wrapper" and (pi.sets_own_folders or probe.outcome == "stage"):
        fix = "Name Pi's own cli.js with --pi, and its folder with --agent-dir."
    else:
        fix = _RUN_AGAIN if probe.outcome == "not-run" else _USE_STATUS
    return _Gap(probe.why, fix)


def _differences(facts: InstallFacts) -> Iterator[_Gap]:
    for file in facts.settings.broken:
        if file.effect == "crash" or file == facts.trust.broken_store:
            yield _Gap(f"the stage leaves out {file.path}, on which Pi can crash", _RUN_AGAIN)
    crashes = any(file.effect == "crash" for file in facts.settings.broken)
    if facts.probe.has_resources is False and not crashes:
        yield _Gap("Pi got none of your skills and context files on the stage", _USE_STATUS)
    if facts.trust.headless and facts.withheld:
        yield _Gap(
            "an extension trusts this project, whose code the doctor does not run on that word",
            run_this(
                "If you trust this project, run:", RunDoctor("doctor", pi_flags=("--approve",))
            ),
        )
    for package in facts.inventory.packages:
        if package.scope == "temporary" and package.kind != "local" and package.state == "missing":
            fix = "Give -e a local copy of it."
            yield _Gap(f"-e {package.source} would have to be downloaded", fix)
    yield from _untaken_branches(facts)
    yield from _interrupted_trials(facts)
    unfinished = facts.probe.unfinished
    if facts.probe.outcome == "answered" and unfinished and unfinished.how == "timeout":
        yield _Gap(f"--timeout ran out before the turn ended{time_used(facts)}", MORE_TIME)
    refused = {flag for refusal in facts.probe.refused_flags for flag in refusal.flags}
    if names := [name for name in facts.flags.extension_flags if f"{name}=" not in refused]:
        why = f"{', '.join(names)} may change an extension's tools, and was not applied"
        yield _Gap(why, _USE_STATUS)


def _interrupted_trials(facts: InstallFacts) -> Iterator[_Gap]:
    how = facts.probe.unfinished.how if facts.probe.unfinished else None
    # A failed trial says why the run stopped, and a guard may stop it on purpose.
    is_explained = any(trial.result == "failed" or trial.culprit for trial in facts.trials) or any(
        effect.kind == "blocked" for effect in facts.probe.effects or ()
    )
    if how == "endless":
        yield _Gap(
            "an extension answered each turn with another, so the run never ended", _USE_STATUS
        )
    elif how == "stopped" and not is_explained:
        yield _Gap("something stopped the run at a tool call", _USE_STATUS)
    if any(trial.detail == PREFIX_FAILS for trial in facts.trials):
        yield _Gap(
            f"no command ran, as {PREFIX_FAILS}", "Check that the prefix runs in your shell."
        )


def _untaken_branches(facts: InstallFacts) -> Iterator[_Gap]:
    """An extension that lacked something, and whose source can claim a tool that it did not."""
    claimed = {loaded.path: loaded.tools for loaded in facts.probe.extensions or ()}
    for suspect in facts.suspected:
        unclaimed = [tool for tool in suspect.tools if tool not in claimed.get(suspect.path, ())]
        lacks = [lack for lack in facts.probe.shortfalls if lack.handler.path == suspect.path]
        if unclaimed and lacks and suspect.path not in facts.probe.suspects:
            name = name_of(facts, suspect.path)
            why = f"{name} may claim {' and '.join(unclaimed)} where it has {lacks[0].what}"
            yield _Gap(why, _USE_STATUS)
