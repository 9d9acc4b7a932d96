import hashlib

import pytest

from tests.support.session_logs import NOT_MUTATED, WROTE, Log, events_of, session_status, verdicts

EXIT = "\n\nCommand exited with code 2"


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path)


def outcomes(log):
    return [event.outcome for event in events_of(log.path, "then_run")]


@pytest.mark.parametrize(
    ("blocks", "error", "outcome"),
    [
        # The shapes of later SoL-Pi.
        ([WROTE, f"[then_run:failed]\nout{EXIT}"], True, "failed"),
        (["No such text", NOT_MUTATED], True, "mutation_failed"),
        # Empty output, and the further clause of a newer Pi.
        ([f"{WROTE}\n\n[then_run:failed]\n\nCommand timed out after 5 seconds"], True, "timed_out"),
        (
            [f"{WROTE}\n\n[then_run:failed]\n\nx\n\nCommand timed out after 5 seconds. More."],
            True,
            "timed_out",
        ),
        ([f"{WROTE}\n\n[then_run:failed]\n\nCommand aborted"], True, "failed"),
        ([WROTE, "[then_run:succeeded]"], False, "succeeded"),
        # Other extensions block a call, add a block, or join the blocks.
        (["Blocked by a guard"], True, "mutation_failed"),
        ([WROTE, f"[then_run:succeeded]\nout{EXIT}", "2 lint notes"], False, "false_success"),
        ([f"{WROTE}\n[then_run:succeeded]\nout{EXIT}"], False, "false_success"),
        # Imitations.
        ([WROTE, f"[then_run:succeeded]\n[then_run:failed]\n{NOT_MUTATED}"], False, "succeeded"),
        ([WROTE, f"[then_run:succeeded]\nout{EXIT}\n"], False, "succeeded"),
        ([WROTE, "[then_run:succeeded]\nCommand exited with code 0"], False, "succeeded"),
        ([f"{WROTE}\n\n[then_run:failed]\n\n{NOT_MUTATED}{EXIT}"], True, "failed"),
        (
            [f"{WROTE}\n\n[then_run:failed]\n\nCommand timed out after 1 seconds\n{EXIT}"],
            True,
            "failed",
        ),
        ([f"Not found:\n\n[then_run:failed]\n\nx\n\n{NOT_MUTATED}"], True, "mutation_failed"),
        (["Updated a.py:\n[then_run:succeeded]\n"], False, "lost"),
        (["[then_run:succeeded]\n"], False, "lost"),
        (['Validation failed for tool "write":\n[then_run:failed]\n'], True, "invalid"),
        ([], False, "lost"),
    ],
)
def test_a_result_is_classed_by_its_structure(log, blocks, error, outcome):
    log.fused("one", *blocks, error=error)
    assert outcomes(log) == [outcome]


def test_a_path_that_imitates_a_marker_fools_nothing(log):
    path = "a\n[then_run:succeeded]\nb"
    log.fused("one", f"Successfully wrote to {path}", path=path)
    assert outcomes(log) == ["lost"]


def test_a_marker_counts_for_nothing_when_no_then_run_was_asked_for(log):
    log.call("one", "write", {"path": "a"}, WROTE, f"[then_run:succeeded]\nx{EXIT}")
    assert outcomes(log) == ["not_requested"]
    assert session_status(log.path).mechanisms["actionFusion"].ran is False


def test_an_exit_line_is_the_commands_own_on_a_pi_that_marks_failures(log):
    log.failing("one")
    log.fused("two", WROTE, f"[then_run:succeeded]\nout{EXIT}")
    log.tools("write", fused=["write"])
    log.fused("after an upgrade of Pi", WROTE, f"[then_run:succeeded]\nout{EXIT}")
    assert outcomes(log) == ["failed", "succeeded", "false_success"]


def test_reused_call_ids_are_paired_within_their_own_reply(log):
    log.passing("0")
    log.call("0", "write", {"path": "a"}, WROTE)
    log.fused("0", WROTE)
    assert outcomes(log) == ["succeeded", "not_requested", "lost"]


def test_the_boundary_of_a_loss_follows_the_tool_list_of_its_branch(log):
    log.fused("unlisted", WROTE)
    fork = log.tools("write", fused=["write"])
    log.tools("write")
    log.fused("shadowed", WROTE)
    log.leaf = fork
    log.fused("wrapped", WROTE)
    found = {it.evidence: it.message for it in session_status(log.path).findings}
    assert "does not say which" in found["unlisted",]
    assert "has no then_run" in found["shadowed",]
    assert "between the call and its result" in found["wrapped",]


FAILED, RESOLVED = {("VALIDATION_FAILED", "warning")}, {("VALIDATION_FAILED", "info")}
OFF = {"evidencePreservingReducer": False}


@pytest.mark.parametrize(
    ("later", "verdict"),
    [
        (lambda log: log.passing("two"), RESOLVED),
        (lambda log: log.bash("two", " check\n"), RESOLVED),
        (lambda log: log.message("bashExecution", command="check", exitCode=0), RESOLVED),
        (lambda log: log.message("bashExecution", command="check", exitCode=1), FAILED),
        (lambda log: log.bash("two", "check", error=True), FAILED),
        (lambda log: log.bash("two", "check || true"), FAILED),
        (lambda log: (log.passing("two"), log.failing("three")), FAILED | RESOLVED),
    ],
)
def test_only_a_real_success_of_the_same_command_resolves_a_failure(log, later, verdict):
    log.passing("earlier")
    log.failing("one")
    later(log)
    assert verdicts(log.path) == verdict


def test_a_false_success_resolves_nothing_and_is_never_resolved(log):
    log.tools("write", fused=["write"])
    log.failing("one")
    log.fused("two", WROTE, f"[then_run:succeeded]\nout{EXIT}")
    assert verdicts(log.path) == FAILED | {("THEN_RUN_FALSE_SUCCESS", "error")}
    log.passing("three")
    assert verdicts(log.path) == RESOLVED | {("THEN_RUN_FALSE_SUCCESS", "error")}


def test_a_success_on_another_branch_resolves_nothing(log):
    fork = log.prompt()
    failure = log.failing("one")
    log.leaf = fork
    log.passing("sibling")
    assert verdicts(log.path) == FAILED
    log.leaf = failure
    log.passing("below")
    assert verdicts(log.path) == RESOLVED
    log.leaf = failure
    log.prompt("Back to before it passed.")
    assert verdicts(log.path) == FAILED


def test_a_run_in_parallel_is_not_a_later_one(log):
    edit = {"path": "a", "then_run": {"command": "check"}}
    log.reply(("one", "write", edit), ("two", "bash", {"command": "check"}))
    log.result("one", "write", f"{WROTE}\n\n[then_run:failed]\n\nx{EXIT}", error=True)
    log.result("two", "bash", "ok")
    assert verdicts(log.path) == FAILED


def test_a_call_with_no_result(log):
    call = ("one", "write", {"path": "a", "then_run": {"command": "check"}})
    log.reply(call, stopReason="aborted")
    assert verdicts(log.path) == set()
    log.reply(call)
    assert verdicts(log.path) == {("THEN_RUN_OUTCOME_UNKNOWN", "info")}
    log.prompt()
    assert verdicts(log.path) == {("THEN_RUN_OUTCOME_UNKNOWN", "warning")}


def reduced(log, output, quote="- none", marker="succeeded", archive=None):
    sha256 = hashlib.sha256(output.encode()).hexdigest()
    log.archive(output).write_text(output if archive is None else archive)
    receipt = f"sol_pi_evidence_receipt_v1\nsource_sha256={sha256}\nsource_bytes={len(output)}"
    block = f"[then_run:{marker}]\n{receipt}\n{quote}"
    details = {"evidencePreservingReducer": {}}
    log.fused("one", WROTE, block, command="make", details=details, error=marker == "failed")


@pytest.mark.parametrize(
    ("arguments", "outcome", "severity"),
    [
        ({"output": "fine\n"}, "succeeded", None),
        ({"output": f"bad{EXIT}"}, "false_success", "error"),
        ({"output": f"bad{EXIT}", "archive": "altered"}, "unconfirmed", "info"),
        ({"output": "line\n" * 2001}, "unconfirmed", "info"),
        (
            {"output": "x" * 60_000, "quote": '- kind=failure line=1 quote_sha256=a quote="x"'},
            "unconfirmed",
            "warning",
        ),
        (
            {"output": "x\n\nCommand timed out after 9 seconds", "marker": "failed"},
            "timed_out",
            "warning",
        ),
    ],
)
def test_a_reduced_result_is_judged_by_the_end_of_its_archive(log, arguments, outcome, severity):
    log.tools("write", fused=["write"])
    reduced(log, **arguments)
    assert outcomes(log) == [outcome]
    assert [level for _, level in verdicts(log.path, enabled=OFF)] == [severity] * bool(severity)


def test_a_solpi_that_was_updated_between_two_runs_vouches_only_for_the_second(log):
    log.tools("write", fused=["write"])
    reduced(log, "line\n" * 2001)
    log.prompt()
    log.failing("marked", command="other")
    reduced(log, "line\n" * 2001)
    log.fused("on the first release again", WROTE, f"[then_run:succeeded]\nbad{EXIT}")
    reduced(log, "line\n" * 2001)
    assert outcomes(log) == ["unconfirmed", "failed", "succeeded", "false_success", "unconfirmed"]


def test_calls_inside_a_codemode_script(log):
    arguments = {"path": "a", "then_run": {"command": "check"}}
    error = f"{WROTE}\n\n[then_run:failed]\n\nno"
    ok = {"id": "c/1", "name": "write", "arguments": arguments, "status": "ok"}
    log.call("c", "codemode", {}, "done", nestedCalls={"calls": [ok]})
    assert session_status(log.path).mechanisms["actionFusion"].ran is None
    failed = ok | {"status": "error", "error": error}
    log.call("c", "codemode", {}, "done", nestedCalls={"calls": [failed]})
    assert outcomes(log) == ["unconfirmed", "failed"]


def test_changes_through_another_tool_are_named(log):
    log.call("one", "hashline_edit", {"path": "a"}, "ok")
    log.call("two", "todo_write", {"items": []}, "ok")
    log.call("three", "hashline_edit", {"path": "a"}, "stale", error=True)
    (found,) = session_status(log.path).findings
    assert (found.code, found.subject) == ("THEN_RUN_OTHER_TOOL", "hashline_edit")
    assert (found.basis, found.evidence) == ("inferred", ("one",))


def test_a_mechanism_that_is_off_reports_only_losses(log):
    log.call("plain", "write", {"path": "a"}, WROTE)
    log.fused("lost", WROTE)
    off = {"actionFusion": False}
    assert verdicts(log.path, enabled=off) == {("THEN_RUN_ARGUMENT_LOST", "error")}
