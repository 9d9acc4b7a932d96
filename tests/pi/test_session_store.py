import os
from datetime import UTC, datetime

import pytest

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.sessions.store import find_sessions
from solpi_doctor.system.errors import UsageError
from tests.support.session_logs import Log


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "sessions" / "--a-b--"


@pytest.fixture
def ids(tmp_path):
    def find(session=None, project="/a/b", override=None, **options):
        locations = Locations(
            home="/", project=project, agent_dir=str(tmp_path), session_dir_override=override
        )
        return [log.id for log in find_sessions(locations, session, **options)]

    return find


def test_a_session_belongs_to_the_project_of_its_header(folder, ids):
    Log(folder, "mine", "/a/b")
    Log(folder, "collides", "/a-b")
    Log(folder.with_name("renamed"), "moved", "/a/b").ledger("full", "obs_1")
    assert sorted(ids()) == ["mine", "moved"]
    assert sorted(ids(all_projects=True)) == ["collides", "mine", "moved"]
    assert ids("collides") == []
    assert ids(override=str(folder)) == ["mine"]


def test_the_latest_is_the_last_active_whatever_copying_did_to_the_files(folder, ids):
    resumed = Log(folder, "resumed", "/a/b")
    Log(folder, "newer", "/a/b", start=datetime(2026, 1, 2, tzinfo=UTC))
    resumed.entry("label", seconds=200_000)
    resumed.write(b'{"torn')
    os.utime(resumed.path, (0, 0))
    assert ids() == ["resumed", "newer"]


def test_a_log_with_a_damaged_header_is_not_passed_over(folder, ids):
    Log(folder, "damaged", "/a/b").path.write_text("\0\0\0\n")
    (folder / "notes.jsonl").write_text("{}\n")
    assert ids() == ["damaged"]
    assert ids(project="/other") == []


@pytest.mark.parametrize(
    "typed", ["ab12", "AB1", ' "ab12" ', "'AB12'", "`ab12`", "\u201cab12\u201d"]
)
def test_an_id_as_it_is_pasted(folder, ids, typed):
    for session_id in ("ab12", "ab34"):
        Log(folder, session_id, "/a/b")
    assert ids(typed) == ["ab12"]


def test_a_prefix_must_be_unique_unless_it_is_a_whole_id(folder, ids):
    for session_id in ("ab", "ab12"):
        Log(folder, session_id, "/a/b")
    assert ids("ab") == ["ab"]
    with pytest.raises(UsageError, match="ab, ab12"):
        ids("a")


def test_a_file_of_any_name_and_project(folder, ids, tmp_path, monkeypatch):
    Log(folder, "far", "/elsewhere").path.rename(tmp_path / "für dich (1).txt")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert ids("~/für dich (1).txt") == ["far"]
    with pytest.raises(UsageError, match="--session-dir"):
        ids(str(folder))
