"""Installs rebuilt from public reports, each with the history that real Pi wrote as it failed.

A case's `first_try` is how the doctor did before it was tuned on that case, and never changes.
`today` is each warning and error that it gets now, with words that must be in it. A case that is
still missed must stay quiet.
"""

import json
import os
import re
import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.install import Install, write
from tests.support.paths import REPOSITORY

FOLDER = REPOSITORY / "tests" / "fixtures" / "reports"
CASES = {file.stem: json.loads(file.read_text("utf-8")) for file in sorted(FOLDER.glob("*.json"))}
MOMENT = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z"


def rebuilt(case, root):
    install = Install(root, case["pi"])
    shutil.rmtree(install.agent.parent)
    places = {"@HOME@": install.home, "@PROJECT@": install.project, "@PI@": install.pi_package}
    places["@SESSIONS@"] = f"--{str(install.project)[1:].replace('/', '-')}--"
    failed_at = datetime.now(UTC) - timedelta(minutes=10)
    moments = re.findall(MOMENT, " ".join(case["history"].values()))
    shift = failed_at - datetime.fromisoformat(max(moments)) if moments else None

    def placed(text):
        return re.sub("|".join(places), lambda name: str(places[name[0]]), text)

    def shifted(moment):
        return (datetime.fromisoformat(moment[0]) + shift).isoformat()[:23] + "Z"

    installed_at = (failed_at - timedelta(days=1)).timestamp()
    for name, text in case["files"].items():
        os.utime(write(root / placed(name), placed(text)), (installed_at, installed_at))
    for name, text in case["history"].items():
        log = write(root / placed(name), re.sub(MOMENT, shifted, placed(text)))
        os.utime(log, (failed_at.timestamp(),) * 2)
    if "solpi_at" in case:
        shutil.copytree(install.solpi, placed(case["solpi_at"]))
    for link, target in case.get("links", {}).items():
        os.makedirs(os.path.dirname(placed(link)), exist_ok=True)
        os.symlink(placed(target), placed(link))
    for folder in case.get("git", ()):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        for words in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "First")):
            subprocess.run(["git", "-C", placed(folder), *words], check=True)
    install.env |= {name: placed(value) for name, value in case["env"].items()}
    return install, [placed(flag) for flag in case["flags"]]


@pytest.mark.full
@pytest.mark.parametrize("name", CASES)
def test_a_public_report(tmp_path, name):
    install, flags = rebuilt(CASES[name], tmp_path)
    result = install.json("doctor", "--", *flags)
    assert result.codes("error", "warning") == CASES[name]["today"].keys()
    for code, words in CASES[name]["today"].items():
        assert words in " ".join(found["message"] for found in result.findings(code))
