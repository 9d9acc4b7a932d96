"""The size of the model's context from request to request, and how much of it stays cached."""

from msgspec import Struct


class Context(Struct, gc=False):
    """In tokens. `keeps_only_ends` is as in Conversation."""

    keeps_only_ends: bool
    # The first request: mostly the system prompt and the tools.
    head: float = 0.0
    # All that ever joined, with each output that is packed counted as its placeholder.
    settled: float = 0.0
    # What compactions took away from that.
    dropped: float = 0.0
    # What placeholders will take from the outputs that were not yet sent, sent once and twice.
    new: float = 0.0
    once: float = 0.0
    twice: float = 0.0
    # How much stays cached when the placeholders for those come.
    before_once: float = 0.0
    before_twice: float = 0.0
    # The start of the next request that the provider has seen, and the share that it still has.
    seen: float = 0.0
    cached: float = 1.0

    def size(self) -> float:
        return self.settled - self.dropped + self.new + self.once

    def compact(self, size: float, seen: float) -> None:
        self.dropped += self.size() - size
        self.twice = 0.0
        self.seen = self.before_once = seen

    def abandon_request(self) -> None:
        """ObservationPack counts a request that was prepared and then aborted."""
        self.once, self.new = self.new, 0.0

    def pack(self, spared: float) -> tuple[float, float]:
        """Placeholders come. Returns how much of the start is unchanged, and how much is lost."""
        rest = self.seen - self.twice
        unchanged = min(self.before_twice * spared, rest)
        self.seen = rest
        self.before_once -= self.twice
        if self.keeps_only_ends:
            self.seen = self.before_once = self.before_twice
        return unchanged, rest - unchanged

    def send(self, size: float) -> None:
        if self.keeps_only_ends and self.cached < 0.5:
            self.seen = self.before_once = self.head
        self.twice, self.once, self.new = self.once, self.new, 0.0
        self.before_twice, self.before_once = self.before_once, self.seen
        self.seen, self.cached = size, 1.0
