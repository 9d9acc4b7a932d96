"""Whether an extension's checkout will load on this Pi, as far as its files tell."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from solpi_doctor.catalogue.finding import Finding, Location, Severity, run_this, write_this
from solpi_doctor.catalogue.reasons import candidate as reasons
from solpi_doctor.catalogue.reasons.inputs import INPUT_TOO_LARGE
from solpi_doctor.checks.extensions.package_fit import (
    Side,
    UnmetRange,
    breaking_first,
    fault_location,
    faults_of_kind,
    manifest_location,
    missing_name,
    outcome_of,
    side_to_move,
    unmet_ranges,
)
from solpi_doctor.pi.actions import Run
from solpi_doctor.pi.source.facts import MISSING_FROM_PI, PackageCode, SourceFault
from solpi_doctor.pi.source.resolution import is_path, package_name_in
from solpi_doctor.pi.versions import ACCEPTS_BOM, at_least

_MANIFEST = "package.json"
_MOVE: dict[Side, str] = {
    "pi": "It came with a newer Pi. Test for it before you use it, or do not support this Pi.",
    "package": "It was written for an older Pi. Look the name up in Pi's CHANGELOG.md, and use "
    "what replaced it.",
    "either": "Look the name up in Pi's CHANGELOG.md. Use what replaced it, or if it came with a "
    "later Pi, test for it first.",
}


def check_candidate(
    candidate: PackageCode, node_version: str | None, pi_version: str | None
) -> list[Finding]:
    pi = f"Pi {pi_version}" if pi_version else "This Pi"
    findings = list(_manifest(candidate, pi_version))
    if not any(finding.severity == "error" for finding in findings):
        findings += _entry_points(candidate)
    unmet = unmet_ranges(candidate, node_version, pi_version)
    findings += _ranges(candidate, unmet)
    findings += _dependencies(candidate)
    findings += _pi_api(candidate, pi, unmet)
    findings += filter(None, (_source(fault, candidate) for fault in candidate.faults))
    return findings


def _manifest(candidate: PackageCode, pi_version: str | None) -> Iterator[Finding]:
    path, problem = candidate.manifest_path, candidate.manifest_problem
    if path is None:
        if not candidate.is_loose_file:
            message = "There is no package.json, so no range or dependency is declared."
            yield reasons.MANIFEST_MISSING.finding(_MANIFEST, message)
    elif problem:
        reason = INPUT_TOO_LARGE if problem.kind == "too_large" else reasons.MANIFEST_INVALID
        location = Location(path=path, line=problem.line, column=problem.column)
        message = f"The manifest cannot be used: {problem.cause}."
        yield reason.finding(_MANIFEST, message, problem.remedy, location=location)
    elif candidate.manifest_has_bom and not at_least(pi_version, ACCEPTS_BOM):
        yield reasons.MANIFEST_INVALID.finding(
            _MANIFEST,
            f"It starts with a byte order mark (BOM), which Pi {pi_version} cannot read.",
            f"Save it as UTF-8 without a BOM, or use Pi {ACCEPTS_BOM} or later.",
            location=Location(path=path, line=1, column=1),
        )


def _entry_points(candidate: PackageCode) -> Iterator[Finding]:
    for entry in candidate.absent_entries:
        message = "pi.extensions lists this path, and it does not exist. Pi would skip it silently."
        location = manifest_location(candidate, entry)
        yield reasons.ENTRY_POINT_MISSING.finding(entry.name, message, location=location)
    if not candidate.entry_points and not candidate.absent_entries:
        yield reasons.ENTRY_POINT_MISSING.finding(
            candidate.directory,
            "Pi finds no extension here: none in pi.extensions, in an extensions folder or as "
            "index.ts or index.js, which counts only without a skills, prompts or themes folder.",
            "Give the root of the extension's checkout, and build it first if it needs that.",
        )


def _ranges(candidate: PackageCode, unmet: Sequence[UnmetRange]) -> Iterator[Finding]:
    groups: dict[str, list[UnmetRange]] = defaultdict(list)
    for unmet_range in unmet:
        groups["node" if unmet_range.is_node else "pi"].append(unmet_range)
    for subject, group in groups.items():
        lines = (f'"{one.declared.name}": "{one.declared.wanted} || ^{one.here}"' for one in group)
        yield reasons.VERSION_RANGE_UNMET.finding(
            subject,
            f"The extension asks for {', '.join(map(str, group))}.",
            write_this("If it works there, widen the range in package.json:", *lines),
            location=manifest_location(candidate, group[0].declared),
            evidence=(unmet_range.declared.name for unmet_range in group),
        )


def _dependencies(candidate: PackageCode) -> Iterator[Finding]:
    faults = faults_of_kind(candidate, "package")
    imported = [package_name_in(fault.specifier) for fault in faults]
    missing = list(
        dict.fromkeys([*imported, *(absent.name for absent in candidate.absent_dependencies)])
    )
    if not missing:
        return
    undeclared = [name for name in missing if name not in candidate.dependencies]
    message = f"Not installed: {', '.join(missing[:10])}{', ...' if missing[10:] else ''}. "
    if faults:
        message += outcome_of(faults[0])
        location = fault_location(faults[0])
    else:
        message += "No file that Pi loads imports from there."
        location = manifest_location(candidate, candidate.absent_dependencies[0])
    if undeclared:
        message += f" Not among the manifest's dependencies either: {', '.join(undeclared[:10])}."
    root = os.path.dirname(candidate.directory) if candidate.is_loose_file else candidate.directory
    caution = "Check that those are the packages meant, and add them. " if undeclared else ""
    yield reasons.DEPENDENCY_MISSING.finding(
        missing[0],
        message,
        run_this(f"{caution}Install the dependencies:", Run(("npm", "install", "--prefix", root))),
        severity=_severity(faults[0]) if faults else "warning",
        location=location,
        evidence=missing,
    )


def _pi_api(candidate: PackageCode, pi: str, unmet: Sequence[UnmetRange]) -> Iterator[Finding]:
    if candidate.entry_points and not candidate.pi_api_known:
        message = "Pi's JavaScript files were not all found, so imports from Pi are unchecked."
        yield reasons.PI_API_UNVERIFIED.finding("pi", message)
    by_name: dict[tuple[str, str], list[SourceFault]] = defaultdict(list)
    for fault in breaking_first(candidate.faults):
        if fault.kind in MISSING_FROM_PI:
            by_name[fault.specifier, fault.name].append(fault)
    for (specifier, name), faults in by_name.items():
        first = faults[0]
        severity = _severity(first) if name else "error"
        if first.kind == "pi_member":
            is_caught = all(fault.guarded for fault in faults)
            severity = "info" if is_caught else "warning"
            outcome = "catches that failure" if is_caught else "fails where it uses that"
            message = f"{pi} has no {missing_name(first)}. The extension loads, and {outcome}."
        elif not name:
            message = f"{pi} does not give {specifier} to extensions. {outcome_of(first)}"
        else:
            outcome = "The extension loads, and fails where it uses that."
            outcome = outcome if first.breaks else "Nothing uses it yet."
            message = f"{pi} exports no value {name} from {specifier}. {outcome}"
        yield reasons.PI_API_MISSING.finding(
            missing_name(first),
            message,
            _MOVE[side_to_move(faults, unmet)],
            basis="inferred" if first.kind == "pi_member" else "observed",
            severity=severity,
            location=fault_location(first),
            evidence=(f"{_short(fault.path, candidate)}:{fault.line}" for fault in faults),
        )


def _source(fault: SourceFault, candidate: PackageCode) -> Finding | None:
    file, outcome = _short(fault.path, candidate), outcome_of(fault)
    severity, subject, inferred = _severity(fault), file, False
    match fault.kind:
        case "syntax":
            cause = "has TypeScript's types in JavaScript" if fault.name else "does not parse"
            reason, message = reasons.SOURCE_SYNTAX_ERROR, f"The file {cause}. {outcome}"
        case "type_syntax":
            reason, inferred = reasons.SOURCE_SYNTAX_ERROR, True
            message = "A type does not parse: it is wrong, or newer than the doctor's grammar."
        case "no_default":
            reason, message = reasons.ENTRY_POINT_INVALID, f"It has no default export. {outcome}"
        case "unreadable":
            reason, message = reasons.IMPORT_UNRESOLVED, f"The file cannot be read. {outcome}"
        case "unresolved":
            cause = (
                "" if is_path(fault.specifier) else ", and Pi reads no aliases from tsconfig.json"
            )
            reason, subject = reasons.IMPORT_UNRESOLVED, fault.specifier
            message = f"The import in {file} names no file{cause}. {outcome}"
        case "own_name":
            reason, subject = reasons.EXPORT_MISSING, fault.name
            lacking = _short(fault.chain[0], candidate)
            message = f"{file} takes {fault.name} from {lacking}, which has no such export."
        case "unchecked":
            reason, severity = reasons.PI_API_UNVERIFIED, "warning"
            message = "The file is past the limit of 4 MiB, or of 5,000 files, and was not read."
        case "cycle":
            chain = " -> ".join(_short(path, candidate) for path in (*fault.chain, fault.chain[0]))
            reason, inferred = reasons.IMPORT_CYCLE, fault.breaks
            severity = "warning" if fault.breaks else "info"
            early = "A value is used before its file has finished loading."
            message = f"{chain}. {early if fault.breaks else 'Pi loads such a cycle.'}"
        case _:
            return None
    return reason.finding(
        subject,
        message,
        reason.steps[-1] if fault.kind == "unchecked" else None,
        basis="inferred" if inferred else "observed",
        severity=severity,
        location=fault_location(fault),
    )


def _severity(fault: SourceFault) -> Severity:
    return "error" if fault.breaks else "warning"


def _short(path: str, candidate: PackageCode) -> str:
    root = os.path.dirname(path) if candidate.is_loose_file else candidate.directory
    return path.removeprefix(root + os.sep)
