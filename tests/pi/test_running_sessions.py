from datetime import UTC, datetime

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.processes import RunningPi
from solpi_doctor.pi.sessions.running import likely_sessions
from tests.support.session_logs import Log


def test_two_pis_in_one_folder_each_get_the_session_that_they_began(tmp_path):
    starts = {1: datetime(2026, 1, 1, 9, tzinfo=UTC), 2: datetime(2026, 1, 1, 10, tzinfo=UTC)}
    Log(tmp_path / "sessions", "older", start=starts[1]).entry("label", seconds=9000)
    Log(tmp_path / "sessions", "younger", start=starts[2])
    processes = [
        RunningPi(pid=pid, cwd="/project", started=start.timestamp(), agent_dir=str(tmp_path))
        for pid, start in starts.items()
    ]
    likely = likely_sessions(processes, Locations(home="/", project="/", agent_dir="/none"))
    assert {pid: log.id for pid, log in likely.items()} == {1: "older", 2: "younger"}
