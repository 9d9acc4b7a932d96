import os

import pytest

from solpi_doctor.commands.search import search
from solpi_doctor.pi.target import Target
from tests.support.session_logs import Log, recorded_log


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path)


def hits(log, text, **options):
    return search(Target(), text, session=str(getattr(log, "path", log)), **options).hits


@pytest.mark.parametrize(
    "text",
    ['SAY "hi"', "c:\\temp", "one\ntwo", "a\tb", "CAFÉ", "ОШИБКА", "错误", "😀", "\\", "(.*"],
)
def test_text_that_json_escaped_in_any_case(log, text):
    log.prompt("nothing here")
    entry = log.prompt('say "Hi" C:\\Temp one\ntwo a\tb café ошибка 错误 😀 (.*')
    assert [(hit.entry, hit.line, hit.source) for hit in hits(log, text)] == [(entry, 3, "user")]


def test_every_part_of_the_transcript_and_nothing_of_its_syntax(log):
    log.message("user", content="needle as a string")
    log.reply(content=[{"type": "thinking", "thinking": "needle"}])
    log.call("id", "edit", {"edits": [{"newText": "needle"}]}, "needle")
    log.reply(errorMessage="needle")
    log.message("bashExecution", command="ls", output="needle")
    log.entry("compaction", summary="needle")
    log.message("system", content="needle")
    assert [hit.line for hit in hits(log, "needle")] == [2, 3, 4, 5, 6, 7, 8]
    assert hits(log, "parentId") == ()


def test_a_reduced_log_is_found_in_its_archive_with_the_entry_that_made_it():
    path = recorded_log("1.10.0/resume-fork").with_name("x")
    (hit,) = hits(min(path.parent.glob("*.jsonl")), "TEST row 0100")
    assert (hit.source, hit.excerpt) == ("reducer", "test row 0100 the quick brown fox")
    assert hit.path.endswith(f"{hit.object}.txt")
    assert hit.line == 17


def test_scope_limit_and_no_hit(doctor, tmp_path):
    mine = Log.of_project(doctor, "mine")
    for _ in range(3):
        mine.prompt("needle")
    Log(mine.path.parent, "collides", tmp_path / "other").prompt("needle")
    assert len(doctor.json("search", "needle").report["hits"]) == 3
    report = doctor.json("search", "needle", "--all-projects", "--limit", 3).report
    assert (len(report["hits"]), report["truncated"]) == (3, True)
    result = doctor.run("search", "absent")
    assert (result.status, result.stdout) == (0, "No hit in 1 session\n")
    assert doctor.run("search", "").status == 2


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda path, secret: path.symlink_to(secret), "SYMLINK_NOT_ALLOWED"),
        (lambda path, _: os.mkfifo(path), "RECALL_UNAVAILABLE"),
        (lambda path, _: (path.touch(), os.truncate(path, 8 << 30)), "INPUT_TOO_LARGE"),
    ],
)
def test_an_object_that_cannot_be_read_safely_is_reported(log, tmp_path, make, code):
    (secret := tmp_path / "secret").write_text("needle outside")
    good = log.store(f"observation-pack/objects/obs_{'f' * 24}.txt", "needle inside")
    make(good.with_name(f"obs_{'0' * 24}.txt"), secret)
    report = search(Target(), "needle", session=str(log.path))
    assert [hit.excerpt for hit in report.hits] == ["needle inside"]
    assert [found.code for found in report.findings] == [code]


def test_a_damaged_line_that_may_hold_the_text_is_reported(log):
    log.write(b'{"text": "needle\n')
    report = search(Target(), "needle", session=str(log.path))
    assert [found.code for found in report.findings] == ["SESSION_LOG_DAMAGED"]
