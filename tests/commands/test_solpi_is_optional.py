"""SoL-Pi is expected where there is a sign of it, or where the caller says so."""

import json
import os
from pathlib import Path

import pytest

from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.gates.policies import for_candidate, for_compat, for_selftest
from solpi_doctor.cli.main import command_tree
from solpi_doctor.commands import from_bundle
from solpi_doctor.commands.compare import compare_bundles
from solpi_doctor.commands.doctor import doctor_report
from solpi_doctor.commands.graph import graph_report
from solpi_doctor.commands.profile import profile_report
from solpi_doctor.commands.selftest import selftest_report
from solpi_doctor.commands.status import status_report
from solpi_doctor.pi.inventory import Inventory
from solpi_doctor.pi.sessions.store import project_folder_name
from solpi_doctor.render.formats import Format
from solpi_doctor.solpi.activity.session_facts import gather_session
from tests.support.bundles import bundled
from tests.support.drawing import render
from tests.support.facts import an_install, codes, loose
from tests.support.paths import REPOSITORY
from tests.support.session_logs import Log

ABSENT = "SOLPI_NOT_INSTALLED"
EXAMPLE = REPOSITORY / "examples" / "failing-tests.jsonl"


def plain_pi(**fields):
    facts = an_install(pi="1.11.0", probe={"tools": (), "extensions": ()})
    configs = facts.configs.but(user=facts.configs.user.but(exists=False, values={}))
    return facts.but(copies=(), inventory=Inventory(), configs=configs, **fields)


def test_a_sound_pi_that_never_had_it_is_quiet_in_every_command(tmp_path):
    facts, log = plain_pi(), Log(tmp_path)
    log.call("one", "edit", {"path": "a.py"}, "Successfully replaced")
    reports = [
        doctor_report(facts),
        graph_report(facts),
        status_report(gather_session(facts.locations, str(log.path)), facts, None),
        selftest_report(facts, diagnose(facts, policy=for_selftest(facts))),
    ]
    assert [(report.ok, report.findings) for report in reports] == [(True, ())] * len(reports)
    assert not any("Fusion" in render(report, Format.TEXT) for report in reports)
    assert profile_report(facts).findings == ()
    assert diagnose(facts, policy=for_compat(facts)) == []
    assert diagnose(facts, policy=for_candidate(facts, ())) == []


def test_every_command_takes_both_options(doctor):
    for name, command in command_tree().commands.items():
        options = {word for parameter in command.params for word in parameter.opts}
        assert {"--with-solpi", "--without-solpi"} <= options, name
    assert doctor.json("doctor", "--with-solpi", "--without-solpi").status == 2


def sessions(doctor):
    return f"sessions/{project_folder_name(str(doctor.project))}"


@pytest.mark.parametrize(
    ("path", "text", "days_old", "is_sign"),
    [
        ("sol-pi.json", '{"version": 1}', 0, True),
        ("solpi.json", '{"version": 1}', 0, True),
        ("settings.json", '{"packages": ["git:github.com/NVlabs/SoL-Pi@v0.1.1"]}', 0, True),
        ("settings.json", '{"packages": ["/srv/sol-pi/another", "npm:sol-pilot"]}', 0, False),
        ("git/github.com/NVlabs/SoL-Pi/package.json", "{}", 0, True),
        ("{sessions}/sol-pi/a-session", "", 0, True),
        ("{sessions}/a.jsonl", '{"path":"a","then_run":{"command":"make"}}', 6, True),
        ("{sessions}/a.jsonl", '{"path":"a","then_run":{"command":"make"}}', 8, False),
        ("{sessions}/a.jsonl", json.dumps({"text": '{"then_run":{"command":1}}'}), 0, False),
    ],
)
def test_the_signs(doctor, path, text, days_old, is_sign):
    file = doctor.agent / path.format(sessions=sessions(doctor))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    os.utime(file, (file.stat().st_mtime - days_old * 86400,) * 2)
    result = doctor.json("doctor", "--static")
    assert (ABSENT in result.codes(), result.report["without_solpi"]) == (is_sign, not is_sign)


def test_the_log_at_hand_is_a_sign(doctor):
    assert not doctor.json("status", "--static", "--session", EXAMPLE).report["without_solpi"]


@pytest.mark.parametrize("option", ["--with-solpi", "--without-solpi"])
def test_a_bundle_remembers_the_answer_and_its_commands_repeat_it(doctor, option):
    if option == "--without-solpi":
        (doctor.agent / "sol-pi.json").write_text('{"version": 1}')
    doctor.json("bundle", "--static", "--out", "made.json", option)
    result = doctor.json("doctor", "--from", "made.json")
    assert (ABSENT in result.codes()) == (option == "--with-solpi")
    assert result.report["fix_plan_command"].endswith(option)


def test_the_option_overrules_a_folder_of_bundles(doctor, tmp_path):
    bundled(tmp_path / "team" / "al", an_install(loose("rival.ts", "edit")))
    assert doctor.json("doctor", "--from", tmp_path / "team").status == 1
    assert doctor.json("doctor", "--from", tmp_path / "team", "--without-solpi").codes() == set()


def test_an_old_bundle_is_judged_by_the_signs_that_it_holds(tmp_path):
    def opened(session):
        path = Path(bundled(tmp_path / str(bool(session)), plain_pi()))
        document = json.loads(path.read_text())
        del document["install"]["with_solpi"], document["install"]["has_solpi_traces"]
        if session:
            found = gather_session(plain_pi().locations, str(session))
            document["session"] = found.model_dump(mode="json")
        path.write_text(json.dumps(document))
        return codes(from_bundle.doctor(str(path)).findings)

    assert opened(None) == []
    assert ABSENT in opened(EXAMPLE)


def test_a_solpi_that_went_without_a_trace_is_a_new_fault(tmp_path):
    before, after = bundled(tmp_path / "a", an_install()), bundled(tmp_path / "b", plain_pi())
    assert ABSENT in codes(compare_bundles(before, after).findings)


def test_the_config_in_use_is_not_misplaced_where_the_agent_folder_is_a_link(doctor):
    doctor.agent.rmdir()
    doctor.agent.symlink_to(doctor.project)
    (doctor.project / "sol-pi.json").write_text('{"version": 1}')
    assert doctor.json("check-config").codes() == set()
