import pytest

from solpi_doctor.pi.locations import locate
from solpi_doctor.pi.target import Target
from tests.support.install import write
from tests.support.programs import PaperInstall


@pytest.fixture
def found(doctor, monkeypatch):
    def found(variables, **options):
        monkeypatch.setattr("os.environ", doctor.env | variables)
        monkeypatch.chdir(doctor.root)
        return locate(Target(project="project", **options))

    return found


@pytest.mark.parametrize(
    ("variable", "options", "expected"),
    [
        ("", {}, "home/.pi/agent"),
        ("~/my agent é", {}, "home/my agent é"),
        ("relative", {}, "project/relative"),
        ("file://ROOT/a%20b", {}, "a b"),
        ("unused", {"pi_flags": ("--agent-dir", "flag")}, "project/flag"),
        ("unused", {"agent_dir": "~/option", "pi_flags": ("--agent-dir", "x")}, "home/option"),
        ("unused", {"agent_dir": "option"}, "option"),
    ],
)
def test_the_agent_folder(doctor, found, variable, options, expected):
    variables = {"PI_CODING_AGENT_DIR": variable.replace("ROOT", str(doctor.root))}
    assert found(variables, **options).agent_dir == str(doctor.root / expected)


def test_the_session_folder_from_the_weakest_source_to_the_strongest(doctor, found):
    variable = {"PI_CODING_AGENT_SESSION_DIR": "/variable"}
    assert found({}).session_dir_override is None
    write(doctor.agent / "settings.json", {"sessionDir": "~/logs"})
    assert found({}).session_dir_override == str(doctor.home / "logs")
    write(doctor.project / ".pi/settings.json", {"sessionDir": "untrusted"})
    assert found({}).session_dir_override == str(doctor.project / "untrusted")
    assert found(variable).session_dir_override == "/variable"
    assert found(variable, pi_flags=("--session-dir", "/flag")).session_dir_override == "/flag"
    assert found(variable, session_dir="/option").session_dir_override == "/option"


def test_a_rebranded_pi_has_its_own_folders_and_variables(doctor):
    PaperInstall(doctor).pi(name="tau", piConfig={"name": "tau", "configDir": ".tau"})
    (doctor.home / ".pi").rename(doctor.home / ".tau")
    write(doctor.project / ".pi/sol-pi.json", "not read")
    doctor.env["PI_CODING_AGENT_DIR"] = "/not read"
    result = doctor.json("doctor", "--static")
    assert (result.status, result.report["agent_dir"]) == (0, str(doctor.home / ".tau/agent"))
    doctor.env["TAU_CODING_AGENT_DIR"] = "~/other"
    assert doctor.json("doctor", "--static").report["agent_dir"] == str(doctor.home / "other")
