import pytest

from solpi_doctor.solpi.activity.calls import is_listed
from tests.support.session_logs import Log, events_of, session_status, verdicts

ON = {"evidencePreservingReducer": True}
LONG = "x" * 4096


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path)


def outcomes(log):
    return {event.call.id: event.outcome for event in events_of(log.path, "reducer")}


@pytest.mark.parametrize(
    "command",
    [
        *("pytest", "cd a&&MAKE all", "(cargo clippy)", "npm\ttest\n", "python3 -m py_compile a"),
        *("lake env lean A.lean", "ls # make", "go\u00a0test", "cmake  --build ."),
    ],
)
def test_a_listed_command(command):
    assert is_listed(command)


@pytest.mark.parametrize(
    "command", ["npm run test", "./pytest", "make;", "(make)", "cmake .", "go\x1ctest", "ma\u212ae"]
)
def test_a_command_that_is_not_listed(command):
    assert not is_listed(command)


def test_the_size_gate_counts_bytes(log):
    log.bash("short", "make", "x" * 4095)
    log.bash("long", "make", "é" * 2048)
    log.bash("truncated", "make", "tail", details={"truncation": {"totalBytes": 5000}})
    log.bash("unlisted", "ls", LONG)
    log.bash("neither", "ls")
    assert outcomes(log) == {
        "short": "too_short",
        "long": "passed_over",
        "truncated": "passed_over",
        "unlisted": "not_listed",
    }


def test_silent_skips_are_findings_only_if_the_reducer_was_on(log):
    log.bash("one", "make", LONG)
    assert verdicts(log.path) == set()
    assert verdicts(log.path, enabled=ON) == {("REDUCER_DID_NOT_RUN", "info")}
    assert session_status(log.path, enabled=ON).mechanisms["evidencePreservingReducer"].ran is False


def test_nameless_fallbacks_find_their_calls_among_parallel_ones(log):
    log.reply(*((name, "bash", {"command": "make"}) for name in ("short", "huge", "secret")))
    log.journal("fallback", reason="likely-secret")
    log.journal("fallback", reason="source-over-max-chars")
    log.result("short", "bash", "ok")
    log.result("huge", "bash", "x", details={"truncation": {"totalBytes": 700_000}})
    log.result("secret", "bash", LONG)
    assert outcomes(log) == {"short": "too_short", "huge": "too_long", "secret": "likely_secret"}


def test_the_journal_of_a_later_release(log):
    log.reply(("one", "bash", {"command": "make"}))
    log.journal("cache_hit", toolCallId="one")
    log.journal("fallback", toolCallId="one", reason="exit-state-mismatch", exitFailed=True)
    log.result("one", "bash", LONG)
    log.reply(("script", "codemode", {}))
    log.journal("candidate", toolCallId="script/1")
    log.journal("applied", toolCallId="script/1", sourceBytes=5000, receiptBytes=1000)
    log.result("script", "codemode", "done")
    report = session_status(log.path)
    (found,) = report.findings
    assert found.code == "REDUCER_FALLBACK_OTHER"
    assert "exit-state-mismatch" in found.message
    counts = report.mechanisms["evidencePreservingReducer"].counts
    assert (counts["candidates"], counts["applied"], counts["bytes_removed"]) == (2, 1, 4000)
