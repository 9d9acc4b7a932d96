"""What is wrong with an installed package, by cause, as far as its files tell."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from solpi_doctor.catalogue.finding import Basis, Location, Reason, Remedy, Severity, run_this
from solpi_doctor.catalogue.reasons import candidate as reasons
from solpi_doctor.checks.extensions import package_remedies as remedies
from solpi_doctor.checks.extensions.package_fit import (
    Side,
    UnmetRange,
    fault_location,
    faults_of_kind,
    imports_fit,
    manifest_location,
    missing_from_pi,
    missing_name,
    side_to_move,
    stops_pi,
    unmet_ranges,
)
from solpi_doctor.checks.extensions.package_remedies import Installed
from solpi_doctor.checks.host.toolchain import get_newest_pi
from solpi_doctor.pi.actions import InShell, Run
from solpi_doctor.pi.source.facts import SourceFault
from solpi_doctor.pi.source.resolution import is_path, package_name_in
from solpi_doctor.pi.versions import ACCEPTS_BOM, at_least

_MOST_NAMED = 4
_BUILD_OUTPUT = re.compile(r"(?:^|/)(?:dist|build|out|lib|bundle)(?:/|$)")
# JavaScript counts a BOM as white space.
_DROP_BOM = "f=process.argv[1];fs.writeFileSync(f,String(fs.readFileSync(f)).trimStart())"
_SIDES: dict[Side, str] = {
    "pi": " It was written for a newer Pi.",
    "package": " It was written for an older Pi.",
    "either": "",
}


@dataclass(frozen=True, kw_only=True)
class PackageFault:
    """`says` follows the package's name, and `outcome` follows that while Pi still starts."""

    reason: Reason
    says: str
    remedies: Sequence[Remedy]
    outcome: str = ""
    # "error" is a claim that Pi cannot load the package.
    severity: Severity = "warning"
    basis: Basis = "observed"
    location: Location | None = None
    evidence: Sequence[str] = ()
    # What tells it from another cause of the same reason in the same package.
    about: str = ""
    # The entry points that it stops, where that is known and not all.
    entry_points: Sequence[str] = ()
    # Words by which an error of Pi's shows that it has this cause.
    clues: Sequence[str] = ()


def package_faults(installed: Installed) -> list[PackageFault]:
    toolchain = installed.facts.toolchain
    node = toolchain.node.version if toolchain.node else None
    unmet = unmet_ranges(installed.code, node, toolchain.pi_version)
    return [
        *(list(_manifest(installed)) or _entry_points(installed)),
        *_dependencies(installed),
        *_absent_files(installed),
        *_absent_exports(installed),
        *_pi(installed, [unmet_range for unmet_range in unmet if not unmet_range.is_node]),
        *_node(installed, [unmet_range for unmet_range in unmet if unmet_range.is_node]),
    ]


def move_one_side(installed: Installed, side: Side) -> list[Remedy]:
    facts = installed.facts
    if side == "pi":
        return [get_newest_pi(facts, "Upgrade Pi:"), remedies.pin_older(installed)]
    update = remedies.update(installed, f"Update {installed.name}")
    if side == "package":
        return [update]
    return [update, get_newest_pi(facts, "If it is newer than this Pi, upgrade Pi:")]


def _manifest(installed: Installed) -> Iterator[PackageFault]:
    code, pi = installed.code, installed.facts.toolchain.pi_version
    path, problem = code.manifest_path, code.manifest_problem
    if path and problem and problem.kind != "too_large":
        says = f"has a package.json that Pi cannot use: {problem.cause}."
        fix = [Remedy(text=problem.remedy)] if problem.remedy else []
        fix.append(remedies.restore(installed, path))
        location = Location(path=path, line=problem.line, column=problem.column)
    elif path and code.manifest_has_bom and not at_least(pi, ACCEPTS_BOM):
        says = f"has a byte order mark (BOM) in its package.json, which Pi {pi} cannot read."
        fix = [run_this("Remove the mark:", Run(("node", "-e", _DROP_BOM, path)))]
        location = Location(path=path, line=1, column=1)
    else:
        return
    # Only a local package is then taken for one extension, and fails as such.
    is_local = installed.package is not None and installed.package.kind == "local"
    stops = is_local and bool(installed.extensions) and not code.has_fallback
    yield PackageFault(
        reason=reasons.MANIFEST_INVALID,
        says=says,
        outcome="Pi does not see the entry points that it lists.",
        remedies=fix,
        severity="error" if stops else "warning",
        location=location,
        clues=("package.json", f"'{code.directory}'"),
    )


def _entry_points(installed: Installed) -> Iterator[PackageFault]:
    code = installed.code
    if absent := code.absent_entries:
        names = [entry.name for entry in absent]
        # A template lists this folder also for a package that only has skills or themes.
        is_template = all(name.strip("./") == "extensions" for name in names)
        built, fix = _build_or_restore(installed, names)
        yield PackageFault(
            reason=reasons.ENTRY_POINT_MISSING,
            says=f"lists {_some(names)} in pi.extensions, which {built}.",
            outcome="Pi skips that without a word.",
            remedies=[fix],
            severity="info" if is_template else "warning",
            location=manifest_location(code, absent[0]),
        )
    elif not code.manifest_problem and _has_nothing_to_load(installed):
        advice = Remedy(text="List the folder that holds the extension's package.json or index.ts.")
        yield PackageFault(
            reason=reasons.ENTRY_POINT_MISSING,
            says="has no entry point: no pi.extensions, no extensions folder, no index file.",
            remedies=[remedies.build(installed) or advice],
            severity="error",
            clues=(f"'{code.directory}'",),
        )
    if faults := faults_of_kind(installed.code, "no_default"):
        is_checked_in = installed.package is not None and len(code.entry_points) == 1
        is_published = installed.package is not None and installed.package.kind == "npm"
        advice = Remedy(text="Export its function as default, or move a helper to a subfolder.")
        mend = remedies.restore(installed, faults[0].path) if is_checked_in else advice
        yield PackageFault(
            reason=reasons.ENTRY_POINT_INVALID,
            says=f"has no default export in {_some(installed.short(f.path) for f in faults)}.",
            remedies=[remedies.update(installed) if is_published else mend],
            severity="error",
            location=fault_location(faults[0]),
            entry_points=[fault.path for fault in faults],
            clues=("valid factory function",),
        )


def _dependencies(installed: Installed) -> Iterator[PackageFault]:
    code = installed.code
    faults = faults_of_kind(code, "package")
    imported = [package_name_in(fault.specifier) for fault in faults]
    missing = [*imported, *(dependency.name for dependency in code.absent_dependencies)]
    if not missing:
        return
    undeclared = [name for name in dict.fromkeys(imported) if name not in code.dependencies]
    if faults:
        outcome, location = "It fails when that code runs.", fault_location(faults[0])
    else:
        outcome = "No unguarded import of them was found."
        location = manifest_location(code, code.absent_dependencies[0])
    yield PackageFault(
        reason=reasons.DEPENDENCY_MISSING,
        says=f"needs packages that are not installed: {_some(missing)}.",
        outcome=outcome,
        remedies=[remedies.install_dependencies(installed, undeclared)],
        severity=_severity(faults) if faults else "info",
        location=location,
        evidence=list(dict.fromkeys(missing)),
        clues=[f"'{name}{end}" for name in missing for end in "'/"],
    )


def _absent_files(installed: Installed) -> Iterator[PackageFault]:
    if faults := faults_of_kind(installed.code, "unresolved"):
        names = [fault.specifier for fault in faults]
        built, fix = _build_or_restore(installed, names)
        if not is_path(names[0]):
            built = "is no package, and Pi reads no aliases from tsconfig.json"
            fix = Remedy(text="Write the import as a relative path.")
        yield PackageFault(
            reason=reasons.IMPORT_UNRESOLVED,
            says=f"imports {_some(names)}, which {built}.",
            outcome="It fails when that code runs.",
            remedies=[fix],
            severity=_severity(faults),
            location=fault_location(faults[0]),
            clues=[f"'{name}'" for name in names],
        )
    if faults := faults_of_kind(installed.code, "unreadable"):
        yield PackageFault(
            reason=reasons.IMPORT_UNRESOLVED,
            says=f"has a file that cannot be read: {installed.short(faults[0].path)}.",
            outcome="It fails when that code runs.",
            remedies=[run_this("Make it readable:", InShell("make_readable", (faults[0].path,)))],
            severity=_severity(faults),
            location=fault_location(faults[0]),
            about="unreadable",
            clues=("EACCES",),
        )


def _absent_exports(installed: Installed) -> Iterator[PackageFault]:
    by_file: dict[str, list[SourceFault]] = {}
    for fault in faults_of_kind(installed.code, "own_name"):
        by_file.setdefault(fault.chain[0], []).append(fault)
    for file, faults in by_file.items():
        names, short = [fault.name for fault in faults], installed.short(file)
        yield PackageFault(
            reason=reasons.EXPORT_MISSING,
            says=f"takes {_some(names)} from its {short}, which has no such export.",
            outcome=_fails_there(installed),
            remedies=[remedies.restore(installed, file)],
            location=Location(path=file),
            evidence=_places(installed, faults),
            about=short,
            clues=names,
        )


def _pi(installed: Installed, unmet: Sequence[UnmetRange]) -> Iterator[PackageFault]:
    """A name that Pi lacks and a range that it misses have one cause."""
    faults = missing_from_pi(installed.code)
    unguarded = [fault for fault in faults if not fault.guarded]
    side, asks = side_to_move(faults, unmet), f"asks for {_some(_ranges(unmet))}"
    version = installed.facts.toolchain.pi_version
    if unguarded or (faults and side != "pi"):
        names = _some(map(missing_name, _each_kind_first(unguarded or faults)))
        pi = f"Pi {version}" if version else "this Pi"
        says = f"uses {names}, which {pi} does not have"
        if unmet:
            says += f", and {asks}"
        severity: Severity = "warning" if unguarded else "info"
        yield PackageFault(
            reason=reasons.PI_API_MISSING,
            says=f"{says}.{_SIDES[side]}",
            outcome=_fails_there(installed) if unguarded else "That part fails, which it catches.",
            remedies=move_one_side(installed, side),
            severity="error" if stops_pi(faults[0]) else severity,
            basis="inferred" if faults[0].kind == "pi_member" else "observed",
            location=fault_location(faults[0]),
            evidence=_places(installed, faults),
            clues=[
                *(fault.name or fault.specifier for fault in faults),
                *(f"undefined (reading '{read}')" for fault in faults for read in fault.reads),
            ],
        )
    elif unmet:
        is_checked = imports_fit(installed.code)
        yield PackageFault(
            reason=reasons.VERSION_RANGE_UNMET,
            says=f"{asks}.{_SIDES[side]}",
            outcome="No use of anything that this Pi lacks was found." if is_checked else "",
            remedies=move_one_side(installed, side),
            # Ranges lag behind Pi's releases, and most packages go on working.
            severity="warning" if side == "pi" else "info",
            location=manifest_location(installed.code, unmet[0].declared),
            about="pi",
        )


def _node(installed: Installed, unmet: Sequence[UnmetRange]) -> Iterator[PackageFault]:
    for engine in unmet:
        if engine.wants_newer:
            newer_node = Remedy(text=f"Run Pi on a Node in that range: {engine.declared.wanted}.")
            fix = [newer_node, remedies.pin_older(installed)]
        else:
            fix = [remedies.update(installed)]
        yield PackageFault(
            reason=reasons.VERSION_RANGE_UNMET,
            says=f"asks for {engine}.",
            remedies=fix,
            severity="warning" if engine.wants_newer else "info",
            location=manifest_location(installed.code, engine.declared),
            about="node",
        )


def _fails_there(installed: Installed) -> str:
    if installed.facts.probe.has_started:
        return "It loads, and fails where it uses that."
    return "It fails where it uses that, which may be as Pi starts."


def _has_nothing_to_load(installed: Installed) -> bool:
    return bool(installed.extensions) and not installed.code.entry_points


def _build_or_restore(installed: Installed, paths: Sequence[str]) -> tuple[str, Remedy]:
    """What is the matter with these absent files, and the cure."""
    build = remedies.build(installed)
    if build and any(map(_BUILD_OUTPUT.search, paths)):
        return "was never built", build
    return "does not exist", remedies.restore(installed)


def _severity(faults: Sequence[SourceFault]) -> Severity:
    return "error" if any(fault.breaks for fault in faults) else "warning"


def _places(installed: Installed, faults: Sequence[SourceFault]) -> list[str]:
    """The first use of each name."""
    first = {missing_name(fault): fault for fault in reversed(faults)}
    places = (f"{name} at {installed.short(use.path)}:{use.line}" for name, use in first.items())
    return sorted(places)


def _each_kind_first(faults: Sequence[SourceFault]) -> list[SourceFault]:
    """So that a long list of names does not push the one member out of the message."""
    first = {fault.kind: fault for fault in reversed(faults)}
    return sorted(faults, key=lambda fault: first[fault.kind] is not fault)


def _ranges(unmet: Sequence[UnmetRange]) -> Iterator[str]:
    """Pi's packages share their version, so one stands for all that have the same range."""
    alike = {(unmet_range.declared.wanted, unmet_range.here): unmet_range for unmet_range in unmet}
    for unmet_range in alike.values():
        yield str(unmet_range).removeprefix("@earendil-works/")


def _some(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _MOST_NAMED
    return ", ".join(distinct[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
