"""Checks of the machine, on built facts. tests/compat/machine has real Pi confirm them."""

from solpi_doctor.checks.host.machine import stopped_mechanisms
from solpi_doctor.checks.host.missing_packages import check_missing_packages, doubt_about_packages
from solpi_doctor.checks.host.model import check_model
from solpi_doctor.checks.host.model_files import check_model_files
from solpi_doctor.checks.host.session_folder import check_session_folder
from solpi_doctor.checks.host.shell import check_shell
from solpi_doctor.install.machine import Machine, Model, ModelChoice
from solpi_doctor.install.probe import Denial, Handler
from solpi_doctor.pi.inventory import Package
from solpi_doctor.pi.merged_settings import Settings
from solpi_doctor.pi.model_files import ModelFileFault
from solpi_doctor.pi.settings import Place
from solpi_doctor.pi.shell import Shell
from solpi_doctor.system.json.file import JsonProblem
from solpi_doctor.system.writable import Unwritable
from tests.support.facts import AGENT, an_install, loose

IN_SETTINGS = Place(path=f"{AGENT}/settings.json", line=2, column=3)
BAD_SHELL_PATH = {
    "machine": Machine(
        default_shell=Shell(path="/bin/bash"), configured_shell=Shell(path="/x", fault="missing")
    ),
    "settings": Settings(shell_path=IN_SETTINGS),
}


def severities(findings):
    return [finding.severity for finding in findings]


def test_a_bad_shell_path_stops_fusion_only_in_a_solpi_that_obeys_it():
    assert stopped_mechanisms(an_install(**BAD_SHELL_PATH)) == {"actionFusion"}
    assert not stopped_mechanisms(an_install(bugs=["ignores-shell-settings"], **BAD_SHELL_PATH))


def test_another_extensions_bash_may_not_need_the_shell():
    facts = an_install(loose("ssh.ts", "bash"), config={"actionFusion": False}, **BAD_SHELL_PATH)
    assert severities(check_shell(facts)) == ["warning"]


def test_windows_without_a_bash_is_told_to_install_git():
    machine = Machine(default_shell=Shell(path=None, fault="missing"))
    (finding,) = check_shell(an_install(platform="win32", machine=machine))
    assert (finding.severity, "Git for Windows" in finding.fix) == ("error", True)


def test_solpis_folder_matters_only_to_a_mechanism_that_stores():
    machine = Machine(blocked_store=Unwritable(folder="/s/sol-pi", at="/s/sol-pi", why="file"))
    assert severities(check_session_folder(an_install(machine=machine))) == ["error"]
    off = an_install(config={"observationPack": False}, machine=machine)
    assert not list(check_session_folder(off))


def test_a_lost_provider_is_one_error_when_the_model_is_on_it():
    problem = JsonProblem(kind="invalid", cause="Pi rejects a provider")
    fault = ModelFileFault(path="models.json", problem=problem, loses="provider", provider="mine")
    choice = ModelChoice(obstacle="unknown", provider="mine")
    facts = an_install(machine=Machine(file_faults=[fault], model_choice=choice))
    assert severities([*check_model_files(facts), *check_model(facts)]) == ["error"]


def test_a_provider_that_needs_the_network_is_not_blamed():
    choice = ModelChoice(picked=Model(provider="a", id="b"), obstacle="unknown", provider="ollama")
    machine = Machine(default_provider="ollama", default_model="m", model_choice=choice)
    offline = Denial(handler=Handler(path="o.ts"), kind="connection", what="localhost")
    assert severities(check_model(an_install(machine=machine))) == ["warning"]
    facts = an_install(machine=machine, probe={"shortfalls": [offline]})
    assert severities(check_model(facts)) == ["info"]


def test_an_old_pi_ignores_a_provider_flag_that_stands_alone():
    flags = ["--provider", "openai"]
    assert severities(check_model(an_install(pi="1.0.0", flags=flags))) == ["error"]
    assert not list(check_model(an_install(pi="0.85.1", flags=flags)))


def test_a_missing_local_folder_leaves_no_doubt_since_pi_never_installs_it():
    gone = Package(
        source="./x", scope="user", kind="local", path="/x", state="missing", listed_at=IN_SETTINGS
    )
    facts = an_install()
    facts = facts.but(inventory=facts.inventory.but(packages=(gone,)))
    assert severities(check_missing_packages(facts)) == ["warning"]
    assert not list(doubt_about_packages(facts))
