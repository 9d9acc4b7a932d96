"""The conversation that Pi rebuilds from a log's tree."""

from collections.abc import Sequence

from solpi_doctor.history.facts import WayBack
from solpi_doctor.history.owners import Owners
from solpi_doctor.history.steps import LogSteps, Step

MESSAGES = ("prompt", "reply", "result", "custom", "shell", "summary")


def branch_to(leaf: Step) -> list[Step]:
    """From the root, or from where a parent is missing or comes round again.

    As in Pi, an id means the last entry that has it.
    """
    by_id = {step.id: step for step in leaf.log.steps}
    branch = {leaf: None}
    step = leaf
    while step.parent and (parent := by_id.get(step.parent)) and parent not in branch:
        branch[step := parent] = None
    return list(reversed(branch))


def never_ends(log: LogSteps) -> bool:
    """Whether the parents run in a circle, which Pi would follow until its memory ran out."""
    above_root = branch_to(log.steps[-1])[0].parent if log.steps else ""
    return bool(above_root) and any(step.id == above_root for step in log.steps)


def in_context(branch: Sequence[Step]) -> list[Step]:
    """The last compaction, what it kept and all that follows, less what edits removed."""
    steps = list(branch)
    compactions = [index for index, step in enumerate(steps) if step.kind == "compaction"]
    if compactions:
        last = compactions[-1]
        kept = next((n for n in range(last) if steps[n].id == steps[last].target), last)
        older = (step for step in steps[kept:last] if step.kind != "compaction")
        steps = [steps[last], *older, *steps[last + 1 :]]
    removed = {step.target for step in steps if step.kind == "other" and step.target}
    return [step for step in steps if step.id not in removed]


def way_back(branch: Sequence[Step], owners: Owners) -> WayBack | None:
    """The last message of these that leaves no call without its result."""
    sound, prompts = None, 0
    waiting: set[str] = set()
    for step in branch:
        prompts += step.kind == "prompt"
        if step.kind == "result":
            waiting.discard(step.target)
        elif step.kind in ("reply", "prompt"):
            waiting = {call for call, _ in step.calls}
        if not waiting and (step.is_answer or step.kind in ("prompt", "result")):
            sound = step, prompts
    return WayBack(entry=owners.entry(sound[0]), prompts=sound[1]) if sound else None
