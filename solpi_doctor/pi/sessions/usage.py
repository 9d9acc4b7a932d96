"""The tokens and the cost that Pi records for a request."""

from typing import Annotated

from msgspec import Meta, Struct

# A router's model can have a negative price, which stands for an unknown one.
Amount = Annotated[float, Meta(ge=0, le=2**53)]

TOKEN_KEYS = ("input", "cacheRead", "cacheWrite", "output")


class UsageCost(Struct, rename="camel", gc=False):
    input: Amount = 0.0
    cache_read: Amount = 0.0
    cache_write: Amount = 0.0
    output: Amount = 0.0
    total: Amount = 0.0


class TokenUsage(Struct, rename="camel", gc=False):
    input: Amount = 0.0
    cache_read: Amount = 0.0
    cache_write: Amount = 0.0
    output: Amount = 0.0
    total_tokens: object = 0
    cost: UsageCost | None = None
    # The key of a count that the log has as something other than a number.
    not_a_number: str | None = None
