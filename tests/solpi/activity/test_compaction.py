import pytest

from tests.support.session_logs import Log, events_of, session_status, verdicts


def compaction(log):
    log.entry("compaction", summary="Earlier work.", tokensBefore=190_000)


def reminder(log):
    log.entry("custom_message", customType="sol-pi-online-context-compact", display=False)


def refusal(log):
    log.custom("sol-pi-online-context-compact-skipped", reason="Nothing to compact")


def cut_off(log):
    log.custom("sol-pi-online-context-compact-skipped", reason="Summarization failed: token cap")


def escape(log):
    log.abort(seconds=4)


state, abort, reply, prompt = Log.occ_state, Log.abort, Log.reply, Log.prompt
STRANDED, SKIPPED = {("OCC_NOT_RESUMED", "warning")}, {("OCC_SKIPPED", "info")}
FAILED = {("OCC_COMPACTION_FAILED", "warning")}


@pytest.mark.parametrize(
    ("steps", "outcome", "verdict"),
    [
        ([], ("undecided", ""), set()),
        ([state, reply], ("skipped", "deferred"), SKIPPED),
        ([state, escape], ("skipped", "deferred"), SKIPPED),
        ([compaction, state, reply], ("skipped", "deferred"), SKIPPED),
        ([abort], ("not_resumed", "no_compaction"), STRANDED),
        ([state, abort], ("not_resumed", "no_compaction"), STRANDED),
        ([compaction, state, abort], ("not_resumed", "no_reminder"), STRANDED),
        ([abort, compaction, state], ("not_resumed", "no_reminder"), STRANDED),
        ([abort, compaction, state, reminder], ("not_resumed", "no_request"), STRANDED),
        ([abort, compaction, state, reminder, state], ("compacted", ""), set()),
        ([compaction, reminder, reply], ("compacted", ""), set()),
        ([abort, refusal, reminder, reply], ("skipped", "pi_refused"), SKIPPED),
        ([abort, reminder, state], ("compaction_failed", ""), FAILED),
        ([abort, cut_off, reminder, reply], ("compaction_failed", ""), FAILED),
        ([abort, compaction, reply], ("skipped", "pi_compacted"), SKIPPED),
        ([abort, prompt, reply], ("not_resumed", "no_compaction"), {("OCC_NOT_RESUMED", "info")}),
    ],
)
def test_what_follows_a_boundary(tmp_path, steps, outcome, verdict):
    log = Log(tmp_path)
    log.boundary()
    for step in steps:
        step(log)
    (event,) = events_of(log.path, "plan")
    assert (event.outcome, event.detail) == outcome
    assert verdicts(log.path) == verdict


def test_planned_aborts_and_compactions_are_told_from_the_others(tmp_path):
    log = Log(tmp_path)
    log.boundary()
    for step in (abort, compaction, reminder, reply, prompt, abort, compaction, compaction):
        step(log)
    counts = session_status(log.path).mechanisms["onlineContextCompact"].counts
    assert (counts["planned_aborts"], counts["other_aborts"]) == (1, 1)
    assert (counts["compactions"], counts["other_compactions"]) == (1, 2)


def test_a_stop_on_a_branch_that_was_left_is_only_info(tmp_path):
    log = Log(tmp_path)
    fork = log.prompt()
    log.boundary()
    log.abort()
    log.leaf = fork
    log.reply()
    assert verdicts(log.path) == {("OCC_NOT_RESUMED", "info")}


def test_the_reason_of_a_skip_is_marked_as_inferred(tmp_path):
    log = Log(tmp_path)
    log.boundary()
    log.reply()
    assert [found.basis for found in session_status(log.path).findings] == ["inferred"]
