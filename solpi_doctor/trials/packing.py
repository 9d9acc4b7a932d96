"""ObservationPack: a large output is replaced, recalled page by page, and stored intact."""

import re

from solpi_doctor.install.trial import TrialFault
from solpi_doctor.solpi.config.file import PACK
from solpi_doctor.solpi.observation import THRESHOLD_BYTES, text_sha256, utf8
from solpi_doctor.solpi.storage import OBSERVATION_ID
from solpi_doctor.stage.script import ToolCall
from solpi_doctor.system.text import counted
from solpi_doctor.trials.rehearsal import Rehearsal, Steps

# More than one page by bytes and by lines, with characters that a page's end could split.
_OUTPUT = "".join(f"line {number:04} of a large output: é 漢字 🙂\n" for number in range(520))
_MOST_REQUESTS = 6
_MOST_PAGES = 20
_PAGE = re.compile(r"\[obs_recall .*?next_offset=(\d+) eof=(\w+).*\n.*\n((?s:.*))")


def steps(rehearsal: Rehearsal) -> Steps[None]:
    tools = [tool for tool in ("read", "bash") if tool not in rehearsal.barred]
    if not tools and rehearsal.playbill.can_fuse_write:
        tools = ["write"]
    why = "an earlier step did not pass" if tools else rehearsal.barred["read"]
    is_stored_checked = rehearsal.is_long and rehearsal.has_session
    rehearsal.score(PACK, "replaced", "not-run", why)
    rehearsal.score(PACK, "recalled", "not-run", why)
    if is_stored_checked:
        rehearsal.score(PACK, "stored", "not-run", why)
    call = yield from _large_result(rehearsal, tools)
    if call is None:
        return
    original = rehearsal.result(call).text
    object_id = yield from _placeholder(rehearsal, call)
    if object_id is None:
        return
    yield from _recall(rehearsal, object_id, original)
    if is_stored_checked:
        _check_object(rehearsal, object_id, original)


def _large_result(rehearsal: Rehearsal, tools: list[str]) -> Steps[ToolCall | None]:
    """An extension may cut the output of one tool and leave another's."""
    for tool in tools:
        call = _show(rehearsal, tool, "large.txt", _OUTPUT)
        yield from rehearsal.run(call)
        result = rehearsal.result(call)
        if not result.is_error and len(utf8(result.text)) > THRESHOLD_BYTES:
            return call
        if cause := rehearsal.meddling(call):
            fate = "failed" if result.is_error else "was cut"
            detail = f"a large output {fate} before it could be packed"
            rehearsal.fail(PACK, "replaced", detail, cause=cause)
        elif rehearsal.trials[PACK, "replaced"].result != "failed":
            rehearsal.score(PACK, "replaced", "not-run", f"{tool} gave no large output")
    return None


def _placeholder(rehearsal: Rehearsal, call: ToolCall) -> Steps[str | None]:
    original = rehearsal.result(call).text
    for _ in range(_MOST_REQUESTS):
        if not OBSERVATION_ID.search(rehearsal.result(call).text):
            yield from rehearsal.run(_show(rehearsal, call.name, "small.txt", "small\n"))
    placeholder = rehearsal.result(call).text
    named = OBSERVATION_ID.search(placeholder)
    if not named or len(placeholder) >= len(original):
        detail = f"no placeholder took the output's place in {_MOST_REQUESTS + 1} requests"
        cause = rehearsal.meddling(call, "context", "context_with_system")
        rehearsal.fail(PACK, "replaced", detail, cause=cause)
        return None
    sizes = f"{len(utf8(original)):,} bytes became {len(utf8(placeholder)):,}"
    rehearsal.score(PACK, "replaced", "passed", sizes)
    return named[0]


def _show(rehearsal: Rehearsal, tool: str, name: str, text: str) -> ToolCall:
    rehearsal.file(name).write_bytes(text.encode())
    if tool == "read":
        return rehearsal.call("read", path=name)
    command = {"command": rehearsal.print_command(name)}
    if tool == "bash":
        return rehearsal.call("bash", **command)
    return rehearsal.call("write", path="shown.txt", content=name, then_run=command)


def _recall(rehearsal: Rehearsal, object_id: str, original: str) -> Steps[None]:
    if why := rehearsal.barred.get("obs_recall"):
        rehearsal.score(PACK, "recalled", "not-run", why)
        return
    pages: list[str] = []
    offset, is_last, cause = 0, False, None
    while not is_last and len(pages) < _MOST_PAGES:
        call = rehearsal.call("obs_recall", id=object_id, offset=offset)
        yield from rehearsal.run(call)
        result, cause = rehearsal.result(call), rehearsal.meddling(call) or cause
        page = None if result.is_error else _PAGE.search(result.text)
        if not page:
            rehearsal.fail(PACK, "recalled", f"no page at byte {offset}", "unrecallable", cause)
            return
        pages.append(page[3])
        offset, is_last = int(page[1]), page[2] == "true"
    # A hook may add its own words to each result. Nothing is lost while every line still arrives.
    recalled = "".join(pages)
    is_whole = recalled == original or (cause and _has_every_line(recalled, original, len(pages)))
    if is_whole and is_last:
        detail = f"{counted(len(pages), 'page')} {'hold' if cause else 'equal'} the original"
        rehearsal.score(PACK, "recalled", "passed", detail)
    else:
        fault: TrialFault | None = None if cause else "altered"
        rehearsal.fail(PACK, "recalled", "the pages differ from the original", fault, cause)


def _has_every_line(recalled: str, original: str, pages: int) -> bool:
    """But for the one that each page's end may have cut in two."""
    return sum(line not in recalled for line in original.split("\n")) < pages


def _check_object(rehearsal: Rehearsal, object_id: str, original: str) -> None:
    stored = rehearsal.archived(object_id)
    if not stored or stored.problem:
        rehearsal.fail(PACK, "stored", "the object cannot be read", "unrecallable")
    elif stored.integrity == "verified" and stored.sha256 == text_sha256(original):
        rehearsal.score(PACK, "stored", "passed", f"verified by {' and '.join(stored.witnesses)}")
    else:
        rehearsal.fail(PACK, "stored", "the object does not verify", "altered")
