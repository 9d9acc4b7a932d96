"""What the stage replaces. In each test a real Pi shows whether the install is broken."""

import json
import re
import subprocess
import sys
import threading

import pytest

from solpi_doctor.pi.sessions.store import project_folder_name
from tests.support.archive import obey_file_modes
from tests.support.install import (
    ENTRY,
    LATER_STAND_IN,
    NEWEST_PI,
    SOLPI,
    SOUND_PI,
    Install,
    on_pis,
    release_of,
    write,
)
from tests.support.loopback_model import ask_pi, call, use_model
from tests.support.programs import eventually
from tests.support.selection import full

INVALID = "PI_SETTINGS_INVALID"
SESSIONS = "SESSION_DIR_UNUSABLE"
SHELL = "SHELL_UNAVAILABLE"
STRANDS = "OCC_SETTINGS_CONFLICT"
AS_USER = {"preexec_fn": obey_file_modes}


def runs_a_command(install, model, *flags):
    model.replies = [call("bash", command="echo > ran")]
    return ask_pi(install, *flags).answered and (install.project / "ran").exists()


def dangling_link(install):
    (install.agent / "sessions").symlink_to("unmounted")


def loop_of_links(install):
    (install.agent / "sessions").symlink_to("sessions")


def closed_folder(install):
    (install.agent / "sessions").mkdir(0o500)


def setting_that_names_a_file(install):
    install.settings(sessionDir=str(write(install.home / "log", "")))


def variable_that_leads_through_a_file(install):
    install.env["PI_CODING_AGENT_SESSION_DIR"] = str(write(install.home / "log", "") / "below")


def read_only_by_flag(install):
    (install.home / "kept").mkdir(0o500)
    return ["--session-dir", str(install.home / "kept")]


def closed_but_unused(install):
    closed_folder(install)
    return ["--no-session"]


def closed_but_replaced(install):
    closed_folder(install)
    install.settings(sessionDir="not/made/yet")


def link_to_another_disk(install):
    (install.home / "disk").mkdir()
    (install.agent / "sessions").symlink_to(install.home / "disk")


@pytest.mark.parametrize(
    ("seed", "cause"),
    [
        (dangling_link, "sessions is a link to nothing"),
        (loop_of_links, "cannot be reached"),
        (closed_folder, "sessions is a folder that you may not write to"),
        (setting_that_names_a_file, "log is a file"),
        (variable_that_leads_through_a_file, "log is a file"),
        (read_only_by_flag, "kept is a folder that you may not write to"),
        (closed_but_unused, None),
        (closed_but_replaced, None),
        (link_to_another_disk, None),
    ],
)
@pytest.mark.sampled(3)
def test_the_real_session_folder(sound, seed, cause, with_pi):
    flags = seed(sound) or []
    result = sound.json("doctor", "--static", "--", *flags, **AS_USER)
    assert result.codes("error") == ({SESSIONS} if cause else set())
    assert not cause or cause in result.finding(SESSIONS)["message"]
    assert not with_pi or ask_pi(sound, *flags, **AS_USER).answered == (cause is None)


@pytest.mark.parametrize(
    ("options", "filler", "cause"),
    [
        ("size=64k", "head -c 64k /dev/zero", "full disk"),
        ("nr_inodes=2", "true", "full disk"),
        ("ro", "true", "read-only file system"),
        ("size=4m", "true", None),
    ],
)
def test_the_disk_under_the_sessions(sound, options, filler, cause, with_pi):
    (sound.agent / "sessions").mkdir()
    script = f'mount -t tmpfs -o {options} disk "$0" || exit 99; {filler} > "$0/x"; exec "$@"'
    within = ["unshare", "-Urm", "bash", "-c", script, str(sound.agent / "sessions")]
    if subprocess.run([*within, "true"], capture_output=True).returncode:
        pytest.skip("this machine allows no mount in a user namespace")
    command = [*within, sys.executable, "-m", "solpi_doctor", "doctor", "--static", "--json"]
    ended = subprocess.run(command, capture_output=True, cwd=sound.project, env=sound.env)
    findings = json.loads(ended.stdout)["findings"]
    errors = [found for found in findings if found["severity"] == "error"]
    assert [found["code"] for found in errors] == ([SESSIONS] if cause else [])
    assert not cause or cause in errors[0]["message"]
    assert not with_pi or ask_pi(sound, within=within).answered == (cause is None)


@pytest.mark.parametrize("is_a_file", [True, full(False)])
def test_solpis_folder_among_the_sessions(sound, model, is_a_file):
    if is_a_file:
        write(sound.agent / "sessions" / project_folder_name(str(sound.project)) / "sol-pi", "")
    result = sound.untouched("doctor")
    assert result.codes("error", "warning") == ({SESSIONS} if is_a_file else set())
    mechanisms = result.report["mechanisms"]
    assert mechanisms["observationPack"]["works"] == (not is_a_file)
    assert mechanisms["actionFusion"]["works"]
    model.replies = [call("bash", command="seq 1000000 1001900")]
    model.replies += [call("bash", command="true") for _ in range(2)]
    assert ask_pi(sound).answered
    assert ("1000950" in json.dumps(model.requests[-1]["messages"])) == is_a_file


@pytest.mark.parametrize(
    ("values", "effect"),
    [
        ({"prompts": {"folder": "x"}}, "crashes"),
        ({"skills": {"customDirectories": [7]}}, "crashes"),
        ({"enabledModels": [7, "small", 8]}, "crashes"),
        ({"shellPath": ["/bin/sh"]}, "crashes"),
        ({"httpProxy": "127.0.0.1:9"}, "crashes"),
        ({"httpIdleTimeoutMs": "5s"}, "crashes"),
        ({"websocketConnectTimeoutMs": None}, "Every prompt fails"),
        ({"retry": {"provider": {"timeoutMs": 1.5}}}, "Every prompt fails"),
        ({"compaction": {"reserveTokens": "8000", "keepRecentTokens": -1}}, "Every prompt fails"),
        ({"compaction": {"modelOverrides": {"local/small": {"reserveTokens": "1"}}}}, "Every"),
        ({"defaultTools": "bash"}, "tools off"),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
@pytest.mark.sampled(2)
def test_a_setting_that_harms_pi_and_its_cure(newest, model, cure, values, effect, with_pi):
    newest.settings(**values)
    # The cure keeps the proxy, which does not exist.
    newest.env["NO_PROXY"] = "127.0.0.1"
    result = newest.json("doctor", "--static")
    assert result.codes("error") == {INVALID}
    assert effect in result.finding(INVALID)["message"]
    assert not (with_pi and runs_a_command(newest, model))
    (newest.project / "ran").unlink(missing_ok=True)
    for remedy in result.finding(INVALID)["remedies"]:
        cure({"remedies": [remedy]})
    assert newest.json("doctor", "--static").codes("error") == set()
    assert not with_pi or runs_a_command(newest, model)


@pytest.mark.parametrize("version", on_pis(NEWEST_PI))
def test_wrong_types_that_pi_shrugs_off_are_no_error(tmp_path, version, model):
    install = Install(tmp_path, version)
    use_model(install, model)
    shrugged = {"theme": 7, "retry": "yes", "compaction": {"enabled": "false"}, "prompts": "x"}
    install.settings(**shrugged, httpIdleTimeoutMs=" 500 ", shellPath=False, npmCommand="npm")
    assert runs_a_command(install, model)
    result = install.json("doctor", "--static")
    assert not result.codes("error")
    misfits = {found["subject"] for found in result.findings("PI_SETTING_MISFIT")}
    ships_schemas = release_of(version) >= (1, 10)
    assert ({"theme", "retry", "compaction.enabled"} <= misfits) == ships_schemas


@pytest.mark.parametrize("version", on_pis(SOUND_PI, NEWEST_PI))
def test_only_a_pi_that_checks_token_counts_fails_on_them(tmp_path, version, model):
    install = Install(tmp_path, version)
    use_model(install, model)
    install.settings(compaction={"reserveTokens": "8000"})
    is_sound = release_of(version) < (0, 86)
    assert ask_pi(install).answered == is_sound
    assert (install.json("doctor", "--static").status == 0) == is_sound


def test_an_untrusted_projects_session_dir_still_crashes_pi(sound):
    write(sound.project / ".pi/settings.json", {"sessionDir": 7})
    sound.trust_project(False)
    assert not ask_pi(sound).answered
    assert sound.json("doctor", "--static").codes("error") == {INVALID}


@pytest.mark.parametrize(
    ("shell", "state"),
    [
        ("~/gone", "does not exist"),
        ("bash", "does not exist"),
        ("/bin", "is not an executable file"),
        ("~/bin/bash", None),
    ],
)
def test_shell_path(sound, model, cure, shell, state, with_pi):
    (sound.home / "bin").mkdir()
    (sound.home / "bin/bash").symlink_to("/bin/bash")
    sound.config(actionFusion=False)
    sound.settings(shellPath=shell)
    result = sound.json("doctor", "--static")
    assert result.codes("error") == ({SHELL} if state else set())
    assert not with_pi or runs_a_command(sound, model) == (state is None)
    if state:
        assert state in result.finding(SHELL)["message"]
        cure(result.finding(SHELL))
        assert sound.json("doctor", "--static").codes("error") == set()
        assert not with_pi or runs_a_command(sound, model)


@pytest.mark.parametrize(
    ("program", "severity"),
    [
        ("#!/no/such/interpreter\n", "error"),
        full(None, "error"),
        ("#!/bin/sh\nexit 1\n", "warning"),
    ],
)
@pytest.mark.sampled(2)
def test_a_shell_that_is_there_and_cannot_run(sound, model, program, severity):
    shell = write(sound.home / "shell", program or "")
    shell.chmod(0o700)
    sound.config(actionFusion=False)
    sound.settings(shellPath=str(shell) if program else "/bin/false")
    result = sound.untouched("doctor")
    assert not runs_a_command(sound, model)
    assert result.codes("error", "warning") == result.codes(severity) == {SHELL}


def plan(status):
    later = [{"id": f"later{number}", "goal": "Later", "status": "pending"} for number in range(5)]
    return call("update_plan", steps=[{"id": "first", "goal": "First", "status": status}, *later])


@pytest.mark.parametrize(
    ("solpi", "kept"), [(SOLPI, 20_000), (SOLPI, 80_000), (LATER_STAND_IN, 80_000)]
)
def test_keeping_more_than_occ_assumes(tmp_path, model, solpi, kept):
    install = Install(tmp_path, SOUND_PI, solpi)
    use_model(install, model)
    install.config(cacheWriteReadRatio=1)
    install.settings(compaction={"keepRecentTokens": kept})
    work = [call("bash", "word " * 8000, command="true") for _ in range(4)]
    model.replies = [plan("in_progress"), *work, plan("completed"), call("bash", command="true")]
    with install.running_pi() as pi:
        pi.stdin.write(b'{"type": "prompt", "message": "Go."}\n')
        pi.stdin.flush()
        assert any(b'"compaction_end"' in line for line in pi.stdout)
        threading.Thread(target=pi.stdout.readlines, daemon=True).start()
        is_warned = STRANDS in install.json("doctor", "--static").codes("warning")
        resumes = eventually(lambda: not model.replies, seconds=1 if is_warned else 30)
    assert is_warned == (not resumes)
    assert resumes or kept > 20_000


@pytest.mark.parametrize("skips_scripts", [True, full(False)])
def test_the_reducer_under_codemode_only(newest, model, skips_scripts):
    if skips_scripts:
        # As 0.1.1 does it, for a SoL-Pi that does not.
        guard = "if (given.parentToolCallId !== undefined) return;"
        for path in (newest.solpi / ENTRY).parent.rglob("*.ts"):
            hook = re.compile(r'pi\.on\("tool_result", (?:async )?\(([^,{]+|\{.*\})(.*)=> \{')
            guarded = rf'pi.on("tool_result", async (given\2=> {{ {guard} const \1 = given;'
            write(path, hook.sub(guarded, path.read_text()))
    route = {
        "evidencePreservingReducerProvider": "local",
        "evidencePreservingReducerModel": "small",
    }
    newest.config(actionFusion=False, evidencePreservingReducer=True, **route)
    newest.settings(defaultTools=["+codemode"], codemode={"mode": "only"})
    model.replies = [call("codemode", code='return tools.bash({command: "seq 3000 # make"})')]
    assert ask_pi(newest).answered
    is_idle = all(request.get("tools") for request in model.requests)
    assert is_idle or not skips_scripts
    result = newest.json("doctor")
    assert ("REDUCER_SKIPS_CODEMODE" in result.codes("warning")) == is_idle
    assert result.report["mechanisms"]["evidencePreservingReducer"]["reachable"] == (not is_idle)


def tools_sent(model):
    return {tool["function"]["name"] for tool in model.requests[-1].get("tools", ())}


@pytest.mark.parametrize(
    ("version", "users", "projects", "flags"),
    [
        (NEWEST_PI, ["read", "edit", "write"], ["+grep"], []),
        (NEWEST_PI, ["-bash"], ["+bash", "-edit"], []),
        (SOUND_PI, ["read", "edit", "write"], ["+grep"], []),
        (SOUND_PI, ["read"], None, ["--tools", "*"]),
        (SOUND_PI, ["read"], None, ["--tools", "+edit,+write"]),
        (NEWEST_PI, ["read"], None, ["--tools", "+edit,+write"]),
        (NEWEST_PI, ["read"], None, ["--tools", "*it*,?ash"]),
    ],
)
@pytest.mark.sampled(3)
def test_the_tools_that_settings_and_flags_leave(tmp_path, model, version, users, projects, flags):
    install = Install(tmp_path, version)
    use_model(install, model)
    install.settings(defaultTools=users)
    write(install.project / ".pi/settings.json", {"defaultTools": projects} if projects else {})
    install.trust_project()
    ask_pi(install, *flags)
    findings = install.json("doctor", "--static", "--", *flags).report["findings"]
    explained = [found for found in findings if re.search("defaultTools|--tools", found["message"])]
    named = {name for found in explained for name in found["subject"].split(", ")}
    watched = {"edit", "write", "bash"}
    assert named & watched == watched - tools_sent(model)


@pytest.mark.parametrize("solpi", [SOLPI, LATER_STAND_IN])
def test_the_source_tells_the_false_success_whatever_other_is_error_it_has(tmp_path, model, solpi):
    install = Install(tmp_path, NEWEST_PI, solpi)
    use_model(install, model)
    (path,) = install.solpi.rglob("then-run.ts")
    write(path, path.read_text() + "\nexport const colour = (row) => (row.isError ? 1 : 2);\n")
    model.replies = [call("write", path="file", content="", then_run={"command": "exit 3"})]
    assert ask_pi(install).answered
    is_false = "[then_run:succeeded]" in json.dumps(model.requests[-1]["messages"])
    assert ("THEN_RUN_FALSE_SUCCESS" in install.json("doctor", "--static").codes()) == is_false


def test_a_pattern_on_a_pi_that_predates_them_is_blamed_on_the_flag(sound):
    found = sound.json("doctor", "--no-trials", "--", "--tools", "*").finding("RECALL_UNAVAILABLE")
    assert "patterns came in 1.0.4" in found["message"]
    assert "Update SoL-Pi" not in found["fix"]
