"""From the record of a run to what was wrong with its requests."""

import re
from collections.abc import Iterator

from solpi_doctor.install.probe import Handler
from solpi_doctor.install.requests import Breach, CacheBreak, Requests, Unbuilt
from solpi_doctor.install.scenes import SceneName
from solpi_doctor.pi.providers import RULES, Rule, has_properties, has_root_union, provider_at
from solpi_doctor.stage.journal import Entry, Journal
from solpi_doctor.stage.live import Run
from solpi_doctor.system.secrets import scrub

_LATER_PROMPTS: tuple[SceneName, ...] = ("second-prompt", "third-prompt")
# Other failures, as for want of a cloud's credentials, may be the stage's doing.
_PROGRAM_ERROR = re.compile(
    r"Cannot (read|convert|destructure)|is not (a function|iterable)|circular structure|BigInt"
)


def requests_seen(run: Run) -> Requests:
    if run.record is None or not (declared := run.record.journal.of_type("declared")):
        return Requests()
    journal = run.record.journal
    has_all_prompts = all(run.record.scenes.get(scene) == "" for scene in _LATER_PROMPTS)
    of_declared = (
        Breach(rule=rule.id, tool=scrub(tool) or None)
        for rule in RULES
        for tool in rule.breakers(declared[0])
    )
    return Requests(
        breaches=(*_breaches(journal), *dict.fromkeys(of_declared)),
        unbuilt=_unbuilt(run, journal, declared[0]),
        emptied_tools=tuple(_emptied_tools(journal, declared[0])),
        cache_breaks=tuple(_cache_breaks(journal)) if has_all_prompts else None,
    )


def _breaches(journal: Journal) -> Iterator[Breach]:
    seen = set()
    for request in journal.of_type("outline"):
        provider = provider_at(request.get("host"), request["provider"])
        for rule in (rule for rule in RULES if provider in rule.providers):
            for tool in rule.breakers(request["sent"]):
                if (rule.id, tool) not in seen:
                    seen.add((rule.id, tool))
                    yield Breach(
                        rule=rule.id,
                        tool=scrub(tool) or None,
                        handler=_breaker(request, rule, tool),
                        provider=provider,
                        scene=request["scene"],
                    )


def _breaker(request: Entry, rule: Rule, tool: str) -> Handler | None:
    for hook in reversed(request["hooked"]):
        if tool not in rule.breakers(hook["given"]):
            return _handler(hook)
    changers = set(map(_handler, request["contextChangers"]))
    is_of_messages = tool not in rule.breakers({"tools": request["sent"].get("tools", ())})
    return changers.pop() if is_of_messages and len(changers) == 1 else None


def _unbuilt(run: Run, journal: Journal, declared: Entry) -> Unbuilt | None:
    for failed in journal.of_type("request-failed"):
        if _PROGRAM_ERROR.search(failed["error"]):
            bare = (scrub(tool["name"]) for tool in declared["tools"] if not tool.get("schema"))
            return Unbuilt(
                said=run.safe(failed["error"]), scene=failed["scene"], tool=next(bare, None)
            )
    return None


def _emptied_tools(journal: Journal, declared: Entry) -> Iterator[str]:
    unions = {tool["name"] for tool in declared["tools"] if has_root_union(tool)}
    for request in journal.of_type("outline")[:1]:
        for tool in request["sent"]["tools"]:
            if tool["name"] in unions and not has_root_union(tool) and not has_properties(tool):
                yield scrub(tool["name"])


def _cache_breaks(journal: Journal) -> Iterator[CacheBreak]:
    """A change that settles is no fault, so the same party must break each later prompt."""
    second, third = (dict(_first_breaks(journal, scene)) for scene in _LATER_PROMPTS)
    extra = dict(_first_breaks(journal, _LATER_PROMPTS[-1], is_extra=True))
    for handler, broken in third.items():
        if handler in second and handler in extra:
            is_in_messages = broken["part"] == "messages"
            yield CacheBreak(
                handler=handler,
                part=broken["part"],
                position=broken["index"] + 1,
                chars=broken["chars"],
                chars_paid_again=broken["chars"] - broken["cached"],
                is_bounded=is_in_messages and broken["cached"] > second[handler]["cached"],
            )


def _first_breaks(
    journal: Journal, scene: str, *, is_extra: bool = False
) -> Iterator[tuple[Handler | None, Entry]]:
    for broken in reversed(journal.of_type("prefix")):
        if (broken["scene"], broken["isExtra"]) == (scene, is_extra):
            yield from ((_handler(raw), broken) for raw in broken["by"])
            if not broken["by"]:
                yield None, broken


def _handler(raw: Entry) -> Handler:
    """Pi's own extensions count too, unlike in `handler_in`: they can break a request."""
    return Handler(path=raw["path"], event=raw.get("event"))
