"""Whether an extension's checkout will load on this Pi, as far as its files tell."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from solpi_doctor.catalogue.finding import Finding, Location, Severity, run_this
from solpi_doctor.catalogue.reasons import candidate as reasons
from solpi_doctor.catalogue.reasons.inputs import INPUT_TOO_LARGE
from solpi_doctor.pi.npm_range import satisfies
from solpi_doctor.pi.source.candidate import Candidate, Declared
from solpi_doctor.pi.source.faults import SourceFault
from solpi_doctor.pi.source.resolution import is_path, package_of
from solpi_doctor.pi.versions import ACCEPTS_BOM, PI_PACKAGE, at_least
from solpi_doctor.system.text import shell_word

_MANIFEST = "package.json"
_OUTCOME = {True: "Pi would exit at start.", False: "It fails only when that code runs."}


def check_candidate(
    candidate: Candidate, node_version: str | None, pi_version: str | None
) -> list[Finding]:
    pi = f"Pi {pi_version}" if pi_version else "This Pi"
    findings = list(_manifest(candidate, pi_version))
    if not any(finding.severity == "error" for finding in findings):
        findings += _entry_points(candidate)
    findings += _ranges(candidate, node_version, pi_version)
    findings += _dependencies(candidate)
    findings += _pi_api(candidate, pi)
    findings += filter(None, (_source(fault, candidate) for fault in candidate.faults))
    return findings


def _manifest(candidate: Candidate, pi_version: str | None) -> Iterator[Finding]:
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


def _entry_points(candidate: Candidate) -> Iterator[Finding]:
    for entry in candidate.absent_entries:
        message = "pi.extensions lists this path, and it does not exist. Pi would skip it silently."
        location = _in_manifest(candidate, entry)
        yield reasons.ENTRY_POINT_MISSING.finding(entry.name, message, location=location)
    if not candidate.entry_points and not candidate.absent_entries:
        yield reasons.ENTRY_POINT_MISSING.finding(
            candidate.directory,
            "Pi finds no extension here: none in pi.extensions, in an extensions folder or as "
            "index.ts or index.js, which counts only without a skills, prompts or themes folder.",
            "Give the root of the extension's checkout, and build it first if it needs that.",
        )


def _ranges(candidate: Candidate, node: str | None, pi: str | None) -> Iterator[Finding]:
    versions = {"node": node, "pi": pi, PI_PACKAGE: pi}
    unmet: dict[bool, list[tuple[Declared, str]]] = defaultdict(list)
    for declared in candidate.ranges:
        version = declared.installed or versions.get(declared.name)
        met = satisfies(version, declared.wanted) if version else True
        # A peer may be a tag or a workspace link. An engine that is no range meets nothing.
        if met is False or (met is None and declared.name == "node"):
            asked = f"{declared.name} {declared.wanted} (here: {version})"
            unmet[declared.name == "node"].append((declared, asked))
    for is_node, group in unmet.items():
        yield reasons.VERSION_RANGE_UNMET.finding(
            "node" if is_node else "pi",
            f"The extension asks for {', '.join(asked for _, asked in group)}.",
            location=_in_manifest(candidate, group[0][0]),
            evidence=(declared.name for declared, _ in group),
        )


def _dependencies(candidate: Candidate) -> Iterator[Finding]:
    faults = _worst_first([fault for fault in candidate.faults if fault.kind == "package"])
    imported = [package_of(fault.specifier) for fault in faults]
    missing = list(dict.fromkeys([*imported, *(one.name for one in candidate.absent_dependencies)]))
    if not missing:
        return
    undeclared = [name for name in missing if name not in candidate.dependencies]
    message = f"Not installed: {', '.join(missing[:10])}{', ...' if missing[10:] else ''}. "
    message += _OUTCOME[faults[0].breaks] if faults else "No file that Pi loads imports from there."
    if undeclared:
        message += f" Not among the manifest's dependencies either: {', '.join(undeclared[:10])}."
    root = os.path.dirname(candidate.directory) if candidate.is_loose_file else candidate.directory
    caution = "Check that those are the packages meant, and add them. " if undeclared else ""
    yield reasons.DEPENDENCY_MISSING.finding(
        missing[0],
        message,
        run_this(f"{caution}Install the dependencies:", f"npm install --prefix {shell_word(root)}"),
        severity=_severity(faults[0]) if faults else "warning",
        location=_at(faults[0])
        if faults
        else _in_manifest(candidate, candidate.absent_dependencies[0]),
        evidence=missing,
    )


def _pi_api(candidate: Candidate, pi: str) -> Iterator[Finding]:
    if candidate.entry_points and not candidate.pi_api_known:
        message = "Pi's JavaScript files were not all found, so imports from Pi are unchecked."
        yield reasons.PI_API_UNVERIFIED.finding("pi", message)
    by_name: dict[tuple[str, str], list[SourceFault]] = defaultdict(list)
    for fault in _worst_first(candidate.faults):
        if fault.kind in ("pi_name", "pi_module"):
            by_name[fault.specifier, fault.name].append(fault)
    for (specifier, name), faults in by_name.items():
        first = faults[0]
        if not name:
            message = f"{pi} does not give {specifier} to extensions. {_OUTCOME[first.breaks]}"
        else:
            outcome = "The extension loads, and fails where it uses that."
            outcome = outcome if first.breaks else "Nothing uses it yet."
            message = f"{pi} exports no value {name} from {specifier}. {outcome}"
        yield reasons.PI_API_MISSING.finding(
            name or specifier,
            message,
            severity=_severity(first) if name else "error",
            location=_at(first),
            evidence=(f"{_short(fault.path, candidate)}:{fault.line}" for fault in faults),
        )


def _source(fault: SourceFault, candidate: Candidate) -> Finding | None:
    file, outcome = _short(fault.path, candidate), _OUTCOME[fault.breaks]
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
        location=_at(fault),
    )


def _worst_first(faults: Sequence[SourceFault]) -> list[SourceFault]:
    return sorted(faults, key=lambda fault: not fault.breaks)


def _severity(fault: SourceFault) -> Severity:
    return "error" if fault.breaks else "warning"


def _short(path: str, candidate: Candidate) -> str:
    root = os.path.dirname(path) if candidate.is_loose_file else candidate.directory
    return path.removeprefix(root + os.sep)


def _at(fault: SourceFault) -> Location:
    return Location(**{name: getattr(fault, name) for name in Location.model_fields})


def _in_manifest(candidate: Candidate, declared: Declared) -> Location:
    path = os.path.join(candidate.directory, _MANIFEST)
    return Location(path=path, line=declared.line, column=declared.column)
