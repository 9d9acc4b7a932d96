import json
import os

import pytest

from tests.compat.all_faults import FAULTS
from tests.support.cli import Doctor
from tests.support.install import PI_VERSIONS, Install


def pis_for(name):
    fault = FAULTS[name]
    known = (one for one in PI_VERSIONS if tuple(map(int, one.split("."))) >= fault.since)
    return [one for one in known if one in (fault.only or PI_VERSIONS)]


def own_pi(name):
    """One of them, which changes from fault to fault."""
    return pis_for(name)[len(name) % len(pis_for(name))]


# A fault that names no Pi runs on one, unless Pis are asked for by name.
CASES = [
    (name, version)
    for name, fault in FAULTS.items()
    for version in pis_for(name)
    if fault.only or "PI_VERSIONS" in os.environ or version == own_pi(name)
]


def seeded(name, version, root):
    install = Install(root / "user", version)
    flags = FAULTS[name].seed(install)
    return install, ["--", *flags] if flags else []


def test_a_sound_install_is_quiet_and_fits_one_screen(install):
    result = install.untouched("doctor")
    assert result.status == install.has_false_success
    assert result.codes("error", "warning") == install.errors_anyway
    works = [answers["works"] for answers in result.report["mechanisms"].values()]
    assert works == [not install.has_false_success, True, False, True]
    states = {
        key: (one["enabled"], one["reachable"]) for key, one in result.report["mechanisms"].items()
    }
    assert states == {
        "actionFusion": (True, True),
        "observationPack": (True, True),
        "evidencePreservingReducer": (False, False),
        "onlineContextCompact": (True, True),
    }
    owners = {name: tool["owner"] for name, tool in result.report["tools"].items()}
    assert owners == dict.fromkeys(("edit", "write", "obs_recall", "update_plan"), "sol-pi") | {
        "bash": "builtin"
    }
    if not install.has_false_success:
        lines = install.run().stdout.splitlines()
        assert lines[0].startswith("OK")
        assert len(lines) <= 23


@pytest.mark.parametrize(("name", "version"), CASES)
def test_a_seeded_fault_gets_its_code_and_no_other(name, version, tmp_path):
    fault = FAULTS[name]
    install, flags = seeded(name, version, tmp_path)
    result = install.untouched("doctor", *flags)
    # Observed where a trial could run, and else inferred.
    anyway = install.errors_anyway
    assert result.codes("error") - (anyway - fault.errors) == fault.errors
    assert result.codes("warning") - (anyway - fault.warnings) == fault.warnings
    assert result.status == bool(result.codes("error"))
    assert fault.names in json.dumps(result.report["findings"])
    assert "solpi-doctor-" not in result.stdout
    if not fault.errors and not fault.warnings:
        assert result.report["mechanisms"]["actionFusion"]["reachable"] is True
    if version == own_pi(name):
        bundle = tmp_path / "bundle.json"
        install.untouched("bundle", "--out", bundle, *flags)
        remote = Doctor(tmp_path / "support").json("doctor", "--from", bundle)
        assert verdicts(remote) == verdicts(result)
        assert remote.report["mechanisms"] == result.report["mechanisms"]


def verdicts(result):
    return [(one["code"], one["severity"], one["basis"]) for one in result.report["findings"]]
