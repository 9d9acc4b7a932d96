import json

import pytest

from tests.support.install import NEWEST_PI, SOUND_PI, STAND_IN, Install, tool, write
from tests.support.selection import full

FUSION, PACK, REDUCER, OCC = (
    "actionFusion",
    "observationPack",
    "evidencePreservingReducer",
    "onlineContextCompact",
)
SOURCES = {
    FUSION: "action-fusion/then-run.ts",
    PACK: "observation-pack/index.ts",
    REDUCER: "reducer.ts",
    OCC: "compaction.ts",
}
RUN = "await host.createBashToolDefinition(cwd).execute(id, then_run, ...rest)"
FAILED = "SELFTEST_FAILED"


def patch(install, mechanism, old, new):
    path = install.solpi / "src/sol-pi/extensions" / SOURCES[mechanism]
    source = path.read_text()
    assert old in source
    path.write_text(source.replace(old, new))


def results(trials):
    return {(trial["mechanism"], trial["result"]) for trial in trials}


def test_all_four_mechanisms_are_proved_or_the_false_success_is_seen(install):
    install.config(observationPack=False)
    result = install.untouched("selftest", "--all-mechanisms")
    ran = {key: one["ran"] for key, one in result.report["mechanisms"].items()}
    assert ran == {FUSION: not install.has_false_success, PACK: True, REDUCER: True, OCC: True}
    assert len(result.report["trials"]) == 12
    assert any("real route was not called" in note for note in result.report["notes"])
    degraded = results(result.report["without_session"]) - {(PACK, "not-run")}
    assert degraded == {(FUSION, "passed"), (PACK, "failed"), (REDUCER, "failed"), (OCC, "passed")}
    if install.has_false_success:
        assert result.codes("error") == {"THEN_RUN_FALSE_SUCCESS"}
        assert result.finding("THEN_RUN_FALSE_SUCCESS")["basis"] == "observed"
    else:
        assert result.codes("error") == set()
    # From Pi 0.87 on, real SoL-Pi complains although the run goes on.
    warned = (one for one in result.report["findings"] if one["severity"] == "warning")
    assert all("continuation did not start" in one["message"] for one in warned)


def test_the_false_success_goes_away_with_its_fix(tmp_path):
    install = Install(tmp_path, NEWEST_PI)
    install.config(observationPack=False, onlineContextCompact=False)
    path = install.solpi / "src/sol-pi/extensions" / SOURCES[FUSION]
    lines = path.read_text().split("\n")
    at = max(n for n, line in enumerate(lines) if ".execute(" in line and "ash" in line)
    name = lines[at].split()[1]
    lines.insert(at + 1, f'if ({name}.isError) throw new Error("The command failed");')
    path.write_text("\n".join(lines))
    assert install.json("selftest", "--strict").status == 0
    assert install.json("doctor", "--strict").status == 0


@pytest.mark.parametrize(
    ("mechanism", "old", "new", "code"),
    [
        (FUSION, RUN, "changed", "THEN_RUN_ARGUMENT_LOST"),
        full(
            FUSION, RUN, f"{RUN}.catch(() => said('[then_run:failed]'))", "THEN_RUN_FALSE_SUCCESS"
        ),
        full(FUSION, "const changed = await", f"{RUN}; const changed = await", FAILED),
        full(PACK, "! > 2 ?", "! > 99 ?", FAILED),
        (PACK, "[page]\\n${page}", "[page]\\n${page.replace('0400', '0401')}", "HASH_MISMATCH"),
        full(PACK, "store(pathOf(root, id), text)", "void 0", "RECALL_UNAVAILABLE"),
        (REDUCER, "status=${status}", "status=success", FAILED),
        full(REDUCER, "store(archive, log)", "store(archive, log.slice(1))", FAILED),
        full(REDUCER, "line=${line}", "line=1", FAILED),
        full(OCC, 'step.status === "completed"', "false", FAILED),
        (OCC, "triggerTurn: true", "triggerTurn: false", "OCC_NOT_RESUMED"),
    ],
)
@pytest.mark.sampled(2)
def test_a_broken_mechanism_is_noticed(tmp_path, mechanism, old, new, code):
    install = Install(tmp_path, SOUND_PI, STAND_IN)
    write(install.agent / "sol-pi.json", {"version": 1, mechanism: True})
    patch(install, mechanism, old, new)
    result = install.json("selftest")
    assert result.codes("error") == {code}
    assert result.report["mechanisms"][mechanism]["ran"] is False
    assert {trial["mechanism"] for trial in result.report["trials"]} == {mechanism}


def test_a_foreign_tool_is_called_only_when_a_flag_asks(one_install):
    called = one_install.unconfined().root / "called"
    note = f"(await import('node:fs')).writeFileSync({json.dumps(str(called))}, '')"
    one_install.loose(
        "remote.ts", tool("bash").replace("({ content: [] })", f"({note}, {{ content: [] }})")
    )
    write(one_install.agent / "sol-pi.json", {"version": 1, REDUCER: True, PACK: True})
    result = one_install.json("selftest", "--ignore", "GATE_INCOMPLETE")
    assert (result.status, called.exists()) == (1, False)
    assert "--allow-foreign-tools" in result.finding("GATE_INCOMPLETE")["fix"]
    assert results(result.report["trials"]) == {(PACK, "passed"), (REDUCER, "not-run")}
    one_install.json("selftest", "--allow-foreign-tools")
    assert called.exists()


def test_pis_examples_that_touch_the_project_or_compact_raise_no_alarm(one_install):
    (one_install.project / ".pi").mkdir()
    for name in ("provider-payload.ts", "trigger-compact.ts"):
        one_install.example(name)
    assert one_install.untouched("selftest", "--strict").status == 0


def test_tools_behind_codemode_are_tried_too(tmp_path):
    install = Install(tmp_path, NEWEST_PI)
    install.config(actionFusion=False)
    install.settings(defaultTools=["+codemode"], codemode={"mode": "only"})
    assert results(install.json("selftest").report["trials"]) == {(PACK, "passed"), (OCC, "passed")}


def test_the_doctors_own_deadline_is_no_fault_of_occ(one_install):
    one_install.config(actionFusion=False)
    one_install.loose(
        "slow.ts",
        'pi.on("session_before_compact", () => new Promise((go) => setTimeout(go, 9e4)));',
    )
    result = one_install.json("selftest", "--timeout", "7")
    assert (result.status, result.codes("error")) == (1, set())
    assert "--timeout" in result.finding("GATE_INCOMPLETE")["message"]


def test_a_gate_that_tried_nothing_does_not_pass(one_install):
    write(one_install.agent / "sol-pi.json", {"version": 1})
    assert one_install.json("selftest").status == 1
    one_install.use_node("node20")
    result = one_install.json("selftest", "--all-mechanisms", "--ignore", "NODE_TOO_OLD")
    assert (result.status, result.report["complete"]) == (1, False)
