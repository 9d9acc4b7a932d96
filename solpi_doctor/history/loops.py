"""A session that ends going round in circles."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from solpi_doctor.history.branch import branch_to
from solpi_doctor.history.facts import Loop
from solpi_doctor.history.owners import Owners, shown
from solpi_doctor.history.steps import LogSteps, Step, seconds_between, streak_of

_COMPACTIONS = 3
_ANSWERS_BETWEEN_COMPACTIONS = 2
_MESSAGES = 5
_CALLS = 15
# No person reads a reply and answers it so fast, and no wait for something else is so short.
_AT_ONCE_SECONDS = 1
# A session with this many answers, and no loop, shows that an earlier one's is over.
_ANSWERS_THAT_CLEAR = 5


def loops(latest_first: Sequence[LogSteps], since: str, owners: Owners) -> Iterator[Loop]:
    for log in latest_first:
        branch = branch_to(log.steps[-1]) if log.steps else []
        talk = [step for step in branch if step.kind not in ("other", "tools") and step.at >= since]
        if loop := _compactions(talk, owners) or _messages(talk, owners) or _calls(talk, owners):
            yield loop
        if loop or sum(step.is_answer for step in talk) >= _ANSWERS_THAT_CLEAR:
            return


def _compactions(talk: Sequence[Step], owners: Owners) -> Loop | None:
    run: list[Step] = []
    answers = 0
    for step in reversed(talk):
        answers = 0 if step.kind == "compaction" else answers + step.is_answer
        if answers > _ANSWERS_BETWEEN_COMPACTIONS:
            break
        if step.kind == "compaction":
            run.append(step)
    if len(run) < _COMPACTIONS:
        return None
    reply = next((step for step in reversed(talk) if step.kind == "reply"), None)
    by_extension = run[0].by_extension
    return Loop(
        streak=streak_of(run[::-1]),
        kind="compaction",
        name=shown(f"{reply.provider}/{reply.name}") if reply else "",
        owner=owners.of_code(".compact(")
        or (owners.of_code("session_before_compact") if by_extension else None),
        tokens=min(step.tokens for step in run),
    )


def _messages(talk: Sequence[Step], owners: Owners) -> Loop | None:
    """Each reply does nothing, and at once gets the same message again."""
    run: list[Step] = []
    # Other extensions may add a message to each turn.
    turns = [
        step for before, step in pairwise(talk) if step.kind != "custom" or before.kind == "reply"
    ]
    for before, step in reversed(list(pairwise(turns))):
        if step.kind == "reply" and not step.calls:
            continue
        is_automatic = (
            step.kind in ("prompt", "custom")
            and before.kind == "reply"
            and seconds_between(before.at, step.at) < _AT_ONCE_SECONDS
        )
        is_same = not run or (step.name == run[0].name and (step.name or step.text == run[0].text))
        if is_automatic and is_same:
            run.append(step)
        elif run or step.kind != "prompt":
            break
    if len(run) < _MESSAGES:
        return None
    last = run[0]
    owner = owners.of_message(last.name) if last.name else owners.of_words(last.text)
    # A script can send one prompt many times, too.
    if not last.name and not owner:
        return None
    return Loop(streak=streak_of(run[::-1]), kind="message", name=shown(last.name), owner=owner)


def _calls(talk: Sequence[Step], owners: Owners) -> Loop | None:
    """The same call with the same result, and no end but an abort."""
    run: list[Step] = []
    for before, step in reversed(list(pairwise(talk))):
        if step.kind == "result":
            is_same = not run or _call(step) == _call(run[0])
            if not is_same or seconds_between(before.at, step.at) >= _AT_ONCE_SECONDS:
                break
            run.append(step)
        elif step.kind != "reply" or (step.is_answer and not step.calls):
            break
    if len(run) < _CALLS:
        return None
    name = run[0].name
    return Loop(
        streak=streak_of(run[::-1]), kind="call", name=shown(name), owner=owners.of_tool(name)
    )


def _call(result: Step) -> tuple[str, int, int]:
    return result.name, result.call_digest, result.digest
