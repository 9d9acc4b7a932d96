import os

import pytest

from tests.compat.all_faults import FAULTS
from tests.support.bundles import bundled
from tests.support.cli import Doctor
from tests.support.recorded import SOUND, compact, recording, seeded
from tests.support.selection import full

# Pi 1.10.0 is too like the newest to earn a run of every fault, unless it is named.
OTHER_PIS = [
    (name, version) if "PI_VERSIONS" in os.environ else full(name, version)
    for name, fault in FAULTS.items()
    for version in fault.pis
    if version != fault.own_pi and (version != "1.10.0" or "PI_VERSIONS" in os.environ)
]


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


@pytest.mark.parametrize(
    ("name", "version"), [*((name, fault.own_pi) for name, fault in FAULTS.items()), *OTHER_PIS]
)
def test_a_seeded_fault_gets_its_code_and_no_other(name, version, tmp_path):
    install, flags = seeded(name, tmp_path, version)
    result, facts = install.examined(*flags)
    FAULTS[name].assert_earned(result, install.errors_anyway)
    assert "solpi-doctor-" not in result.stdout
    bundle = bundled(tmp_path / "bundle.json", facts)
    remote = Doctor(tmp_path / "support").json("doctor", "--from", bundle)
    assert verdicts(remote) == verdicts(result)
    assert remote.report["mechanisms"] == result.report["mechanisms"]


@pytest.mark.full
@pytest.mark.skipif("SOLPI_CHECKOUT" in os.environ, reason="The recordings are of the stand-in")
@pytest.mark.parametrize("name", [SOUND, *FAULTS])
def test_a_recording_is_what_real_pi_gives_today(name, tmp_path):
    install, flags = seeded(name, tmp_path)
    _, facts = install.examined(*flags)
    assert compact(facts, install) == recording(name), "Run python -m scripts.record_facts"


def verdicts(result):
    return [(one["code"], one["severity"], one["basis"]) for one in result.report["findings"]]
