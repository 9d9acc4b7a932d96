import io
import json
import subprocess
from pathlib import Path

import pytest

from solpi_doctor.catalogue.codes import CATALOGUE
from solpi_doctor.catalogue.error_texts import ERROR_TEXTS
from solpi_doctor.catalogue.symptoms import CHINESE_TITLES, SYMPTOMS
from solpi_doctor.commands.explain import explain, explain_stream, explain_text
from solpi_doctor.render.formats import Format
from solpi_doctor.report.explain import ExplainReport
from tests.support.drawing import render
from tests.support.install import NEWEST_PI, SOUND_PI, on_pis
from tests.support.paths import CACHE

BUNDLE = Path(__file__).parents[1] / "fixtures" / "bundle-v1.json"
ERRORS = {
    "NODE_TOO_OLD": [
        "npm warn EBADENGINE required: { node: '>=22.19.0' }, current: { node: 'v20.19.0' }",
        'npm error notsup Unsupported engine: wanted: {"node":">=22.19.0"}',
    ],
    "CONFIG_INVALID_JSON": [
        "Unable to read SoL-Pi config /a/sol-pi.json: Unexpected end of JSON input",
        "SoL-Pi configuration preflight failed: invalid JSON in config /a: Unexpected token",
    ],
    "CONFIG_UNREADABLE": [
        "Unable to read SoL-Pi config /a/sol-pi.json: EISDIR: illegal operation on a directory",
        "SoL-Pi configuration preflight failed: unable to read config /a: ENOENT: no such file",
    ],
    "CONFIG_UNKNOWN_KEY": [
        "Unknown SoL-Pi config key: liveCompact",
        "SoL-Pi configuration preflight failed: unknown key: action_fusion",
    ],
    "CONFIG_VERSION_UNSUPPORTED": [
        "SoL-Pi config version must be 1: /a",
        "SoL-Pi configuration preflight failed: version must be 1",
    ],
    "CONFIG_INVALID_VALUE": [
        "SoL-Pi config must be a JSON object: /a",
        "SoL-Pi config actionFusion must be boolean: /a",
        "SoL-Pi config cacheWriteReadRatio must be a finite non-negative number: /a",
        "SoL-Pi config evidencePreservingReducerModel must be a non-empty string: /a",
        "SoL-Pi configuration preflight failed: config must be a JSON object",
    ],
    "MECHANISM_DISABLED": ["SoL-Pi configuration preflight failed: actionFusion must be true"],
    "EXTENSION_RUNTIME_ERROR": [
        "Extension error (/a/index.ts): boom",
        'Extension "/a/index.ts" error: boom',
        "Online context compact continuation did not start",
    ],
    "EXTENSION_LOAD_FAILED": [
        'Error: Failed to load extension "/a.ts": Failed to load extension: ParseError: Unexpected'
    ],
    "PI_SETTINGS_INVALID": [
        "EACCES: permission denied, mkdir '/a/.pi/agent/auth.json.lock'",
        "Action Fusion could not load Pi shell settings: Unexpected token",
        "Warning: (runtime creation, global settings) Expected property name or '}' in JSON",
        "Warning: Invalid settings file /a/settings.json: Expected property name",
        "Error: Failed to read trust store /a/trust.json: Expected property name",
    ],
    "TOOL_CONFLICT": ['Error: Failed to load extension "/b.ts": Tool "edit" conflicts with /a.ts'],
    "RESOURCE_NOT_LOADED": ["[Prompt conflicts]", 'Failed to load theme "dusk": no such theme'],
    "MCP_SERVER_FAILED": ['MCP server "db" failed to connect: spawn db ENOENT'],
    "PI_CRASHED_RECENTLY": ["Error: Rendered line 12 exceeds terminal width (91 > 80)."],
    "REQUESTS_FAILING": ["Error: 403 status code (no body)", 'Authentication failed for "zai".'],
    "SESSION_NOT_RESUMABLE": ["400 No tool call found for function call output with call_id c1"],
    "REQUEST_INVALID": [
        "400 Invalid schema for function 'ask': array schema missing items",
        "400 tools.7.custom.input_schema: JSON schema is invalid",
    ],
    "PI_API_MISSING": ["TypeError: (0 , _piCodingAgent.gone) is not a function"],
    "MODEL_UNAVAILABLE": ["No API key found for openai.", 'Error: Model "x/y" not found.'],
    "SESSION_DIR_UNUSABLE": ["EACCES: permission denied, mkdir '/a/.pi/agent/sessions/--a--'"],
    "SHELL_UNAVAILABLE": ["Custom shell path not found: /a/zsh"],
    "SOLPI_NOT_INSTALLED": ["No packages installed."],
    "NO_SESSION": ["SoL-Pi requires a persistent Pi session directory"],
    "RECALL_UNAVAILABLE": [
        "Tool obs_recall not found",
        "Unknown observation id: obs_0",
        "Offset 90 exceeds observation size 12",
        "Stored observation is not a regular file",
        "Recall output exceeded its hard limit",
        "[observationpack] fail-open for tool result: EACCES",
    ],
    "SYMLINK_NOT_ALLOWED": ["ELOOP: too many symbolic links encountered, open '/a/obs_0.txt'"],
    "HASH_MISMATCH": [
        "[observationpack] fail-open for tool result: Content-addressed observation hash mismatch",
        "Content-addressed observation size mismatch for obs_0",
        "Reducer archive integrity failure: /a",
    ],
    "THEN_RUN_FALSE_SUCCESS": ["[then_run:succeeded]\n1 failed\n\nCommand exited with code 1"],
    "VALIDATION_FAILED": [
        "Successfully wrote to a\n\n[then_run:failed]\n\nx\n\nCommand exited with code 2",
        "[then_run:succeeded]\nok\n[then_run:failed]\n\nx\n\nCommand exited with code 2",
        "[then_run:failed]\n\nCommand aborted",
    ],
    "VALIDATION_TIMEOUT": ["[then_run:failed]\n\nx\n\nCommand timed out after 5 seconds"],
    "MUTATION_FAILED": [
        "[then_run:skipped] The file mutation did not complete successfully; "
        "the command was not run."
    ],
    "WORKSPACE_CHANGED_DURING_VALIDATION": [
        "[then_run:skipped] target content changed after the fused mutation; "
        "the command was not run."
    ],
    "THEN_RUN_SKIPPED": ["[then_run:skipped] ENOENT: no such file; the command was not run."],
    "THEN_RUN_INVALID_ARGUMENTS": ['Validation failed for tool "write": then_run must be object'],
    "FUSION_TOOL_SHADOWED": ["then_run-not-on-active-tools"],
    "EXECUTION_BACKEND_UNSUPPORTED": ["bash-tool-absent"],
    "REDUCER_ROUTE_UNAVAILABLE": [
        "reducer-model-unavailable",
        "model-response-error Provider is not configured: openai-codex",
    ],
    "REDUCER_CALL_FAILED": [
        "model-call-timeout",
        "model-call-exception",
        "model-response-error",
    ],
    "REDUCER_RECEIPT_REJECTED": [
        "unverifiable-quote",
        "missing-failure-evidence",
    ],
    "REDUCER_NO_SAVING": ["receipt-not-smaller"],
    "REDUCER_BUDGET_EXHAUSTED": ["source-over-max-chars"],
    "REDUCER_FALLBACK_OTHER": ["exit-state-mismatch"],
    "REMOTE_REDUCTION_NOT_ALLOWED": ["likely-secret"],
    "SOURCE_UNDER_MIN_BYTES": ["source-under-min-bytes"],
    "OCC_SKIPPED": ["native_not_compactable", "deferred_economic", "non_positive_saving"],
}
# Pi alone, or any program, says these too.
ERRORS_WITH_SOLPI = {
    "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'x'": "DEPENDENCY_MISSING",
    "Request aborted": "REDUCER_CALL_FAILED",
    "invalid-json": "REDUCER_RECEIPT_REJECTED",
    "schema-mismatch": "REDUCER_RECEIPT_REJECTED",
    "This operation was aborted": "OCC_NOT_RESUMED",
    "Nothing to compact (session too small)": "OCC_NOT_RESUMED",
    "Command exited with code 2": "VALIDATION_FAILED",
    "Command timed out after 5 seconds": "VALIDATION_TIMEOUT",
    'Validation failed for tool "edit": path is required': "THEN_RUN_INVALID_ARGUMENTS",
    "Tool bash not found": "EXECUTION_BACKEND_UNSUPPORTED",
}
NOISE = "2026-01-01T00:00:00Z npm test did not find GITHUB_TOKEN, skipping config\n" * 50


def codes(report):
    return [match.code for match in report.matches]


@pytest.mark.parametrize("code", ERRORS)
def test_an_error_text_leads_to_its_code_first(code):
    for error in ERRORS[code]:
        pasted = (
            error.encode(),
            f"{NOISE}\x1b[31m{error}\x1b[0m\r\n{NOISE}".encode("utf-16"),
            json.dumps({"type": "extension_error", "error": error}).encode(),
            f"Extension error (/a/index.ts): {error}".replace(" ", "\n> ").encode(),
        )
        for data in pasted:
            assert codes(explain_stream(io.BytesIO(data)))[:1] == [code], data[-200:]


@pytest.mark.parametrize(("error", "code"), ERRORS_WITH_SOLPI.items())
def test_a_common_error_counts_only_beside_a_sign_of_solpi(error, code):
    assert codes(explain_text(error)) == []
    assert codes(explain_text(f"With SoL-Pi on: {error}"))[0] == code


@pytest.mark.live
@pytest.mark.parametrize("version", on_pis(SOUND_PI, NEWEST_PI))
def test_what_pi_really_prints_on_node_20(doctor, version):
    pi = CACHE / f"pi-{version}" / "node_modules" / ".bin" / "pi"
    command = [CACHE / "node20" / "bin" / "node", pi, "--offline", "--version"]
    with open(doctor.root / "log", "w+b") as log:
        subprocess.run(command, stderr=log, env=doctor.env, cwd=doctor.project)
        log.seek(0)
        assert codes(explain_stream(log))[0] == "NODE_TOO_OLD"


def test_the_tables_name_only_real_codes():
    assert {code for error in ERROR_TEXTS for code in error.codes.split()} <= {*CATALOGUE}
    assert {code for symptom in SYMPTOMS for code in symptom.codes} <= {*CATALOGUE}
    assert {*CHINESE_TITLES} <= {*CATALOGUE}


@pytest.mark.parametrize(
    "text",
    [
        "the printer is on fire",
        "",
        "my car is old and it does not start",
        NOISE,
        "fatal: unable to access 'origin': The requested URL returned error: 403 (Forbidden)",
        "Error: 429 too many requests",
    ],
)
def test_no_guess_without_a_match(text):
    report = explain(text)
    assert (report.matches, report.advice) == ((), ())


@pytest.mark.live
@pytest.mark.parametrize(
    ("name", "words", "code"),
    [
        ("models.json", "--list-models", "PI_SETTINGS_INVALID"),
        ("sessions", "-p hi", "SESSION_DIR_UNUSABLE"),
        ("unused", "-p hi --model openai/gpt-4o", "MODEL_UNAVAILABLE"),
    ],
)
def test_what_pi_really_prints_with_a_broken_file_or_no_login(tmp_path, name, words, code):
    (tmp_path / ".pi" / "agent").mkdir(parents=True)
    (tmp_path / ".pi" / "agent" / name).write_text("{broken")
    pi = CACHE / "pi-0.85.1" / "node_modules" / ".bin" / "pi"
    command = [CACHE / "node22" / "bin" / "node", pi, "--offline", *words.split()]
    run = subprocess.run(
        command, input=b"", capture_output=True, env={"HOME": str(tmp_path)}, cwd=tmp_path
    )
    assert codes(explain_stream(io.BytesIO(run.stderr + run.stdout)))[0] == code


@pytest.mark.parametrize("frame", ["file:///a/cli.js:9\n{}\n", "{}\n     ^\n"])
def test_the_source_line_of_a_crash_is_not_an_error(frame):
    source = 'throw new Error("Invalid settings file");log("No API key found")'
    crash = frame.format(source) + "\nTypeError: webidl.util.markAsUncloneable is not a function"
    assert codes(explain(crash)) == ["NODE_TOO_OLD"]


def test_every_code_is_reached_by_its_title_in_each_language():
    titles = [(code, reason.title) for code, reason in CATALOGUE.items()]
    titles += CHINESE_TITLES.items()
    for code, title in titles:
        assert code in [page.code for page in explain(title).pages], title


def test_at_most_three_codes():
    assert codes(explain(" ".join(CATALOGUE))) == list(CATALOGUE)[:3]


def test_a_code_in_any_spelling(doctor):
    assert [page["code"] for page in doctor.json("explain", "`no-session`").report["pages"]] == [
        "NO_SESSION"
    ]


def test_an_unknown_code_is_wrong_usage_and_names_the_nearest(doctor):
    result = doctor.run("explain", "hash_mismtach")
    assert result.status == 2
    assert "HASH_MISMATCH" in result.stderr


def test_the_list_has_every_code(doctor):
    assert {*CATALOGUE} <= {*doctor.run("explain", "--list").stdout.split()}


def test_a_pasted_log_is_not_echoed(doctor):
    result = doctor.run("explain", "-", stdin="Unknown SoL-Pi config key: hunter2")
    assert "1. CONFIG_UNKNOWN_KEY" in result.stdout
    assert "solpi-doctor check-config" in result.stdout
    assert "hunter2" not in result.stdout


def test_a_log_past_the_limit_is_refused(doctor):
    assert doctor.json("explain", "-", stdin=b"x" * (17 << 20)).codes() == {"INPUT_TOO_LARGE"}


@pytest.mark.parametrize(
    "echo",
    [
        "+ solpi-doctor --ignore PI_TOO_OLD",
        "Run solpi-doctor --ignore=no_session,pi_too_old --strict",
        "solpi-doctor --ignore \\\n  'PI_TOO_OLD'",
        "with:\n  ignore: PI_TOO_OLD",
        "\x1b[2merror PI_TOO_OLD\x1b[0m  (ignored) Pi is old.",
    ],
)
@pytest.mark.parametrize("error", ["error HASH_MISMATCH  obs_1", ERRORS["HASH_MISMATCH"][1]])
def test_an_ignored_code_ranks_below_the_real_error(echo, error):
    found = codes(explain(f"{echo}\n{error}"))
    assert (found[0], found[-1]) == ("HASH_MISMATCH", "PI_TOO_OLD")


@pytest.mark.parametrize("output", ["text", "json", "markdown", "github", "junit"])
def test_each_format_marks_an_ignored_code_legibly(output):
    findings = [CATALOGUE[code].finding("it", "Bad.") for code in ("PI_TOO_OLD", "HASH_MISMATCH")]
    report = ExplainReport(findings=findings).judged(ignore=["PI_TOO_OLD"])
    found = explain(render(report, Format(output)))
    assert codes(found) == ["HASH_MISMATCH", "PI_TOO_OLD"]
    assert ["ignored" in match.because for match in found.matches] == [False, True]


def test_a_code_that_fails_another_step_keeps_its_rank():
    log = "--ignore PI_TOO_OLD\nerror PI_TOO_OLD  pi\nerror HASH_MISMATCH  obs_1"
    assert codes(explain(log))[0] == "PI_TOO_OLD"


@pytest.mark.parametrize("path", ["/no/such/ci.log", "config-missing.log", "my run.out"])
def test_a_path_is_sent_to_standard_input(doctor, path):
    (doctor.project / "my run.out").touch()
    result = doctor.run("explain", path)
    assert result.status == 2
    assert "explain - < " in result.stderr


def test_empty_input_is_named(doctor):
    result = doctor.run("explain", "-", stdin="\n")
    assert result.status == 2
    assert "was empty" in result.stderr


def test_a_question_puts_a_bundles_matching_findings_first(doctor):
    def asked(*words):
        report = doctor.json("explain", *words, "--from", BUNDLE).report
        return report, [page["code"] for page in report["pages"]]

    whole, unresolved = asked()
    assert len(unresolved) > 1
    for question, first in (
        ("tests did not run", "FUSION_TOOL_SHADOWED"),
        (unresolved[-1], unresolved[-1]),
    ):
        report, pages = asked(question)
        assert (pages[0], report["findings"]) == (first, whole["findings"])
        assert {*pages} >= {*unresolved}
    report, pages = asked("the printer is on fire")
    assert (pages, report["advice"][0]["steps"]) == (unresolved, ["No finding here matches it."])
