"""`fix-plan` on real Pi. test_fixes.py applies its patch to every seeded fault."""

import json
import re
import signal
import subprocess
import time

import pytest

from tests.compat.all_faults import FAULTS
from tests.compat.faults_cure import command, tool_display, toolbox
from tests.support.cli import COMMAND
from tests.support.cures import commands_in_pi, patch
from tests.support.install import (
    ENTRY,
    NEWEST_PI,
    Install,
    at_start,
    extension,
    processes_under,
    tool,
    write,
)

JAIL = """import { createBashTool } from "@earendil-works/pi-coding-agent";
const jailed = (command) => `unshare -n sh -c ${JSON.stringify(command)}`;
const spawnHook = (call) => ({ ...call, command: jailed(call.command) });
export default (pi) => pi.registerTool(createBashTool(process.cwd(), { spawnHook }));
"""
DOOM = "globalThis.doomed = true;"


def crash_if(condition):
    """Pi dies outside any handler and leaves no stack, so nothing points to anybody."""
    return f"process.stdin.once('resume', () => {{ if ({condition}) process.reallyExit(3); }});"


def losses(result):
    return [step["loses"] for step in result.report["steps"]]


def test_a_sound_install_needs_nothing(one_install):
    out = one_install.root / "fix"
    result = one_install.json("fix-plan", "--out", out)
    plan = result.report
    assert (result.status, plan["proved"], plan["steps"], plan["starts"]) == (0, True, [], 1)
    assert not out.exists()


def test_faults_behind_faults_are_mended_in_one_run(one_install):
    install, out = one_install, one_install.root / "fix"
    packages = [
        tool_display(install, "write"),
        toolbox(install, edits=tool("edit"), broken="const = ;", notes=tool("notes")),
        str(install.solpi),
    ]
    text = json.dumps({"apiKeys": {"groq": "hunter2"}, "packages": packages}, indent="\t")
    old = text.replace("{", "{ // hunter3", 1).replace("\n", "\r\n")
    dotfile = write(install.home / "dot files/settings.json", old)
    link = install.agent / "settings.json"
    link.unlink()
    link.symlink_to(dotfile)
    write(install.agent / "sol-pi.json", '{"version": 1, "actionFuson": true}')
    result = install.untouched("fix-plan", "--out", out)
    assert (result.status, result.report["proved"], result.report["remaining"]) == (0, True, [])
    assert set(losses(result)) - {""} == {
        "toolbox (extensions/broken.ts) no longer loads",
        "toolbox (extensions/edits.ts) no longer loads",
        "pi-tool-display no longer draws edit and write",
    }
    assert "hunter" not in result.stdout
    assert out.stat().st_mode & 0o777 == 0o600
    patch(out)
    assert link.is_symlink()
    assert dotfile.read_bytes().count(b"\n") == dotfile.read_bytes().count(b"\r\n")
    assert install.json("doctor", "--strict").status == 0
    patch(out, "-R")
    assert dotfile.read_bytes() == old.encode()
    assert not (install.agent / "extensions/pi-tool-display/config.json").exists()
    patch(out)
    assert {"notes", "tool-display"} <= commands_in_pi(install)


def test_keeping_a_package_costs_the_mechanism_and_keeping_both_is_a_choice(one_install):
    FAULTS["rival_as_an_earlier_package"].seed(one_install)
    assert losses(one_install.json("fix-plan")) == ["rival no longer provides edit"]
    assert losses(one_install.json("fix-plan", "--keep", "rival")) == ["actionFusion is off"]
    both = one_install.json("fix-plan", "--keep", "rival", "--keep", "actionFusion")
    assert (both.status, both.report["proved"], both.report["steps"]) == (1, False, [])
    (choice,) = both.report["choices"]
    assert "rival no longer provides edit" in choice
    assert "actionFusion is off" in choice


def test_a_remedy_that_fails_gives_way_to_the_next(one_install):
    """This pi-tool-display has no switch."""
    rival = one_install.package("pi-tool-display", tool("write"))
    one_install.settings(packages=[str(rival), str(one_install.solpi)])
    plan = one_install.json("fix-plan").report
    ((finding,),) = (step["clears"] for step in plan["steps"])
    tried = {remedy["cost"]: remedy["tried"] for remedy in finding["remedies"]}
    assert tried == {"own-switch": False, "filter-package": True, "mechanism-off": None}
    assert [edit["path"] for edit in plan["edits"]] == [str(one_install.agent / "settings.json")]


def test_a_login_file_is_mended_on_the_stage_and_is_in_no_patch(one_install):
    login = '{"openai": {"type": "api_key", "key": "hunter2"},}'
    auth, out = write(one_install.agent / "auth.json", login), one_install.root / "fix"
    one_install.config(actionFusion="true")
    result = one_install.json("fix-plan", "--out", out)
    assert (result.report["proved"], "hunter2" in result.stdout) == (True, False)
    assert [step["in_patch"] for step in result.report["steps"]] == [False, True]
    (places,) = (edit["places"] for edit in result.report["edits"] if edit["path"] == str(auth))
    assert places == [f"line 1, column {len(login) - 1}: delete `,`"]
    assert not {"hunter2", "auth.json"} & set(re.findall(r"[\w.]+", out.read_text()))
    patch(out)
    assert auth.read_text() == login


def test_a_jail_stays_and_fusion_goes_unless_that_is_kept(one_install):
    write(one_install.agent / "extensions/jail.ts", JAIL)
    plan = one_install.json("fix-plan").report
    assert ([step["loses"] for step in plan["steps"]], plan["proved"]) == (
        ["actionFusion is off"],
        True,
    )
    assert "--keep actionFusion" in plan["choices"][0]
    (loss,) = losses(one_install.json("fix-plan", "--keep", "actionFusion"))
    assert "jail.ts no longer loads" in loss
    assert "sandbox" in loss


def test_what_did_not_run_is_not_proved(one_install):
    one_install.loose("guard.ts", 'pi.on("tool_call", () => ({ block: true, reason: "No." }));')
    said = one_install.run("fix-plan").stdout
    assert "Nothing needs doing" not in said
    assert "did not all run" in " ".join(said.split())


def test_a_step_that_only_keeps_a_failed_trial_from_running_is_no_cure(one_install):
    lose = 'pi.on("tool_call", (event) => { delete event.input.then_run; });'
    one_install.loose("loser.ts", f"globalThis.isOpen = true; {lose}")
    one_install.loose("guard.ts", 'pi.on("tool_call", () => ({ block: !globalThis.isOpen }));')
    one_install.config(observationPack=False, onlineContextCompact=False)
    result = one_install.json("fix-plan", "--keep", "actionFusion")
    (step,) = result.report["steps"]
    assert (result.status, result.report["proved"], step["tried"]) == (1, False, None)
    assert result.report["not_tried"] == ["the trials of actionFusion"]


def test_a_pi_with_no_solpi(one_install):
    one_install.settings(packages=[])
    FAULTS["syntax_error"].seed(one_install)
    result = one_install.json("fix-plan", "--without-solpi")
    assert (result.status, len(result.report["steps"])) == (0, 1)


def test_an_ignored_error_is_left_alone(one_install):
    FAULTS["rival_as_a_loose_file"].seed(one_install)
    result = one_install.json("fix-plan", "--ignore", "FUSION_TOOL_SHADOWED")
    assert (result.status, result.report["steps"]) == (0, [])


def test_what_cannot_be_tried_is_listed_and_not_proved(one_install):
    FAULTS["node_20"].seed(one_install)
    result = one_install.json("fix-plan")
    (step,) = result.report["steps"]
    assert (result.status, result.report["proved"], step["tried"]) == (1, False, None)
    assert step["commands"]
    assert [finding["code"] for finding in result.report["remaining"]] == ["NODE_TOO_OLD"]
    assert "Not tried" in one_install.run("fix-plan").stdout


def test_a_mechanism_is_not_turned_off_in_place_of_an_update(tmp_path):
    result = Install(tmp_path, NEWEST_PI).json("fix-plan", "--strict")
    assert "THEN_RUN_FALSE_SUCCESS" in {finding["code"] for finding in result.report["remaining"]}
    assert (result.status, result.report["edits"]) == (1, [])


def test_no_plan_grants_trust(one_install):
    FAULTS["only_in_an_untrusted_project"].seed(one_install)
    result = one_install.json("fix-plan")
    assert (result.status, result.report["steps"], result.report["starts"]) == (1, [], 1)


def test_no_plan_turns_off_the_extension_that_withholds_trust(one_install):
    one_install.trust_project()
    write(one_install.project / ".pi/extensions/theirs.ts", extension(""))
    guard = 'pi.on("project_trust", () => ({ trusted: "no" }));'
    one_install.loose("guard.ts", guard + tool("edit"))
    plan = one_install.json("fix-plan").report
    assert (plan["steps"], plan["remaining"][0]["code"]) == ([], "FUSION_TOOL_SHADOWED")


def test_the_budget_ends_the_search_with_the_best_plan_so_far(one_install):
    FAULTS["syntax_error"].seed(one_install)
    FAULTS["rival_as_a_loose_file"].seed(one_install)
    result = one_install.json("fix-plan", "--budget", "2")
    plan = result.report
    assert (result.status, plan["proved"], plan["starts"], plan["budget_spent"]) == (
        1,
        False,
        2,
        True,
    )
    assert [step["clears"][0]["code"] for step in plan["steps"]] == ["EXTENSION_LOAD_FAILED"]
    assert [finding["code"] for finding in plan["remaining"]] == ["FUSION_TOOL_SHADOWED"]


@pytest.mark.full
def test_one_guilty_extension_among_thirty(one_install):
    for number in range(30):
        body = crash_if("true") if number == 19 else command(f"c{number}")
        one_install.loose(f"{number:02}.ts", body)
    out = one_install.root / "fix"
    result = one_install.json("fix-plan", "--out", out)
    (step,) = result.report["steps"]
    assert [culprit["name"] for culprit in step["clears"][0]["culprits"]] == ["19.ts"]
    assert result.report["proved"]
    assert 3 < result.report["starts"] <= 8
    patch(out)
    assert len({name for name in commands_in_pi(one_install) if name[1:].isdigit()}) == 29


def test_a_guilty_pair(one_install):
    bodies = [DOOM, "", crash_if("globalThis.doomed"), ""]
    for number, body in enumerate(bodies):
        one_install.loose(f"{number}.ts", body)
    result = one_install.json("fix-plan")
    (step,) = result.report["steps"]
    assert [culprit["name"] for culprit in step["clears"][0]["culprits"]] == ["0.ts", "2.ts"]
    assert (result.report["proved"], len(step["changes"])) == (True, 1)


@pytest.mark.full
def test_a_failed_trial_that_no_mark_explains(one_install):
    """The guilty extension puts a file where SoL-Pi's folder belongs, and alters no event."""
    path = "ctx.sessionManager.getSessionDir() + '/sol-pi'"
    one_install.loose("a.ts", command("a"))
    one_install.loose("b.ts", at_start(f"(await import('node:fs')).writeFileSync({path}, '');"))
    one_install.loose("c.ts", command("c"))
    result = one_install.json("fix-plan")
    (step,) = result.report["steps"]
    assert [culprit["name"] for culprit in step["clears"][0]["culprits"]] == ["b.ts"]
    assert result.report["proved"]


def test_with_no_extension_to_blame_it_is_a_setting(one_install):
    one_install.loose("innocent.ts", "")
    one_install.settings(quietStartup=True, fatal=True, theme="dark")
    reads_it = (
        "(await import('node:fs')).readFileSync(process.env.HOME + '/.pi/agent/settings.json')"
    )
    wrapper = f"const text = String({reads_it});" + crash_if("text.includes('fatal')")
    with_solpi_doing(one_install, wrapper)
    result = one_install.json("fix-plan")
    assert losses(result) == ['the setting "fatal" no longer applies']
    assert result.report["proved"]


def test_with_no_setting_to_blame_it_is_solpi(one_install):
    with_solpi_doing(one_install, crash_if("true"))
    result = one_install.json("fix-plan")
    (left,) = result.report["remaining"]
    assert "The cause is SoL-Pi on Pi 0.85.1" in left["message"]
    assert (result.status, result.report["edits"]) == (1, [])


def with_solpi_doing(install, code):
    entry = install.solpi / ENTRY
    write(entry, f"{entry.read_text()}\n{code}\n")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--out", "taken"], "exists"),
        (["--out", "link"], "exists"),
        (["--out", "-"], "standard output"),
        (["--out", "absent/fix"], "not a folder"),
        (["--keep", "actionFuson"], "Did you mean actionFusion?"),
        (["--budget", "0"], "above 0"),
        (["--project", "absent"], "not a folder"),
    ],
)
def test_bad_input(one_install, arguments, said):
    taken = write(one_install.project / "taken", "mine")
    (one_install.project / "link").symlink_to("nowhere")
    result = one_install.untouched("fix-plan", *arguments)
    assert (result.status, taken.read_text()) == (2, "mine")
    assert said in result.report["error"]["message"]


def test_ctrl_c_in_mid_search_leaves_nothing(one_install):
    """The second extension holds up only the starts that lack the first, which are the search's."""
    install, out = one_install, one_install.root / "fix"
    wait = "fs.writeFileSync('searching', ''); await new Promise(() => setInterval(() => {}, 99));"
    write(
        install.agent / "extensions/a.ts",
        "import fs from 'node:fs';" + extension(at_start(f"if (!globalThis.doomed) {{ {wait} }}")),
    )
    install.loose("b.ts", DOOM + crash_if("true"))
    options = {"cwd": install.project, "env": install.env, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "fix-plan", "--out", out], **options) as process:
        while not list(install.temp.glob("*/project/searching")):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert not (out.exists() or list(install.temp.iterdir()) or processes_under(install.temp))
