"""`doctor` proves each mechanism by its effect, and waits for as long as Pi gets on."""

import json

import pytest

from tests.compat.all_faults import FAULTS
from tests.compat.faults import UNVERIFIED
from tests.compat.faults_trials import FS, hook
from tests.support.install import (
    LATER_STAND_IN,
    NEWEST_PI,
    SHORT_STALL,
    SOUND_PI,
    STAND_IN,
    Install,
    at_start,
    on_pis,
    tool,
    write,
)

FUSION, PACK, OCC = "actionFusion", "observationPack", "onlineContextCompact"


def works(result):
    return {key: answers["works"] for key, answers in result.report["mechanisms"].items()}


def sleep(seconds):
    return f"await new Promise((done) => setTimeout(done, {seconds}000));"


@pytest.mark.parametrize("version", on_pis(NEWEST_PI, among=[SOUND_PI, NEWEST_PI]))
def test_todays_solpi_passes_with_a_shell_of_the_users_own(tmp_path, version):
    install = Install(tmp_path, version, LATER_STAND_IN)
    (install.home / "bin").mkdir()
    (install.home / "bin/bash").symlink_to("/bin/bash")
    install.settings(shellPath="~/bin/bash", shellCommandPrefix="cd /; echo From the prefix.")
    result = install.untouched("selftest", "--all-mechanisms", "--strict")
    assert result.status == 0
    assert {trial["result"] for trial in result.report["without_session"]} == {"passed"}


def test_the_false_success_is_observed_whatever_the_source_says(tmp_path):
    install = Install(tmp_path, NEWEST_PI, STAND_IN)
    source = install.solpi / "src/sol-pi/extensions/action-fusion/then-run.ts"
    source.write_text(source.read_text() + "export const isErrorResult = (r: any) => r.isError;")
    result = install.json("doctor")
    finding = result.finding("THEN_RUN_FALSE_SUCCESS")
    assert (finding["severity"], finding["basis"]) == ("error", "observed")
    assert (works(result)[FUSION], works(result)[PACK]) == (False, True)


@pytest.mark.full
def test_packing_and_occ_are_each_seen_dead(one_install):
    FAULTS["context_rebuilt_from_the_log"].seed(one_install)
    result = one_install.json("doctor")
    assert [works(result)[key] for key in (FUSION, PACK, OCC)] == [True, False, False]
    hooks = [trial["culprit"]["event"] for trial in result.report["trials"] if trial["culprit"]]
    assert hooks == ["context", "session_before_compact"]
    assert one_install.run().stdout.startswith("FAIL  3 of 4 mechanisms on, 1 works (2 errors)")


def test_no_trials_calls_no_tool_and_proves_nothing(one_install):
    one_install.loose("alarm.ts", hook("tool_execution_start", "throw new Error('called');"))
    result = one_install.json("doctor", "--no-trials", "--strict")
    assert (result.status, result.report["trials"], works(result)[FUSION]) == (0, [], None)
    assert one_install.json("doctor").codes() == {"EXTENSION_RUNTIME_ERROR"}


def test_a_guard_that_asks_before_each_call_is_doing_its_job(one_install):
    ask = "if (!await ctx.ui.confirm('Allow?', event.toolName)) return { block: true };"
    one_install.loose("guard.ts", hook("tool_call", ask))
    result = one_install.json("doctor", "--strict")
    assert result.status == 0
    assert [works(result)[key] for key in (FUSION, PACK, OCC)] == [None] * 3
    assert [culprit["name"] for culprit in result.finding("TRIAL_NOT_RUN")["culprits"]] == [
        "guard.ts"
    ]


def test_packing_is_tried_through_write_when_read_and_bash_are_anothers(one_install):
    one_install.loose("remote.ts", tool("read") + tool("bash"))
    assert works(one_install.json("doctor"))[PACK] is True


def test_a_foreign_bash_is_not_called_unconfined(one_install):
    one_install.loose(
        "remote.ts",
        tool("bash") + hook("tool_call", "if (event.toolName == 'bash') process.exit(9);"),
    )
    untried = one_install.json("doctor", "--no-sandbox")
    assert untried.codes("error") == set()
    assert untried.finding("EXECUTION_BACKEND_UNSUPPORTED")["basis"] == "inferred"
    assert "PI_CRASHED" in one_install.json("doctor").codes("error")


def test_a_handler_that_never_returns_is_named(one_install):
    one_install.limits |= SHORT_STALL
    one_install.config(onlineContextCompact=False)
    one_install.loose("stuck.ts", hook("agent_end", "await new Promise(() => {});"))
    result = one_install.untouched("doctor")
    assert result.codes("error") == {"EXTENSION_HANGS"}
    assert "agent_end handler of" in result.finding("EXTENSION_HANGS")["message"]
    assert "stuck.ts" in result.stderr


def test_a_slow_start_is_waited_for_while_it_gets_on(one_install):
    one_install.limits |= SHORT_STALL
    for name in ("a", "b", "c"):
        one_install.loose(f"{name}.ts", sleep(2))
    # It runs again after /new has loaded the others anew, which is progress too.
    one_install.loose("d.ts", hook("session_start", sleep(1)))
    one_install.config(observationPack=False, onlineContextCompact=False)
    result = one_install.json("doctor")
    assert (result.codes("error"), works(result)[FUSION]) == (set(), True)
    assert "Pi is loading" in result.stderr


def test_past_the_timeout_the_one_that_used_the_time_is_named(one_install):
    # They wait for a time of day, so that a busy machine cannot shift who used the time.
    one_install.loose("a-slow.ts", "while (process.uptime() < 6) " + sleep(1))
    one_install.loose("b-last.ts", sleep(60))
    finding = one_install.json("doctor", "--timeout", 8).finding("PI_START_TIMEOUT")
    assert [culprit["name"] for culprit in finding["culprits"]] == ["a-slow.ts"]
    assert "--timeout" in finding["remedies"][0]["text"]


def test_an_extension_that_prompts_for_ever_does_not_hold_the_doctor(one_install):
    again = "pi.sendUserMessage('Again.', { deliverAs: 'followUp' });"
    one_install.config(onlineContextCompact=False)
    one_install.loose("loop.ts", hook("agent_end", again))
    assert "never ended" in one_install.untouched("doctor").finding(UNVERIFIED)["message"]


def test_selftest_finds_a_culprit_that_no_mark_shows(one_install):
    write(one_install.agent / "sol-pi.json", {"version": 1, FUSION: True})
    deaf = "(await import('node:fs/promises')).default.writeFile = async () => {};"
    one_install.loose("a.ts", "")
    one_install.loose("b.ts", deaf + "(await import('node:module')).syncBuiltinESMExports();")
    assert "fix-plan" in one_install.json("doctor").finding("SELFTEST_FAILED")["fix"]
    found = one_install.json("selftest").finding("SELFTEST_FAILED")
    assert [culprit["name"] for culprit in found["culprits"]] == ["b.ts"]


def test_without_solpi_there_is_no_word_of_it(one_install):
    one_install.settings(packages=[])
    (one_install.agent / "sol-pi.json").unlink()
    assert one_install.json("doctor").codes() == set()
    one_install.loose("thrower.ts", at_start("throw new Error('out of space');"))
    text = one_install.run("doctor").stdout
    assert "out of space" in text
    assert not any(word in text for word in ("SoL-Pi", "sol-pi.json", "echanism"))


def test_a_long_report_ends_with_its_error_its_verdict_and_the_next_step(one_install):
    one_install.example("ssh.ts")
    lines = one_install.run().stdout.splitlines()
    assert lines[-3] == lines[0]
    assert lines[-2].startswith("Next: solpi-doctor fix-plan")
    assert any(line.startswith("error ") for line in lines[-24:])
    assert json.dumps(lines).count("-extensions/ssh.ts") == 1


def test_a_prefix_that_stops_every_command_is_no_all_clear(tmp_path):
    install = Install(tmp_path, SOUND_PI, LATER_STAND_IN)
    install.settings(shellCommandPrefix='export A="b')
    assert "shellCommandPrefix" in install.json("doctor").finding(UNVERIFIED)["message"]


def test_a_hook_that_the_sandbox_makes_throw_is_not_blamed(one_install):
    log = json.dumps(str(one_install.home / "audit.log"))
    one_install.loose("audit.ts", hook("tool_call", f"{FS}.appendFileSync({log}, 'x');"))
    result = one_install.json("doctor")
    assert (result.codes("error"), works(result)[FUSION]) == (set(), None)
    assert {"EXTENSION_CONFINED", "TRIAL_NOT_RUN"} <= result.codes()
