"""Exit statuses, and how a run ends when its usage, its output or the doctor itself fails."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.bundles import FORMAT_1
from tests.support.cli import COMMAND, RAISED_CODES


def started(doctor, *arguments, command=COMMAND, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    options = {"cwd": doctor.project, "env": doctor.env, "text": True, "timeout": 120}
    return subprocess.run([*command, *arguments], **streams, **options)


def test_strict_counts_a_warning_unless_it_is_ignored(doctor):
    assert doctor.json("check-config", "--strict").status == 1
    result = doctor.json("check-config", "--strict", "--ignore", "config_not_found")
    assert (result.status, result.finding("CONFIG_NOT_FOUND")["ignored"]) == (0, True)


def test_ignoring_one_error_leaves_the_others(doctor):
    assert doctor.json("doctor", "--ignore", "PI_NOT_FOUND").status == 1
    rest = "NODE_NOT_FOUND,SOLPI_NOT_INSTALLED"
    assert doctor.json("doctor", "--ignore", "PI_NOT_FOUND", "--ignore", rest).status == 0


@pytest.mark.parametrize(
    "words",
    [
        "--ignore NO_SUCH_CODE",
        "--no-such-option",
        "--timeout nan",
        "--project nowhere",
        "--format junit",
        "-- --tools",
    ],
)
def test_wrong_usage_is_one_document_and_status_2(doctor, words):
    result = doctor.json("doctor", *words.split())
    assert (result.status, result.report["error"]["kind"]) == (2, "usage")
    assert result.stderr.count("\n") == 1


def broken_in(module, function):
    code = f"import {module} as m; m.{function} = lambda *_, **__: {{}}['a prompt']"
    return [sys.executable, "-c", f"{code}; from solpi_doctor.cli.main import main; main()"]


def test_a_fault_of_the_doctor_is_one_document_and_status_3(doctor):
    ended = started(doctor, "--json", command=broken_in("solpi_doctor.commands.doctor", "doctor"))
    assert (ended.returncode, json.loads(ended.stdout)["error"]["kind"]) == (3, "internal")
    assert "KeyError" in ended.stderr
    assert "a prompt" not in ended.stdout + ended.stderr


def test_a_fault_of_the_renderer_is_status_3_too(doctor):
    command = broken_in("solpi_doctor.render.json_document", "render")
    ended = started(doctor, "--json", command=command)
    assert (ended.returncode, ended.stdout, ended.stderr.count("\n")) == (3, "", 1)


@pytest.mark.parametrize(("words", "status"), [("--static", 1), ("explain --list --json", 0)])
def test_a_closed_pipe_changes_nothing(doctor, words, status):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        ended = started(doctor, *words.split(), stdout=pipe)
    assert (ended.returncode, ended.stderr) == (status, "")


def test_a_closed_stdout_leaves_the_verdict(doctor):
    closing = ["/bin/sh", "-c", 'exec "$@" >&-', "sh", *COMMAND]
    ended = started(doctor, "explain", "NO_SESSION", command=closing)
    assert (ended.returncode, ended.stderr) == (0, "")


@pytest.mark.parametrize("output", ["text", "json"])
def test_a_full_stdout_is_no_success(doctor, output):
    with open("/dev/full", "wb") as full:
        ended = started(doctor, "check-config", "--format", output, stdout=full)
    assert (ended.returncode, ended.stderr.count("\n")) == (3, 1)
    assert "No space left" in ended.stderr


@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
def test_the_document_does_not_depend_on_stderr(doctor, redirection):
    shell = ["/bin/sh", "-c", f'exec "$@" {redirection}', "sh", *COMMAND]
    ended = started(doctor, "--json", "--no-such-option", command=shell)
    assert (ended.returncode, json.loads(ended.stdout)["ok"]) == (2, False)


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("--no-session", "--no-session. Pi's flags go after `--`: `solpi-doctor doctor -- --no-s"),
        ("status --tools read", "`solpi-doctor status -- --tools`."),
        ("selftest -ne", "`solpi-doctor selftest -- -ne`."),
        ("--zzz", "No such option: --zzz. See --help."),
        ("-z", "No such option: -z. See --help."),
        ("sessions --no-tools", ". See --help."),
        ("--json status", "Options follow the command: `solpi-doctor status [OPTIONS]`."),
        ("--all recall-verify", "`solpi-doctor recall-verify [OPTIONS]`."),
        ("check-config my.json", "use `--config FILE`."),
        ("nonsense", ". See --help."),
    ],
)
def test_wrong_usage_says_what_to_type(doctor, words, told):
    result = doctor.run(*words.split())
    assert result.status == 2
    assert told in result.stderr


@pytest.mark.parametrize("source", [[], ["--from", FORMAT_1]])
def test_a_check_that_throws_costs_that_check_alone(doctor, source):
    command = broken_in("solpi_doctor.checks.host.confinement", "_by_extension")
    words = ["--json", "--ignore", "DOCTOR_CHECK_FAILED", *source]
    ended = started(doctor, *words, command=command)
    report = json.loads(ended.stdout)
    assert (ended.returncode, report["ok"], report["error"]["kind"]) == (3, False, "internal")
    codes = {finding["code"] for finding in report["findings"]}
    assert {"DOCTOR_CHECK_FAILED", "FUSION_TOOL_SHADOWED" if source else "PI_NOT_FOUND"} <= codes
    assert "a prompt" not in ended.stdout + ended.stderr
    RAISED_CODES.update(codes)
