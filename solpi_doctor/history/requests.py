"""The models whose latest requests fail, and what the logs say of the cause."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from solpi_doctor.history import error_texts
from solpi_doctor.history.branch import branch_to, way_back
from solpi_doctor.history.facts import FailingRequests, RequestFault
from solpi_doctor.history.owners import Owners, shown
from solpi_doctor.history.steps import Step, seconds_between, streak_of
from solpi_doctor.pi.sessions.request_errors import is_abort_text, status_in

# How many prompts must fail. Pi retries a passing fault itself, and compacts after an overflow.
_PROMPTS_NEEDED: dict[RequestFault, int] = {"empty": 2, "other": 2, "network": 2, "server": 2}
_BUSY = re.compile(r"(?i)overload|capacity|demand|busy|unavailable|\b(?:503|529)\b")
_BUSY_FOR_SECONDS = 3600
_PIS_ATTEMPTS = 4
_OF_THE_PROVIDER = ("login", "network", "billing")
_MOST_MODELS = 5
_MOST_ADDED = 5


def failing_requests(steps: Sequence[Step], owners: Owners) -> Iterator[FailingRequests]:
    """`steps` are those of all logs, in the order of time."""
    streaks: defaultdict[tuple[str, str], list[Step]] = defaultdict(list)
    answered: dict[tuple[str, str], str] = {}
    prompt_of: dict[int, int] = {}
    prompts, previous = 0, ""
    for step in steps:
        prompts += step.kind in ("prompt", "custom")
        if step.kind == "reply":
            model = step.provider, step.name
            if fault_in(step) and (step.stop == "error" or previous == "prompt"):
                streaks[model].append(step)
                prompt_of[id(step)] = prompts
            elif step.is_answer:
                streaks.pop(model, None)
                answered[model] = step.at
        previous = step.kind if step.kind in ("prompt", "reply", "result") else previous
    latest_first = sorted(streaks.items(), key=lambda item: item[1][-1].at, reverse=True)
    for model, failures in latest_first[:_MOST_MODELS]:
        last = failures[-1]
        fault = fault_in(last)
        assert fault
        alike = [step for step in failures if fault_in(step) == fault]
        tries = len({prompt_of[id(step)] for step in alike})
        since = {provider for (provider, _), at in answered.items() if at > last.at}
        is_over = fault in _OF_THE_PROVIDER and last.provider in since
        if not is_over and _is_lasting(fault, alike, tries) and (tries > 1 or not since):
            yield _described(alike, fault, owners).but(
                prompts=tries, last_good=answered.get(model), has_moved_on=bool(since)
            )


def fault_in(reply: Step) -> RequestFault | None:
    if reply.stop == "error":
        return None if is_abort_text(reply.text) else error_texts.fault_of(reply.text)
    return "empty" if reply.is_empty and reply.stop != "aborted" else None


def _is_lasting(fault: RequestFault, failures: Sequence[Step], prompts: int) -> bool:
    last = failures[-1]
    if fault == "context_full":
        later = (step for step in last.log.steps if step.line > last.line)
        return len(failures) > 1 or all(step.kind != "compaction" for step in later)
    if fault == "server" and _BUSY.search(last.text):
        return prompts > 2 and seconds_between(failures[0].at, last.at) > _BUSY_FOR_SECONDS
    if fault in ("network", "server") and len(failures) >= _PIS_ATTEMPTS:
        return True
    return prompts >= _PROMPTS_NEEDED.get(fault, 1)


def _described(failures: Sequence[Step], fault: RequestFault, owners: Owners) -> FailingRequests:
    last = failures[-1]
    gist = error_texts.gist_of(last.text)
    found = FailingRequests(
        streak=streak_of(failures),
        provider=shown(last.provider),
        model=shown(last.name),
        fault=fault,
        status=status_in(last.text),
        sessions=len({step.log for step in failures}),
        token_limit=error_texts.token_limit_in(last.text) if fault == "context_full" else None,
        may_be_about_tools=error_texts.may_be_about_tools(last.text),
        asks_too_much=error_texts.asks_too_much(last.text),
        compat=error_texts.compat_for(last.text) if fault not in _OF_THE_PROVIDER else None,
    )
    branch = branch_to(next(step for step in failures if step.log is last.log))
    if fault in ("rejected", "code", "other", "context_full", "server"):
        found = _with_entries(_with_tool(found, last, owners), branch, last.text, owners)
    names = [last.provider, last.name, *filter(None, [found.tool])]
    return found.but(said=owners.quote(gist, found.owner, names))


def _with_tool(found: FailingRequests, failure: Step, owners: Owners) -> FailingRequests:
    text, offered = failure.text, _tools_offered(branch_to(failure))
    index, tool = error_texts.tool_index_in(text), error_texts.tool_named_in(text)
    if tool and tool not in offered and not owners.of_tool(tool):
        tool = None
    if tool is None and index is not None and index < len(offered):
        tool = offered[index]
    if tool:
        return found.but(tool=shown(tool), owner=owners.of_tool(tool))
    if index is not None or found.compat or error_texts.is_about_messages(text):
        return found.but(tool_index=index)
    if found.fault != "rejected":
        return found.but(owner=None if found.status else owners.of_words(text))
    fields = error_texts.names_in(error_texts.gist_of(text))
    adders = (owners.of_code(field, beside="before_provider_request") for field in fields)
    return found.but(owner=next(filter(None, adders), None))


def _tools_offered(branch: Sequence[Step]) -> list[str]:
    """Empty for a Pi that does not log them."""
    tools: dict[str, None] = {}
    for step in branch if branch[0].log.is_whole else ():
        for name in step.tools_removed:
            tools.pop(name, None)
        tools |= dict.fromkeys(step.tools_added)
    return list(tools)


def _with_entries(
    found: FailingRequests, branch: Sequence[Step], text: str, owners: Owners
) -> FailingRequests:
    """`branch` ends with the session's first failure."""
    answers = [index for index, step in enumerate(branch) if step.is_answer]
    since = branch[answers[-1] + 1 : -1] if answers else branch[:-1]
    added = [
        step
        for step in since
        if step.kind in ("result", "custom", "compaction", "summary") or step.has_image
    ]
    is_about_messages = error_texts.is_about_messages(text) and not (found.tool or found.compat)
    pointed = _pointed_at(branch, text, found.fault)
    sound = (
        branch[: branch.index(pointed)] if pointed else branch[: answers[-1] + 1 if answers else 0]
    )
    return found.but(
        added=tuple(map(owners.entry, added[-_MOST_ADDED:])),
        entry=owners.entry(pointed) if pointed else None,
        is_about_messages=is_about_messages,
        way_back=way_back(sound, owners),
    )


def _pointed_at(branch: Sequence[Step], text: str, fault: RequestFault) -> Step | None:
    for step in reversed(branch):
        call = step.target.partition("|")[0] if step.kind == "result" else ""
        is_named = len(call) > 4 and call in text and re.search(rf"{re.escape(call)}\b", text)
        is_image = step.has_image and re.search(r"(?i)image|vision|multimodal", text)
        if is_named or is_image or (step.is_malformed and fault in ("code", "rejected")):
            return step
    return None
