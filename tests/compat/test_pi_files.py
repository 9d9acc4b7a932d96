"""settings.json and trust.json as people leave them: the doctor's verdict is real Pi's."""

import json
import subprocess

import pytest

from tests.support.archive import obey_file_modes
from tests.support.install import ENTRY, NEWEST_PI, SOUND_PI, Install, extension, on_pis, write

INVALID = "PI_SETTINGS_INVALID"


def pi_loads_solpi(install, **options):
    loaded = install.root / "loaded"
    entry = install.solpi / ENTRY
    source = entry.read_text()
    write(entry, extension(f"(await import('node:fs')).writeFileSync('{loaded}', '');"))
    command = ["pi", "--offline", "--mode", "rpc"]
    options |= {
        "cwd": install.project,
        "env": install.warm_env(),
        "capture_output": True,
        "input": b"",
    }
    ended = subprocess.run(command, timeout=60, **options)
    write(entry, source)
    return ended.returncode == 0 and loaded.exists()


def errors(install, with_pi=True, **options):
    result = install.json("doctor", "--static", **options)
    found = [found for found in result.report["findings"] if found["severity"] == "error"]
    assert (result.status == 0) == (pi_loads_solpi(install, **options) if with_pi else not found)
    return found


@pytest.mark.parametrize("name", ["settings.json", "trust.json"])
@pytest.mark.parametrize("version", on_pis("0.84.2", SOUND_PI))
def test_a_byte_order_mark_breaks_only_the_oldest_pi(tmp_path, version, name, with_pi):
    install = Install(tmp_path, version)
    write(install.project / ".pi/settings.json", {})
    install.trust_project()
    path = install.agent / name
    write(path, "\ufeff" + path.read_text().replace("\n", "\r\n"))
    codes = [found["code"] for found in errors(install, with_pi)]
    assert codes == [INVALID] * (version == "0.84.2")


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ('"packages": SOLPI', "packages"),
        ('"packages": [SOLPI, null]', "packages[1]"),
        ('"packages": [SOLPI, {"path": "x"}]', "packages[1]"),
        ('"packages": [{"source": SOLPI, "extensions": "x.ts"}]', "packages[0].extensions"),
        ('"extensions": "x.ts"', "extensions"),
        ('"themes": [1]', "themes[0]"),
        ('"sessionDir": true', "sessionDir"),
        ('"httpProxy": false', "httpProxy"),
        ('"extensions": null, "skills": {}, "sessionDir": null, "httpProxy": null', None),
    ],
)
def test_a_setting_of_the_wrong_type(tmp_path, values, named, with_pi):
    install = Install(tmp_path, NEWEST_PI)
    text = f'{{"packages": [SOLPI],\n{values}}}'.replace("SOLPI", json.dumps(str(install.solpi)))
    write(install.agent / "settings.json", text)
    found = errors(install, with_pi)
    assert [(one["code"], one["location"]["line"]) for one in found] == [(INVALID, 2)] * bool(named)
    assert all(f"{named} has the wrong type" in one["message"] for one in found)


def test_the_stage_does_not_hide_a_setting_that_crashes_pi(one_install):
    one_install.settings(packages=[str(one_install.solpi), None])
    result = one_install.json("doctor")
    assert result.codes() == {INVALID, "TOOL_SURFACE_UNVERIFIED"}
    assert result.report["mechanisms"]["actionFusion"]["reachable"] is None


@pytest.mark.parametrize("text", ['{"/a": true,}', '{"/a": "yes"}', "[]", ""])
def test_a_broken_trust_store(one_install, text, with_pi):
    write(one_install.project / ".pi/settings.json", {})
    write(one_install.agent / "trust.json", text)
    (found,) = errors(one_install, with_pi)
    assert (found["code"], found["subject"]) == (INVALID, "trust.json")


@pytest.mark.parametrize(("name", "codes"), [("settings.json", []), (".", [INVALID])])
def test_settings_can_be_read_only_but_not_their_folder(one_install, name, codes):
    (one_install.agent / name).chmod(0o500)
    found = errors(one_install, preexec_fn=obey_file_modes)
    (one_install.agent / name).chmod(0o700)
    assert [one["code"] for one in found] == codes
