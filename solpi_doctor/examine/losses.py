"""From the record of a run to what was lost in it."""

from collections.abc import Iterator

from solpi_doctor.examine.mcp_failures import mcp_failures
from solpi_doctor.examine.resources import THEME_FAILED, unused_resources
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.losses import Complaint, Losses, Overwrite
from solpi_doctor.install.probe import Handler
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.source.extension_api import events_of
from solpi_doctor.stage.journal import Journal
from solpi_doctor.stage.live import Run

_MOST_COMPLAINTS = 50


def losses_seen(facts: InstallFacts, run: Run, host: Host) -> Losses:
    probe = facts.probe
    if run.record is None or not probe.has_started:
        return Losses()
    journal = run.record.journal
    overwrites = (
        Overwrite(
            what=entry["what"],
            loser=entry["loser"],
            winner=Handler(path=entry["winner"], event=entry.get("event")),
        )
        for entry in journal.of_type("overwritten")
    )
    return Losses(
        overwrites=tuple(dict.fromkeys(overwrites)),
        unused=tuple(dict.fromkeys(unused_resources(host, facts.inventory, run))),
        mcp_failures=tuple(mcp_failures(host, run, probe.mcp_servers or ())),
        complaints=tuple(_complaints(journal, run))[:_MOST_COMPLAINTS],
        events=events_of(host.pi.package_dir) if host.pi and host.pi.package_dir else None,
    )


def _complaints(journal: Journal, run: Run) -> Iterator[Complaint]:
    """Less those about the theme and MCP, which are facts of their own."""
    seen = set()
    for entry in journal.of_type("complaint"):
        path, text = entry.get("path") or None, entry["text"]
        is_told = not path and (THEME_FAILED.match(text) or text.startswith("MCP servers need"))
        if not is_told and (path, text) not in seen:
            seen.add((path, text))
            said = run.safe(text, path)
            yield Complaint(level=entry["level"], text=said, scene=entry["scene"], path=path)
