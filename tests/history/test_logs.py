"""What the history makes of small logs: each kind of failure, and what is over or ordinary."""

import json
import os
import time
from datetime import UTC, datetime, timedelta

import pytest

from solpi_doctor.commands.doctor import doctor as run_doctor
from solpi_doctor.commands.status import status
from solpi_doctor.history import reading
from solpi_doctor.pi.target import Target
from tests.support.install import write
from tests.support.session_logs import RECORDED_LOGS, Log

CODES = {
    *("PI_CRASHED_RECENTLY", "REQUESTS_FAILING", "TOOL_KEEPS_FAILING", "SESSION_LOOPS"),
    *("SESSION_NOT_RESUMABLE", "PROMPT_CACHE_BROKEN", "DOCTOR_CHECK_FAILED"),
}
EXIT_1 = "\n\nCommand exited with code 1"


def ago(**age):
    return datetime.now(UTC) - timedelta(**age)


def spelled(moment):
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def new_log(doctor, name="abcd1234", hours=2):
    return Log.of_project(doctor, name, start=ago(hours=hours))


def told(doctor, **options):
    target = Target(project=str(doctor.project), agent_dir=str(doctor.agent), static=True)
    report = status(target, **options) if options else run_doctor(target)
    return [found for found in report.findings if found.code in CODES]


def only(doctor, code, **options):
    (found,) = told(doctor, **options)
    assert found.code == code
    return found


def names(found):
    return [culprit.name for culprit in found.culprits]


def dated(path, **age):
    os.utime(path, (time.time(), ago(**age).timestamp()))
    return path


def loose(doctor, name, text="", days=30):
    return dated(write(doctor.agent / "extensions" / name, text), days=days)


def provider(doctor, **entry):
    entry = {"baseUrl": "http://localhost:8080/v1", "models": [{"id": "main"}]} | entry
    dated(write(doctor.agent / "models.json", {"providers": {"mock": entry}}), days=30)


def fail(log, text, prompts=1, attempts=1, **fields):
    for _ in range(prompts):
        log.prompt()
        for _ in range(attempts):
            log.reply(stopReason="error", errorMessage=text, **fields)


def crash(doctor, *frames, message="boom", hours=1, **fields):
    stack = "\n".join([f"Error: {message}", *(f"    at run ({frame}:7:1)" for frame in frames)])
    record = {"timestamp": spelled(ago(hours=hours)), "message": message, "stack": stack}
    record |= {"kind": "uncaught_exception", "cwd": str(doctor.project), "notified": True} | fields
    path = doctor.agent / "crashes.json"
    write(path, [*(json.loads(path.read_text()) if path.exists() else ()), record])


def test_the_recordings_show_no_failure(doctor):
    assert [found for log in RECORDED_LOGS for found in told(doctor, session=str(log))] == []


@pytest.mark.parametrize(
    ("text", "prompts", "attempts", "words"),
    [
        ("401 Incorrect API key provided", 1, 1, "HTTP 401, login refused"),
        ("OpenAI API error (403): Forbidden", 1, 1, "HTTP 403, login refused"),
        ('{"error":{"code":400,"message":"API key not valid."}}', 1, 1, "HTTP 400, login refused"),
        ("400 messages.401.content: Field required", 1, 1, "HTTP 400, request refused"),
        ("400 Your credit balance is too low", 1, 1, "no credit"),
        ("404 page not found", 1, 1, "model or address not found"),
        ("Cannot read properties of undefined (reading 'id')", 1, 1, "in Pi or an extension"),
        ("400 prompt is too long", 1, 2, "context full"),
        ("400 max_tokens is too large: 16384", 1, 1, "a longer reply than this model gives"),
        ("Connection error.", 1, 4, "no connection"),
        ("500 template error", 2, 1, "HTTP 500, server error"),
    ],
)
def test_requests_fail_until_one_is_answered(doctor, text, prompts, attempts, words):
    fail(new_log(doctor), text, prompts, attempts)
    assert words in only(doctor, "REQUESTS_FAILING").message
    new_log(doctor, "later", hours=1).reply()
    assert not told(doctor)


@pytest.mark.parametrize(
    ("text", "prompts", "attempts"),
    [
        ("429 Too Many Requests", 5, 4),
        ("You have hit your ChatGPT usage limit.", 5, 1),
        ("529 Overloaded", 3, 4),
        ("Request was aborted", 5, 1),
        ("Connection error.", 1, 2),
    ],
)
def test_ordinary_failures_raise_nothing(doctor, text, prompts, attempts):
    fail(new_log(doctor), text, prompts, attempts)
    assert not told(doctor)


def test_an_overflow_that_pi_compacted_raises_nothing(doctor):
    fail(log := new_log(doctor), "400 prompt is too long")
    log.entry("compaction")
    assert not told(doctor)


def test_only_status_reads_a_session_of_more_than_a_week_ago(doctor):
    fail(new_log(doctor, hours=200), "400 Bad Request")
    assert not told(doctor)
    only(doctor, "REQUESTS_FAILING", session=None)
    assert "REQUESTS_FAILING" in doctor.json("status", "--since", "30d").codes("warning")


def test_a_model_that_was_left_for_another_is_only_info(doctor):
    fail(log := new_log(doctor), "400 Bad Request", prompts=2)
    log.reply(model="other")
    assert only(doctor, "REQUESTS_FAILING").severity == "info"


def test_a_forks_copies_count_once(doctor):
    fail(log := new_log(doctor), "400 Bad Request", prompts=2)
    log.fork("fork")
    assert "The last 2 requests" in only(doctor, "REQUESTS_FAILING").message


def test_empty_replies_are_failures(doctor):
    log = new_log(doctor)
    for _ in range(2):
        log.prompt()
        log.reply(usage={"input": 0})
    assert "empty replies" in only(doctor, "REQUESTS_FAILING").message


@pytest.mark.parametrize(
    ("auth", "key", "words"),
    [
        ({"type": "oauth"}, None, "login that is stored at"),
        ({"type": "api_key", "key": "Zq81secret"}, "$MOCK_API_KEY", "wins over the key in models"),
        (None, "!pass show Zq81secret", "the output of the command at"),
        (None, "Bearer Zq81secret", "holds a space"),
        (None, "{env:MOCK_API_KEY}", "MOCK_API_KEY, without `$`"),
        (None, "${OTHER_API_KEY}", "that is not set here"),
        (None, None, "MOCK_API_KEY in the environment"),
    ],
)
def test_a_refused_key_has_its_source_and_is_never_shown(doctor, monkeypatch, auth, key, words):
    monkeypatch.setenv("MOCK_API_KEY", "Zq81secret")
    dated(write(doctor.agent / "auth.json", {"mock": auth} if auth else {}), days=30)
    provider(doctor, apiKey=key)
    fail(new_log(doctor), "401 Incorrect API key provided: Zq81secret")
    found = only(doctor, "REQUESTS_FAILING")
    assert words in found.message
    assert "Zq81" not in found.model_dump_json()


def test_a_server_with_a_smaller_context_than_pi_assumes(doctor):
    provider(doctor)
    fail(new_log(doctor), "400 request (9000 tokens) exceeds the available context size (8192)", 2)
    assert only(doctor, "REQUESTS_FAILING").remedies[0].snippet == ('"contextWindow": 8192',)


@pytest.mark.parametrize(
    "text", ["400 tools[1].name: too long", "400 Invalid schema for function 'lookup': no items"]
)
def test_the_tool_that_the_text_points_at(doctor, text):
    loose(doctor, "lookup.ts", 'pi.registerTool({ name: "lookup" })')
    log = new_log(doctor)
    log.tools("read", "lookup")
    fail(log, text)
    assert names(only(doctor, "REQUESTS_FAILING")) == ["lookup.ts"]
    loose(doctor, "lookup.ts", 'pi.registerTool({ name: "lookup" })', days=-1)
    assert not told(doctor)


def test_a_field_that_a_hook_adds(doctor):
    loose(doctor, "fast.ts", 'pi.on("before_provider_request", () => ({ service_tier: 1 }))')
    fail(new_log(doctor), "400 Unsupported parameter: service_tier")
    assert names(only(doctor, "REQUESTS_FAILING")) == ["fast.ts"]


def test_an_image_that_every_later_request_repeats(doctor):
    loose(doctor, "shot.ts", 'pi.registerTool({ name: "shot" })')
    log = new_log(doctor)
    log.prompt()
    log.bash("ls", "ls")
    log.reply(("c1", "shot", {}))
    log.message("toolResult", toolCallId="c1", toolName="shot", content=[{"type": "image"}])
    fail(log, "400 messages.4.content.0.image: image exceeds 5 MB maximum")
    found = only(doctor, "REQUESTS_FAILING")
    assert names(found) == ["shot.ts"]
    assert "choose the bash result of" in found.fix


def test_what_changed_between_the_last_good_request_and_the_first_bad_one(doctor):
    new_log(doctor, "good", hours=48).reply()
    loose(doctor, "old.ts")
    loose(doctor, "new.ts", days=1)
    fail(new_log(doctor), "400 Bad Request")
    found = only(doctor, "REQUESTS_FAILING")
    assert found.message.endswith("new.ts changed.")
    assert (found.culprits, found.remedies[-1].needs_consent) == ((), True)


def test_a_log_from_elsewhere_is_not_laid_to_this_install(doctor, tmp_path):
    loose(doctor, "lookup.ts", 'pi.registerTool({ name: "lookup" })')
    log = Log(tmp_path / "mail")
    log.tools("lookup")
    fail(log, "400 tools.0.name: too long")
    assert not only(doctor, "REQUESTS_FAILING", session=str(log.path)).culprits


def calls(log, tool, arguments, text):
    for number, argument in enumerate(arguments):
        log.call(f"c{number}", tool, {"it": argument}, text.format(argument), error=True)


@pytest.mark.parametrize(
    ("tool", "arguments", "text"),
    [
        ("search", ["cats", "cats"], "client.query is not a function"),
        ("search", ["cats", "dogs", "fish"], "The search key is not configured"),
        ("search", ["cats", "dogs"], "Search for {} failed: spawn rg ENOENT"),
        ("bash", ["ls", "cd a && pwd", "git log"], f"bwrap: Operation not permitted{EXIT_1}"),
        ("bash", ["ls", "pwd", "date"], "No bash shell found."),
        ("bash", ["echo 1", "echo 2", "echo 3"], f"/bin/bash: rtk: command not found{EXIT_1}"),
        ("bash", ["ls", "pwd", "id", "date", "df", "du"], "Blocked: there is no UI to ask"),
        ("fetch", ["http://a", "http://b", "http://c"], "Cannot get {}: no browser"),
    ],
)
def test_a_tool_keeps_failing_until_a_call_works(doctor, tool, arguments, text):
    calls(log := new_log(doctor), tool, arguments, text)
    assert only(doctor, "TOOL_KEEPS_FAILING").subject == tool
    log.call("good", tool, {}, "ok")
    assert not told(doctor)


@pytest.mark.parametrize(
    ("tool", "arguments", "text"),
    [
        ("bash", ["npm test", "npm test -- a", "cd a; npm t"], f"TypeError: 1 failed{EXIT_1}"),
        ("bash", ["grep a", "test -f b", "diff c d"], f"(no output){EXIT_1}"),
        ("bash", ["rm a", "sudo b", "dd c"], "Blocked by user"),
        ("bash", ["rm a", "sudo b", "dd c"], "Blocked: that is dangerous"),
        ("bash", ["gh a", "gh b", "gh c"], f"/bin/bash: gh: command not found{EXIT_1}"),
        ("read", ["one.py", "two.py", "three.py"], "ENOENT: no such file, access '{}'"),
        ("edit", ["one.py"] * 4, "Could not find the exact text."),
        ("fetch", ["http://a", "http://b", "http://c"], "404 for {}"),
        ("search", ["cats", "dogs", "fish"], "Operation aborted"),
        ("made_up", ["cats", "dogs", "fish"], "Tool made_up not found"),
    ],
)
def test_a_tools_ordinary_failures_raise_nothing(doctor, tool, arguments, text):
    calls(new_log(doctor), tool, arguments, text)
    assert not told(doctor)


def test_one_call_again_and_again(doctor):
    log = new_log(doctor)
    for number in range(15):
        log.bash(f"c{number}", "ls")
    assert only(doctor, "SESSION_LOOPS").subject == "call"
    log.reply()
    assert not told(doctor)


@pytest.mark.parametrize(("read", "count"), [(0, 1), (9000, 0)])
def test_cache_misses_need_a_provider_that_caches(doctor, read, count):
    log = new_log(doctor)
    other = new_log(doctor, "other")
    for number in range(6):
        other.reply((f"c{number}", "read", {}), model="uncached", usage={"input": 9900})
    for number in range(12):
        log.reply((f"f{number}", "read", {}), usage={"cacheRead": read, "cacheWrite": 9900 - read})
    assert [found.subject for found in told(doctor)] == ["mock/main"] * count


def test_parents_in_a_circle(doctor):
    log = new_log(doctor)
    log.prompt()
    log.reply()
    log.count = 0
    log.prompt()
    assert "run in a circle" in only(doctor, "SESSION_NOT_RESUMABLE").message


def test_a_gap_behind_what_a_compaction_keeps_loses_nothing(doctor):
    log = new_log(doctor)
    log.prompt()
    log.leaf = "missing"
    log.reply()
    log.entry("compaction", firstKeptEntryId=log.prompt())
    log.write(b'{"type": "mess')
    assert not told(doctor)


def test_a_result_of_a_reply_that_failed_has_no_call(doctor):
    log = new_log(doctor)
    log.prompt()
    log.reply(("c1", "read", {}), stopReason="aborted")
    log.result("c1", "read", "text")
    assert only(doctor, "SESSION_NOT_RESUMABLE").basis == "inferred"
    log.reply()
    assert not told(doctor)


def test_crashes_are_counted_by_culprit(doctor):
    meter = loose(doctor, "meter (old).ts")
    crash(doctor, meter, hours=400)
    crash(doctor, "/usr/lib/node_modules/@earendil-works/pi-tui/tui.js", meter, hours=3)
    crash(doctor, meter.as_uri(), cwd="/another/project")
    found = only(doctor, "PI_CRASHED_RECENTLY")
    assert (names(found), found.location.line) == (["meter (old).ts"], 7)
    assert "crashed 2 times" in found.message
    meter.unlink()
    assert not told(doctor)


@pytest.mark.parametrize(
    "record", [{"kind": "terminal_lost"}, {"message": "read EIO"}, {"cwd": "/another/project"}]
)
def test_records_that_are_no_crash_of_this_pi(doctor, record):
    crash(doctor, **record)
    assert not told(doctor)


def test_a_crash_with_no_message_is_told_by_its_class(doctor):
    crash(doctor, message="", stack="TypeError: \n    at run (node:internal/main:1:1)")
    assert " TypeError. " in only(doctor, "PI_CRASHED_RECENTLY").message


def test_a_crash_in_a_library_of_pis_blames_nobody(doctor, tmp_path):
    crash(doctor, write(tmp_path / "node_modules" / "undici" / "index.js", ""))
    assert only(doctor, "PI_CRASHED_RECENTLY").subject == "pi"


def test_a_crash_in_a_dependency_or_of_a_missing_program(doctor):
    modules = doctor.agent / "npm" / "node_modules"
    manifest = {"version": "1.0.0", "dependencies": {"driver": "1"}, "pi": {"extensions": ["a.js"]}}
    dated(write(modules / "pi-db" / "package.json", manifest), days=30)
    dated(write(modules / "pi-db" / "a.js", ""), days=30)
    write(doctor.agent / "settings.json", {"packages": ["npm:pi-db"]})
    loose(doctor, "bell.ts", 'spawn("afplay")')
    crash(doctor, write(modules / "driver" / "index.js", ""))
    crash(doctor, message="spawn afplay ENOENT")
    assert [names(found) for found in told(doctor)] == [["pi-db"], ["bell.ts"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("crashes.json", "[{"),
        ("crashes.json", '{"theirs": 1}'),
        ("crashes.json", '[1, {"timestamp": 5}]'),
        ("crashes.json", " " * (2 << 20)),
        ("pi-tui-crash.log", "\0\1"),
    ],
    ids=["damaged", "foreign", "mistyped", "huge", "screen"],
)
def test_a_bad_record_costs_only_itself(doctor, name, content):
    write(doctor.agent / name, content)
    fail(new_log(doctor), "400 Bad Request")
    result = doctor.json("status", "--static")
    (note,) = (found for found in result.report["findings"] if found["subject"] == "history")
    assert (note["severity"], note["location"]["path"]) == ("info", str(doctor.agent / name))
    assert "REQUESTS_FAILING" in result.codes("warning")


def test_fields_of_any_type_are_read(doctor):
    log = new_log(doctor)
    keys = ("content", "usage", "toolName", "errorMessage", "toolsAdded", "customType", "model")
    for odd in (None, 5, "\ud800\0", [None, 5, {"type": []}], {"a": []}):
        for role in ("user", "assistant", "toolResult", "custom", "system", odd):
            log.message(role, stopReason="error", isError=True, **dict.fromkeys(keys, odd))
        crash(doctor, stack=odd, sessionFile=odd, cwd=odd, version=odd)
    assert "DOCTOR_CHECK_FAILED" not in {found.code for found in told(doctor)}


def test_the_end_of_a_log_past_the_limit_is_still_read(doctor, monkeypatch):
    monkeypatch.setattr(reading, "LARGEST_JUDGED", 2000)
    monkeypatch.setattr(reading, "_ENOUGH_BYTES", 1000)
    fail(new_log(doctor, "older", hours=3), "401 No", model="other")
    log = new_log(doctor)
    log.reply(model="other")
    log.prompt("x" * 3000)
    fail(log, "400 Bad Request")
    found = only(doctor, "REQUESTS_FAILING")
    assert (found.subject, found.location.line) == ("mock/main", None)


def test_a_bundle_has_no_content_and_a_folder_groups_by_cause(doctor, tmp_path):
    log = new_log(doctor)
    log.prompt("the private plan")
    calls(log, "bash", ["ls", "pwd", "cat plan"], f"the private plan{EXIT_1}")
    fail(log, '400 {"message": "Field required, input: the private plan"}')
    (tmp_path / "all").mkdir()
    for name in ("a.json", "b.json"):
        doctor.run("bundle", "--static", "--out", tmp_path / "all" / name)
    assert "private" not in (tmp_path / "all" / "a.json").read_text()
    causes = doctor.json("doctor", "--from", tmp_path / "all").report["causes"]
    shared = {cause["code"] for cause in causes if len(cause["bundles"]) == 2}
    assert shared >= {"REQUESTS_FAILING", "TOOL_KEEPS_FAILING"}
