"""A conversation in a form that can be played with any set of mechanisms on.

A config is a set of bits, one for each mechanism. All sizes are in tokens.
"""

from msgspec import Struct

from solpi_doctor.solpi.config.file import MECHANISMS
from solpi_doctor.solpi.savings.bill import Prices

BITS = {key: 1 << number for number, key in enumerate(MECHANISMS)}
FUSION, PACK, REDUCER, OCC = BITS.values()
CONFIGS = range(1 << len(BITS))

NO_TURN = -1


class Part(Struct, gc=False):
    """Text that joins the context if the mechanisms `needs` are on, and `barred_by` are off.

    `packable` is how much of it a placeholder takes away.
    """

    tokens: float
    packable: float = 0.0
    needs: int = 0
    barred_by: int = 0


class Cut(Struct, gc=False):
    """A compaction. `rest` is the context less the turns that it kept: the summary, mostly."""

    first_kept: int
    needs: int
    tokens: float
    cost: float
    rest: float = 0.0


class Turn(Struct, gc=False):
    """Text joins the context, and then a request is made, unless the config does without it.

    `cached` is the share of an unchanged start that the provider still had. `spared` scales that
    where a placeholder changed the start. `tail` is the end of that start which fills no block of
    the cache. `prompt` and `cache_read` are as the log has them.
    """

    parent: int
    prices: Prices
    is_counted: bool
    added: float
    cached: float
    output: float = 0.0
    prompt: float = 0.0
    cache_read: float = 0.0
    parts: tuple[Part, ...] = ()
    cut: Cut | None = None
    needs: int = 0
    barred_by: int = 0
    spared: float = 1.0
    tail: float = 0.0


class Conversation(Struct):
    """`config` is the one that it had, and `acting` has the mechanisms that change some turn.

    `keeps_only_ends` holds for a provider that charges for cache writes: it can be asked only for
    the whole of an earlier request. `reduced` and `receipts` are what a reducer that was off
    would have read and written.
    """

    turns: list[Turn]
    config: int
    acting: int
    # The turns at which a later one starts another branch.
    branchings: set[int]
    largest_prompt: float
    keeps_only_ends: bool
    tokens_per_char: float
    reduced: float
    receipts: float
