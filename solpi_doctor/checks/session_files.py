"""Findings about sessions that are absent, and logs that could not be read whole."""

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.session_log import LogDamage, SkippedLines
from solpi_doctor.pi.session_store import sessions_folder
from solpi_doctor.report.finding import Finding, Location
from solpi_doctor.report.reasons.inputs import INPUT_TOO_LARGE, NO_SESSION, SESSION_LOG_DAMAGED
from solpi_doctor.system.limits import JSON_DEPTH, MIB, SESSION_LINE_BYTES


def no_session(locations: Locations, session: str | None, all_projects: bool) -> Finding:
    """An error when the caller named a session, since the question then went unanswered."""
    scope = "" if all_projects else f" of the project {locations.project}"
    where = f"{scope} in {sessions_folder(locations)}"
    wider = "" if all_projects else ", `--all-projects`"
    if session is not None:
        return NO_SESSION.finding(
            session,
            f"There is no such file, and no session with this id{where}.",
            "List the sessions:\n  solpi-doctor sessions --all-projects",
            severity="error",
        )
    return NO_SESSION.finding(
        "sessions",
        f"There is no session{where}, so nothing shows what ran.",
        "Run Pi here without `--no-session`. If the sessions are elsewhere, pass `--project DIR`, "
        f"`--session-dir DIR`{wider} or `--session FILE`.",
    )


def check_damage(damage: LogDamage, subject: str = "session log") -> list[Finding]:
    findings = []
    causes = []
    if damage.unreadable:
        causes.append(f"The file could not be read: {damage.unreadable}.")
    if damage.malformed.count:
        causes.append(f"Skipped {_lines(damage.malformed)}: not a JSON object.")
    if damage.torn_line:
        causes.append(
            f"The last line, {damage.torn_line}, is cut short: Pi is still writing it or was "
            "killed, or the copy is incomplete."
        )
    if causes:
        line = next(iter(damage.malformed.first), damage.torn_line)
        findings.append(
            SESSION_LOG_DAMAGED.finding(
                subject,
                " ".join(causes),
                "Check that this is a regular file that you may read." if damage.unreadable else "",
                location=Location(path=damage.path, line=line),
            )
        )
    for skipped, limit in (
        (damage.too_long, f"longer than the limit of {SESSION_LINE_BYTES // MIB} MiB"),
        (damage.too_deep, f"nested deeper than the limit of {JSON_DEPTH}"),
    ):
        if skipped.count:
            location = Location(path=damage.path, line=skipped.first[0])
            message = f"Skipped {_lines(skipped)}: {limit}. The other lines were read."
            findings.append(INPUT_TOO_LARGE.finding(subject, message, location=location))
    return findings


def _lines(skipped: SkippedLines) -> str:
    more = skipped.count - len(skipped.first)
    numbers = ", ".join(map(str, skipped.first)) + (f" and {more:,} more" if more else "")
    return f"{'line' if skipped.count == 1 else 'lines'} {numbers}"
