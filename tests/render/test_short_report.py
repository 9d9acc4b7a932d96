"""Text says what matters, and no more than it knows."""

import pytest

from solpi_doctor.commands.doctor import doctor_report
from solpi_doctor.commands.graph import graph_report
from solpi_doctor.commands.status import status_report
from solpi_doctor.install.probe import Denial, Handler, Loaded, Probe, Unfinished
from solpi_doctor.render import formats
from solpi_doctor.render.formats import Format
from solpi_doctor.render.view import shown
from solpi_doctor.render.views.doctor import view
from solpi_doctor.solpi.activity.session_facts import gather_session
from tests.support.drawing import render
from tests.support.facts import an_install, loose, packaged
from tests.support.paths import REPOSITORY

EXAMPLE = REPOSITORY / "examples" / "failing-tests.jsonl"


def test_the_info_findings_of_eleven_packages_take_one_line():
    packages = [packaged(f"package-{number}") for number in range(11)]
    denials = [
        Denial(handler=Handler(path=extension.path), kind="write", what="/var/log")
        for extension, _ in packages
    ]
    facts = an_install(*packages, probe={"shortfalls": denials})
    report = doctor_report(facts)
    assert [finding.severity for finding in report.findings] == ["info"] * 11
    for text in (render(report, Format.TEXT), render(graph_report(facts), Format.TEXT)):
        assert [line for line in text.split("\n") if "info" in line] == [
            "11 info findings; --verbose shows them."
        ]
    assert formats.render(shown(report, view), Format.TEXT, verbose=True).count("\ninfo ") == 11


@pytest.mark.parametrize("with_solpi", [True, False])
def test_a_pi_that_crashes_after_its_first_answer_is_said_to_crash(with_solpi):
    facts = an_install(probe={"unfinished": Unfinished(how="exited")}, with_solpi=with_solpi)
    assert render(doctor_report(facts), Format.TEXT).startswith("FAIL  Pi starts, and then crashes")


def test_no_good_news_stands_beside_fail():
    facts = an_install(flags=["--api-key", "x"], with_solpi=False)
    report = doctor_report(facts)
    assert not report.ok
    assert "starts and answers" not in render(report, Format.TEXT)


def test_status_in_a_running_pi_has_no_column_of_unknown():
    facts = an_install(probe={"outcome": "handed-over"})
    report = status_report(gather_session(facts.locations, str(EXAMPLE)), facts, None)
    (header,) = (line for line in render(report, Format.TEXT).split("\n") if "Mechanism" in line)
    assert header.split() == ["Mechanism", "Enabled", "Ran"]


def test_a_bash_that_was_not_tried_is_no_error():
    def verdict(facts):
        report = doctor_report(facts)
        (found,) = (one for one in report.findings if one.code == "EXECUTION_BACKEND_UNSUPPORTED")
        return found.severity, "fix-plan" in render(report, Format.TEXT)

    def wrapped(**probe):
        return an_install(packaged("pi-tool-display", "bash"), probe=probe)

    guess = Loaded(path=loose("wrapper.ts")[0].path, tools=("bash",))
    static = an_install(loose("wrapper.ts")).but(probe=Probe(outcome="static"), suspected=(guess,))
    for untried in (wrapped(outcome="handed-over"), wrapped(), static):
        assert verdict(untried) == ("warning", False)
    assert verdict(wrapped(shells={"bash": "same"})) == ("info", False)
    assert verdict(wrapped(shells={"bash": "different"})) == ("error", True)
