"""The reducer: a long failing log becomes a receipt whose status, quotes and archive agree."""

import json
import re

from solpi_doctor.solpi.config.file import REDUCER
from solpi_doctor.solpi.observation import utf8
from solpi_doctor.solpi.receipt import Receipt, find_receipt
from solpi_doctor.stage.script import Reply, Request
from solpi_doctor.system.files import text_or_empty
from solpi_doctor.trials.context import Steps, TrialContext

_FAILURE = "error: the trial's build fails here"
_LOG = "".join(f"compiling unit {number:03} of the build\n" for number in range(200))
_LOG += f"{_FAILURE}\n"
_ID = "receipt"


def stand_in(request: Request) -> Reply | None:
    """What the reducer's model would say, if this is its request. It believes `is_error`."""
    asked = "\n".join(message.text for message in request.messages)
    source = re.search(r"source_sha256=(\w+)", asked)
    if not source:
        return None
    answer = {
        "schema": "sol-pi-evidence-receipt/1",
        "source_sha256": source[1],
        "status": "failure" if "is_error=true" in asked else "success",
        "uncertain": False,
        "evidence": [{"kind": "failure", "quote": _FAILURE}],
    }
    return Reply(json.dumps(answer), is_apt=True)


def steps(context: TrialContext) -> Steps[None]:
    why = context.barred.get("bash")
    context.score(REDUCER, _ID, "not-run", why or "Pi gave no result")
    if why:
        return
    context.file("build.log").write_bytes(_LOG.encode())
    # The comment makes it a build command in the reducer's eyes.
    ran = context.shell_path("build.ran")
    build = f"{context.print_command('build.log')}; : > {ran}; exit 2 # make"
    call = context.call("bash", command=build)
    yield from context.run(call)
    result, cause = context.result(call), context.meddling(call)
    receipt = find_receipt(result.text)
    was_stopped = cause and (cause["kind"] == "blocked" or cause.get("flipped"))
    if not context.file("build.ran").exists() and not was_stopped:
        context.score(REDUCER, _ID, "not-run", "bash did not run the command")
    elif not receipt or len(result.text) >= len(_LOG):
        context.fail(REDUCER, _ID, "a long build log gave no receipt", cause=cause)
    elif flaw := _flaw(context, receipt, result.is_error):
        context.fail(REDUCER, _ID, flaw, cause=cause)
    else:
        sizes = f"{len(_LOG):,} bytes became {len(utf8(result.text)):,}"
        context.score(REDUCER, _ID, "passed", sizes)


def _flaw(context: TrialContext, receipt: Receipt, is_error: bool) -> str | None:
    if receipt.status != "failure" or not is_error:
        return "the build failed, and the receipt does not say so"
    if [quote.text for quote in receipt.quotes] != [_FAILURE]:
        return "the receipt does not quote the failure"
    if not context.has_session:
        return None
    archive = context.archived(receipt.source_sha256)
    # The user's command prefix, or another extension, may have added lines to the log.
    before, found, _ = text_or_empty(archive.path).partition(_FAILURE) if archive else ("", "", "")
    if not archive or archive.integrity != "verified" or not found:
        return "the archive does not hold the log that the receipt names"
    if receipt.quotes[0].line != before.count("\n") + 1:
        return "the receipt does not quote the failure at its line"
    return None
