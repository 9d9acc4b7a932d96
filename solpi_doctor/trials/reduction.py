"""The reducer: a long failing log becomes a receipt whose status, quotes and archive agree."""

import json
import re

from solpi_doctor.solpi.config.file import REDUCER
from solpi_doctor.solpi.receipt import Receipt, find_receipt
from solpi_doctor.stage.script import Reply, Request
from solpi_doctor.system.files import text_or_empty
from solpi_doctor.trials.bench import Bench, Steps, printing

_FAILURE = "error: the selftest's build fails here"
_LOG = "".join(f"compiling unit {number:03} of the build\n" for number in range(200))
_LOG += f"{_FAILURE}\n"
_ID = "receipt"


def stand_in(request: Request) -> Reply:
    """What the reducer's model would say. It believes `is_error`, as a real one is told to."""
    asked = "\n".join(turn.text for turn in request.turns)
    source = re.search(r"source_sha256=(\w+)", asked)
    answer = {
        "schema": "sol-pi-evidence-receipt/1",
        "source_sha256": source[1] if source else "",
        "status": "failure" if "is_error=true" in asked else "success",
        "uncertain": False,
        "evidence": [{"kind": "failure", "quote": _FAILURE}],
    }
    return Reply(json.dumps(answer))


def steps(bench: Bench) -> Steps[None]:
    why = bench.barred.get("bash")
    bench.score(REDUCER, _ID, "not-run", why or "Pi gave no result")
    if why:
        return
    bench.file("build.log").write_bytes(_LOG.encode())
    # The comment makes it a build command in the reducer's eyes.
    call = bench.call("bash", command=f"{printing('build.log')}; : > build.ran; exit 2 # make")
    yield from bench.run(call)
    result = bench.result(call)
    receipt = find_receipt(result.text)
    if not bench.file("build.ran").exists():
        bench.score(REDUCER, _ID, "not-run", "bash did not run the command")
    elif not receipt or len(result.text) >= len(_LOG):
        bench.score(REDUCER, _ID, "failed", "the log reached the model, and no receipt")
    elif flaw := _flaw(bench, receipt, result.is_error):
        bench.score(REDUCER, _ID, "failed", flaw)
    else:
        sizes = f"{len(_LOG):,} bytes became {len(result.text.encode()):,}"
        bench.score(REDUCER, _ID, "passed", sizes)


def _flaw(bench: Bench, receipt: Receipt, is_error: bool) -> str | None:
    if receipt.status != "failure" or not is_error:
        return "the build failed, and the receipt does not say so"
    if [(quote.text, quote.line) for quote in receipt.quotes] != [(_FAILURE, _LOG.count("\n"))]:
        return "the receipt does not quote the failure at its line"
    if not bench.has_session:
        return None
    archive = bench.archived(receipt.source_sha256)
    if not archive or archive.integrity != "verified" or _LOG not in text_or_empty(archive.path):
        return "the archive does not hold the log that the receipt names"
    return None
