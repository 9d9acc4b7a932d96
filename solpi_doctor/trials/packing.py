"""ObservationPack: a large output is replaced, recalled page by page, and stored intact."""

import re

from solpi_doctor.solpi.config.file import PACK
from solpi_doctor.solpi.observation import text_sha256
from solpi_doctor.stage.script import ToolCall
from solpi_doctor.system.text import counted
from solpi_doctor.trials.bench import Bench, Steps, printing

_TRIALS = ("replaced", "recalled", "stored")
# More than one page by bytes and by lines, with characters that a page's end could split.
_OUTPUT = "".join(f"line {number:04} of a large output: é 漢字 🙂\n" for number in range(520))
_MOST_REQUESTS = 6
_MOST_PAGES = 20
_PAGE = re.compile(r"\[obs_recall .*?next_offset=(\d+) eof=(\w+).*\n.*\n((?s:.*))")


def steps(bench: Bench) -> Steps[None]:
    why = bench.barred.get("read") and bench.barred.get("bash")
    for name in _TRIALS:
        bench.score(PACK, name, "not-run", why or "an earlier step did not pass")
    if why:
        return
    call = _show(bench, "large.txt", _OUTPUT)
    yield from bench.run(call)
    original = bench.result(call).text
    if _OUTPUT.strip() not in original:
        bench.score(PACK, "replaced", "not-run", f"something else changed {call.name}'s output")
        return
    for _ in range(_MOST_REQUESTS):
        if bench.result(call).text == original:
            yield from bench.run(_show(bench, "small.txt", "small\n"))
    placeholder = bench.result(call).text
    named = re.search(r"obs_[0-9a-f]{24}", placeholder)
    if not named or len(placeholder) >= len(original):
        detail = f"no placeholder took the output's place in {_MOST_REQUESTS + 1} requests"
        bench.score(PACK, "replaced", "failed", detail)
        return
    sizes = f"{len(original.encode()):,} bytes became {len(placeholder.encode()):,}"
    bench.score(PACK, "replaced", "passed", sizes)
    yield from _recall(bench, named[0], original)
    _check_object(bench, named[0], original)


def _show(bench: Bench, name: str, text: str) -> ToolCall:
    bench.file(name).write_bytes(text.encode())
    if "read" in bench.barred:
        return bench.call("bash", command=printing(name))
    return bench.call("read", path=name)


def _recall(bench: Bench, object_id: str, original: str) -> Steps[None]:
    if why := bench.barred.get("obs_recall"):
        bench.score(PACK, "recalled", "not-run", why)
        return
    pages: list[str] = []
    offset, is_last = 0, False
    while not is_last and len(pages) < _MOST_PAGES:
        call = bench.call("obs_recall", id=object_id, offset=offset)
        yield from bench.run(call)
        result = bench.result(call)
        page = None if result.is_error else _PAGE.match(result.text)
        if not page:
            bench.score(PACK, "recalled", "failed", f"no page at byte {offset}", "unrecallable")
            return
        pages.append(page[3])
        offset, is_last = int(page[1]), page[2] == "true"
    if "".join(pages) == original and is_last:
        bench.score(PACK, "recalled", "passed", f"{counted(len(pages), 'page')} equal the original")
    else:
        bench.score(PACK, "recalled", "failed", "the pages differ from the original", "altered")


def _check_object(bench: Bench, object_id: str, original: str) -> None:
    if not bench.has_session:
        del bench.trials[PACK, "stored"]
        return
    stored = bench.archived(object_id)
    if not stored or stored.problem:
        bench.score(PACK, "stored", "failed", "the object cannot be read", "unrecallable")
    elif stored.integrity == "verified" and stored.sha256 == text_sha256(original):
        bench.score(PACK, "stored", "passed", f"verified by {' and '.join(stored.witnesses)}")
    else:
        bench.score(PACK, "stored", "failed", "the object does not verify", "altered")
