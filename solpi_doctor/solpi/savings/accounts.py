"""What each mechanism saved and spent in one conversation: its cost without, less its cost with."""

from solpi_doctor.solpi.savings.bill import Sums
from solpi_doctor.solpi.savings.outlay import Account, Outlay
from solpi_doctor.solpi.savings.replay import Replay
from solpi_doctor.solpi.savings.turns import (
    BITS,
    CONFIGS,
    FUSION,
    OCC,
    PACK,
    REDUCER,
    Conversation,
)

# The characters that each adds to every request: a tool's declaration, and its lines in the prompt.
_DECLARED = {FUSION: 920, PACK: 400, REDUCER: 0, OCC: 1490}
_DECLARED_BY_CONFIG = [
    sum(chars for bit, chars in _DECLARED.items() if config & bit) for config in CONFIGS
]
# A receipt with one quote, or with six, differs this much from the one that is assumed.
_RECEIPTS_VARY_BY = 1 / 3


class Accountant:
    """`reducer_calls` are those that the log records."""

    def __init__(self, conversation: Conversation, reducer_calls: Sums) -> None:
        self._conversation = conversation
        self._replays = {conversation.config: Replay(conversation, conversation.config)}
        self._reducer_input = reducer_calls.tokens - reducer_calls.output + conversation.reduced
        self._reducer_output = reducer_calls.output + conversation.receipts
        self._outlays: dict[int, Outlay] = {}

    def saved_by_all(self) -> Outlay:
        return self._outlay(0).less(self._outlay(self._conversation.config))

    def by_config(self) -> tuple[Outlay, ...]:
        """How much more each config would have cost.

        OCC stays off where it was, since no log tells what it would do. Where it was on and never
        compacted, it costs about the same beside any mechanism, which halves the replays.
        """
        own = self._conversation.config
        billed = self._outlay(own)
        as_it_was = [self._outlay(others | own & OCC).less(billed) for others in range(OCC)]
        if not own & OCC:
            without_occ = as_it_was
        elif any(turn.cut and turn.cut.needs for turn in self._conversation.turns):
            without_occ = [self._outlay(others).less(billed) for others in range(OCC)]
        else:
            without_occ = list(map(self._outlay(own & ~OCC).less(billed).plus, as_it_was))
        return (*without_occ, *as_it_was)

    def _outlay(self, config: int) -> Outlay:
        if config in self._outlays:
            return self._outlays[config]
        own = self._conversation.config
        played = self._replay(config)
        chars = _DECLARED_BY_CONFIG[config] - _DECLARED_BY_CONFIG[own]
        declared = chars * self._conversation.tokens_per_char
        calls = (self._reducer_input, self._reducer_output) if config & REDUCER else (0, 0)
        self._outlays[config] = outlay = Outlay(
            played.cost + declared * played.carrying,
            played.tokens + declared * played.requests,
            *calls,
        )
        return outlay

    def accounts(self) -> tuple[dict[str, Account], dict[str, Account]]:
        """Of the mechanisms that were on, and of those that were off. Each is switched alone."""
        on, off = {}, {}
        for key, bit in BITS.items():
            if self._conversation.config & bit:
                on[key] = self._account(bit)
            elif bit != OCC:
                off[key] = self._account(bit)
        return on, off

    def _replay(self, config: int) -> Replay:
        own, acting = self._conversation.config, self._conversation.acting
        alike = config & acting | own & ~acting
        if alike not in self._replays:
            self._replays[alike] = Replay(self._conversation, alike)
        return self._replays[alike]

    def _account(self, bit: int) -> Account:
        own = self._conversation.config
        without, with_it = self._outlay(own & ~bit), self._outlay(own | bit)
        spent = self._spent(bit, self._replay(own | bit))
        doubt = self._doubt_of_receipts() if bit == REDUCER & ~own else Outlay()
        return Account(1, without.less(with_it).plus(spent), spent, doubt)

    def _doubt_of_receipts(self) -> Outlay:
        whole = Outlay(*self._own_turns(REDUCER), reducer_output=self._conversation.receipts)
        return Outlay._make(figure * _RECEIPTS_VARY_BY for figure in whole)

    def _spent(self, bit: int, played: Replay) -> Outlay:
        if bit == REDUCER:
            return Outlay(0, 0, self._reducer_input, self._reducer_output)
        declared = _DECLARED[bit] * self._conversation.tokens_per_char
        cost, tokens = self._own_turns(bit) if self._conversation.config & bit else (0, 0)
        cost += {PACK: played.lost_to_placeholders, OCC: played.lost_to_occ}.get(bit, 0)
        return Outlay(cost + declared * played.carrying, tokens + declared * played.requests)

    def _own_turns(self, bit: int) -> tuple[float, float]:
        """The cost and the tokens of the requests for its own tool, and of carrying the results."""
        cost = tokens = carried = 0.0
        if bit == FUSION or not self._conversation.acting & bit:
            return cost, tokens
        for turn in self._conversation.turns:
            if turn.cut or turn.parent < 0:
                carried = 0
            new = (
                sum(part.tokens - part.packable for part in turn.parts if part.needs == bit)
                if turn.parts
                else 0
            )
            if turn.is_counted and turn.prompt:
                read_price, uncached_price, _, output_price = turn.prices
                again, written = carried, 0.0
                if turn.needs == bit:
                    again, written = turn.prompt - new, turn.output
                price = uncached_price + (read_price - uncached_price) * turn.cached
                cost += again * price + new * uncached_price + written * output_price
                tokens += again + new + written
                if turn.cut and turn.cut.needs == bit:
                    tokens += turn.cut.tokens
            carried += new
        return cost, tokens
