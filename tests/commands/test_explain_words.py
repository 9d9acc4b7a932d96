"""`explain` on a complaint or a stack: right, or silent."""

import json

import pytest

from solpi_doctor.catalogue.symptoms import SYMPTOMS
from solpi_doctor.commands.explain import explain
from tests.support.paths import REPOSITORY

TUNING = json.loads((REPOSITORY / "tests/fixtures/complaints/tuning.json").read_bytes())
SURE = {
    "THEN_RUN_ARGUMENT_LOST": "My tests didn\u2019t run; the edit worked but no tests were run",
    "THEN_RUN_FALSE_SUCCESS": "tests failed but it said succeeded; "
    "the build is broken but it shows green",
    "REDUCER_ROUTE_UNAVAILABLE": "the reducer never does anything; logs are not being shortened; "
    "test output is never summarized",
    "HASH_MISMATCH": "it says hash_mismatch, what now?",
    "FUSION_TOOL_SHADOWED": "I got FUSION_TOOL_SHADOWD yesterday",
    "PI_START_TIMEOUT": "Pi freezes on startup; pi启动就卡住了",
    "EXTENSION_SLOW": "pi takes forever to start; 装了插件以后启动特别慢",
    "GATE_INCOMPLETE": "selftest says incomplete; the self test did not run",
    "SELFTEST_FAILED": "the selftest failed; selftest does not pass",
    "REDUCER_CALL_FAILED": "the reducer times out",
    "EXTENSION_LOAD_FAILED": "the extension failed to load",
    "PI_NOT_FOUND": "my shell can't find pi",
    "OCC_NO_BOUNDARY": "OCC never compacts",
    "OCC_NOT_RESUMED": "pi stopped after compacting",
    "RECALL_UNAVAILABLE": "the model cannot recall old output",
    "REDUCER_SENDS_LOGS": "where are my logs going",
    "REQUESTS_FAILING": "every request fails since yesterday; 所有请求都返回 401",
    "TOOL_KEEPS_FAILING": "the search tool always fails; 这个工具每次都报错",
    "SESSION_LOOPS": "pi compacts after every turn; 它在反复压缩",
    "RESOURCE_NOT_LOADED": "my skills are not loaded; 技能没有加载",
}
VAGUE = {
    "SOLPI_DUPLICATE_INSTALL": "the hook ran twice",
    "OCC_NOT_RESUMED": "the agent stops in the middle of a task",
    "CONFIG_MISPLACED": "my config is ignored; I changed sol-pi.json and nothing happened",
    "NODE_TOO_OLD": "pi won't start; pi no longer starts",
    "EXTENSION_HANGS": "pi hangs; pi is not responding; sol-pi makes pi hang",
    "CONFIG_NOT_FOUND": "sol-pi doesnt work; nothing happens after install; "
    "installed sol-pi but see no difference; token usage did not go down; costs are still high",
    "PI_API_MISSING": "everything broke after I upgraded pi",
}


def each(table):
    return [(code, text) for code, said in table.items() for text in said.split("; ")]


def codes(report):
    return [match.code for match in report.matches]


@pytest.mark.parametrize(("code", "complaint"), each(SURE))
def test_a_telling_complaint_leads_to_its_code(code, complaint):
    assert codes(explain(complaint))[:1] == [code]


@pytest.mark.parametrize(("code", "complaint"), each(VAGUE))
def test_a_vague_complaint_names_no_code_but_still_narrows_a_bundle(code, complaint):
    assert codes(explain(complaint)) == []
    assert code in codes(explain(complaint, most=None))


@pytest.mark.parametrize("symptom", SYMPTOMS, ids=lambda symptom: symptom.title)
def test_each_symptom_is_found_by_its_own_title(symptom):
    for title in (symptom.title, symptom.chinese):
        report = explain(title)
        assert {*codes(explain(title, most=None))} >= {*symptom.codes}
        assert [advice.steps for advice in report.advice] == [*filter(None, [symptom.advice])]
        if not symptom.is_vague:
            assert codes(report)[:1] == list(symptom.codes[:1])


@pytest.mark.parametrize("told", TUNING, ids=lambda told: told["report"])
def test_a_public_report_gets_a_right_code_or_none(told):
    report = explain(told["text"])
    assert {*codes(report)[:1]} <= {*told["codes"]}
    assert report.matches or not told["codes"] or told.get("may_be_silent")
    assert next(iter(report.packages), None) == told.get("package")


@pytest.mark.parametrize(
    ("path", "package"),
    [
        ("/u/.pi/agent/npm/node_modules/@me/todo/node_modules/yaml/index.js", "@me/todo"),
        ("file:///u/.pi/agent/git/github.com/me/todo/src/index.ts", "me/todo"),
        ("/u/.pi/agent/extensions/todo.ts", "todo.ts"),
        (r"C:\Users\A B\.pi\agent\npm\node_modules\todo\index.ts", "todo"),
        ("/usr/lib/node_modules/.pnpm/pi-todo@1.0.0/node_modules/pi-todo/a.mjs", "pi-todo"),
    ],
)
def test_a_stack_names_its_package_and_not_pi(path, package):
    stack = (
        "Error: boom\n"
        "    at run (/lib/node_modules/@earendil-works/pi-coding-agent/dist/main.js:1:2)\n"
        f"    at Timeout._onTimeout ({path}:7:3)\n"
        "    at listOnTimeout (node:internal/timers:605:17)"
    )
    for pasted in (stack, json.dumps({"stack": stack})):
        assert explain(pasted).packages == (package,)


def test_another_programs_stack_names_nothing():
    report = explain("TypeError: x\n    at f (/app/node_modules/express/lib/router.js:1:2)")
    assert (report.matches, report.packages) == ((), ())


def test_with_no_sure_match_the_user_gets_the_package_and_is_sent_to_doctor(doctor):
    stack = "TypeError: hunter2\n    at f (/u/.pi/agent/npm/node_modules/pi-todo/index.ts:1:2)"
    result = doctor.run("explain", "-", stdin=stack)
    assert result.status == 0
    assert result.stdout.startswith("No sure match.")
    assert "pi-todo" in result.stdout
    assert "solpi-doctor doctor" in result.stdout
    assert "hunter2" not in result.stdout
