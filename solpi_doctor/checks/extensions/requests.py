"""Whether the provider would take Pi's requests."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from solpi_doctor.catalogue.finding import Finding, Remedy, Severity
from solpi_doctor.catalogue.reasons.day import REQUEST_INVALID
from solpi_doctor.catalogue.reasons.tools import TOOL_SURFACE_UNVERIFIED
from solpi_doctor.checks.common.naming import is_candidates, name_of, source_of
from solpi_doctor.checks.common.needs import REQUEST, START, WHOLE_RUN
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import find_culprit, update_or_turn_off
from solpi_doctor.checks.extensions.claims import loaded_files
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.requests import Breach
from solpi_doctor.install.scenes import WHEN
from solpi_doctor.pi.providers import RULE_BY_ID
from solpi_doctor.pi.source.candidate import Candidate
from solpi_doctor.system.text import printable

_MOST_NAMED = 3


@check("startup", observes=(REQUEST, WHOLE_RUN), explains=(TOOL_SURFACE_UNVERIFIED,))
def check_request_is_built(facts: InstallFacts) -> Iterator[Finding]:
    unbuilt = facts.requests.unbuilt
    if unbuilt is None or unbuilt.scene == "resume":
        return
    message = f"Pi cannot build its request {WHEN[unbuilt.scene]}: {unbuilt.said}."
    owner = _owner(facts, unbuilt.tool)
    if unbuilt.scene == "formats" and owner and not is_candidates(facts, owner):
        return
    if owner and unbuilt.tool:
        message += f" {_tools(facts, [unbuilt.tool], owner)} has no parameters."
    yield _finding(facts, "unbuilt", message, owner, is_observed=True)


@check("requests", observes=(REQUEST, WHOLE_RUN))
def check_providers_rules(facts: InstallFacts) -> Iterator[Finding]:
    # What only a resumed session breaks is that session's fault.
    sent = [breach for breach in _known(facts) if _is_users(breach) and breach.scene != "resume"]
    yield from _refused(facts, sent)
    yield from _emptied(facts)


def _is_users(breach: Breach) -> bool:
    """Whether it was in a request to the user's own provider."""
    return bool(breach.provider) and breach.scene != "formats"


def _refused(facts: InstallFacts, sent: Sequence[Breach]) -> Iterator[Finding]:
    for (rule_id, path), breaches in _grouped(facts, sent):
        rule, first = RULE_BY_ID[rule_id], breaches[0]
        tools = [breach.tool for breach in breaches if breach.tool]
        what = _tools(facts, tools, None if first.handler else path) if tools else "The request"
        message = f"{what} {rule.flaw}"
        if first.handler:
            message += f", after the {first.handler.event} handler of "
            message += name_of(facts, first.handler.path)
        message += f". {first.provider} is reported to refuse such a request ({rule.source})."
        yield _finding(facts, rule_id, message, path)


def _emptied(facts: InstallFacts) -> Iterator[Finding]:
    for tool in facts.requests.emptied_tools:
        owner = _owner(facts, tool)
        message = (
            f"{_tools(facts, [tool], owner)} {RULE_BY_ID['root-union'].flaw}, which the provider "
            "refuses. So Pi sends the tool with no parameters, and the model cannot call it right."
        )
        yield _finding(facts, "root-union", message, owner)


@check("candidate", observes=(START,))
def check_every_providers_rules(facts: InstallFacts, candidate: Candidate) -> Iterator[Finding]:
    files = loaded_files(facts, candidate)
    told = {(breach.rule, breach.tool) for breach in _known(facts) if _is_users(breach)}
    told |= {("root-union", tool) for tool in facts.requests.emptied_tools}
    declared = [
        breach
        for breach in _known(facts)
        if not breach.provider
        and (breach.rule, breach.tool) not in told
        and _owner(facts, breach.tool) in files
    ]
    for_others = (breach for breach in _known(facts) if breach.scene == "formats")
    yield from _refused(
        facts, [one for one in for_others if one.handler and one.handler.path in files]
    )
    for (rule_id, path), breaches in _grouped(facts, declared):
        rule = RULE_BY_ID[rule_id]
        what = _tools(facts, [breach.tool for breach in breaches if breach.tool], path)
        refusers = ", ".join(rule.providers)
        message = f"{what} {rule.flaw}. That is reported to fail on: {refusers} ({rule.source})."
        yield _finding(facts, rule_id, message, path, severity=None if rule.is_sure else "info")


def _known(facts: InstallFacts) -> list[Breach]:
    """A bundle may name a rule that has since been withdrawn."""
    return [breach for breach in facts.requests.breaches or () if breach.rule in RULE_BY_ID]


def _grouped(
    facts: InstallFacts, breaches: Sequence[Breach]
) -> Iterator[tuple[tuple[str, str], list[Breach]]]:
    def cause(breach: Breach) -> tuple[str, str]:
        path = breach.handler.path if breach.handler else _owner(facts, breach.tool)
        return breach.rule, path or ""

    return ((key, list(alike)) for key, alike in groupby(sorted(breaches, key=cause), cause))


def _owner(facts: InstallFacts, name: str | None) -> str | None:
    tool = facts.probe.tool(name) if name else None
    return tool.owner if tool else None


def _tools(facts: InstallFacts, names: Sequence[str], owner: str | None) -> str:
    listed = ", ".join(f'"{printable(name)}"' for name in names[:_MOST_NAMED])
    rest = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    lead = "Each of the tools" if len(names) > 1 else "The tool"
    return f"{lead} {listed}{rest}{f' of {name_of(facts, owner)}' if owner else ''}"


def _finding(
    facts: InstallFacts,
    about: str,
    message: str,
    path: str | None,
    *,
    is_observed: bool = False,
    severity: Severity | None = None,
) -> Finding:
    fix: Remedy = update_or_turn_off(facts, path) if path else find_culprit()
    return REQUEST_INVALID.finding(
        "request",
        message,
        fix,
        basis="observed" if is_observed else "inferred",
        severity=severity,
        location=source_of(facts, path) if path else None,
        culprits=[culprit_of(facts, path)] if path else [],
        about=about,
    )
