"""Playing a conversation's requests again with another config, against a cache of prefixes."""

from copy import copy

from solpi_doctor.solpi.savings.context import Context
from solpi_doctor.solpi.savings.turns import NO_TURN, PACK, Conversation, Cut, Turn

# Logs do not give the model's window. This is where Pi compacts one of 200,000 tokens.
_FULL_CONTEXT = 200_000 - 16_384
_KEPT_TOKENS, _SUMMARY_TOKENS = 20_000, 1000
# Pi shortens the tool results that it has summarised.
_SUMMARISED_SHARE = 0.2


class Replay:
    """The totals of the counted requests, with the tools that the conversation really declared.

    `carrying` is the cost of one more token in every request. `lost_to_placeholders` is the part
    of `cost` that paid again for what had been cached, and `lost_to_occ` has its summaries too.

    The replay of the conversation's own config must come first. It writes into the turns what
    makes them agree with the log: `spared`, and the `rest` of each cut.
    """

    def __init__(self, conversation: Conversation, config: int) -> None:
        self.cost = self.tokens = self.carrying = 0.0
        self.lost_to_placeholders = self.lost_to_occ = 0.0
        self.requests = 0
        self._config = config
        self._is_as_logged = config == conversation.config
        self._full = max(_FULL_CONTEXT, conversation.largest_prompt * 1.1)
        self._settled_by_turn: list[float] = []
        self._play(conversation)

    def _play(self, conversation: Conversation) -> None:
        config, branchings = self._config, conversation.branchings
        off, packs = ~config, config & PACK
        context = Context(conversation.keeps_only_ends)
        at_branchings: dict[int, Context] = {}
        for last, turn in enumerate(conversation.turns, NO_TURN):
            if last in branchings:
                at_branchings[last] = copy(context)
            if turn.parent == NO_TURN:
                context = Context(conversation.keeps_only_ends, turn.added, seen=turn.added)
            elif turn.parent != last:
                context = copy(at_branchings[turn.parent])
            context.settled += turn.added
            for part in turn.parts:
                if not (part.needs & off or part.barred_by & config):
                    packable = part.packable if packs else 0.0
                    context.settled += part.tokens - packable
                    context.new += packable
            self._settled_by_turn.append(context.settled)
            # A cache that was gone at a request which is not made is gone at the next.
            if turn.cached < context.cached:
                context.cached = turn.cached
            if turn.cut and not turn.cut.needs & off:
                self._cut(turn, turn.cut, context)
            if turn.barred_by & config:
                self._pay(turn, turn.output, turn.output * turn.prices.output)
            elif not turn.needs & off:
                self._request(turn, context)

    def _request(self, turn: Turn, context: Context) -> None:
        size = context.size()
        if size > self._full:
            size = self._overflow(turn, context)
        unchanged, lost, cached = context.seen, 0.0, context.cached
        if context.twice:
            if self._is_as_logged and context.before_twice * cached >= 1:
                turn.spared = (turn.cache_read / cached + turn.tail) / context.before_twice
            unchanged, lost = context.pack(turn.spared)
        context.send(size)
        if turn.is_counted:
            read_price, uncached_price, _, output_price = turn.prices
            discount = (uncached_price - read_price) * cached
            if unchanged > size:
                unchanged = size
            if unchanged > turn.tail:
                unchanged -= turn.tail
            self.cost += size * uncached_price - unchanged * discount + turn.output * output_price
            self.tokens += size + turn.output
            self.requests += 1
            self.carrying += uncached_price - discount
            self.lost_to_placeholders += lost * discount

    def _cut(self, turn: Turn, cut: Cut, context: Context) -> None:
        if cut.needs:
            context.abandon_request()
        kept = context.settled - self._settled_by_turn[cut.first_kept] + context.new + context.once
        if self._is_as_logged:
            cut.rest = turn.prompt - kept
        context.compact(max(0, cut.rest + kept), turn.cache_read)
        self._pay(turn, cut.tokens, cut.cost)
        if cut.needs and turn.is_counted:
            lost = max(0, context.size() - turn.added - turn.cache_read) * context.cached
            self.lost_to_occ += cut.cost + lost * (turn.prices.uncached - turn.prices.cache_read)

    def _overflow(self, turn: Turn, context: Context) -> float:
        """Pi would have compacted a context that the mechanisms really kept small enough."""
        summarised = (context.size() - _KEPT_TOKENS) * _SUMMARISED_SHARE
        cost = summarised * turn.prices.input + _SUMMARY_TOKENS * turn.prices.output
        self._pay(turn, summarised + _SUMMARY_TOKENS, cost)
        head = min(context.head, _KEPT_TOKENS)
        context.compact(head + _SUMMARY_TOKENS + _KEPT_TOKENS, head)
        return context.size()

    def _pay(self, turn: Turn, tokens: float, cost: float) -> None:
        if turn.is_counted:
            self.tokens += tokens
            self.cost += cost
