"""Where the stage's answer may not be a real start's. Unknown must never pass for sound."""

from collections.abc import Iterator
from typing import NamedTuple

from solpi_doctor.catalogue.finding import Finding, Fix, run_this
from solpi_doctor.catalogue.reasons.install import PI_FLAGS_NOT_APPLIED
from solpi_doctor.catalogue.reasons.tools import TOOL_SURFACE_UNVERIFIED
from solpi_doctor.checks.machine import reasons_for_doubt
from solpi_doctor.install.facts import InstallFacts

_USE_STATUS = TOOL_SURFACE_UNVERIFIED.steps[1]
_RUN_AGAIN = "Clear the cause, which has a finding of its own, and run this again."


class _Gap(NamedTuple):
    why: str
    fix: Fix


def check_fidelity(facts: InstallFacts) -> list[Finding]:
    findings = []
    if gaps := list(_gaps(facts)):
        findings.append(unverified("; ".join(gap.why for gap in gaps), gaps[0].fix))
    if names := facts.flags.not_applied:
        message = f"Not applied on the stage: {', '.join(names)}."
        findings.append(PI_FLAGS_NOT_APPLIED.finding("stage", message))
    return findings


def is_verified(facts: InstallFacts) -> bool:
    return not any(_gaps(facts))


def unverified(why: str, fix: Fix) -> Finding:
    message = f"What the model is sent is not verified: {why}."
    return TOOL_SURFACE_UNVERIFIED.finding("tools", message, fix)


def _gaps(facts: InstallFacts) -> Iterator[_Gap]:
    if facts.probe.outcome != "answered":
        yield _no_answer(facts)
    if facts.probe.tools is not None:
        yield from _differences(facts)
        yield from (_Gap(why, fix) for why, fix in reasons_for_doubt(facts))


def _no_answer(facts: InstallFacts) -> _Gap:
    pi, probe = facts.toolchain.pi, facts.probe
    if probe.outcome in ("timeout", "failed"):
        return _Gap("Pi did not start", _RUN_AGAIN)
    if probe.outcome == "static":
        fix = "Run this again without --static."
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
    if facts.trust.headless and facts.withheld:
        yield _Gap(
            "an extension trusts this project, whose code the doctor does not run on that word",
            run_this("If you trust this project, run:", "solpi-doctor doctor -- --approve"),
        )
    for package in facts.inventory.packages:
        if package.scope == "temporary" and package.kind != "local" and package.state == "missing":
            fix = "Give -e a local copy of it."
            yield _Gap(f"-e {package.source} would have to be downloaded", fix)
    for error in facts.probe.errors:
        if error.stage_lacks:
            why = f"{error.handler.path} failed on the stage, which lacks {error.stage_lacks}"
            yield _Gap(why, _USE_STATUS)
    if names := facts.flags.extension_flags:
        why = f"{', '.join(names)} may change an extension's tools, and was not applied"
        yield _Gap(why, _USE_STATUS)
