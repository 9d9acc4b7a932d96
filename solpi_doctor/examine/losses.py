"""From the record of a run to what was lost in it."""

import re
from collections.abc import Iterator

from solpi_doctor.examine.mcp_failures import mcp_failures
from solpi_doctor.examine.resources.unused import THEME_FAILED, unused_resources
from solpi_doctor.history.error_texts import CODE_ERROR
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.losses import Complaint, FailedCall, Losses, Overwrite
from solpi_doctor.install.probe import Handler
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.source.extension_api import events_of
from solpi_doctor.stage.journal import Journal
from solpi_doctor.stage.live import Run
from solpi_doctor.stage.refusals import lack_before
from solpi_doctor.trials.own_tools import ORDINARY_CALLS

_MOST_COMPLAINTS = 50
_FAILURE = re.compile(
    r"(?i)\b(?:fail(?:ed|s)|invalid|malformed|cannot|could ?n[o']t|unable to|unsupported"
    r"|not (?:found|installed|supported|valid))\b|Error:"
)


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
        failed_calls=tuple(_failed_calls(journal, run)),
        complaints=tuple(_complaints(journal, run))[:_MOST_COMPLAINTS],
        events=events_of(host.pi.package_dir) if host.pi and host.pi.package_dir else None,
    )


def _complaints(journal: Journal, run: Run) -> Iterator[Complaint]:
    """Less those about the theme and MCP, which are facts of their own."""
    seen = set()
    for at, entry in enumerate(journal.entries):
        path, text = entry.get("path") or None, entry.get("text", "")
        if entry["type"] != "complaint" or (path, text) in seen:
            continue
        seen.add((path, text))
        if not path and (THEME_FAILED.match(text) or text.startswith("MCP servers need")):
            continue
        # Pi may refuse a command that the day gives too early, or that an extension cancels.
        refusal = run.record.refusals.get(entry["scene"]) if run.record and not path else None
        if refusal and (refusal.get("by") or not CODE_ERROR.search(text)):
            continue
        has_failed = entry["level"] == "error" or _FAILURE.search(text)
        if not path and entry["scene"] != "start":
            # Pi also shows as an error what an extension did on purpose, such as a cancel.
            has_failed = CODE_ERROR.search(text)
        lack = path and lack_before(journal.entries[:at], path, entry.get("mark"))
        yield Complaint(
            level=entry["level"],
            text=run.safe(text, path),
            scene=entry["scene"],
            path=path,
            is_a_failure=bool(has_failed and not lack),
        )


def _failed_calls(journal: Journal, run: Run) -> Iterator[FailedCall]:
    """A hook that blocks a call does so on purpose, and a sandbox may fail only on the stage."""
    assert run.record
    asked = [request for request in run.record.requests if request.scene == "second-prompt"]
    errors = {one.call_id: one.text for last in asked[-1:] for one in last.messages if one.is_error}
    for call in (call for call in ORDINARY_CALLS if call.id in errors):
        effects = [entry for entry in journal.of_type("effect") if entry["call"] == call.id]
        if not effects or journal.of_type("unstarted") or effects[-1]["kind"] == "blocked":
            continue
        hook = next((entry for entry in effects if entry.get("flipped")), effects[0])
        is_its_doing = hook.get("flipped") or "not found" in errors[call.id]
        if is_its_doing and not lack_before(journal.entries, hook["path"], hook["mark"]):
            yield FailedCall(
                tool=call.name,
                said=run.safe(errors[call.id].partition("\n")[0], hook["path"]),
                handler=Handler(path=hook["path"], event=hook["event"]),
            )
