"""`profile`: what each extension costs in time, and what each request is made of."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from solpi_doctor.checks.common.naming import package_at
from solpi_doctor.checks.common.references import culprit_of, references_in
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.policies import PROFILE
from solpi_doctor.commands.profile_parts import parts_of
from solpi_doctor.examine.profile import timed
from solpi_doctor.examine.reading import read
from solpi_doctor.install.costs import LOAD, Costs, ExtensionCost
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.turning_off import entry_in
from solpi_doctor.pi.target import Target
from solpi_doctor.report.profile import (
    ExtensionProfile,
    HookTime,
    PackageProfile,
    Part,
    ProfileReport,
    Share,
)

__all__ = ["profile"]


def profile(target: Target) -> ProfileReport:
    """Runs the user's extensions on a stage: twice, if the first start had to compile."""
    return profile_report(*timed(read(target)))


def profile_report(facts: InstallFacts, cold: Costs | None = None) -> ProfileReport:
    """`cold` holds the figures of an earlier start that had to compile."""
    costs = facts.costs
    findings = tuple(diagnose(facts, policy=PROFILE))
    report = ProfileReport(
        findings=findings, examined=references_in(facts), pi_version=facts.toolchain.pi_version
    )
    if costs.start is None or costs.extensions is None:
        return report
    cold_ms = {cost.path: cost.ms_in("start") for cost in (cold and cold.extensions) or ()}
    extensions = sorted(
        (_extension(facts, cost, cold_ms.get(cost.path)) for cost in costs.extensions),
        key=lambda extension: -extension.startup_ms,
    )
    parts = parts_of(facts)
    packages = list(_packages(extensions, parts))
    theirs = _sum(extensions).but(request_chars=_sum(packages).request_chars)
    total = Share(
        startup_ms=round(costs.start.ms),
        prompt_ms=None if costs.request_chars is None else theirs.prompt_ms,
        # An old bundle's figure leaves out skills, context files and MCP servers.
        request_chars=costs.request_chars if parts else None,
        cold_startup_ms=round(cold.start.ms) if cold and cold.start else None,
    )
    pis = Share(
        startup_ms=max(0, total.startup_ms - theirs.startup_ms),
        prompt_ms=None,
        request_chars=_less(total.request_chars, theirs.request_chars),
        cold_startup_ms=_less(total.cold_startup_ms, theirs.cold_startup_ms),
    )
    return report.but(
        total=total,
        pi=pis,
        queued_ms=None if costs.start.queued_ms is None else round(costs.start.queued_ms),
        extensions=tuple(extensions),
        packages=tuple(sorted(packages, key=lambda package: -package.startup_ms)),
        parts=parts,
    )


def _extension(facts: InstallFacts, cost: ExtensionCost, cold_ms: float | None) -> ExtensionProfile:
    package = package_at(facts, cost.path)
    microseconds = Counter[tuple[str, str]]()
    for span in cost.spans:
        microseconds[span.event, span.phase] += round(span.ms * 1000)
    load_ms = microseconds.pop((LOAD, "start"), 0) / 1000
    was_sent = cost.tool_chars is not None and cost.text_chars is not None
    return ExtensionProfile(
        path=cost.path,
        name=culprit_of(facts, cost.path).name,
        package=package.source if package else None,
        entry=entry_in(package.path, cost.path) if package else None,
        startup_ms=round(cost.ms_in("start")),
        cold_startup_ms=None if cold_ms is None else round(cold_ms),
        import_ms=round(load_ms - cost.factory_ms),
        factory_ms=round(cost.factory_ms),
        hooks=tuple(
            HookTime.model_validate({"event": event, "phase": phase, "ms": round(spent / 1000)})
            for (event, phase), spent in microseconds.most_common()
        ),
        prompt_ms=round(cost.ms_in("prompt")) if was_sent else None,
        request_chars=_total([cost.tool_chars, cost.text_chars]),
        tool_chars=cost.tool_chars,
        text_chars=cost.text_chars,
        compile_cache="cold" if cost.was_cold else "warm",
        hindered=any(span.hindered for span in cost.spans),
    )


def _packages(
    extensions: Sequence[ExtensionProfile], parts: Sequence[Part]
) -> Iterator[PackageProfile]:
    members: dict[str, list[ExtensionProfile]] = {}
    for extension in extensions:
        members.setdefault(extension.package or extension.path, []).append(extension)
    skills = {part.package: part for part in parts if part.kind == "skills" and part.package}
    namesakes = Counter(group[0].name for group in members.values())
    for source, group in members.items():
        name = group[0].name if namesakes[group[0].name] == 1 else source
        paths = tuple(extension.path for extension in group)
        share = _sum(group)
        if part := skills.pop(source, None):
            share = share.but(request_chars=_total([share.request_chars, part.chars]))
        yield PackageProfile(**dict(share), name=name, extensions=paths)
    for part in skills.values():
        share = _sum([]).but(request_chars=part.chars, cold_startup_ms=None)
        yield PackageProfile(**dict(share), name=part.name, extensions=())


def _sum(shares: Sequence[Share]) -> Share:
    return Share(
        startup_ms=sum(share.startup_ms for share in shares),
        prompt_ms=_total(share.prompt_ms for share in shares),
        request_chars=_total(share.request_chars for share in shares),
        cold_startup_ms=_total(share.cold_startup_ms for share in shares),
    )


def _total(figures: Iterable[int | None]) -> int | None:
    total = 0
    for figure in figures:
        if figure is None:
            return None
        total += figure
    return total


def _less(whole: int | None, part: int | None) -> int | None:
    return None if whole is None or part is None else max(0, whole - part)
