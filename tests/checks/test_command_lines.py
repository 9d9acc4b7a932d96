"""A suggested command acts on the install that was diagnosed."""

import shlex

import pytest

from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.policies import for_status
from solpi_doctor.commands.doctor import doctor_report
from solpi_doctor.commands.evidence import evidence
from solpi_doctor.commands.recall_verify import recall_verify
from solpi_doctor.commands.status import status
from solpi_doctor.commands.status_follow import status_follow
from solpi_doctor.commands.status_since import status_since
from solpi_doctor.install.probe import Route
from solpi_doctor.pi.target import Target
from solpi_doctor.render.formats import Format
from tests.support.drawing import render
from tests.support.facts import HOME, an_install, loose
from tests.support.session_logs import Log

OPTIONS = f"--project {HOME}/project --agent-dir '/my profile' --pi /usr/bin/pi"


def named(facts):
    """As if --project, --agent-dir and --pi had been given."""
    return facts.but(
        locations=facts.locations.but(agent_dir="/my profile", project_named=True),
        toolchain=facts.toolchain.but(pi_asked_for="/usr/bin/pi"),
    )


def commands(findings):
    return [line for found in findings for remedy in found.remedies for line in remedy.commands]


def test_the_next_step_is_one_line_to_paste():
    facts = named(an_install(loose("rival.ts", "edit"), flags=["--no-mcp"]))
    last = render(doctor_report(facts), Format.TEXT).splitlines()[-2]
    assert last.strip() == f"solpi-doctor fix-plan {OPTIONS} -- --no-mcp"


def test_the_next_step_is_short_for_the_usual_install():
    facts = an_install(loose("rival.ts", "edit"))
    last = render(doctor_report(facts), Format.TEXT).splitlines()[-2]
    assert last == "Next: solpi-doctor fix-plan finds a cure, and tries it"
    assert (
        doctor_report(facts.but(with_solpi=False)).fix_plan_command
        == "solpi-doctor fix-plan --without-solpi"
    )


def test_trusting_the_project_keeps_the_other_flags():
    facts = named(an_install(flags=["--no-mcp"], withheld=(loose("theirs.ts")[0],)))
    assert f"solpi-doctor doctor {OPTIONS} -- --no-mcp --approve" in commands(diagnose(facts))


def test_the_models_are_those_of_this_pi():
    route = Route(provider="acme", model="small", model_known=False, has_credentials=False)
    facts = named(an_install(config={"evidencePreservingReducer": True}, probe={"route": route}))
    expected = "PI_CODING_AGENT_DIR='/my profile' /usr/bin/pi --list-models"
    assert expected in commands(diagnose(facts))


def test_a_listing_without_solpi_points_at_the_same_install():
    facts = named(an_install(copies=()))
    findings = diagnose(facts, policy=for_status(facts))
    assert commands(findings) == [f"solpi-doctor doctor {OPTIONS}"]


@pytest.fixture
def elsewhere(doctor, monkeypatch):
    """A target that names its folders, and whose one session lost a then_run."""
    monkeypatch.setenv("PATH", doctor.env["PATH"])
    log = Log.of_project(doctor)
    log.prompt()
    log.fused("call", "Edited a.py")
    return Target(project=str(doctor.project), agent_dir=str(doctor.agent), static=True)


def folders(target):
    return shlex.join(["--project", target.project, "--agent-dir", target.agent_dir])


@pytest.mark.parametrize(
    "report",
    [status, lambda target: status_since(target, "2000-01-01"), lambda t: next(status_follow(t))],
)
def test_a_finding_from_a_log_points_at_the_same_install(elsewhere, report):
    lost = [found for found in report(elsewhere).findings if "THEN_RUN" in found.code]
    assert commands(lost) == [f"solpi-doctor doctor {folders(elsewhere)}"]


def test_the_sessions_to_list_are_in_the_same_folders(elsewhere):
    listing = f"solpi-doctor sessions {folders(elsewhere)}"
    assert commands(evidence(elsewhere, session="absent").findings) == [f"{listing} --all-projects"]


def test_the_objects_to_list_are_in_the_same_folders(elsewhere):
    findings = recall_verify(elsewhere, ["obs_" + "0" * 24]).findings
    assert commands(findings) == [f"solpi-doctor evidence {folders(elsewhere)}"]
