"""Following a completed plan step to what OCC made of it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from solpi_doctor.pi.sessions.entries import LoggedMessage
from solpi_doctor.pi.sessions.request_errors import is_abort
from solpi_doctor.solpi.activity.event import Event, Position
from solpi_doctor.solpi.activity.outcome import Outcome

STATE_TYPE = "sol-pi-online-context-state-v1"
REMINDER_TYPE = "sol-pi-online-context-compact"
REFUSAL_TYPE = "sol-pi-online-context-compact-skipped"

# OCC keeps 20,000 tokens and reckons 1,000 for the summary.
_KEPT_TOKENS = 21_000
_FASTER_THAN_A_PERSON = timedelta(seconds=1)


@dataclass(slots=True)
class Boundary:
    """Open from the result of `update_plan` until the model next replies. Keeps `event` current."""

    event: Event
    context_tokens: int
    compaction: Event | None = None
    request_at: Position | None = None
    is_stopped: bool = False
    is_refused: bool = False
    is_reminded: bool = False
    is_open: bool = True

    def see_reply(self, reply: LoggedMessage, at: Position) -> bool:
        """Whether this reply is the abort with which OCC makes way for a compaction."""
        if not self.is_open:
            return False
        is_first = not (self.is_stopped or self.is_reminded)
        if is_first and is_abort(reply) and not reply.content and self._is_immediate(at):
            self.is_stopped = True
            # Since 0.85, Pi's automatic compaction is logged before the abort.
            missing = "no_reminder" if self.compaction else "no_compaction"
            self._conclude(Outcome.NOT_RESUMED, missing)
            return True
        self._go_on()
        return False

    def see_state(self, at: Position) -> None:
        """OCC saves its state before each request, so after the reminder this is the restart."""
        if self.is_open and self.is_reminded:
            self._go_on()
        self.request_at = at

    def see_compaction(self, compaction: Event) -> None:
        if self.is_open:
            self.compaction = compaction
            if self.is_stopped:
                self._conclude(Outcome.NOT_RESUMED, "no_reminder")

    def see_refusal(self, reason: str) -> None:
        """SoL-Pi also logs a summary that was cut off as a refusal."""
        self.is_refused = not reason.startswith("Summarization failed")

    def see_reminder(self) -> None:
        if self.is_open:
            self.is_reminded = True
            self._conclude(Outcome.NOT_RESUMED, "no_request")
            if self.compaction:
                self.compaction.outcome = Outcome.BY_OCC

    def see_prompt(self) -> None:
        if self.is_open and self.is_stopped and not self.is_reminded:
            self.event.is_resolved, self.is_open = True, False
        elif self.is_open:
            self._go_on()

    def _go_on(self) -> None:
        self.is_open = False
        if self.is_reminded and self.compaction:
            self._conclude(Outcome.COMPACTED, "")
        elif self.is_reminded and not self.is_refused:
            self._conclude(Outcome.COMPACTION_FAILED, "")
        elif self.is_stopped or self.is_reminded:
            self._conclude(Outcome.SKIPPED, "pi_compacted" if self.compaction else "pi_refused")
        else:
            is_small = 0 < self.context_tokens <= _KEPT_TOKENS
            self._conclude(Outcome.SKIPPED, "too_small" if is_small else "deferred")

    def _conclude(self, outcome: Outcome, detail: str) -> None:
        self.event.outcome, self.event.detail = outcome, detail

    def _is_immediate(self, abort: Position) -> bool:
        """OCC aborts before the next request is under way; a person, while waiting for it."""
        if self.request_at is None:
            return True
        with suppress(ValueError):
            end, start = (datetime.fromisoformat(at.time or "") for at in (abort, self.request_at))
            return end - start < _FASTER_THAN_A_PERSON
        return False
