import json
from hashlib import sha256

import pytest

from solpi_doctor.pi.sessions.entries import LogEntries
from solpi_doctor.solpi.observation import observe
from tests.support.archive import VERSIONS, expected
from tests.support.paths import CAPTURES


@pytest.mark.parametrize("version", VERSIONS)
def test_exactly_the_eligible_results_get_their_recorded_ids(version):
    truth = expected("observation-pack", version)
    log = CAPTURES / version / "observation-pack" / truth["sessions"][0]["file"]
    messages = [entry.message for _, entry in LogEntries(str(log)) if entry.message]
    found = {each.call_id: observe(each).id for each in messages if observe(each)}
    assert found.pop("call_never_sent")
    assert found == {each["toolCallId"]: each["id"] for each in truth["observations"]}


@pytest.mark.parametrize(
    ("blocks", "is_eligible"),
    [
        ([{"type": "text", "text": "😀" * 2560}], False),
        ([{"type": "text", "text": "😀" * 2560}, {"type": "text", "text": ""}], True),
        ([{"type": "text", "text": "x" * 20000}, {"type": "image"}], False),
        ([{"type": "text", "text": "x" * 20000 + "sol_pi_evidence_receipt_v1"}], True),
        ([{"type": "text", "text": 5}, None], False),
        ("x" * 20000, False),
    ],
)
def test_the_edges_of_eligibility(blocks, is_eligible):
    assert bool(observe(a_result(content=blocks))) == is_eligible


def test_an_id_is_made_from_the_whole_of_a_long_call_id():
    call_id, text = "call_1__thought__" + "A" * 3000, "x" * 20000
    result = a_result(toolName="bash", toolCallId=call_id, content=[{"type": "text", "text": text}])
    named = f"bash\0{call_id}\0{sha256(text.encode()).hexdigest()}"
    assert observe(result).id == "obs_" + sha256(named.encode()).hexdigest()[:24]


def a_result(**fields):
    return LogEntries.parse(
        json.dumps({"message": {"role": "toolResult", **fields}}).encode()
    ).message
