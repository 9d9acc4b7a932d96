"""A fix is exact enough to paste: doing what it says clears the finding."""

import json
import subprocess

from tests.compat.faults import FAULTS
from tests.support.install import tool, write


def pasteable(result, code):
    lines = result.finding(code)["fix"].split("\n")
    return [line.strip() for line in lines if line.startswith("  ")]


def paste(install, commands):
    subprocess.run(
        ["bash", "-ec", "\n".join(commands)], env=install.env, cwd=install.project, check=True
    )


def is_sound(install, *flags):
    return install.json("doctor", "--strict", *flags).status == 0


def test_turning_a_loose_rival_off(one_install):
    one_install.loose("it's a [rival].ts", tool("edit"))
    load_first, entry = pasteable(one_install.json("doctor"), "FUSION_TOOL_SHADOWED")
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {load_first}"], text=True)
    assert one_install.json("doctor", "--", *words.splitlines()[1:]).codes("error") == set()
    one_install.settings(extensions=[json.loads(entry)])
    assert is_sound(one_install)


def test_removing_a_package_listed_by_a_relative_path(one_install):
    FAULTS["rival_by_a_relative_path"].seed(one_install)
    paste(one_install, pasteable(one_install.json("doctor"), "FUSION_TOOL_SHADOWED"))
    assert is_sound(one_install)


def test_creating_a_config(one_install):
    FAULTS["no_config"].seed(one_install)
    paste(one_install, pasteable(one_install.json("doctor", "--static"), "CONFIG_NOT_FOUND"))
    assert is_sound(one_install)


def test_completing_a_partial_project_config(one_install):
    FAULTS["partial_project_config"].seed(one_install)
    members = pasteable(one_install.json("check-config"), "CONFIG_GLOBAL_OVERRIDDEN")
    path = one_install.project / ".pi/sol-pi.json"
    write(path, path.read_text().replace("{", "{" + "\n".join(members), 1))
    assert one_install.json("check-config", "--strict").status == 0


def test_trusting_the_project(one_install):
    FAULTS["only_in_an_untrusted_project"].seed(one_install)
    (store,) = pasteable(one_install.json("doctor", "--static"), "SOLPI_NOT_INSTALLED")
    write(one_install.agent / "trust.json", f"{{{store}}}")
    assert is_sound(one_install)
