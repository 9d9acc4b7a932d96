"""Which findings of a running session are worth an interruption."""

from solpi_doctor.checks.sessions.activity import by_topic, finding_of
from solpi_doctor.report.outcomes import severity_of
from solpi_doctor.solpi.activity.outcome import Outcome
from solpi_doctor.solpi.activity.summary import SessionActivity

# A command that failed is no news: the model was told, and the user can see it.
_NEWSWORTHY = (
    Outcome.LOST,
    Outcome.FALSE_SUCCESS,
    Outcome.UNCONFIRMED,
    Outcome.UNAVAILABLE,
    Outcome.NOT_RESUMED,
)


def news_in(activity: SessionActivity, history_lines: int) -> list[str]:
    """The ids of those findings that have an event after the first `history_lines` of the log."""
    recent = [
        tally
        for tally in activity.tallies
        if tally.line > history_lines
        and tally.outcome in _NEWSWORTHY
        and severity_of(tally) != "info"
    ]
    return [finding_of(tallies, activity.session.path).id for tallies in by_topic(recent)]
