"""Whether a candidate's users would get all that it needs."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from solpi_doctor.catalogue.finding import Finding, Location, Severity, run_this
from solpi_doctor.catalogue.reasons import candidate as reasons
from solpi_doctor.catalogue.reasons.gates import GATE_INCOMPLETE, PACKAGE_OMITS_FILE
from solpi_doctor.catalogue.reasons.install import EXTENSION_LOAD_FAILED, EXTENSION_RUNTIME_ERROR
from solpi_doctor.checks.extensions.load_failures import cause_of
from solpi_doctor.checks.extensions.package_fit import (
    fault_location,
    faults_of_kind,
    manifest_location,
    outcome_of,
)
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.shipment import Shipment
from solpi_doctor.pi.actions import Run
from solpi_doctor.pi.source.candidate import Candidate
from solpi_doctor.pi.source.resolution import package_name_in
from solpi_doctor.system.files import is_within
from solpi_doctor.system.text import printable

_BUILT = re.compile(r"(?:^|/)(?:dist|build|lib|out)(?:/|$)")


def _shows_as(own: Finding, other: Finding) -> bool:
    """`evidence` names what is lacking: the subjects of the other findings, or their files."""
    if other.code in (EXTENSION_LOAD_FAILED.code, EXTENSION_RUNTIME_ERROR.code):
        is_sure = own.severity == "error" or own.code == GATE_INCOMPLETE.code
        names = (PurePath(name).stem for name in own.evidence)
        return is_sure and any(name and name in other.message for name in names)
    if other.code == reasons.DEPENDENCY_MISSING.code:
        return set(other.evidence) <= set(own.evidence)
    lacks = (reasons.IMPORT_UNRESOLVED.code, reasons.ENTRY_POINT_MISSING.code)
    return other.code in lacks and other.subject in own.evidence


@check("source", explains=(_shows_as,))
def check_omissions(
    facts: InstallFacts, candidate: Candidate, shipment: Shipment
) -> Iterator[Finding]:
    if lost := shipment.lost_entries:
        listed = [
            entry.name
            for entry in candidate.absent_entries
            if any(is_within(file, os.path.normpath(entry.name)) for file in lost)
        ]
        is_needed = bool(listed) or not candidate.entry_points
        effect = "Pi loads it from the checkout, and would skip it without a word for users."
        others = [*listed, candidate.directory]
        yield _omitted(candidate, shipment, lost, effect, others, is_needed=is_needed)
    told = set()
    for fault in faults_of_kind(candidate, "unresolved"):
        for importer, specifier, file in shipment.lost_imports:
            is_its = specifier == fault.specifier and PurePath(fault.path).as_posix().endswith(
                f"/{importer}"
            )
            if is_its and file not in told:
                told.add(file)
                effect = f"{printable(importer)} imports it. {outcome_of(fault)}"
                spellings = [one for _, one, same in shipment.lost_imports if same == file]
                yield _omitted(candidate, shipment, [file], effect, spellings, fault.breaks)
    for resource in shipment.lost_resources:
        effect = "The manifest lists it for Pi, which would skip it without a word."
        # An archive does not tell whether that folder ever held anything.
        is_sure = shipment.route in ("npm", "git")
        yield _omitted(candidate, shipment, [resource.name], effect, is_needed=is_sure)
    for error in facts.probe.errors:
        said = error.message.replace("\\", "/")
        for path in re.findall(f"{re.escape(shipment.name)}/([^'\"]+)", said):
            if path in shipment.left_out and path not in told:
                told.add(path)
                yield _omitted(candidate, shipment, [path], "The code throws for want of it.")


def _omitted(
    candidate: Candidate,
    shipment: Shipment,
    files: Sequence[str],
    effect: str,
    other_names: Sequence[str] = (),
    is_needed: bool = True,
) -> Finding:
    first, location = printable(files[0]), None
    more = f" and {len(files) - 1} more" if files[1:] else ""
    if shipment.route == "git":
        lead = "git does not track"
        fix = run_this(
            "Track it, unless a `prepare` script builds it for each user:",
            Run(("git", "-C", shipment.name, "add", "--force", "--", *files)),
        )
    else:
        lead = "npm would not publish" if shipment.route == "npm" else "The package lacks"
        text = "Take it out of .npmignore or, where there is none, of .gitignore."
        if shipment.file_list:
            text = f'Add "{first.removeprefix("./")}" to "files" in package.json.'
            location = manifest_location(candidate, shipment.file_list)
        fix = run_this(
            f"{text} To see what goes in:", Run(("npm", "pack", "--dry-run", shipment.name))
        )
    return PACKAGE_OMITS_FILE.finding(
        first,
        f"{lead} {first}{more}. {effect}",
        fix,
        severity=None if is_needed else "warning",
        location=location or Location(path=os.path.join(shipment.name, files[0])),
        evidence=dict.fromkeys((*files, *other_names)),
    )


@check("source", explains=(_shows_as,))
def check_built(candidate: Candidate, shipment: Shipment) -> Iterator[Finding]:
    if not shipment.build_script or shipment.route in ("tarball", "registry"):
        return
    lost = [os.path.normpath(file) for file in shipment.lost_entries]
    wanted = {
        entry.name: manifest_location(candidate, entry)
        for entry in candidate.absent_entries
        if not any(is_within(file, os.path.normpath(entry.name)) for file in lost)
    }
    omitted = {specifier for _, specifier, _ in shipment.lost_imports}
    for fault in faults_of_kind(candidate, "unresolved"):
        if fault.breaks and fault.specifier not in omitted:
            wanted[fault.specifier] = fault_location(fault)
    if unbuilt := [name for name in wanted if _BUILT.search(name)]:
        prefix = ("--prefix", shipment.name)
        yield reasons.ENTRY_POINT_MISSING.finding(
            unbuilt[0],
            "It is not built, and the doctor runs no build script.",
            run_this("Build it first:", Run(("npm", "run", shipment.build_script, *prefix))),
            location=wanted[unbuilt[0]],
            evidence=unbuilt,
        )


@check("source", explains=(_shows_as,))
def check_production_dependencies(candidate: Candidate, shipment: Shipment) -> Iterator[Finding]:
    places = {declared.name: declared for declared in reversed(shipment.not_installed)}
    absent = {declared.name for declared in candidate.absent_dependencies}
    faults = faults_of_kind(candidate, "package")
    names = dict.fromkeys(package_name_in(fault.specifier) for fault in faults)
    lacking = [name for name in names if name in places or name not in candidate.dependencies]
    if shipment.route == "folder" and not any(name in places for name in lacking):
        return
    for name in lacking:
        fault = next(fault for fault in faults if package_name_in(fault.specifier) == name)
        file = os.path.basename(fault.path)
        declared = places.get(name)
        where = f"is only among the {declared.wanted}" if declared else "is not declared"
        severity: Severity = "error" if fault.breaks else "warning"
        yield reasons.DEPENDENCY_MISSING.finding(
            name,
            f"{printable(file)} imports it, and it {where}, so Pi does not install it for users. "
            f"{outcome_of(fault)}",
            f'{"Move" if declared else "Check the name, and add"} "{printable(name)}" to '
            '"dependencies" in package.json.',
            severity=severity,
            location=manifest_location(candidate, declared) if declared else fault_location(fault),
            evidence=(one for one in lacking if one not in absent),
        )


@check("source", explains=(_shows_as,))
def check_delivery(facts: InstallFacts, shipment: Shipment) -> Iterator[Finding]:
    if shipment.failure:
        yield GATE_INCOMPLETE.finding(
            "package",
            f"What users would get is not known, so the folder was tried as it lies. "
            f"{shipment.failure}",
            "Clear that, or add `--ships-by folder` if the folder is what users install.",
        )
    for error in facts.probe.own_errors if shipment.route in ("tarball", "registry") else ():
        cause = cause_of(facts, error) if is_within(error.handler.path, shipment.name) else None
        if cause and cause.reason is reasons.ADDON_UNUSABLE:
            yield GATE_INCOMPLETE.finding(
                "package",
                "It needs a native addon that an install script builds, and no script was run.",
                "If you trust it, install it in a folder of its own, and try that folder.",
                evidence=("has an addon",),
            )
            return
