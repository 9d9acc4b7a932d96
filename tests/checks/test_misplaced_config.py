import pytest

from tests.support.install import write


@pytest.mark.parametrize(
    "path",
    [".pi/sol-pi.json", "project/sol-pi.json", "home/.pi/sol-pi.json", "home/.pi/agent/solpi.json"],
)
def test_a_config_where_solpi_does_not_look_is_pointed_out(doctor, path):
    stray = write(doctor.root / path, {"version": 1})
    result = doctor.json("check-config")
    assert result.finding("CONFIG_MISPLACED")["subject"] == str(stray)
    assert str(stray) in result.finding("CONFIG_NOT_FOUND")["fix"]
    write(doctor.project / ".pi/sol-pi.json", {"version": 1})
    assert doctor.json("check-config").codes() == set()


def test_a_dangling_link_is_named_and_not_written_through(doctor):
    (doctor.agent / "sol-pi.json").symlink_to(doctor.root / "moved/sol-pi.json")
    result = doctor.json("check-config")
    assert "link to nothing" in result.finding("CONFIG_MISPLACED")["message"]
    assert "echo" not in result.finding("CONFIG_NOT_FOUND")["fix"]
