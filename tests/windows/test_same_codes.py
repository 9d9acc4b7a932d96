"""Windows and macOS must give the codes that Linux gives.

Those of `doctor` are written beside each fault. For the other commands, a run on Linux leaves its
codes in the folder $SOLPI_LINUX_CODES, and the run on the other system is held to them.
"""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.compat.all_faults import FAULTS
from tests.support.install import SOUND_PI, write
from tests.support.paths import CAPTURES
from tests.windows.machine import IS_WINDOWS, IS_WINE, add_recording, an_install

LINUX_CODES = os.environ.get("SOLPI_LINUX_CODES")
against_linux = pytest.mark.skipif(not LINUX_CODES, reason="Needs $SOLPI_LINUX_CODES")
RECORDINGS = CAPTURES / SOUND_PI
NEEDS = {
    "linked_agent_folder": "links",
    "sessions_behind_a_dangling_link": "links",
    "one_of_solpis_files_is_empty": "git",
    "one_of_solpis_exports_was_renamed": "git",
    "git_package_without_its_dependencies": "git",
    "a_project_that_pins_an_old_node": "mise",
    "loaded_by_a_wrapper_that_computes_the_path": "a path with no drive",
}
LACKING = set()
if IS_WINDOWS:
    LACKING |= {"mise", "a path with no drive"}
if IS_WINE:
    LACKING |= {"links", "git"}


def seeded(name, root):
    if NEEDS.get(name) in LACKING:
        pytest.skip(f"This fault needs {NEEDS[name]}")
    fault = FAULTS[name]
    install = an_install(root / "user", fault.own_pi)
    flags = fault.seed(install)
    return install, ["--", *flags] if flags else []


def verdict(result):
    return [result.status, *(sorted(result.codes(level)) for level in ("error", "warning"))]


def assert_as_on_linux(key, verdicts):
    file = Path(LINUX_CODES, f"{key}.json")
    if sys.platform == "linux":
        write(file, verdicts)
        pytest.skip("Recorded for the other system")
    assert verdicts == json.loads(file.read_bytes())


@pytest.mark.skipif(sys.platform == "linux", reason="tests/compat/test_faults.py does this")
@pytest.mark.parametrize("name", FAULTS)
def test_doctor(name, tmp_path):
    install, flags = seeded(name, tmp_path)
    result = install.json("doctor", *flags, timeout=600)
    fault, anyway = FAULTS[name], install.errors_anyway
    assert result.codes("error") - (anyway - fault.errors) == fault.errors, result.report
    assert result.codes("warning") - (anyway - fault.warnings) == fault.warnings, result.report
    # Wine's cmd.exe leaves a file for each FOR /F in npm.cmd, where Windows has a pipe.
    wines_own = set(install.temp.glob("CMD*.tmp")) if IS_WINE else set()
    assert set(install.temp.iterdir()) == wines_own


@against_linux
@pytest.mark.parametrize("name", FAULTS)
def test_other_commands(name, tmp_path):
    install, flags = seeded(name, tmp_path)
    if NEEDS.get(name) != "links":
        add_recording(install, RECORDINGS / "damaged-objects")
    bundle = tmp_path / "bundle.json"
    runs = {
        "check-config": ["check-config"],
        "status": ["status", "--all-projects", *flags],
        "recall-verify": ["recall-verify", "--all", "--all-projects"],
        "bundle": ["bundle", "--out", bundle, *flags],
        "the bundle, opened": ["doctor", "--from", bundle],
        "fix-plan": ["fix-plan", *flags],
    }
    verdicts = {}
    for label, words in runs.items():
        result = install.json(*words, timeout=600)
        assert result.status != 2, result.report
        verdicts[label] = verdict(result)
        # Shown on a failure, since a code alone does not say why.
        print(label, {found["code"]: found["message"] for found in result.report["findings"]})
    cleared = [found["code"] for step in result.report["steps"] for found in step["clears"]]
    assert_as_on_linux(name, verdicts | {"plan": [result.report["proved"], sorted(cleared)]})


@against_linux
def test_recorded_sessions(tmp_path):
    install = an_install(tmp_path, SOUND_PI)
    for recording in RECORDINGS.glob("*/agent/sessions"):
        add_recording(install, recording.parent.parent)
    results = [
        install.json("status", "--static", "--since", "2000-01-01", "--all-projects"),
        install.json("recall-verify", "--all", "--all-projects"),
    ]
    found = [sorted(found["code"] for found in result.report["findings"]) for result in results]
    assert all(found)
    if IS_WINDOWS:
        # The note that Windows has a weaker check for links.
        found[1].remove("SYMLINK_CHECK_WEAK")
    assert_as_on_linux("recorded-sessions", found)
