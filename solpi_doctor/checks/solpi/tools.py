"""Whether each of SoL-Pi's tools is its own, and reaches the model whole."""

from collections.abc import Iterator
from dataclasses import dataclass

from solpi_doctor.catalogue.finding import Finding, Location, Reason, Remedy
from solpi_doctor.catalogue.reasons import tools as reasons
from solpi_doctor.catalogue.reasons.archive import RECALL_UNAVAILABLE
from solpi_doctor.catalogue.reasons.fusion import THEN_RUN_ARGUMENT_LOST
from solpi_doctor.checks.common.naming import located, name_of, source_of
from solpi_doctor.checks.common.needs import NO_FAILED_START, REQUEST, SOLPI_START
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import at_once, give_up, set_false
from solpi_doctor.checks.common.tool_surface import (
    MECHANISM_TOOLS,
    Surface,
    expects_codemode,
    surface_of,
)
from solpi_doctor.checks.registry import check
from solpi_doctor.checks.solpi.obstacles import Obstacle, describe_absence, obstacle_of
from solpi_doctor.checks.solpi.shadowing import describe_shadowing, rivals_for
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.solpi.config.file import FUSION, OCC, PACK

_IMPACT = {
    FUSION: "then_run cannot be used there.",
    PACK: "Large outputs are still replaced, and the model cannot get them back.",
    OCC: "No plan step can complete, so OCC never compacts.",
}


@dataclass(frozen=True)
class _Explanation:
    tools: list[str]
    cause: str
    remedies: list[Remedy]
    location: Location | None
    blamed: list[str]


@check("tools", needs=(SOLPI_START, NO_FAILED_START), observes=(REQUEST,))
def check_tools(facts: InstallFacts) -> list[Finding]:
    surface = surface_of(facts)
    findings = []
    for key, names in MECHANISM_TOOLS.items():
        blocked: dict[Obstacle, list[str]] = {}
        for name in names if facts.is_on(key) else ():
            obstacle = obstacle_of(facts, surface, name)
            # Before SoL-Pi is installed, only what would stand in its way counts.
            if obstacle and (facts.solpi or obstacle.kind not in ("unregistered", "stripped")):
                blocked.setdefault(obstacle, []).append(name)
        # What one package does in several files or handlers is one finding.
        by_cause: dict[tuple[Reason, str | Obstacle], list[_Explanation]] = {}
        for obstacle, tools in blocked.items():
            explanation = _explanation(facts, surface, obstacle, tools)
            rival = culprit_of(facts, explanation.blamed[0]).name if explanation.blamed else None
            cause = _reason_for(key, obstacle), rival or obstacle
            by_cause.setdefault(cause, []).append(explanation)
        for (reason, _), explanations in by_cause.items():
            findings.append(_blocked(facts, surface, key, reason, explanations))
    return [*findings, *_taken(facts), *_codemode(facts, surface)]


def _reason_for(key: str, obstacle: Obstacle) -> Reason:
    if key != FUSION:
        return RECALL_UNAVAILABLE if key == PACK else reasons.OCC_TOOL_UNAVAILABLE
    special = {"foreign": reasons.FUSION_TOOL_SHADOWED, "stripped": THEN_RUN_ARGUMENT_LOST}
    return special.get(obstacle.kind, reasons.FUSION_TOOL_INACTIVE)


def _explanation(
    facts: InstallFacts, surface: Surface, obstacle: Obstacle, names: list[str]
) -> _Explanation:
    if obstacle.kind == "foreign" and obstacle.name:
        rivals = rivals_for(facts, obstacle.name, names)
        cause, remedies = describe_shadowing(facts, surface, rivals, names)
        return _Explanation(names, cause, remedies, source_of(facts, obstacle.name), rivals)
    blamed = [obstacle.name] if obstacle.name and obstacle.kind != "flag" else []
    return _Explanation(names, *describe_absence(facts, obstacle, names), blamed)


def _blocked(
    facts: InstallFacts, surface: Surface, key: str, reason: Reason, parts: list[_Explanation]
) -> Finding:
    remedies = parts[0].remedies
    if len(parts) > 1:
        cheapest = {part.remedies[0].changes: part.remedies[0] for part in parts}
        remedies = [at_once(list(cheapest.values()), "To stop all that")]
    impact = _IMPACT[key]
    if reason is reasons.FUSION_TOOL_SHADOWED:
        impact = "A then_run sent there never runs, and nothing says so."
    blamed = dict.fromkeys(path for part in parts for path in part.blamed)
    return reason.finding(
        ", ".join(name for part in parts for name in part.tools),
        " ".join([*(part.cause for part in parts), impact]),
        [*remedies, set_false(facts, key)],
        culprits=[culprit_of(facts, path) for path in blamed],
        basis=surface.basis,
        location=parts[0].location,
    )


def _taken(facts: InstallFacts) -> Iterator[Finding]:
    ours = {tool.name for tool in facts.probe.tools or () if facts.is_solpi(tool.owner)}
    for loaded in facts.probe.extensions or ():
        lost = [name for name in loaded.tools if name in ours]
        if lost and not loaded.builtin and not facts.is_solpi(loaded.path):
            keys = [key for key, names in MECHANISM_TOOLS.items() if set(names) & set(lost)]
            steps = [set_false(facts, key, "To give it back") for key in keys]
            steps += give_up(facts, loaded.path, lost)
            yield reasons.TOOL_TAKEN_BY_SOLPI.finding(
                ", ".join(lost),
                f"{name_of(facts, loaded.path)} loads after SoL-Pi, so it loses "
                f"{' and '.join(lost)}.",
                steps,
                culprits=[culprit_of(facts, loaded.path)],
                location=source_of(facts, loaded.path),
            )


def _codemode(facts: InstallFacts, surface: Surface) -> Iterator[Finding]:
    is_expected = expects_codemode(facts)
    if any(map(facts.is_on, MECHANISM_TOOLS)) and (surface.scripts_only or is_expected):
        when = "" if surface.scripts_only else "Once an MCP server connects: "
        yield reasons.TOOL_VIA_CODEMODE.finding(
            "codemode",
            f"{when}Only codemode is sent. Its scripts can call SoL-Pi's tools.",
            basis="observed" if surface.scripts_only else "inferred",
            location=located(facts.settings.codemode_only),
        )
