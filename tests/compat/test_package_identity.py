"""Which release of a package is installed, and where Pi keeps one that `-e` fetched."""

import json
import shutil
import subprocess

import pytest

from tests.support.install import write
from tests.support.packages import committed
from tests.support.paths import NODE
from tests.support.selection import full


def test_each_package_has_its_version_or_its_commit(one_install, tmp_path):
    from_npm = one_install.agent / "npm/node_modules/tidy"
    write(from_npm / "package.json", {"name": "tidy", "version": "1.2.0"})
    checkout, inner = one_install.package("mine", ""), one_install.package("many/inner", "")
    one_install.settings(packages=["npm:tidy", str(checkout), str(inner)])
    # Dotfiles in a repository say nothing about what npm installed there.
    committed(one_install.agent)
    expected = [
        ("tidy", "1.2.0", None),
        ("mine", None, committed(checkout)),
        ("many/inner", None, committed(inner.parent)),
    ]
    one_install.json("bundle", "--static", "--out", tmp_path / "bundle.json")
    for arguments in (["--static"], ["--from", tmp_path / "bundle.json"]):
        packages = one_install.json("doctor", *arguments).report["packages"]
        assert [(it["name"], it["version"], it["commit"]) for it in packages] == expected


@pytest.mark.parametrize("source", ["git:github.com/NVlabs/SoL-Pi@v1", full("npm:sol-pi")])
def test_a_source_given_with_a_flag_is_found_in_pis_cache(install, source):
    module = install.modules / "@earendil-works/pi-coding-agent/dist/core/package-manager.js"
    question = (
        f"const pi = Object.create(require({json.dumps(str(module))}).DefaultPackageManager"
        ".prototype); pi.agentDir = process.argv[1]; const it = pi.parseSource(process.argv[2]);"
        "pi[it.type === 'git' ? 'getGitInstallPath' : 'getNpmInstallPath'](it, 'temporary')"
    )
    cache = subprocess.check_output([NODE, "-p", question, install.agent, source], text=True)
    shutil.move(install.solpi, cache.strip())
    install.settings(packages=[])
    result = install.json("doctor", "--", "-e", source)
    assert result.codes("error") == install.errors_anyway
    assert result.report["mechanisms"]["actionFusion"]["reachable"] is True
