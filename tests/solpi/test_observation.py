import json

import pytest

from solpi_doctor.solpi.observation import observe
from tests.support.archive import VERSIONS, expected
from tests.support.paths import CAPTURES


@pytest.mark.parametrize("version", VERSIONS)
def test_exactly_the_eligible_results_get_their_recorded_ids(version):
    truth = expected("observation-pack", version)
    log = CAPTURES / version / "observation-pack" / truth["sessions"][0]["file"]
    messages = [json.loads(line).get("message", {}) for line in log.read_bytes().splitlines()]
    found = {each["toolCallId"]: observe(each).id for each in messages if observe(each)}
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
    assert bool(observe({"role": "toolResult", "content": blocks})) == is_eligible
