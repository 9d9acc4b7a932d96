import pytest
from pydantic import ValidationError

from solpi_doctor.checks.sessions.activity import finding_of
from solpi_doctor.report.outcomes import MEANINGS
from solpi_doctor.solpi.activity.outcome import OUTCOMES_OF
from solpi_doctor.solpi.activity.summary import Tally


@pytest.mark.parametrize("event_type", OUTCOMES_OF)
def test_every_outcome_has_its_words_whatever_detail_a_bundle_gives_it(event_type):
    assert set(MEANINGS[event_type]) == OUTCOMES_OF[event_type]
    for outcome, meaning in MEANINGS[event_type].items():
        tally = Tally(type=event_type, outcome=outcome, detail="novel", count=1, line=2)
        if meaning.reason:
            assert finding_of([tally], "log").code == meaning.reason.code


@pytest.mark.parametrize("outcome", ["lost", "novel"])
def test_a_tally_that_cannot_happen_is_refused(outcome):
    with pytest.raises(ValidationError):
        Tally(type="prompt", outcome=outcome, count=1, line=2)
