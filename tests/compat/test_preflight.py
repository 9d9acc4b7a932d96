import json

import pytest

from tests.support.install import at_start, extension, snapshot, tool, write
from tests.support.selection import full

INCOMPLETE = "GATE_INCOMPLETE"
SLOW_START = 'pi.on("before_agent_start", () => new Promise((done) => setTimeout(done, 50)));'


def contests(result, kind):
    return [contest["tool"] for contest in result.report["candidate"][kind]]


def test_solpi_is_judged_with_all_four_mechanisms_before_it_is_installed(install):
    install.settings(packages=[])
    (install.agent / "sol-pi.json").unlink()
    result = install.untouched("preflight", install.solpi)
    assert result.status == install.has_false_success
    expected = {"THEN_RUN_FALSE_SUCCESS"} if install.has_false_success else set()
    assert result.codes("error", "warning") == expected
    assert all(one["enabled"] for one in result.report["mechanisms"].values())
    assert contests(result, "would_take") == ["edit", "write"]


def test_the_scope_decides_who_wins(bare):
    bare.settings(packages=[str(bare.package("rival", tool("edit")))])
    as_user = bare.json("preflight", bare.solpi)
    assert as_user.codes("error") == {"FUSION_TOOL_SHADOWED"}
    assert contests(as_user, "would_lose") == ["edit"]
    untrusted = bare.untouched("preflight", bare.solpi, "--scope", "project")
    assert untrusted.status == 1
    assert "--approve" in untrusted.finding(INCOMPLETE)["fix"]
    in_project = bare.untouched("preflight", bare.solpi, "--scope", "project", "--", "--approve")
    assert in_project.status == 0
    assert in_project.codes("warning") == {"TOOL_TAKEN_BY_SOLPI"}


def test_the_config_that_is_named_is_validated_and_used(bare):
    bare.loose("rival.ts", tool("edit"))
    config = write(bare.root / "planned.json", {"version": 1, "observationPack": True})
    result = bare.json("preflight", bare.solpi, "--config", config, "--selftest")
    assert result.status == 0
    assert [trial["result"] for trial in result.report["trials"]] == ["passed"] * 3
    write(config, {"version": 1, "observationpack": True})
    assert bare.json("preflight", bare.solpi, "--config", config).codes("error") == {
        "CONFIG_UNKNOWN_KEY"
    }


def test_an_upgrade_is_tried_in_place_of_the_installed_copy(one_install):
    newer = one_install.copy_solpi("newer")
    beside = one_install.json("preflight", newer)
    assert "SOLPI_DUPLICATE_INSTALL" in beside.codes("warning")
    assert "edit" in contests(beside, "would_lose")
    assert beside.status == 1
    instead = one_install.json("preflight", newer, "--replace", "--strict")
    assert instead.status == 0
    assert [path.split("/")[-4] for path in instead.report["load_order"]] == ["newer"]


def test_any_extension_is_told_what_it_would_lose_and_take(bare):
    bare.loose("early.ts", tool("lint"))
    bare.settings(packages=[str(bare.package("late", tool("format")))])
    candidate = bare.package("candidate", at_start(tool("lint") + tool("format")))
    result = bare.json("preflight", candidate, "--scope", "project", "--", "--approve")
    assert result.codes("error", "warning") == {"CANDIDATE_LOSES_TOOL", "CANDIDATE_TAKES_TOOL"}
    assert (contests(result, "would_lose"), contests(result, "would_take")) == (
        ["lint"],
        ["format"],
    )


def test_a_candidate_answers_for_its_harm_to_solpi_and_for_no_other(one_install):
    one_install.settings(shellPath="/bin/sh")
    result = one_install.json("preflight", one_install.package("sandbox", tool("bash")))
    assert result.codes("error", "warning") == {"EXECUTION_BACKEND_UNSUPPORTED"}


@pytest.mark.parametrize("when", [full('pi.on("resources_discover", hide);'), "LATER"])
def test_a_candidate_that_hides_solpis_tools_does_not_pass(one_install, when):
    later = 'pi.on("input", () => { setTimeout(hide); });' + SLOW_START
    body = 'const hide = () => { pi.setActiveTools(["read", "bash"]); };'
    candidate = one_install.package("hider", body + when.replace("LATER", later))
    assert "FUSION_TOOL_INACTIVE" in one_install.json("preflight", candidate).codes("error")


def test_with_no_checkout_the_host_is_judged(bare):
    assert bare.untouched("preflight", "--strict").status == 0
    bare.loose("remote.ts", tool("edit") + tool("bash"))
    assert bare.json("preflight").codes("error") == {
        "FUSION_TOOL_SHADOWED",
        "EXECUTION_BACKEND_UNSUPPORTED",
    }


def test_a_candidate_that_hangs_is_named_and_ended(bare):
    candidate = bare.package("spinner", "setInterval(() => {}, 99); await new Promise(() => {});")
    result = bare.untouched("preflight", candidate, "--timeout", "5")
    (culprit,) = result.finding("PI_START_TIMEOUT")["culprits"]
    assert culprit["path"].endswith("spinner/main.ts")
    assert result.report["complete"] is False


@pytest.mark.parametrize(
    ("files", "code", "status"),
    [
        ({"index.ts": extension("")}, "MANIFEST_MISSING", 0),
        full({"README.md": ""}, "ENTRY_POINT_MISSING", 1),
        full({"package.json": "{,}", "index.ts": extension("")}, "MANIFEST_INVALID", 1),
        ({"index.ts": extension("const = ;")}, "SOURCE_SYNTAX_ERROR", 1),
        full(
            {"index.ts": 'import "./b.ts";' + extension(""), "b.ts": 'import "./index.ts";'},
            "IMPORT_CYCLE",
            0,
        ),
    ],
)
def test_a_bad_checkout_gets_a_code_and_stays_unchanged(bare, files, code, status):
    checkout = bare.root / "checkout"
    for name, text in files.items():
        write(checkout / name, text)
    before = snapshot(checkout)
    result = bare.untouched("preflight", checkout)
    assert code in result.codes()
    assert result.status == status
    assert snapshot(checkout) == before


def test_a_selftest_of_a_checkout_with_a_broken_manifest_gives_the_finding(bare):
    write(bare.solpi / "package.json", "{,}")
    result = bare.json("preflight", bare.solpi, "--selftest")
    assert (result.status, result.report["complete"]) == (1, False)
    assert "MANIFEST_INVALID" in result.codes("error")


def test_static_runs_none_of_the_candidate(bare):
    ran = bare.root / "ran"
    body = f"(await import('node:fs')).writeFileSync({json.dumps(str(ran))}, '');"
    result = bare.json("preflight", bare.package("eager", body), "--static")
    assert (result.status, ran.exists()) == (0, False)
    assert "runs the candidate's code" in " ".join(bare.run("preflight", "--help").stdout.split())


def test_without_pi_the_gate_fails_whatever_is_ignored(doctor):
    write(doctor.project / "index.ts", extension(""))
    ignored = "PI_NOT_FOUND,NODE_NOT_FOUND,GATE_INCOMPLETE"
    assert doctor.json("preflight", ".", "--ignore", ignored).status == 1


def test_a_perfect_extension_passes_a_strict_static_gate(bare):
    result = bare.json("preflight", bare.package("perfect", ""), "--static", "--strict")
    assert result.status == 0
    assert "only files were checked" in result.finding("TOOL_SURFACE_UNVERIFIED")["message"]


def test_a_candidate_that_throws_as_the_session_starts_does_not_pass(bare):
    bare.loose("bystander.ts", at_start("throw new Error('not the candidate');"))
    candidate = bare.package("thrower", at_start("throw new Error('out of space');"))
    findings = bare.json("preflight", candidate).findings("EXTENSION_RUNTIME_ERROR")
    assert [(found["severity"], "out of space" in found["message"]) for found in findings] == [
        ("error", True),
        ("warning", False),
    ]


def test_a_candidate_that_breaks_a_trial_does_not_pass(one_install):
    drop = 'pi.on("tool_call", (event) => { delete event.input.then_run; });'
    result = one_install.json("preflight", one_install.package("dropper", drop))
    assert result.codes("error") == {"THEN_RUN_ARGUMENT_LOST"}
