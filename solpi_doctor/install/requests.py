"""What was wrong with the requests that Pi made on the stage. None of their content is here."""

from typing import Literal

from solpi_doctor.install.probe import Handler
from solpi_doctor.install.scenes import SceneName
from solpi_doctor.system.model import Frozen

RequestPart = Literal["tools", "system", "messages"]


class Breach(Frozen):
    """Of a rule in pi/providers.py."""

    rule: str
    # None when the request as a whole breaks it.
    tool: str | None = None
    # The hook after which it was broken. None when the tool was declared so, or it is not known.
    handler: Handler | None = None
    # None for a tool as its owner declared it, which was held against every provider's rules.
    provider: str | None = None
    scene: SceneName | None = None


class Unbuilt(Frozen):
    """Pi's provider code threw before it had a request to send."""

    said: str
    scene: SceneName
    # A tool that has no parameters at all.
    tool: str | None = None


class CacheBreak(Frozen):
    """At the start of each later prompt, the request did not begin with the one before."""

    handler: Handler | None = None
    part: RequestPart
    # From 1: the tool, the line of the system prompt or the message that was the first to differ.
    position: int
    # Of the earlier request, in characters.
    chars: int
    chars_paid_again: int
    # The cached start grows with the conversation, so only the latest turns are paid for again.
    is_bounded: bool = False


class Requests(Frozen):
    """Each default means that the fact could not be had."""

    breaches: tuple[Breach, ...] | None = None
    unbuilt: Unbuilt | None = None
    # Tools whose parameters Pi dropped, since the provider would have refused their schema.
    emptied_tools: tuple[str, ...] = ()
    cache_breaks: tuple[CacheBreak, ...] | None = None
