import tracemalloc

import pytest

from scripts.benchmark.store import build_log_of_short_lines
from solpi_doctor.pi.sessions.store import session_at
from solpi_doctor.solpi.activity.summary import read_activity, summarise
from solpi_doctor.solpi.activity.timeline import read_timeline
from tests.support.session_logs import RECORDED_LOGS, WROTE, Log, events_of, scenario_of


@pytest.mark.parametrize("path", RECORDED_LOGS, ids=scenario_of)
def test_folding_changes_no_tally(path):
    session = session_at(str(path))
    folded, whole = read_activity(session), summarise(read_timeline(session))
    assert sorted(map(repr, folded.tallies)) == sorted(map(repr, whole.tallies))
    assert folded.model == whole.model


def test_routine_entries_take_little_memory(tmp_path):
    session = session_at(str(build_log_of_short_lines(tmp_path, 5_000_000)))
    read_activity(session)
    tracemalloc.start()
    calls = read_activity(session).count("call", "ok")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert calls > 5000
    assert peak / (2 * calls) < 250


def test_a_call_waits_for_its_result_while_another_branch_goes_on(tmp_path):
    log = Log(tmp_path)
    asked = log.reply(("late", "write", {"path": "a.py", "then_run": {"command": "check"}}))
    log.bash("other", "ls")
    log.reply()
    log.leaf = asked
    log.result("late", "write", WROTE)
    assert [event.outcome for event in events_of(log.path, "then_run")] == ["lost"]
