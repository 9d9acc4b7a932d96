"""Models whose provider caches, and whose latest requests did not get what it had."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from solpi_doctor.history.facts import CacheMisses
from solpi_doctor.history.owners import shown
from solpi_doctor.history.steps import LogSteps, Step, seconds_between, streak_of

# Well within the five minutes, and above the least size, for which any provider keeps a prefix.
_FRESH_SECONDS = 240
_LEAST_TOKENS = 4096
_LATEST = 12
_LEAST_MISSES = 4
_POOR_SHARE = 0.75


class _Chance(NamedTuple):
    """A request that could have reused all of the one before."""

    reply: Step
    reusable: int
    at_prompt: bool

    @property
    def is_missed(self) -> bool:
        return self.reply.cache_read < self.reusable / 2


def cache_misses(logs: Sequence[LogSteps], since: str) -> Iterator[CacheMisses]:
    by_model: defaultdict[str, dict[tuple[str, str], _Chance]] = defaultdict(dict)
    for chance in (chance for log in logs for chance in _chances(log.steps)):
        reply = chance.reply
        if reply.at >= since:
            by_model[f"{reply.provider}/{reply.name}"][reply.at, reply.id] = chance
    for model, by_time in by_model.items():
        chances = [by_time[key] for key in sorted(by_time)]
        if any(chance.reply.cache_read or chance.reply.cache_write for chance in chances):
            at_prompts = [chance for chance in chances if chance.at_prompt]
            poor = _if_poor(model, chances[-_LATEST:]) or _if_poor(model, at_prompts[-_LATEST:])
            yield from filter(None, [poor])


def _chances(steps: Sequence[Step]) -> Iterator[_Chance]:
    last: Step | None = None
    at_prompt, previous = False, ""
    for step in steps:
        if step.parent != previous or step.kind in ("compaction", "summary"):
            last = None
        previous = step.id
        at_prompt |= step.kind == "prompt"
        if step.is_answer:
            if (
                last
                and (last.provider, last.name) == (step.provider, step.name)
                and step.tokens >= 0.9 * last.tokens >= 0.9 * _LEAST_TOKENS
                and seconds_between(last.at, step.at) < _FRESH_SECONDS
            ):
                yield _Chance(step, last.tokens, at_prompt)
            last, at_prompt = step, False


def _if_poor(model: str, chances: Sequence[_Chance]) -> CacheMisses | None:
    missed = [chance for chance in chances if chance.is_missed]
    is_over = not any(chance.is_missed for chance in chances[-2:])
    if is_over or len(missed) < max(_LEAST_MISSES, _POOR_SHARE * len(chances)):
        return None
    return CacheMisses(
        streak=streak_of([chance.reply for chance in missed]),
        model=shown(model),
        chances=len(chances),
        at_prompts=all(chance.at_prompt for chance in chances),
        tokens=sum(chance.reusable - chance.reply.cache_read for chance in missed),
        is_explicit=all(chance.reply.cache_write for chance in missed),
    )
