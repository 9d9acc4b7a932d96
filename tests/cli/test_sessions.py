import os
import subprocess
from datetime import UTC, datetime

import pytest

from tests.support.paths import CAPTURES, NODE
from tests.support.session_logs import Log


@pytest.fixture
def three(doctor, tmp_path):
    for seconds, name in enumerate(("first", "second", "third"), 1):
        log = Log.of_project(doctor, name)
        log.reply(model=f"{name}-model", seconds=seconds)
        if name != "third":
            log.failing("call")
    Log.of_project(doctor, "foreign", tmp_path / "other")


@pytest.mark.parametrize(
    ("options", "ids", "next_offset"),
    [
        ([], ["third", "second", "first"], None),
        (["--all-projects"], ["third", "second", "first", "foreign"], None),
        (["--limit", 1, "--offset", 1], ["second"], 2),
        (["--offset", 9], [], None),
        (["--only-errors", "--limit", 1], ["second"], 1),
        (["--only-errors", "--offset", 1], ["first"], None),
        (["--model", "mock/FIRST"], ["first"], None),
    ],
)
def test_order_scope_and_filters(doctor, three, options, ids, next_offset):
    report = doctor.json("sessions", *options).report
    assert [listed["id"] for listed in report["sessions"]] == ids
    assert report["next_offset"] == next_offset


def test_a_row_has_the_counts_of_each_mechanism(doctor):
    agent = CAPTURES / "1.10.0" / "resume-fork" / "agent"
    doctor.env["TZ"] = "UTC"
    text = doctor.run("sessions", "--agent-dir", agent, "--all-projects").stdout
    assert "01a2ae39-799a 2026-12-25 17:22 1 2 1 0 1 main" in " ".join(text.split())


def test_none_is_a_warning(doctor):
    assert doctor.json("sessions").codes() == {"NO_SESSION"}


def test_many_sessions_keep_their_order_across_processes(doctor):
    for number in range(300):
        Log.of_project(doctor, f"s{number}").reply(stopReason="error", seconds=number)
    report = doctor.json("sessions", "--only-errors", "--offset", 100, "--limit", 150).report
    assert [it["id"] for it in report["sessions"]] == [f"s{n}" for n in range(199, 49, -1)]


@pytest.fixture
def running_pi(doctor):
    """A Node process that names itself as Pi does."""
    script = "process.title = 'pi'; console.log(); process.stdin.resume()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    options = {"cwd": doctor.project, "env": os.environ | doctor.env, **pipes}
    with subprocess.Popen([NODE, "-e", script], **options) as process:
        process.stdout.readline()
        yield process


def test_a_running_pi_and_its_likely_session(doctor, running_pi):
    Log.of_project(doctor, "long-ago", start=datetime(2020, 1, 1, tzinfo=UTC))
    listed = {"pid": running_pi.pid, "cwd": str(doctor.project), "basis": "inferred"}
    assert doctor.json("sessions").report["processes"] == [listed | {"session": None}]
    assert doctor.json("trace", "--pid", running_pi.pid).codes("error") == {"NO_SESSION"}
    Log.of_project(doctor, "current", start=datetime.now(UTC)).prompt()
    assert doctor.json("sessions").report["processes"] == [listed | {"session": "current"}]
    assert f"current (inferred from pid {running_pi.pid})" in (
        doctor.run("trace", "--pid", running_pi.pid).stdout
    )
