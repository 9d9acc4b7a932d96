"""A check that throws costs only its own findings, in every command."""

import ast
from importlib import import_module

import pytest

from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.gates.policies import for_candidate
from solpi_doctor.commands.check_config import check_config
from solpi_doctor.commands.graph import graph_report
from solpi_doctor.commands.preflight import preflight
from solpi_doctor.pi.target import Target
from tests.support.facts import an_install, codes
from tests.support.paths import REPOSITORY

FAILED = "DOCTOR_CHECK_FAILED"


@pytest.fixture
def throw_in(monkeypatch):
    def broken(*_):
        raise KeyError

    def throw_in(module, function):
        monkeypatch.setattr(import_module(f"solpi_doctor.{module}"), function, broken)

    return throw_in


@pytest.fixture
def target(doctor, monkeypatch):
    monkeypatch.setenv("PATH", doctor.env["PATH"])
    return Target(project=str(doctor.project), agent_dir=str(doctor.agent), static=True)


def test_no_command_calls_a_check_itself():
    direct = [
        f"{path.name}:{node.lineno}"
        for path in (REPOSITORY / "solpi_doctor" / "commands").glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).rpartition(".")[2].startswith("check_")
    ]
    assert direct == []


@pytest.mark.parametrize(
    "function",
    [
        ("checks.gates.preflight", "check_candidate"),
        ("checks.extensions.claims", "lost_by"),
        ("checks.extensions.startup", "_no_start"),
    ],
)
def test_preflight_keeps_its_other_findings(throw_in, target, tmp_path, function):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "index.ts").write_text("export default function () {}")
    throw_in(*function)
    assert {FAILED, "PI_NOT_FOUND"} <= set(
        codes(preflight(target, str(tmp_path / "mine")).findings)
    )


def test_preflight_does_not_sift_out_a_check_that_failed(throw_in):
    throw_in("checks.host.confinement", "_by_extension")
    facts = an_install()
    assert codes(diagnose(facts, policy=for_candidate(facts, ()))) == [FAILED]


def test_graph_without_solpi_keeps_the_load_order(throw_in):
    throw_in("checks.extensions.startup", "_no_start")
    report = graph_report(an_install(copies=()))
    assert (codes(report.findings), len(report.extensions)) == ([FAILED], 1)


def test_check_config_still_says_what_takes_effect(throw_in, target):
    throw_in("checks.config.config_choice", "_not_found")
    report = check_config(target)
    assert (codes(report.findings), report.scope) == ([FAILED], "default")
