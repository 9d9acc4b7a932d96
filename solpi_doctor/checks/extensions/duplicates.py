"""One package that loads from several places."""

from collections.abc import Iterator
from dataclasses import dataclass

from solpi_doctor.catalogue.finding import Finding, Remedy
from solpi_doctor.catalogue.reasons.clashes import PACKAGE_DUPLICATE
from solpi_doctor.checks.common.naming import is_candidates, source_of
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import at_once, turn_off
from solpi_doctor.install.claims import Provenance
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.turning_off import entry_in, package_of
from solpi_doctor.system.phrases import listed
from solpi_doctor.system.text import printable

_ROUTES = {
    "flag": "given with -e",
    "setting": 'in the {scope} "extensions" setting',
    "folder": "in the {scope} extensions folder",
    "package": "a {scope} package",
}


@dataclass(frozen=True)
class PackageCopies:
    # Each copy's entry points, the copy that loads first first.
    copies: tuple[tuple[Provenance, ...], ...]

    @property
    def paths(self) -> list[str]:
        return [provenance.path for copy in self.copies for provenance in copy]

    def explains(self, claimants: list[str]) -> bool:
        return len(claimants) > 1 and set(claimants) <= set(self.paths)


def duplicates_in(facts: InstallFacts) -> list[PackageCopies]:
    """Two copies of SoL-Pi have a code of their own."""
    others = [found for found in _provenances(facts) if not facts.is_solpi(found.path)]
    groups: list[list[Provenance]] = []
    for provenance in others:
        for group in groups:
            if any(_is_twin(facts, member, provenance) for member in group):
                group.append(provenance)
                break
        else:
            groups.append([provenance])
    # A package with several entry points is one finding.
    by_name: dict[str, dict[str, list[Provenance]]] = {}
    for group in groups:
        if len(group) > 1:
            names = {member.package for member in group}
            name = names.pop() if len(names) == 1 else None
            copies = by_name.setdefault(name or group[0].path, {})
            for member in group:
                copies.setdefault((name and member.root) or member.path, []).append(member)
    return [PackageCopies(tuple(map(tuple, copies.values()))) for copies in by_name.values()]


def duplicate_finding(facts: InstallFacts, duplicate: PackageCopies, fatal: list[str]) -> Finding:
    """`fatal` names the tools and flags on which Pi stops."""
    copies = duplicate.copies
    names = {copy[0].package for copy in copies}
    package = names.pop() if len(names) == 1 else None
    name = package or culprit_of(facts, copies[0][0].path).name
    places = [printable((package and copy[0].root) or copy[0].path) for copy in copies]
    described = [
        f"{place} ({_route(facts, copy[0], with_version=bool(package))})"
        for place, copy in zip(places, copies, strict=True)
    ]
    effect = f"Each claims {listed(fatal)}, so Pi refuses to start." if fatal else None
    times = "twice" if len(copies) == 2 else f"{len(copies)} times"
    placed = list(zip(places, copies, strict=True))
    candidates = [(place, copy) for place, copy in placed if is_candidates(facts, copy[0].path)]
    return PACKAGE_DUPLICATE.finding(
        name,
        f"{printable(name)} loads {times}: from {listed(described)}. "
        f"{effect or _effect(facts, duplicate)}",
        [_keep(facts, duplicate, copy, place) for place, copy in candidates or placed],
        severity="error" if fatal else None,
        basis="inferred" if facts.probe.extensions is None else "observed",
        location=source_of(facts, copies[-1][0].path),
        evidence=duplicate.paths,
        culprits=[culprit_of(facts, copy[0].path) for copy in copies],
    )


def _provenances(facts: InstallFacts) -> Iterator[Provenance]:
    """Without a run of Pi, only listed packages have a known name."""
    if facts.claims.provenances is not None:
        yield from facts.claims.provenances
        return
    for extension in facts.inventory.loading:
        if package := package_of(extension, facts.inventory):
            yield Provenance(
                path=extension.path,
                package=package.name,
                version=package.version,
                root=package.path,
                entry=entry_in(package.path, extension.path),
            )


def _is_twin(facts: InstallFacts, first: Provenance, second: Provenance) -> bool:
    """A name alone proves little: templates share theirs, and a project lends its own to .pi/."""
    are_namesakes = first.package and first.package == second.package and first.root != second.root
    if not are_namesakes and second.same_file_as != first.path:
        return False
    ours, theirs = _registered(facts, first.path), _registered(facts, second.path)
    if are_namesakes:
        shares_a_claim = any(kind != "hook" for kind, _ in ours & theirs)
        return shares_a_claim or (first.entry == second.entry and ours == theirs)
    if _is_in_a_package(facts, first) and _is_in_a_package(facts, second):
        # Many a package's entry point is the same one line.
        return False
    return ours == theirs and bool(ours)


def _is_in_a_package(facts: InstallFacts, provenance: Provenance) -> bool:
    extension = facts.inventory.find(provenance.path)
    return bool(provenance.package and extension and package_of(extension, facts.inventory))


def _registered(facts: InstallFacts, path: str) -> set[tuple[str, str]]:
    names: dict[str, tuple[str, ...]] = {}
    for loaded in facts.probe.extensions or ():
        if loaded.path == path:
            names |= {"tool": loaded.tools, "hook": loaded.hooks}
    for claimant in facts.claims.claimants or ():
        if claimant.path == path:
            names |= {"command": claimant.commands, "flag": claimant.flags, "key": claimant.keys}
    return {(kind, name) for kind, of_kind in names.items() for name in of_kind}


def _route(facts: InstallFacts, provenance: Provenance, *, with_version: bool) -> str:
    extension = facts.inventory.find(provenance.path)
    route = _ROUTES[extension.origin].format(scope=extension.scope) if extension else "loaded"
    return f"{provenance.version}, {route}" if with_version and provenance.version else route


def _effect(facts: InstallFacts, duplicate: PackageCopies) -> str:
    first, second = (
        {claim for provenance in copy for claim in _registered(facts, provenance.path)}
        for copy in duplicate.copies[:2]
    )
    shared = sorted(first & second)
    effects = ["the code of each copy runs"]
    if tools := [name for kind, name in shared if kind == "tool"]:
        effects.append(f"the first gets {listed(tools)}")
    if commands := [name for kind, name in shared if kind == "command"]:
        command = commands[0]
        effects.append(f"Pi renames commands, as /{command} to /{command}:1 and /{command}:2")
    text = printable("; ".join(effects))
    return f"{text[0].upper()}{text[1:]}."


def _keep(
    facts: InstallFacts, duplicate: PackageCopies, kept: tuple[Provenance, ...], place: str
) -> Remedy:
    lead = f"To keep the one at {place}"
    dropped = (provenance for copy in duplicate.copies if copy != kept for provenance in copy)
    return at_once([turn_off(facts, provenance.path, lead) for provenance in dropped], lead)
