"""MCP servers that do not start."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Remedy
from solpi_doctor.catalogue.reasons.day import MCP_SERVER_FAILED
from solpi_doctor.checks.common.from_changes import by_merging
from solpi_doctor.checks.common.naming import located, spelled
from solpi_doctor.checks.common.needs import REQUEST
from solpi_doctor.checks.registry import Need, check
from solpi_doctor.install.changes import RemoveKey, RenameKey, SetKey
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.losses import McpFailure
from solpi_doctor.system.phrases import listed
from solpi_doctor.system.text import printable

_CAUSES = {
    "entry": "Pi refuses the entry of the MCP server {name}: {why}.",
    "type": "Pi refuses the entry of the MCP server {name}: {why}.",
    "program": "The MCP server {name} cannot start: {why}.",
    "handshake": "The MCP server {name} failed its handshake on the stage: {why}.",
}


def _not_started(facts: InstallFacts) -> list[str]:
    return [server.name for server in facts.probe.mcp_servers or () if server.not_started]


def _would_fail_again(now: InstallFacts, _: InstallFacts, finding: Finding) -> bool:
    """An entry and its program are judged with no start."""
    is_started = REQUEST.is_met(now) and finding.subject not in _not_started(now)
    return is_started or finding.basis == "observed"


_SERVERS = Need(
    lambda facts: f"the MCP tools of {printable(listed(_not_started(facts)))}",
    lambda facts: not _not_started(facts),
    _would_fail_again,
    rests_on=REQUEST,
)


@check("packages", observes=(REQUEST, _SERVERS))
def check_mcp_servers(facts: InstallFacts) -> Iterator[Finding]:
    alike: dict[tuple[str, ...], list[McpFailure]] = {}
    for failure in facts.losses.mcp_failures:
        # A file that was copied from another agent has the same fault in every entry.
        own = "" if failure.cause == "type" else failure.name
        alike.setdefault((failure.place.path, failure.cause, own), []).append(failure)
    for failure, *others in alike.values():
        message = _CAUSES[failure.cause].format(name=printable(failure.name), why=failure.why)
        if others:
            message += f" The same goes for {printable(listed([one.name for one in others]))}."
        if failure.may_lack:
            message += " It had no network and no real key there, which may be why."
        yield MCP_SERVER_FAILED.finding(
            failure.name,
            message,
            list(_remedies(failure, others)),
            # What the sandbox refused to a program cannot be seen.
            basis="inferred" if failure.cause == "handshake" else "observed",
            severity="info" if failure.may_lack else None,
            location=located(failure.place),
        )


def _remedies(failure: McpFailure, others: list[McpFailure]) -> Iterator[Remedy]:
    file, keys, where = failure.place.path, ("mcpServers", failure.name), spelled(failure.place)
    if failure.misspelt:
        written, meant = failure.misspelt
        yield Remedy(
            text=f'Rename "{printable(written)}" to "{meant}" in the entry at {where}.',
            changes=(RenameKey(file=file, keys=(*keys, written), name=meant),),
            # Pi would then send data to that address.
            needs_consent=meant == "url",
        )
    elif failure.cause == "type":
        names = [one.name for one in (failure, *others)]
        yield Remedy(
            text=f'Delete "type" from each such entry, first at {where}. Pi needs none.',
            changes=tuple(
                RemoveKey(file=file, keys=("mcpServers", name, "type")) for name in names
            ),
            # Pi would then run that program, or send data to that address.
            needs_consent=True,
        )
    elif failure.cause == "entry":
        yield Remedy(text=f"Correct or delete the entry at {where}.")
    elif failure.cause == "handshake":
        yield Remedy(text="To see its own words, run `pi mcp list`, or type /mcp in Pi.")
    else:
        off = SetKey(file=file, keys=(*keys, "enabled"), value=False)
        yield by_merging(
            f'Install the program, or give its whole path as "command" and the rest as "args" at '
            f"{where}. To do without the server, merge this into that file:",
            [off],
        ).but(cost="own-switch", loses=f"the MCP server {printable(failure.name)} is off")
