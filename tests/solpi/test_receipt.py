import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solpi_doctor.pi.sessions.entries import LogEntries
from solpi_doctor.solpi.receipt import find_receipt, receipt_of
from tests.support.archive import VERSIONS, Recording, expected
from tests.support.paths import CAPTURES


@pytest.mark.parametrize("version", VERSIONS)
def test_every_recorded_receipt_is_found(version):
    truth = expected("reducer", version)
    log = CAPTURES / version / "reducer" / truth["sessions"][0]["file"]
    messages = [entry.message for _, entry in LogEntries(str(log)) if entry.message]
    receipts = {each.call_id: receipt_of(each) for each in messages if receipt_of(each)}
    assert {
        call: (receipt.source_sha256, receipt.source_bytes, receipt.source_lines)
        for call, receipt in receipts.items()
    } == {
        each["toolCallId"]: tuple(each["source"][k] for k in ("sha256", "bytes", "reducerLines"))
        for each in truth["reducer"]
        if each["outcome"] == "applied"
    }
    assert receipts["call_applied_failure"].quotes[0].text.endswith('"三" != 4 😀')
    assert receipts["call_applied_no_evidence"].quotes == ()


def test_text_before_or_after_a_receipt_is_no_part_of_it():
    receipt = "sol_pi_evidence_receipt_v1\nstatus=failure\nreadback=x\n- note\nsource_bytes=1"
    assert find_receipt(f"see {receipt}") is None
    found = find_receipt(f"Wrote it\n\n[then_run:failed]\n\n{receipt}")
    assert (found.status, found.unreadable_quotes, found.source_bytes) == ("failure", 0, None)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    recording = Recording(tmp_path_factory.mktemp("receipt"), "resume-fork")
    lines = recording.log.read_bytes().splitlines()
    recording.header = lines[0].decode()
    recording.entry = next(line for line in lines if b"verified_evidence" in line)
    return recording


@pytest.mark.faults
@given(
    start=st.integers(0, 1035),
    length=st.integers(0, 20),
    insert=st.text(st.sampled_from([*'\n\r="\\u-09 /\0٣', "\ud800"]), max_size=6),
)
def test_an_edited_receipt_verifies_only_while_its_quotes_are_true(
    recording, start, length, insert
):
    entry = json.loads(recording.entry)
    (block,) = entry["message"]["content"]
    block["text"] = block["text"][:start] + insert + block["text"][start + length :]
    recording.log.write_text(f"{recording.header}\n{json.dumps(entry)}\n")
    report = recording.verify("e1d6")
    receipt = find_receipt(block["text"])
    lines = recording.file("e1d6").read_text("utf-8").split("\n")
    assert report.ok == (report.objects[0].integrity == "verified")
    if report.ok and receipt:
        assert all(quote.text in lines[quote.line - 1] for quote in receipt.quotes)
        assert (receipt.source_bytes, receipt.unreadable_quotes) in ((4354, 0), (None, 0))
