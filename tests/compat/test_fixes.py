"""A fix is exact enough to paste: doing what it says clears the finding."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.compat.all_faults import FAULTS
from tests.compat.faults_cure import command
from tests.support.cures import commands_in_pi, paste, patch
from tests.support.install import SOUND_PI, Install, tool, write
from tests.support.paths import REPOSITORY
from tests.support.selection import full

NEEDS_NETWORK = re.compile(r"\b(npm|nvm|mise|asdf|pi (install|update))\b|\bpull\b")
DOCTOR = f"{shlex.quote(sys.executable)} -m solpi_doctor"
ONLY_LOOKS = re.compile(r"^(solpi-doctor|ls|df) |--list-models|status --short")
PRELUDE = ("export PI_OFFLINE=1", f'solpi-doctor() {{ {DOCTOR} "$@" || test $? = 1; }}')
FAULTY = [name for name, fault in FAULTS.items() if fault.errors or fault.warnings]
# Between them, they have a flag, a command and a patch for a remedy.
USUAL = {"tools_flag", "config_as_notepad_left_it", "sessions_behind_a_dangling_link"}


def seeded(root, name):
    fault = FAULTS[name]
    install = Install(root, fault.own_pi)
    install.loose("innocent.ts", command("innocent"))
    return install, fault.seed(install) or []


def error_ids(findings):
    return {finding["id"] for finding in findings if finding["severity"] == "error"}


@pytest.mark.parametrize("name", [name if name in USUAL else full(name) for name in FAULTY])
def test_the_plan_and_the_commands_do_what_they_say(tmp_path, name):
    install, flags = seeded(tmp_path / "user", name)
    strict = [] if FAULTS[name].errors else ["--strict"]
    result = install.untouched("fix-plan", "--out", tmp_path / "fix", *strict, "--", *flags)
    plan = result.report
    cleared = [finding for step in plan["steps"] for finding in step["clears"]]
    seeded_codes = FAULTS[name].errors | FAULTS[name].warnings
    met = (finding for finding in (*cleared, *plan["findings"]) if finding["code"] in seeded_codes)
    findings = {finding["id"]: finding for finding in met}.values()
    assert findings
    assert not (plan["proved"] and error_ids(plan["remaining"]))
    assert all(step["cost"] != "uninstall" for step in plan["steps"])
    # A mechanism goes off only in place of a risk, which the plan then offers as a choice.
    assert plan["choices"] or all(step["cost"] != "mechanism-off" for step in plan["steps"])
    for finding in plan["remaining"]:
        for remedy in finding["remedies"]:
            is_edit = remedy["changes"] and not remedy["needs_consent"]
            spares_solpi = remedy["cost"] != "mechanism-off" and "SoL" not in remedy["loses"]
            is_a_choice = any(finding["code"] in choice for choice in plan["choices"])
            assert not (is_edit and spares_solpi) or remedy["tried"] is False or is_a_choice
    if plan["patch"]:
        check_patch(install, flags, plan)
    for finding in findings:
        for remedy in finding["remedies"]:
            commands = remedy["commands"]
            if commands and not NEEDS_NETWORK.search("\n".join(commands)):
                shutil.rmtree(tmp_path)
                check_commands(*seeded(tmp_path / "user", name), finding, remedy)


def check_patch(install, flags, plan):
    patch(plan["patch"])
    if all(step["in_patch"] for step in plan["steps"] if step["changes"]):
        after = install.json("doctor", "--", *flags)
        assert after.codes("error") == {f["code"] for f in plan["remaining"] if error_ids([f])}
        if plan["proved"]:
            assert after.status == 0
            assert "innocent" in commands_in_pi(install)


def check_commands(install, flags, finding, remedy):
    """A command that only looks must have something to say. Any other must cure."""
    commands = remedy["commands"]
    if any(change["kind"] == "set-flags" for change in remedy["changes"]):
        assert '"get_state"' in paste(
            install, [f"""echo '{{"type": "get_state"}}' | {commands[0]} --offline --mode rpc"""]
        )
        words = paste(install, ["pi() { printf '%s\\n' \"$@\"; }", *commands]).splitlines()
        commands, flags = [], [*words, *flags] if words[0] == "-e" else words
    elif ONLY_LOOKS.search(commands[0]):
        assert paste(install, [*PRELUDE, *commands])
        return
    # The doctor then runs with the variables that the commands left in the shell.
    variables = install.root / "variables"
    paste(install, [*PRELUDE, *commands, f"env -0 > {shlex.quote(str(variables))}"])
    env = dict(entry.split("=", 1) for entry in variables.read_text().split("\0")[:-1])
    after = install.json("doctor", "--", *flags, env=env).report
    assert finding["id"] not in {found["id"] for found in after["findings"]}


def test_the_commands_about_sessions_and_archives(one_install):
    """One of each kind, from what real sessions left behind and from a home with none."""
    install, commands = one_install, {}

    def collect(*arguments):
        for finding in install.json(*arguments).report["findings"]:
            for remedy in finding["remedies"]:
                if remedy["commands"] and not NEEDS_NETWORK.search(remedy["commands"][0]):
                    kind = re.sub(r" ['/].*", "", remedy["commands"][0])
                    commands.setdefault(kind, remedy["commands"])

    collect("status", "--static", "--session", "absent")
    for capture in (REPOSITORY / "tests/captures").glob(f"{SOUND_PI}/*/agent/sessions"):
        shutil.copytree(capture, install.agent / "sessions", dirs_exist_ok=True)
    for log in (install.agent / "sessions").glob("*/*.jsonl"):
        write(log, log.read_text().replace("/home/user/project", str(install.project)))
        collect("status", "--static", "--session", log)
    damaged, linked, *_ = sorted((install.agent / "sessions").rglob("obs_*.txt"))
    write(damaged, "damaged")
    linked.unlink()
    linked.symlink_to(damaged)
    collect("recall-verify", "--all", "--all-projects")
    collect("recall-verify", "obs_" + "0" * 24, "--all-projects")
    programs = {" ".join(kind.split()[:2]) for kind in commands}
    assert programs >= {"solpi-doctor trace", "solpi-doctor sessions", "pi --session", "ls -ld"}
    for kind, lines in commands.items():
        if kind == "pi --session":
            lines = [f"""echo '{{"type": "get_state"}}' | {lines[0]} --mode rpc"""]
        assert paste(install, [*PRELUDE, *lines]) or kind.startswith("mv ")


def remedy_of(result, code, cost):
    return next(remedy for remedy in result.finding(code)["remedies"] if remedy["cost"] == cost)


def is_sound(install, *flags):
    return install.json("doctor", "--strict", *flags).status == 0


def test_turning_a_loose_rival_off(one_install):
    one_install.loose("it's a [rival].ts", tool("edit"))
    result = one_install.json("doctor")
    (load_first,) = remedy_of(result, "FUSION_TOOL_SHADOWED", "reorder")["commands"]
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {load_first}"], text=True)
    assert one_install.json("doctor", "--", *words.splitlines()[1:]).codes("error") == set()
    (entry,) = remedy_of(result, "FUSION_TOOL_SHADOWED", "filter-file")["snippet"]
    one_install.settings(extensions=[json.loads(entry)])
    assert is_sound(one_install)


def test_filtering_one_file_of_a_package(one_install):
    FAULTS["one_file_of_a_package_takes_edit"].seed(one_install)
    first, *_ = one_install.json("doctor").finding("FUSION_TOOL_SHADOWED")["remedies"]
    one_install.settings(packages=[json.loads(first["snippet"][0]), str(one_install.solpi)])
    assert is_sound(one_install)
    assert commands_in_pi(one_install) & {"edits", "notes", "todos"} == {"notes", "todos"}


def test_using_an_extensions_own_switch(one_install):
    FAULTS["rival_with_a_switch_of_its_own"].seed(one_install)
    first, *_ = one_install.json("doctor").finding("FUSION_TOOL_SHADOWED")["remedies"]
    write(one_install.agent / "extensions/pi-tool-display/config.json", first["snippet"][0])
    assert is_sound(one_install)


def test_removing_a_package_of_another_profile(one_install):
    other = one_install.copy_solpi("other")
    one_install.settings(packages=[str(one_install.solpi), "../../src/other"])
    profile = shutil.copytree(one_install.agent, one_install.home / ".pi/it's work")
    default = (one_install.agent / "settings.json").read_bytes()
    result = one_install.json("doctor", "--static", "--agent-dir", profile)
    paste(one_install, remedy_of(result, "SOLPI_DUPLICATE_INSTALL", "uninstall")["commands"])
    assert is_sound(one_install, "--agent-dir", profile)
    assert (one_install.agent / "settings.json").read_bytes() == default
    assert other.exists()


def test_removing_a_package_of_a_project_that_a_flag_trusts(one_install):
    copies = [str(one_install.solpi), str(one_install.copy_solpi("other"))]
    write(one_install.project / ".pi/settings.json", {"packages": copies})
    asked = ("--project", one_install.project, "--", "--approve")
    result = one_install.json("doctor", "--static", *asked, cwd=one_install.home)
    commands = remedy_of(result, "SOLPI_DUPLICATE_INSTALL", "uninstall")["commands"]
    paste(one_install, commands, cwd=one_install.home)
    assert is_sound(one_install, *asked)


def test_completing_a_partial_project_config(one_install):
    FAULTS["partial_project_config"].seed(one_install)
    result = one_install.json("check-config")
    members = remedy_of(result, "CONFIG_GLOBAL_OVERRIDDEN", "correct")["snippet"]
    path = one_install.project / ".pi/sol-pi.json"
    write(path, path.read_text().replace("{", "{" + "\n".join(members), 1))
    assert one_install.json("check-config", "--strict").status == 0


def test_keeping_a_version_2_config_never_overwrites_the_backup(one_install):
    path = write(one_install.agent / "sol-pi.json", '{"version": 2}')
    result = one_install.json("check-config")
    commands = remedy_of(result, "CONFIG_VERSION_UNSUPPORTED", "correct")["commands"]
    paste(one_install, commands)
    write(path, '{"version": 1}')
    paste(one_install, [f"{commands[0]} || true"])
    assert path.with_name("sol-pi.json.v2.backup").read_text() == '{"version": 2}'


def test_trusting_the_project(one_install):
    FAULTS["only_in_an_untrusted_project"].seed(one_install)
    result = one_install.json("doctor", "--static")
    (store,) = remedy_of(result, "SOLPI_NOT_INSTALLED", "correct")["snippet"]
    write(one_install.agent / "trust.json", f"{{{store}}}")
    assert is_sound(one_install)


@pytest.mark.parametrize("how", ["unpinned", full("pinned"), full("checkout")])
def test_updating_solpi(one_install, how):
    """Git is told to fetch the source's address from a folder."""
    install, source = one_install, "git:github.com/NVlabs/SoL-Pi"
    remote = install.solpi
    (remote / "package.json").write_text(
        json.dumps({"name": "sol-pi", "pi": {"extensions": ["src/sol-pi/index.ts"]}})
    )
    write(
        install.home / ".gitconfig",
        f'[url "{remote}"]\ninsteadOf = https://github.com/NVlabs/SoL-Pi\n'
        '[protocol "https"]\nallow = never\n[user]\nname = a\nemail = a@example.invalid\n',
    )
    install.env |= {"npm_config_offline": "true", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}
    paste(install, ["git init -q", "git add .", "git commit -qm one", "git tag old"], cwd=remote)
    install.settings(packages=[], shellCommandPrefix="true")
    setup = {
        "unpinned": [f"pi install {source}"],
        "pinned": [f"pi install {source}@old"],
        "checkout": ["git clone -q https://github.com/NVlabs/SoL-Pi ../copy", "pi install ../copy"],
    }
    paste(install, setup[how])
    write(remote / "src/sol-pi/shell-options.ts", "export const keys = ['shellPath'];")
    paste(install, ["git add .", "git commit -qm two"], cwd=remote)
    result = install.json("doctor", "--static")
    remedies = result.finding("THEN_RUN_SHELL_MISMATCH")["remedies"]
    paste(install, next(remedy["commands"] for remedy in remedies if remedy["commands"]))
    assert "THEN_RUN_SHELL_MISMATCH" not in install.json("doctor", "--static").codes()
