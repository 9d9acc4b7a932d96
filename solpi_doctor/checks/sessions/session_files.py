"""Findings about sessions that are absent, and logs that could not be read whole."""

from typing import NamedTuple

from solpi_doctor.catalogue.finding import Finding, Location, run_this
from solpi_doctor.catalogue.reasons.inputs import INPUT_TOO_LARGE, NO_SESSION, SESSION_LOG_DAMAGED
from solpi_doctor.catalogue.reasons.toolchain import PI_VERSION_UNTESTED
from solpi_doctor.checks.registry import check
from solpi_doctor.pi.actions import RunDoctor
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.sessions.log import LogDamage, SkippedLines
from solpi_doctor.pi.sessions.store import KNOWN_VERSION, SessionFile, sessions_folder
from solpi_doctor.system.limits import JSON_DEPTH, MIB, SESSION_LINE_BYTES
from solpi_doctor.system.text import counted

_UNREADABLE_FIX = "Use the file as it was written, and check that you may read it."


class NoSession(NamedTuple):
    """Where a session was looked for in vain."""

    locations: Locations
    asked_for: str | None
    all_projects: bool
    pid: int | None = None


class LogRead(NamedTuple):
    session: SessionFile
    damage: LogDamage
    is_empty: bool = False
    ledger_damage: LogDamage | None = None

    @property
    def is_sound(self) -> bool:
        return not check_log_read(self)


@check("log")
def check_session_found(absent: NoSession) -> list[Finding]:
    return [no_session(absent)]


@check("log")
def check_log_read(read: LogRead) -> list[Finding]:
    findings = check_log(read.session, read.damage, is_empty=read.is_empty)
    return findings + (check_damage(read.ledger_damage, "ledger") if read.ledger_damage else [])


@check("log")
def check_lines_read(damage: LogDamage) -> list[Finding]:
    return check_damage(damage)


def no_session(absent: NoSession) -> Finding:
    """An error when the caller named a session, since the question then went unanswered."""
    locations, session, all_projects, pid = absent
    scope = "" if all_projects else f" of the project {locations.project}"
    where = f"{scope} in {sessions_folder(locations)}"
    wider = "" if all_projects else ", `--all-projects`"
    listing = RunDoctor("sessions", ("--all-projects",))
    if pid is not None:
        return NO_SESSION.finding(
            f"pid {pid}",
            "No Pi that you may inspect has this pid, or it has written no log since it started.",
            run_this("List the running Pis:", listing),
            severity="error",
            about="pid",
        )
    if session is not None:
        return NO_SESSION.finding(
            session,
            f"There is no such file, and no session with this id{where}.",
            run_this("List the sessions:", listing),
            severity="error",
        )
    return NO_SESSION.finding(
        "sessions",
        f"There is no session{where}, so nothing shows what ran.",
        "Run Pi here without `--no-session`. If the sessions are elsewhere, pass `--project DIR`, "
        f"`--session-dir DIR`{wider} or `--session FILE`.",
    )


def no_session_yet(locations: Locations, session: str | None) -> Finding:
    where = session or f"a log of the project {locations.project} in {sessions_folder(locations)}"
    return NO_SESSION.finding(
        session or "sessions",
        f"Waiting for {where}. Pi creates a log with the first prompt or its reply.",
        "Nothing needs fixing.",
        severity="info",
    )


def not_in_sessions(evidence: str, searched: int) -> Finding:
    return NO_SESSION.finding(
        evidence,
        f"No tool call, object or entry has this id in the {counted(searched, 'session')} read.",
        "Copy the id from `status`, `evidence` or `trace`. If its session is elsewhere, pass "
        "`--all-projects` or `--session FILE`.",
        severity="error",
    )


def check_log(session: SessionFile, damage: LogDamage, *, is_empty: bool) -> list[Finding]:
    """A log from which nothing could be read is an error, since the question went unanswered."""
    findings = check_damage(damage)
    if session.version > KNOWN_VERSION:
        findings.append(_newer_format(session, is_empty))
    if session.has_header and not damage.unreadable:
        return findings
    limits = [found for found in findings if found.code == INPUT_TOO_LARGE.code]
    causes = [found.message for found in findings if found not in limits]
    if is_empty and not damage.unreadable:
        if limits:
            return limits
        causes = ["This is not a session log, which has a header and one JSON entry on each line."]
    elif not damage.unreadable:
        causes.append("The header is missing, so the session's project is unknown.")
    damaged = SESSION_LOG_DAMAGED.finding(
        "session log",
        " ".join(causes),
        _UNREADABLE_FIX if is_empty else None,
        severity="error" if is_empty else None,
        location=Location(path=damage.path),
        about=damage.path,
    )
    return [damaged, *limits]


def _newer_format(session: SessionFile, is_empty: bool) -> Finding:
    read = "None of its entries was recognised" if is_empty else "It was read as the latter"
    return PI_VERSION_UNTESTED.finding(
        "session log",
        f"The log has format {session.version}, and this doctor knows {KNOWN_VERSION}. {read}.",
        "Update solpi-doctor.",
        severity="warning" if is_empty else None,
        about=session.path,
    )


def check_damage(damage: LogDamage, subject: str = "session log") -> list[Finding]:
    findings = []
    causes = []
    if damage.unreadable:
        causes.append(f"The file could not be read: {damage.unreadable}.")
    if damage.malformed.count:
        causes.append(f"Skipped {_lines(damage.malformed)}: not a JSON object.")
    if damage.mistyped.count:
        causes.append(
            f"A number is not written as one on {_lines(damage.mistyped)}, so sizes and token "
            "counts are too low. A program may have rewritten the file."
        )
    if damage.torn_line:
        causes.append(
            f"The last line, {damage.torn_line}, is cut short: Pi is still writing it or was "
            "killed, or the copy is incomplete."
        )
    if causes:
        line = next(iter(damage.malformed.first + damage.mistyped.first), damage.torn_line)
        findings.append(
            SESSION_LOG_DAMAGED.finding(
                subject,
                " ".join(causes),
                _UNREADABLE_FIX if damage.unreadable else None,
                location=Location(path=damage.path, line=line),
                about=damage.path,
            )
        )
    for skipped, kind, limit in (
        (damage.too_long, "length", f"longer than the limit of {SESSION_LINE_BYTES // MIB} MiB"),
        (damage.too_deep, "depth", f"nested deeper than the limit of {JSON_DEPTH}"),
    ):
        if skipped.count:
            location = Location(path=damage.path, line=skipped.first[0])
            message = f"Skipped {_lines(skipped)}: {limit}. The other lines were read."
            findings.append(
                INPUT_TOO_LARGE.finding(
                    subject, message, location=location, about=f"{kind}:{damage.path}"
                )
            )
    return findings


def _lines(skipped: SkippedLines) -> str:
    more = skipped.count - len(skipped.first)
    numbers = ", ".join(map(str, skipped.first)) + (f" and {more:,} more" if more else "")
    return f"{'line' if skipped.count == 1 else 'lines'} {numbers}"
