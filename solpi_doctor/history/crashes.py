"""Pi's records of its crashes, and whose each was."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import unquote

from solpi_doctor.history.facts import Crash, Entry, Unread
from solpi_doctor.history.owners import Owners, shown
from solpi_doctor.history.steps import LogSteps, Step, changed_at, seconds_between
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.manifest import nearest_package
from solpi_doctor.pi.sessions.entry_fields import Fields, as_time, objects_in, string_at, time_of
from solpi_doctor.pi.settings import Place
from solpi_doctor.system.files import is_same_place, is_within, open_regular, read_up_to
from solpi_doctor.system.json.file import read_json_file
from solpi_doctor.system.limits import MIB

RECORDS = "crashes.json"
SCREEN_LOGS = ("pi-tui-crash.log", "pi-crash.log")

_MOST_RECORDS = 20
_MOST_CHARS = 20_000
_SCREEN_BYTES = 16 * MIB
_SAME_MOMENT_SECONDS = 5
_NARROWEST_USABLE = 20
_FRAME = re.compile(
    r"(?m)^\s+at (?:async )?(?:[^(\n]{0,300} \()?(file://)?((?:/|[A-Za-z]:[/\\]).{1,1000}?)"
    r"(?:\?[^:\n]*)?:(\d{1,9})(?::\d+)?\)?$"
)
_CLOSED_TERMINAL = re.compile(r"(?:read|write|setRawMode) (?:EIO|ENOTTY|EBADF)|EIO: i/o error")
# What Node's own errors name, which come with no frame of the code that asked.
_NAMED = re.compile(r"\bspawn (?:.*[/\\])?(\S+) E[A-Z]+|, \w+ '(?:.*[/\\])?([^']+)'")
_PORT = re.compile(r"\b(?:EADDRINUSE|ECONNREFUSED)\b.*:(\d{4,5})\b")
_SCREEN_HEAD = re.compile(
    r"Crash at (\S+)\s+Terminal width: (\d{1,9})\s+Line (\d{1,9}) visible width: (\d{1,9})"
)
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]_][^\x07\x1b]*(?:\x07|\x1b\\))")

StepsOf = Callable[[str], Sequence[Step]]


def read_crashes(
    locations: Locations, since: str, owners: Owners, steps_of: StepsOf
) -> tuple[list[Crash], list[Unread]]:
    found = [
        *_recorded(locations, since, owners, steps_of),
        *(crash for name in SCREEN_LOGS for crash in _too_wide(locations, name, since, owners)),
    ]
    crashes: list[Crash] = []
    for crash in sorted((one for one in found if isinstance(one, Crash)), key=lambda one: one.at):
        earlier = crashes[-1] if crashes else None
        # A line that was too wide is in both files, and the screen's log knows more of it.
        is_echo = earlier and earlier.record != crash.record and "terminal width" in crash.said
        if not (is_echo and earlier and _is_just_before(earlier.at, crash.at)):
            crashes.append(crash)
    return crashes, [one for one in found if isinstance(one, Unread)]


def _recorded(
    locations: Locations, since: str, owners: Owners, steps_of: StepsOf
) -> Iterator[Crash | Unread]:
    path = os.path.join(locations.agent_dir, RECORDS)
    file = read_json_file(path)
    if file.problem:
        yield Unread(
            path=path, why=file.problem.cause, is_too_large=file.problem.kind == "too_large"
        )
    elif file.exists:
        records = [record for record in objects_in(file.value) if time_of(record)]
        if not isinstance(file.value, list) or len(records) < len(file.value):
            yield Unread(path=path, why="it holds something other than Pi's records")
        for record in records[-_MOST_RECORDS:]:
            if record["timestamp"] >= since and not _is_closed_terminal(record):
                # Pi writes the file again only to mark a record as announced.
                is_as_written = record is records[-1] and not record.get("notified")
                as_of = max(record["timestamp"], changed_at(path) if is_as_written else "")
                yield from _crash(record, path, as_of, locations, owners, steps_of)


def _is_closed_terminal(record: Fields) -> bool:
    message = string_at(record, "message")
    return record.get("kind") == "terminal_lost" or bool(_CLOSED_TERMINAL.match(message))


def _crash(
    record: Fields, path: str, as_of: str, locations: Locations, owners: Owners, steps_of: StepsOf
) -> Iterator[Crash]:
    """Nothing, if the code that crashed no longer loads."""
    message, stack = (string_at(record, key)[:_MOST_CHARS] for key in ("message", "stack"))
    cwd, log = string_at(record, "cwd"), string_at(record, "sessionFile")
    crash = Crash(
        at=record["timestamp"],
        as_of=as_of,
        record=path,
        said="",
        pi_version=shown(string_at(record, "version")) or None,
        is_of_this_project=not cwd or is_same_place(cwd, locations.project),
    )
    frames = list(_frames(stack))
    owned = ((frame, owners.of_file(frame.path)) for frame in frames)
    frame, extension = next((pair for pair in owned if pair[1]), (None, None))
    if extension and not extension.enabled:
        return
    foreign = next((one for one in frames if not owners.is_pis(one.path)), None)
    if extension:
        crash = crash.but(frame=frame, owner=extension.path, owner_by="stack")
    elif foreign and (owner := owners.of_dependency(foreign.path)):
        crash = crash.but(owner=owner, owner_by="dependency")
    elif foreign and _is_gone(foreign.path, as_of, locations):
        return
    elif foreign and "node_modules" not in foreign.path:
        crash = crash.but(frame=foreign)
    else:
        owner = _named_in(message, owners)
        crash = crash.but(owner=owner, owner_by="text" if owner else None)
        if doing := _doing(steps_of(log), crash.at, owners) if log else None:
            crash = crash.but(doing=doing, log=log)
    if crash.frame and not os.path.isfile(crash.frame.path):
        crash = crash.but(frame=None)
    error_class = re.match(r"\w+Error(?=:)", stack)
    said = f"{error_class[0]}: {message}".removesuffix(": ") if error_class else message
    # Pi's longer errors go on with advice for authors.
    said = re.split(r"(?<=[a-z)]\.)\s+(?=[A-Z])", said)[0]
    yield crash.but(said=owners.quote(said, crash.owner))


def _frames(stack: str) -> Iterator[Place]:
    for is_url, spelled, line in _FRAME.findall(stack):
        path = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(spelled)) if is_url else spelled
        if path.isprintable():
            yield Place(path=os.path.normpath(path), line=int(line))


def _is_gone(path: str, as_of: str, locations: Locations) -> bool:
    """Of a file of no listed extension. One that `-e` loaded may be loaded so again."""
    if not os.path.isfile(path):
        return True
    if "node_modules" in path:
        # A library is not gone. An extension's package that is no longer listed is.
        package = nearest_package(path)
        return bool(package and "pi" in package[1])
    clones = (os.path.join(locations.base(scope), "git") for scope in ("user", "project"))
    changed = (path, *map(locations.settings_path, ("user", "project")))
    return (
        any(is_within(path, folder) for folder in clones) or max(map(changed_at, changed)) > as_of
    )


def _named_in(message: str, owners: Owners) -> str | None:
    if named := _NAMED.search(message[:1000]):
        return owners.of_literal(named[1] or named[2])
    port = _PORT.search(message[:1000])
    return owners.of_code(port[1]) if port else None


def _doing(steps: Sequence[Step], at: str, owners: Owners) -> Entry | None:
    """Pi may write a result just after it has died of drawing it."""
    talk = [step for step in steps if step.kind in ("prompt", "reply", "result", "custom")]
    before = [step for step in talk if seconds_between(at, step.at) < 1]
    if not before:
        return None
    last = before[-1]
    malformed = (step for step in reversed(before) if step.is_malformed)
    if odd := next(malformed, None):
        return owners.entry(odd)
    if last.calls and last.is_answer:
        tool = last.calls[0][1]
        return owners.entry(last).but(name=shown(tool), owner=owners.of_tool(tool))
    is_fresh = last.kind in ("result", "custom") and _is_just_before(last.at, at)
    return owners.entry(last).but(is_malformed=last.is_empty) if is_fresh else None


def unrecorded(logs: Sequence[LogSteps], steps: Sequence[Step], owners: Owners) -> Iterator[Crash]:
    """For a Pi that records no crash: it dies of a result with no content, and logs that as []."""
    latest_of = {step.name: step for step in steps if step.kind == "result"}
    for last in (log.steps[-1] for log in reversed(logs) if log.steps):
        if last.kind == "result" and last.is_empty and latest_of.get(last.name, last).is_empty:
            path, as_of = last.log.session.path, max(last.at, last.log.copied_at)
            doing = owners.entry(last).but(is_malformed=True)
            yield Crash(at=last.at, as_of=as_of, record=path, said="", doing=doing, log=path)


def _is_just_before(earlier: str, later: str) -> bool:
    return seconds_between(earlier, later) < _SAME_MOMENT_SECONDS


def _too_wide(
    locations: Locations, name: str, since: str, owners: Owners
) -> Iterator[Crash | Unread]:
    """The log holds the whole screen. Its words only serve to find who drew the line."""
    path = os.path.join(locations.agent_dir, name)
    written = changed_at(path)
    if not written or written < since:
        return
    try:
        with open_regular(path) as stream:
            text = read_up_to(stream, _SCREEN_BYTES).decode(errors="replace")
    except OSError as error:
        yield Unread(path=path, why=error.strerror or str(error))
        return
    head = _SCREEN_HEAD.match(text)
    if not head or not as_time(head[1]):
        yield Unread(path=path, why="it does not begin as Pi's log of a crash does")
    elif head[1] >= since:
        at, columns, number, width = head.groups()
        line = re.search(rf"(?m)^\[{number}\] \(w=\d+\) (.{{0,4000}})", text)
        is_usable = line and int(columns) >= _NARROWEST_USABLE
        owner = owners.of_words(_ESCAPE.sub("", line[1])) if line and is_usable else None
        yield Crash(
            at=at,
            as_of=max(at, written),
            record=path,
            said=f"A line of {width} columns exceeds the terminal width of {columns}.",
            owner=owner,
            owner_by="text" if owner else None,
            suspects=owners.that_draw() if is_usable and not owner else (),
        )
