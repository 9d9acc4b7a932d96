"""Whether a package fits this Node and this Pi, and if not, which side must move."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from solpi_doctor.catalogue.finding import Location
from solpi_doctor.pi.npm_range import satisfies
from solpi_doctor.pi.source.facts import (
    MISSING_FROM_PI,
    Declared,
    FaultKind,
    PackageCode,
    SourceFault,
)
from solpi_doctor.pi.versions import PI_PACKAGE, at_least

Side = Literal["pi", "package", "either"]


class UnmetRange(NamedTuple):
    declared: Declared
    here: str

    @property
    def is_node(self) -> bool:
        return self.declared.name == "node"

    @property
    def wants_newer(self) -> bool:
        named = re.findall(r"(?<![\w.-])v?(\d+(?:\.\d+){0,2})", self.declared.wanted)
        return not all(at_least(self.here, version) for version in named)

    def __str__(self) -> str:
        return f"{self.declared.name} {self.declared.wanted} (here: {self.here})"


def unmet_ranges(code: PackageCode, node: str | None, pi: str | None) -> list[UnmetRange]:
    versions = {"node": node, "pi": pi, PI_PACKAGE: pi}
    unmet = []
    for declared in code.ranges:
        if version := declared.installed or versions.get(declared.name):
            met = satisfies(version, declared.wanted)
            # A peer may be a tag or a workspace link. An engine that is no range meets nothing.
            if met is False or (met is None and declared.name == "node"):
                unmet.append(UnmetRange(declared, version))
    return unmet


def missing_from_pi(code: PackageCode) -> list[SourceFault]:
    """The modules, exports and members that it uses and this Pi lacks, the surest harm first."""
    faults = (fault for fault in code.faults if fault.kind in MISSING_FROM_PI)
    return sorted(
        faults,
        key=lambda fault: (not stops_pi(fault), fault.guarded, MISSING_FROM_PI.index(fault.kind)),
    )


def breaking_first(faults: Iterable[SourceFault]) -> list[SourceFault]:
    return sorted(faults, key=lambda fault: not fault.breaks)


def faults_of_kind(code: PackageCode, kind: FaultKind) -> list[SourceFault]:
    return breaking_first(fault for fault in code.faults if fault.kind == kind)


def stops_pi(fault: SourceFault) -> bool:
    return fault.stops_pi or (fault.kind == "pi_module" and fault.breaks)


def imports_fit(code: PackageCode) -> bool | None:
    """Whether this Pi has all that the package uses of it unguarded. None when it is unknown."""
    if any(not fault.guarded for fault in missing_from_pi(code)):
        return False
    is_unread = any(fault.kind in ("unchecked", "unreadable") for fault in code.faults)
    return True if code.pi_api_known and code.entry_points and not is_unread else None


def side_to_move(faults: Sequence[SourceFault], unmet: Sequence[UnmetRange]) -> Side:
    of_pi = [unmet_range for unmet_range in unmet if not unmet_range.is_node]
    if any(unmet_range.wants_newer for unmet_range in of_pi):
        return "pi"
    is_old = any(fault.was_pis or fault.specifier.startswith("@mariozechner/") for fault in faults)
    return "package" if of_pi or is_old else "either"


def missing_name(fault: SourceFault) -> str:
    if fault.kind == "pi_member":
        return f"{fault.specifier}.{fault.name}"
    return fault.name or fault.specifier


def outcome_of(fault: SourceFault) -> str:
    return "Pi would exit at start." if fault.breaks else "It fails only when that code runs."


def fault_location(fault: SourceFault) -> Location:
    return Location(**{name: getattr(fault, name) for name in Location.model_fields})


def manifest_location(code: PackageCode, declared: Declared) -> Location:
    path = code.manifest_path or code.directory
    return Location(path=path, line=declared.line, column=declared.column)
