import json
import re
import subprocess
import sys

from jsonschema import Draft202012Validator

from solpi_doctor.catalogue.codes import CATALOGUE
from solpi_doctor.cli.main import command_tree
from solpi_doctor.cli.targeting import STAGE_HELP
from solpi_doctor.system.schemas import load_schema
from tests.support.paths import REPOSITORY

GENERATE = [sys.executable, REPOSITORY / "scripts" / "generate.py"]


def test_the_generated_files_are_current():
    run = subprocess.run([*GENERATE, "--check"], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "")


def test_drift_is_noticed_and_left_alone(tmp_path):
    subprocess.run([*GENERATE, "--root", tmp_path], check=True)
    page = tmp_path / "docs" / "commands.md"
    page.write_text("stale")
    run = subprocess.run([*GENERATE, "--root", tmp_path, "--check"], capture_output=True, text=True)
    assert (run.returncode, run.stdout.split()[0]) == (1, "docs/commands.md")
    assert page.read_text() == "stale"


def test_the_report_schema_tells_a_report_from_a_near_miss(doctor):
    validator = Draft202012Validator(load_schema("report.v1"))
    report = json.loads(doctor.run("explain", "NO_SESSION", "--json").stdout)
    assert validator.is_valid(report)
    assert not validator.is_valid(report | {"command": "doctor"})
    assert not validator.is_valid({key: report[key] for key in report.keys() - {"ok"}})


def test_an_option_that_a_page_advises_fits_the_command_that_confirms_it():
    options = {
        name: {option for parameter in command.params for option in parameter.opts}
        for name, command in command_tree().commands.items()
    }
    for reason in CATALOGUE.values():
        program, name, *_ = [*reason.confirm.split(), ""]
        advised = set(re.findall(r"`(--[\w-]+)", " ".join(reason.steps)))
        if program == "solpi-doctor":
            assert advised & set().union(*options.values()) <= options[name], reason.code


def test_the_page_of_commands_has_what_the_help_says_beside_the_options():
    page = (REPOSITORY / "docs" / "commands.md").read_text("utf-8")
    for told in ("`--version`", "`--show-completion`", "`-- FLAGS`", STAGE_HELP):
        assert told in page
