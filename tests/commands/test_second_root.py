"""Pi 1.10, told to resume a file, keeps SoL-Pi's root in the project's folder, not by the log."""

import shutil

import pytest

from solpi_doctor.commands.search import search
from solpi_doctor.commands.sessions import sessions
from solpi_doctor.commands.status import status
from solpi_doctor.commands.trace import trace
from solpi_doctor.pi.target import Target
from tests.support.archive import Recording
from tests.support.session_logs import Log, events_of


def answers(target, log):
    session = str(log)
    events = trace(target, session=session).events
    ids = sorted({event.object for event in events if event.object})
    return {
        "status": status(target, session).mechanisms,
        "sessions": sessions(target, session=session).sessions[0].mechanisms,
        "trace": events,
        "objects": [trace(target, object_id, session=session).objects for object_id in ids],
        "search": [hit.object for hit in search(target, "row 0100", session=session).hits],
    }


@pytest.fixture
def target(tmp_path):
    return Target(agent_dir=str(tmp_path), static=True)


def test_a_log_away_from_its_root_gives_the_same_answers(tmp_path, target):
    log = Recording(tmp_path, "reducer", "1.10.0").log
    beside = answers(target, log)
    assert answers(target, shutil.move(log, tmp_path / "away.jsonl")) == beside
    shutil.rmtree(tmp_path / "sessions")
    parted = answers(target, tmp_path / "away.jsonl")
    assert [name for name in beside if parted[name] == beside[name]] == []


def test_a_copy_does_not_take_the_root_of_its_original(tmp_path, target):
    copy = shutil.copy(Recording(tmp_path, "reducer", "1.10.0").log, tmp_path / "copy.jsonl")
    assert status(target, str(copy)).mechanisms["observationPack"].ran is None


def test_the_ledgers_of_both_roots_are_summed(tmp_path, target):
    log = Log(tmp_path / "away")
    log.bash("big", "cat big", "x" * 11_000)
    (packed,) = events_of(log.path, "pack")
    for root in (log.root, tmp_path / "sessions" / "--project--" / "sol-pi" / log.id):
        log.root = root
        log.ledger("placeholder", packed.object, originalBytes=11_000, placeholderBytes=1000)
    counts = status(target, str(log.path)).mechanisms["observationPack"].counts
    assert (counts["placeholders"], counts["bytes_kept_out"]) == (2, 20_000)
