"""The parts of the first request, by the names that a user knows. They are `profile`'s `parts`."""

from collections.abc import Iterator

from solpi_doctor.checks.common.naming import package_at
from solpi_doctor.checks.common.references import culprit_of, package_culprit
from solpi_doctor.install.costs import CHARS_PER_TOKEN, RequestPart
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.host import BUILTIN_PREFIX
from solpi_doctor.pi.inventory import Package
from solpi_doctor.report.profile import Part


def parts_of(facts: InstallFacts) -> tuple[Part, ...]:
    """One package's parts of one kind are summed."""
    alike: dict[tuple[str, str, str | None], list[RequestPart]] = {}
    for part in facts.costs.parts or ():
        package = _package_of(facts, part)
        name = package_culprit(facts, package, package.path).name if package else _name(facts, part)
        alike.setdefault((part.kind, name, package.source if package else None), []).append(part)
    parts = []
    for (_, name, source), group in alike.items():
        chars = sum(part.chars for part in group)
        parts.append(
            Part(
                kind=group[0].kind,
                name=name,
                package=source,
                count=sum(part.count or 0 for part in group) or None,
                chars=chars,
                tokens=round(chars / CHARS_PER_TOKEN),
            )
        )
    return (*sorted(parts, key=lambda part: -(part.chars or 0)), *_not_measured(facts))


def _package_of(facts: InstallFacts, part: RequestPart) -> Package | None:
    if part.kind == "skills":
        return next((one for one in facts.inventory.packages if one.path == part.source), None)
    is_extensions = part.kind in ("tools", "hooks")
    return package_at(facts, part.source) if part.source and is_extensions else None


def _name(facts: InstallFacts, part: RequestPart) -> str:
    if part.source is None:
        return "an option" if part.kind == "system-prompt" else "Pi"
    if part.kind not in ("tools", "hooks") or part.source.startswith(BUILTIN_PREFIX):
        return part.source
    return culprit_of(facts, part.source).name


def _not_measured(facts: InstallFacts) -> Iterator[Part]:
    for server in (facts.probe.mcp_servers or ()) if facts.costs.parts else ():
        if server.not_started:
            yield Part(kind="mcp-server", name=server.name, chars=None, tokens=None)
