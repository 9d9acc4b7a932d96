"""Whether a session would resume: how much it would have, and whether that could be sent."""

from collections.abc import Iterator, Sequence

from solpi_doctor.history.branch import MESSAGES, branch_to, in_context, never_ends, way_back
from solpi_doctor.history.facts import Resume, ResumeFault
from solpi_doctor.history.owners import Owners, shown
from solpi_doctor.history.requests import fault_in
from solpi_doctor.history.steps import LogSteps, Step
from solpi_doctor.pi.sessions.request_errors import status_in

_FIRST_WITH_A_TREE = 2


def can_be_judged(log: LogSteps) -> bool:
    """A line that only the doctor skips would look like a gap."""
    damage = log.damage
    is_read = damage and not (damage.too_long.count or damage.too_deep.count or damage.unreadable)
    has_tree = log.session.has_header and log.session.version >= _FIRST_WITH_A_TREE
    return bool(is_read and log.is_whole and has_tree and log.steps and log.steps[-1].id)


def judge_resume(log: LogSteps, owners: Owners) -> Resume:
    branch = branch_to(log.steps[-1])
    refused = refusals_at_end(branch)
    if never_ends(log):
        faults = [
            _shared_id(log, owners) or ResumeFault(kind="cycle", entry=owners.entry(branch[0]))
        ]
        faults = [faults[0].but(kind="cycle")]
    else:
        gap = _gap(branch, owners)
        found = (gap, *_unsendable(branch, owners, has_gap=bool(gap)), _shared_id(log, owners))
        faults = list(filter(None, found))
    return Resume(
        log=log.session.path,
        session=shown(log.session.id),
        faults=tuple(faults),
        refused=len(refused),
        status=status_in(refused[0].text) if refused else None,
    )


def refusals_at_end(steps: Sequence[Step]) -> list[Step]:
    """The latest first."""
    refused = []
    for step in reversed(steps):
        if step.is_answer:
            break
        if step.kind == "reply" and fault_in(step) in ("rejected", "code", "other"):
            refused.append(step)
    return refused


def _gap(branch: Sequence[Step], owners: Owners) -> ResumeFault | None:
    """The lost entry most likely followed the one before it in the file."""
    first = branch[0]
    earlier = [step for step in first.log.steps if step.line < first.line]
    if not first.parent or not earlier:
        return None
    cut_off = branch_to(earlier[-1])
    kept = _messages(in_context(branch))
    lost = _messages(in_context([*cut_off, *branch])) - kept
    if lost <= 0:
        return None
    back = way_back(cut_off, owners)
    return ResumeFault(kind="gap", entry=owners.entry(first), kept=kept, lost=lost, way_back=back)


def _messages(steps: Sequence[Step]) -> int:
    return sum(step.kind in MESSAGES for step in steps)


def _unsendable(branch: Sequence[Step], owners: Owners, *, has_gap: bool) -> Iterator[ResumeFault]:
    context = in_context(branch)
    position = {step: index for index, step in enumerate(branch)}
    last_answer = max((position[step] for step in branch if step.is_answer), default=-1)
    if orphan := _first_orphan(context):
        result, parted_by = orphan
        since = max(position[result], position[parted_by] if parted_by else 0)
        # A provider that has answered since does not mind. Before a gap, it was sent the call.
        if since > last_answer or refusals_at_end(branch) or has_gap:
            is_compacted = parted_by and parted_by.kind == "compaction"
            end = position[parted_by or result]
            sound = branch[: end if is_compacted else min(end, position[result])]
            yield ResumeFault(
                kind="orphan",
                entry=owners.entry(result),
                other=owners.entry(parted_by) if parted_by else None,
                way_back=way_back(sound, owners),
            )
    if odd := next((step for step in context if step.is_malformed), None):
        back = way_back(branch[: position[odd]], owners)
        yield ResumeFault(kind="malformed", entry=owners.entry(odd), way_back=back)


def _first_orphan(context: Sequence[Step]) -> tuple[Step, Step | None] | None:
    """A result that does not follow its call, and what parted them.

    Pi makes up a missing result, but sends a stray one as it is. It leaves out a failed reply.
    """
    waiting: set[str] = set()
    parted_by: dict[str, Step] = {}
    for step in context:
        if step.kind == "result":
            if step.target not in waiting:
                compaction = context[0] if context[0].kind == "compaction" else None
                is_kept = compaction and step.line < compaction.line
                return step, parted_by.get(step.target, compaction if is_kept else None)
            waiting.remove(step.target)
            parted_by[step.target] = step
        elif step.kind in MESSAGES:
            parted_by |= dict.fromkeys(waiting, step)
            waiting = {call for call, _ in step.calls}
            if not step.is_answer:
                parted_by |= dict.fromkeys(waiting, step)
                waiting = set()
    return None


def _shared_id(log: LogSteps, owners: Owners) -> ResumeFault | None:
    first_with: dict[str, Step] = {}
    repeats = [step for step in log.steps if first_with.setdefault(step.id, step) is not step]
    repeats = [step for step in repeats if step.id]
    if not repeats:
        return None
    entry, other = owners.entry(repeats[0]), owners.entry(first_with[repeats[0].id])
    return ResumeFault(kind="shared-id", entry=entry, other=other, lost=len(repeats))
