"""Whether the installed packages fit this Pi, as far as their files tell."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons import candidate as reasons
from solpi_doctor.checks.common.naming import candidate_folders
from solpi_doctor.checks.common.remedies import at_once, turn_off
from solpi_doctor.checks.extensions.load_failures import (
    cause_of,
    installed_at,
    misplaced_and_failed,
)
from solpi_doctor.checks.extensions.overlooked import wrong_path
from solpi_doctor.checks.extensions.package_causes import PackageFault, package_faults
from solpi_doctor.checks.extensions.package_fit import fault_location
from solpi_doctor.checks.extensions.package_remedies import Installed, do_without
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import ExtensionError


@check("packages")
def check_packages(facts: InstallFacts) -> Iterator[Finding]:
    """A cause that kept Pi from starting is told by EXTENSION_LOAD_FAILED instead."""
    for installed in _judged(facts):
        seen = _seen_in(installed)
        causes = package_faults(installed)
        causes += (cause for cause, _ in seen if cause not in causes)
        for cause in causes:
            events = [event for shown, event in seen if shown == cause]
            is_disproved = cause.severity == "error" and _was_seen_to_load(installed)
            if None not in events and (events or not is_disproved):
                yield _finding(installed, cause, thrown_in=events[0] if events else None)


def is_told_here(facts: InstallFacts, error: ExtensionError) -> bool:
    """Whether a handler's error is part of a finding of `check_packages`."""
    installed = installed_at(facts, error.handler.path)
    is_judged = any(other.code is installed.code for other in _judged(facts))
    return is_judged and cause_of(facts, error) is not None


@check("packages")
def check_misplaced(facts: InstallFacts) -> Iterator[Finding]:
    """One that kept Pi from starting is told among the load failures."""
    for wrong in facts.sources.misplaced:
        if wrong not in misplaced_and_failed(facts):
            yield wrong_path(facts, wrong, has_failed=False)


@check("packages")
def check_unread(facts: InstallFacts) -> Iterator[Finding]:
    packages = _judged(facts)
    if any(
        installed.code.entry_points and not installed.code.pi_api_known for installed in packages
    ):
        message = "Pi's JavaScript files were not all found, so imports from Pi are unchecked."
        yield reasons.PI_API_UNVERIFIED.finding("pi", message, severity="info")
    for installed in packages:
        if unread := [fault for fault in installed.code.faults if fault.kind == "unchecked"]:
            yield reasons.PI_API_UNVERIFIED.finding(
                installed.culprit.name,
                f"{installed.name} has a file past the limit of 4 MiB, or over 5,000 files, so "
                "its imports are not all checked.",
                reasons.PI_API_UNVERIFIED.steps[-1],
                severity="info",
                location=fault_location(unread[0]),
                culprits=[installed.culprit],
            )


def solpi_is_damaged(facts: InstallFacts) -> bool:
    """Whether one of SoL-Pi's files lacks an export that another uses."""
    code = facts.sources.code_of(facts.solpi.extension) if facts.solpi else None
    return code is not None and any(fault.kind == "own_name" for fault in code.faults)


def _judged(facts: InstallFacts) -> list[Installed]:
    """`preflight` reads its candidate in full, and a wrong path has its own finding."""
    others = candidate_folders(facts) | {wrong.path for wrong in facts.sources.misplaced}
    codes = (code for code in facts.sources.packages or () if code.directory not in others)
    return [Installed(facts, code) for code in codes]


def _has_failed_trial(facts: InstallFacts) -> bool:
    return any(trial.result == "failed" for trial in facts.trials)


def _was_seen_to_load(installed: Installed) -> bool:
    """Pi tries every extension before it gives up on one."""
    probe = installed.facts.probe
    failed = {error.handler.path for error in probe.errors if error.handler.event is None}
    has_tried_all = probe.extensions is not None or bool(failed)
    failed |= probe.suspects
    return has_tried_all and not any(extension.path in failed for extension in installed.extensions)


def _seen_in(installed: Installed) -> list[tuple[PackageFault, str | None]]:
    """The causes of the errors that Pi reported, each with its event, or None at load."""
    facts, seen = installed.facts, []
    for error in facts.probe.own_errors:
        is_its = installed_at(facts, error.handler.path).code is installed.code
        if is_its and not error.conflict_with and (cause := cause_of(facts, error)):
            seen.append((cause, error.handler.event))
    return seen


def _finding(installed: Installed, cause: PackageFault, thrown_in: str | None) -> Finding:
    facts, severity, basis = installed.facts, cause.severity, cause.basis
    outcome, fix = cause.outcome, list(cause.remedies)
    is_solpi = facts.is_solpi(installed.culprit.path)
    if thrown_in:
        outcome, basis = f"It threw in {thrown_in}.", "observed"
        severity = "error" if is_solpi else "warning"
    elif severity == "error":
        outcome = "Pi would exit at start."
        paths = cause.entry_points or [extension.path for extension in installed.extensions]
        fix += do_without(facts, paths)
    elif is_solpi and cause.reason is reasons.EXPORT_MISSING and _has_failed_trial(facts):
        severity, outcome = "error", "A trial of its mechanisms failed."
    if severity == "warning" and cause.reason is reasons.PI_API_MISSING and not is_solpi:
        lead = "If no release mends it, tell its author. To do without it"
        if offs := [turn_off(facts, extension.path, lead) for extension in installed.extensions]:
            fix.append(at_once(offs, lead).but(needs_consent=True))
    return cause.reason.finding(
        installed.culprit.name,
        f"{installed.name} {cause.says} {outcome}".strip(),
        fix,
        severity=severity,
        basis=basis,
        location=cause.location,
        evidence=cause.evidence,
        culprits=[installed.culprit],
        about=cause.about,
    )
