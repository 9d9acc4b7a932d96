"""Logs that are mailed, damaged or hostile, through every command and format that reads them."""

import codecs
import json
import re
import shutil
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solpi_doctor.commands.explain_status import explanation_of
from solpi_doctor.commands.search import search
from solpi_doctor.commands.sessions import sessions
from solpi_doctor.commands.trace import trace
from solpi_doctor.pi.target import Target
from solpi_doctor.render.formats import Format
from tests.support.drawing import render
from tests.support.session_logs import (
    RECORDED_LOGS,
    WROTE,
    Log,
    events_of,
    recorded_log,
    scenario_of,
    session_status,
)

HOSTILE = "\x1b]0;x\x07\x1b[2J\0\ud83d\u202e[/bold]<b>&]]>`|\n::error::x\r{0}%s"
FORMATS = [it for it in Format if it is not Format.MERMAID]


def metadata_documents(path):
    status, traced = session_status(path), trace(Target(), session=str(path))
    reports = (status, explanation_of(status), traced, sessions(Target(), session=str(path)))
    drawn = (Format.MERMAID, render(traced, Format.MERMAID))
    return [drawn, *((form, render(report, form)) for report in reports for form in FORMATS)]


def content_documents(path):
    reports = (
        trace(Target(), session=str(path), content=True),
        search(Target(), "x", session=str(path)),
    )
    return [(form, render(report, form)) for report in reports for form in FORMATS]


def assert_inert(path):
    for form, document in metadata_documents(path) + content_documents(path):
        assert not re.search("[\0-\x09\x0b-\x1f\u202e\ud800-\udfff]", document), form
        assert not re.search(r"(?m)^\s*::error::x", document), form
        if form is Format.JSON:
            json.loads(document, parse_constant=pytest.fail)
        elif form is Format.JUNIT:
            ElementTree.fromstring(document)


def test_no_content_appears_in_a_report(tmp_path):
    log, secret = Log(tmp_path), "PLANTED content"
    log.tools("write", secret)
    log.prompt(secret)
    log.reply(content=[{"type": "text", "text": secret}], stopReason="error", errorMessage=secret)
    for number, blocks in enumerate(
        [
            [secret],
            [WROTE, f"[then_run:succeeded]\n{secret}\n\nCommand exited with code 1"],
            [f"{WROTE}\n\n[then_run:failed]\n\n{secret}"],
            [f"[then_run:skipped] {secret}"],
            [f'Validation failed for tool "write": {secret}'],
        ]
    ):
        log.fused(f"c{number}", *blocks, command=f"make {secret}", path=secret, error=number > 1)
    log.bash("big", f"make {secret}", secret * 1000)
    log.journal("fallback", toolCallId="big", reason="model-response-error", errorMessage=secret)
    log.journal("fallback", toolCallId="odd", reason=secret, sourceSha256=secret)
    log.call("recall", "obs_recall", {"id": secret}, secret, error=True)
    plan = [{"id": secret, "goal": secret, "status": "completed"}]
    log.call(
        "plan", "update_plan", {"steps": plan}, secret, details={"boundary": True, "plan": plan}
    )
    log.custom("sol-pi-online-context-compact-skipped", reason=secret)
    log.entry("compaction", summary=secret)
    log.entry("session_info", name=secret)
    assert len(session_status(log.path).findings) >= 7
    assert not any("PLANTED" in document for _, document in metadata_documents(log.path))
    assert "PLANTED" in content_documents(log.path)[0][1]


def test_hostile_names_and_text_stay_text(tmp_path):
    log = Log(tmp_path / "a\x1b[1m\udcff{0}", id=HOSTILE, cwd=HOSTILE, parentSession=HOSTILE)
    log.reply(model=HOSTILE, errorMessage=HOSTILE, stopReason="error")
    log.fused(HOSTILE, HOSTILE, error=True)
    log.call(HOSTILE, f"edit{HOSTILE}", {"path": HOSTILE, HOSTILE: 1}, HOSTILE)
    log.boundary(HOSTILE)
    log.abort()
    log.entry(HOSTILE, id=HOSTILE, summary=HOSTILE)
    log.write(b'{"type":"custom","data":{"a":1e999,"deep":' + b"[" * 198 + b"]" * 198 + b"}}\n")
    assert_inert(log.path)


RESAVED = {
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CRLF twice": lambda data: data.replace(b"\n", b"\r\r\n"),
    "BOM": lambda data: codecs.BOM_UTF8 + data,
    "blank lines": lambda data: b"\n \n" + data.replace(b"\n", b"\n\n"),
    "no final LF": lambda data: data.rstrip(b"\n"),
    "indented": lambda data: b"  " + data.replace(b"\n", b" \n\t"),
    "escaped again": lambda data: b"".join(
        json.dumps(json.loads(line), sort_keys=True).encode() + b"\n"
        for line in data.split(b"\n")[:-1]
    ),
}


@pytest.mark.parametrize("log", RECORDED_LOGS, ids=scenario_of)
def test_a_mailed_log_gives_the_same_result(tmp_path, log):
    def result(path):
        report = session_status(path)
        found = [(it.code, it.severity, it.message, it.evidence) for it in report.findings]
        return report.session.model_dump(exclude={"path"}), report.mechanisms, found

    mailed = shutil.copytree(log.parent, tmp_path / log.parent.name) / "Anhang (1).txt"
    clean = result(log)
    for name, resave in RESAVED.items():
        mailed.write_bytes(resave(log.read_bytes()))
        assert result(mailed) == clean, name


SEEDS = [
    [json.loads(line) for line in recorded_log(f"1.10.0/{name}").read_bytes().split(b"\n")[:-1]]
    for name in ("action-fusion", "occ-not-compactable", "reducer-timeout", "recall-excluded")
]
ODD_VALUES = st.sampled_from(
    [None, True, -1, 0.5, 1e308, 10**400, "", HOSTILE, [], [[]], [None], {}, {"a": {}}, [{}]]
) | st.sampled_from(["0000-00-00T00:00:00Z", "toolResult", "assistant", "write", "compaction"])


@pytest.mark.faults
@given(st.sampled_from(SEEDS), st.randoms(use_true_random=False), st.data())
def test_no_field_of_any_type_in_any_order_is_a_crash(tmp_path, seed, random, data):
    entries = json.loads(json.dumps(seed))
    for _ in range(20):
        holder, key = entries, random.randrange(len(entries))
        while isinstance(child := holder[key], dict | list) and child and random.random() < 0.85:
            holder = child
            key = random.choice(list(child) if isinstance(child, dict) else range(len(child)))
        holder[key] = json.loads(json.dumps(data.draw(ODD_VALUES)))
    entries.insert(random.randrange(len(entries)), random.choice(entries))
    (tmp_path / "log").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    assert_inert(tmp_path / "log")


@pytest.mark.faults
def test_a_log_cut_anywhere_never_hides_the_cut_or_invents_an_error(tmp_path):
    data = recorded_log("0.85.1/fusion-wins").read_bytes()
    for length in range(data.index(b"\n") + 1, len(data)):
        (tmp_path / "log").write_bytes(data[:length])
        report = session_status(tmp_path / "log")
        is_between_lines = b"\n" in data[length - 1 : length + 1]
        warnings = [it.code for it in report.findings if it.severity != "info"]
        assert warnings == ([] if is_between_lines else ["SESSION_LOG_DAMAGED"])


@pytest.mark.faults
def test_damage_to_any_one_line_is_reported_and_invents_no_error(tmp_path):
    log = recorded_log("1.10.0/resume-fork")
    copy = shutil.copytree(log.parent, tmp_path / "copy") / log.name
    lines = log.read_bytes().split(b"\n")[:-1]
    for number in range(len(lines)):
        copy.write_bytes(b"\n".join([*lines[:number], b"\0", *lines[number + 1 :], b""]))
        report = session_status(copy)
        assert report.ok
        assert f"line {number + 1}:" in report.findings[0].message


@pytest.mark.faults
@pytest.mark.parametrize("scenario", ["action-fusion", "reducer"])
@pytest.mark.parametrize("in_its_place", [[], [b"\0"]], ids=["deleted", "damaged"])
def test_the_loss_of_any_one_line_makes_no_run_a_success(tmp_path, scenario, in_its_place):
    def successes(path):
        return {run.call.id for run in events_of(path, "then_run") if run.outcome == "succeeded"}

    log = recorded_log(f"1.10.0/{scenario}")
    # Without its archive, only the tool list tells that this Pi can lose a failure.
    copy = tmp_path / log.name
    shutil.copy(log, copy)
    lines, true_successes = log.read_bytes().split(b"\n"), successes(copy)
    for number in range(len(lines)):
        copy.write_bytes(b"\n".join([*lines[:number], *in_its_place, *lines[number + 1 :]]))
        assert successes(copy) <= true_successes, number + 1
