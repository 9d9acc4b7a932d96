"""From logged requests to turns: how many tokens was each output, by how the prompt grew?"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from solpi_doctor.solpi.activity.event import Event
from solpi_doctor.solpi.activity.outcome import Outcome
from solpi_doctor.solpi.observation import THRESHOLD_BYTES
from solpi_doctor.solpi.savings.bill import Prices
from solpi_doctor.solpi.savings.requests import NO_REQUEST, BuildLog, Came, Gap, Output, Request
from solpi_doctor.solpi.savings.turns import (
    FUSION,
    NO_TURN,
    OCC,
    PACK,
    REDUCER,
    Conversation,
    Cut,
    Part,
    Turn,
)

# A growth outside these bounds has another cause than the text, such as an image or a new model.
_LEAST_RATE, _USUAL_RATE, _MOST_RATE = 0.12, 0.28, 1.2
_MEASURABLE_CHARS = 400
# What Pi shows of a command's output.
_SHOWN_BYTES, _SHOWN_LINES = 50 * 1024, 2000
_PLACEHOLDER_CHARS = 1350
_REDUCER_PROMPT_TOKENS = 410
# With three or four quotes, each of which has a hash.
_RECEIPT_TOKENS, _REDUCER_REPLY_TOKENS = 620.0, 215
# OpenAI caches whole blocks of this many tokens, so a shorter miss does not grow with the context.
_CACHE_BLOCK = 128
_CACHE_LIFE = timedelta(minutes=5)
# The results that alone make a request a mechanism's own.
_OWNERS: dict[int, int] = {Came.RECALL: PACK, Came.PLAN: OCC}
_TOOL_OWNERS = {"obs_recall": PACK, "update_plan": OCC}
_NO_PRICES = Prices()


class Sizer:
    """`stayed_whole` tells the eligible outputs that packing did not touch, though it was on."""

    def __init__(
        self, config: int, prices: Mapping[str, Prices], stayed_whole: Callable[[Event], bool]
    ) -> None:
        self._config = config
        self._prices = prices
        self._stayed_whole = stayed_whole
        self._turns: list[Turn] = []
        self._acting = 0
        # By request: its turn, and what placeholders later took from the outputs just before it.
        self._turn_of: list[int] = []
        self._packed: list[float] = []
        self._measured_tokens, self._measured_chars = _USUAL_RATE, 1
        self._sent_again = self._read_again = 0.0
        self._tails, self._tail_tokens = 0, 0.0
        self._unclear: list[Turn] = []
        self._reduced = self._receipts = 0.0

    def conversation(self, requests: Sequence[Request], keeps_only_ends: bool) -> Conversation:
        for request in requests:
            if request.gap.since == NO_REQUEST:
                self._begin(request)
            else:
                self._go_on(request, requests[request.gap.since])
            self._turn_of.append(len(self._turns) - 1)
        usual = self._read_again / self._sent_again if self._sent_again else self._any_cache()
        usual_tail = self._tail_tokens / max(self._tails, 1)
        for turn in self._unclear:
            turn.cached, turn.tail = usual, usual_tail
        return Conversation(
            self._turns,
            self._config,
            self._acting,
            {turn.parent for last, turn in enumerate(self._turns, NO_TURN) if turn.parent != last},
            max(request.prompt for request in requests),
            keeps_only_ends,
            self._measured_tokens / self._measured_chars,
            self._reduced,
            self._receipts,
        )

    def _begin(self, request: Request) -> None:
        self._packed.append(0)
        turn = self._turn(request, NO_TURN, request.prompt)
        turn.cached = request.cache_read / request.prompt
        self._turns.append(turn)

    def _go_on(self, request: Request, before: Request) -> None:
        gap = request.gap
        # An output is sent whole twice.
        removed = self._packed[before.gap.since] if before.gap.since != NO_REQUEST else 0
        grown = request.prompt - before.prompt + removed
        rate = self._rate(gap, grown - before.output)
        added = before.output + gap.chars * rate if gap.compaction else grown
        turn = self._turn(request, self._turn_of[gap.since], added)
        self._packed.append(self._split(turn, request, before, rate) if gap.outputs else 0)
        if removed or gap.compaction:
            # The miss is theirs, unless the provider had forgotten all anyway.
            if request.cache_read or not _has_paused(request, before):
                self._unclear.append(turn)
        else:
            self._measure_cache(turn, request, before)
        if gap.compaction:
            self._cut(turn, gap)
        if gap.came & Came.FUSED_COMMAND:
            self._put_command_before(turn, before)
        elif request.follows_up and not self._config & FUSION:
            turn.barred_by = FUSION
            self._acting |= FUSION
        self._turns.append(turn)

    def _measure_cache(self, turn: Turn, request: Request, before: Request) -> None:
        sent_again = min(before.prompt, request.prompt)
        read_again = min(request.cache_read, sent_again)
        if read_again and sent_again - read_again < _CACHE_BLOCK:
            turn.tail, read_again = sent_again - read_again, sent_again
            self._tails += 1
            self._tail_tokens += turn.tail
        turn.cached = read_again / sent_again
        if not request.gap.came & Came.PROMPT:
            self._sent_again += sent_again
            self._read_again += read_again

    def _turn(self, request: Request, parent: int, added: float) -> Turn:
        prices = self._prices.get(request.model, _NO_PRICES)
        return Turn(
            parent,
            prices,
            request.is_counted,
            added,
            0.0,
            request.output,
            request.prompt,
            request.cache_read,
        )

    def _rate(self, gap: Gap, tokens: float) -> float:
        """Tokens for a character of what came: as measured here, or else so far."""
        is_measurable = gap.chars >= _MEASURABLE_CHARS and not gap.compaction
        if is_measurable and _LEAST_RATE <= tokens / gap.chars <= _MOST_RATE:
            self._measured_tokens += tokens
            self._measured_chars += gap.chars
            return tokens / gap.chars
        return self._measured_tokens / self._measured_chars

    def _split(self, turn: Turn, request: Request, before: Request, rate: float) -> float:
        """Makes parts of what depends on the config. Returns what placeholders took of them."""
        config, gap = self._config, request.gap
        parts = [part for output in gap.outputs for part in self._parts(output, rate, turn)]
        if owner := _OWNERS.get(gap.came & ~Came.PROMPT, 0) & config:
            self._turns[turn.parent].needs = owner
            parts.append(Part(before.output, needs=owner))
        packed = 0.0
        for part in parts:
            self._acting |= part.needs | part.barred_by | (PACK if part.packable else 0)
            if config & part.needs == part.needs and not config & part.barred_by:
                turn.added -= part.tokens
                packed += part.packable
        turn.parts = tuple(parts)
        return packed if config & PACK else 0

    def _parts(self, output: Output, rate: float, turn: Turn) -> list[Part]:
        tokens, log = output.chars * rate, output.log
        if log and log.is_reduced:
            return [Part(tokens, needs=REDUCER), self._unreduced(log, output.is_error)]
        is_packable = output.pack is not None and not self._stayed_whole(output.pack)
        packable = max(0, tokens - _PLACEHOLDER_CHARS * rate) if is_packable else 0.0
        if log and not self._config & REDUCER:
            if turn.is_counted:
                self._reduced += log.bytes * rate + _REDUCER_PROMPT_TOKENS
                self._receipts += _REDUCER_REPLY_TOKENS
            return [Part(tokens, packable, barred_by=REDUCER), Part(_RECEIPT_TOKENS, needs=REDUCER)]
        return [Part(tokens, packable, _TOOL_OWNERS.get(output.tool, 0) & self._config)]

    def _unreduced(self, log: BuildLog, is_error: bool) -> Part:
        rate = (log.tokens - _REDUCER_PROMPT_TOKENS) / max(log.bytes, 1)
        if not _LEAST_RATE <= rate <= _MOST_RATE:
            rate = self._measured_tokens / self._measured_chars
        shown = min(log.bytes, _SHOWN_BYTES, log.bytes * _SHOWN_LINES / max(log.lines, 1))
        is_packable = shown > THRESHOLD_BYTES and not is_error
        packable = (shown - _PLACEHOLDER_CHARS) * rate if is_packable else 0
        return Part(shown * rate, packable, barred_by=REDUCER)

    def _cut(self, turn: Turn, gap: Gap) -> None:
        compaction = gap.compaction
        assert compaction
        needs = OCC & self._config if compaction.event.outcome is Outcome.BY_OCC else 0
        is_earlier = compaction.first_kept < len(self._turn_of)
        first_kept = self._turn_of[compaction.first_kept] if is_earlier else len(self._turns)
        turn.cut = Cut(first_kept, needs, compaction.tokens, compaction.cost)
        self._acting |= needs
        if needs:
            # The request that OCC aborted counts as a send, so placeholders come one sooner.
            self._packed[gap.since], self._packed[-1] = self._packed[-1], 0

    def _put_command_before(self, turn: Turn, before: Request) -> None:
        """The request that would have asked for the command. Its words are paid for either way."""
        asking = Turn(turn.parent, turn.prices, turn.is_counted, before.output, 0, barred_by=FUSION)
        turn.parent, turn.added = len(self._turns), turn.added - before.output
        self._turns.append(asking)
        self._unclear.append(asking)
        self._acting |= FUSION

    def _any_cache(self) -> float:
        return float(any(turn.cache_read for turn in self._turns))


def _has_paused(request: Request, before: Request) -> bool:
    if request.gap.came & Came.PROMPT:
        return True
    with suppress(ValueError, TypeError):
        end, start = (datetime.fromisoformat(made.timestamp) for made in (request, before))
        return end - start > _CACHE_LIFE
    return False
