"""Records that could not be read. Each costs only itself."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location
from solpi_doctor.catalogue.reasons.inputs import INPUT_TOO_LARGE, SESSION_LOG_DAMAGED
from solpi_doctor.checks.history.telling import HISTORY, history_of
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts


def _told_in_full(note: Finding, other: Finding) -> Finding | None:
    """`status` says more of the log that it reports on."""
    is_of_a_log = other.code in (SESSION_LOG_DAMAGED.code, INPUT_TOO_LARGE.code)
    paths = {found.location and found.location.path for found in (note, other)}
    return other if is_of_a_log and len(paths) == 1 else None


@check("history", needs=(HISTORY,), joins=_told_in_full)
def check_records_read(facts: InstallFacts) -> Iterator[Finding]:
    for unread in history_of(facts).unread:
        reason = INPUT_TOO_LARGE if unread.is_too_large else SESSION_LOG_DAMAGED
        yield reason.finding(
            "history",
            f"This record was not read whole: {unread.why}. What it holds may be missing from "
            "the history.",
            "Nothing needs fixing.",
            severity="info",
            location=Location(path=unread.path),
            about=unread.path,
        )
