"""One event of a trace, in words."""

from collections.abc import Callable, Iterator

from solpi_doctor.render.session_words import REQUEST_ERRORS, size
from solpi_doctor.report.outcomes import MEANINGS
from solpi_doctor.report.trace import TraceEvent
from solpi_doctor.solpi.activity.outcome import Outcome
from solpi_doctor.system.text import counted

_REDUCER_ID_LENGTH = 16
_DETAILS = {
    "not_offered": "not in the schema",
    "aborted": "aborted",
    "nested": "in a codemode script",
    "no_archive": "no archive to check",
    "truncated": "exit code not kept",
    "quotes_failure": "the receipt quotes a failure",
    "no_tool": "no such tool",
    "no_object": "no such object",
    "too_small": "context too small (inferred)",
    "deferred": "not worth it (inferred)",
    "pi_refused": "Pi made no compaction",
    "pi_compacted": "Pi compacted by itself",
    "no_compaction": "no compaction followed",
    "no_reminder": "compacted, but not restarted",
    "no_request": "no request followed",
}
_NUMBERS: dict[str, Callable[[int], str]] = {
    "exit_code": "exit {}".format,
    "offset": "from byte {:,}".format,
    "bytes": size,
    "receipt_bytes": lambda count: f"receipt {size(count)}",
    "placeholders": lambda count: counted(count, "placeholder") if count else "",
    "tokens": lambda count: counted(count, "token"),
    "tokens_before": lambda count: f"from {counted(count, 'token')}",
}


def outcome_words(event: TraceEvent) -> str:
    return ", ".join(filter(None, _parts(event)))


def short_object(object_id: str) -> str:
    """A prefix serves wherever an id does."""
    return object_id if object_id.startswith("obs_") else object_id[:_REDUCER_ID_LENGTH]


def _parts(event: TraceEvent) -> Iterator[str]:
    yield MEANINGS[event.type][Outcome(event.outcome)].label
    if event.type == "request":
        yield REQUEST_ERRORS.get(event.error, "")
    elif event.type == "then_run" and event.error:
        yield "the change failed"
    if event.type == "reducer":
        yield event.detail if event.failed or event.outcome == Outcome.OTHER else ""
    elif event.type != "request":
        yield _DETAILS.get(event.detail, "")
    if "steps" in event.numbers:
        yield f"{event.numbers['completed']} of {counted(event.numbers['steps'], 'step')} done"
    yield from (
        words(event.numbers[key]) for key, words in _NUMBERS.items() if key in event.numbers
    )
    if event.resolved:
        yield "since resolved"
