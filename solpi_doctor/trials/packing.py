"""ObservationPack: a large output is replaced, recalled page by page, and stored intact."""

import re

from solpi_doctor.install.trial import TrialFault
from solpi_doctor.solpi.config.file import PACK
from solpi_doctor.solpi.observation import THRESHOLD_BYTES, text_sha256, utf8
from solpi_doctor.solpi.storage import OBSERVATION_ID
from solpi_doctor.stage.script import ToolCall
from solpi_doctor.system.text import counted
from solpi_doctor.trials.context import Steps, TrialContext

# More than one page by bytes and by lines, with characters that a page's end could split.
_OUTPUT = "".join(f"line {number:04} of a large output: é 漢字 🙂\n" for number in range(520))
_MOST_REQUESTS = 6
_MOST_PAGES = 20
_PAGE = re.compile(r"\[obs_recall .*?next_offset=(\d+) eof=(\w+).*\n.*\n((?s:.*))")


def steps(context: TrialContext) -> Steps[None]:
    tools = [tool for tool in ("read", "bash") if tool not in context.barred]
    if not tools and context.plan.can_fuse_write:
        tools = ["write"]
    why = "an earlier step did not pass" if tools else context.barred["read"]
    is_stored_checked = context.is_long and context.has_session
    context.score(PACK, "replaced", "not-run", why)
    context.score(PACK, "recalled", "not-run", why)
    if is_stored_checked:
        context.score(PACK, "stored", "not-run", why)
    call = yield from _large_result(context, tools)
    if call is None:
        return
    original = context.result(call).text
    object_id = yield from _placeholder(context, call)
    if object_id is None:
        return
    yield from _recall(context, object_id, original)
    if is_stored_checked:
        _check_object(context, object_id, original)


def _large_result(context: TrialContext, tools: list[str]) -> Steps[ToolCall | None]:
    """An extension may cut the output of one tool and leave another's."""
    for tool in tools:
        call = _show(context, tool, "large.txt", _OUTPUT)
        yield from context.run(call)
        result = context.result(call)
        if not result.is_error and len(utf8(result.text)) > THRESHOLD_BYTES:
            return call
        if cause := context.meddling(call):
            fate = "failed" if result.is_error else "was cut"
            detail = f"a large output {fate} before it could be packed"
            context.fail(PACK, "replaced", detail, cause=cause)
        elif context.trials[PACK, "replaced"].result != "failed":
            context.score(PACK, "replaced", "not-run", f"{tool} gave no large output")
    return None


def _placeholder(context: TrialContext, call: ToolCall) -> Steps[str | None]:
    original = context.result(call).text
    for _ in range(_MOST_REQUESTS):
        if not OBSERVATION_ID.search(context.result(call).text):
            yield from context.run(_show(context, call.name, "small.txt", "small\n"))
    placeholder = context.result(call).text
    named = OBSERVATION_ID.search(placeholder)
    if not named or len(placeholder) >= len(original):
        detail = f"no placeholder took the output's place in {_MOST_REQUESTS + 1} requests"
        cause = context.meddling(call, "context", "context_with_system")
        context.fail(PACK, "replaced", detail, cause=cause)
        return None
    sizes = f"{len(utf8(original)):,} bytes became {len(utf8(placeholder)):,}"
    context.score(PACK, "replaced", "passed", sizes)
    return named[0]


def _show(context: TrialContext, tool: str, name: str, text: str) -> ToolCall:
    context.file(name).write_bytes(text.encode())
    if tool == "read":
        return context.call("read", path=name)
    command = {"command": context.print_command(name)}
    if tool == "bash":
        return context.call("bash", **command)
    return context.call("write", path="shown.txt", content=name, then_run=command)


def _recall(context: TrialContext, object_id: str, original: str) -> Steps[None]:
    if why := context.barred.get("obs_recall"):
        context.score(PACK, "recalled", "not-run", why)
        return
    pages: list[str] = []
    offset, is_last, cause = 0, False, None
    while not is_last and len(pages) < _MOST_PAGES:
        call = context.call("obs_recall", id=object_id, offset=offset)
        yield from context.run(call)
        result, cause = context.result(call), context.meddling(call) or cause
        page = None if result.is_error else _PAGE.search(result.text)
        if not page:
            context.fail(PACK, "recalled", f"no page at byte {offset}", "unrecallable", cause)
            return
        pages.append(page[3])
        offset, is_last = int(page[1]), page[2] == "true"
    # A hook may add its own words to each result. Nothing is lost while every line still arrives.
    recalled = "".join(pages)
    is_whole = recalled == original or (cause and _has_every_line(recalled, original, len(pages)))
    if is_whole and is_last:
        detail = f"{counted(len(pages), 'page')} {'hold' if cause else 'equal'} the original"
        context.score(PACK, "recalled", "passed", detail)
    else:
        fault: TrialFault | None = None if cause else "altered"
        context.fail(PACK, "recalled", "the pages differ from the original", fault, cause)


def _has_every_line(recalled: str, original: str, pages: int) -> bool:
    """But for the one that each page's end may have cut in two."""
    return sum(line not in recalled for line in original.split("\n")) < pages


def _check_object(context: TrialContext, object_id: str, original: str) -> None:
    stored = context.archived(object_id)
    if not stored or stored.problem:
        context.fail(PACK, "stored", "the object cannot be read", "unrecallable")
    elif stored.integrity == "verified" and stored.sha256 == text_sha256(original):
        context.score(PACK, "stored", "passed", f"verified by {' and '.join(stored.witnesses)}")
    else:
        context.fail(PACK, "stored", "the object does not verify", "altered")
