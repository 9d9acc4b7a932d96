"""What is wrong with one archived object, what that costs, and what to do about it."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from solpi_doctor.catalogue.finding import Reason
from solpi_doctor.catalogue.reasons import archive as reasons
from solpi_doctor.catalogue.reasons.inputs import INPUT_TOO_LARGE
from solpi_doctor.pi.actions import Action, InShell, RunPi
from solpi_doctor.solpi.archive.facts import Difference, ObjectFacts, Problem, Witness
from solpi_doctor.solpi.storage import STORE

_WITNESS_NAMES = {
    "sidecar": "the sidecar",
    "ledger": "the ledger",
    "session": "the session log",
    "name": "its own name",
}
# An object's id is derived from these two, so neither can have been changed to fit it.
_BINDING: tuple[Witness, ...] = ("session", "name")
_RESUME = (
    "resume the session and send a prompt; SoL-Pi then writes it again, if its result is still "
    "in the model's context"
)
_COSTS = {
    "logged observation": "No text is lost: an observation can be rebuilt from the session log.",
    "observation": "No session log with the text was found, so nothing here can rebuild it.",
    "unused reducer archive": (
        "No receipt replaced this output, so the log keeps what the model saw. The archive "
        "is the only copy of whatever Pi cut from it."
    ),
    "reducer archive": (
        "A reducer archive is the only copy of its output: the log keeps just the receipt."
    ),
}


class ObjectFault(NamedTuple):
    """Faults with the same `reason` and `about` have one cost and one fix, and become one finding.

    `actions` follow the fix, to be pasted in order.
    """

    reason: Reason
    what: str
    path: str
    line: int | None = None
    cost: str = ""
    fix: str = ""
    actions: tuple[Action, ...] = ()
    about: str = "archive"


def faults_of(facts: ObjectFacts, *, require_sidecar: bool = False) -> Iterator[ObjectFault]:
    if facts.problem:
        yield _unread(facts, facts.problem)
        return
    if facts.differences:
        yield _mismatch(facts)
    yield from (_sidecar_fault(facts, problem) for problem in facts.sidecar_problems)
    is_unrecognised = all(problem.cause == "unrecognised" for problem in facts.sidecar_problems)
    if require_sidecar and "sidecar" not in facts.witnesses and is_unrecognised:
        yield ObjectFault(reasons.SIDECAR_MISSING, "It has no sidecar with a hash.", facts.path)
    elif facts.integrity == "unverified":
        what = "It can be read, but no sidecar, ledger row or session log has its hash."
        yield ObjectFault(reasons.INTEGRITY_UNVERIFIED, what, facts.path)


def link_fault(problem: Problem) -> ObjectFault:
    return ObjectFault(
        reasons.SYMLINK_NOT_ALLOWED,
        f"`{os.path.basename(problem.path)}` is a symbolic link, so nothing behind it was read.",
        problem.path,
        fix="See where it leads. If you trust that, put a real copy in its place:",
        actions=(InShell("describe", (problem.path,)),),
    )


def unreadable_fault(problem: Problem) -> ObjectFault:
    state = f"cannot be read: {problem.detail}" if problem.detail else "does not exist"
    return ObjectFault(
        reasons.RECALL_UNAVAILABLE,
        f"`{os.path.basename(problem.path)}` {state}.",
        problem.path,
        fix="Check what is there, and whether you may read it:",
        actions=(InShell("describe", (problem.path,)),),
    )


def _unread(facts: ObjectFacts, problem: Problem) -> ObjectFault:
    loss = _loss(facts)
    if problem.cause == "unreadable":
        return unreadable_fault(problem)._replace(cost=_COSTS[loss], about=f"unreadable {loss}")
    if problem.cause != "missing":
        return _unsafe(problem, "It")
    what = "It is missing."
    if facts.inherited:
        what = f"It is missing from the folder of session {facts.session}, where the log places it."
    fix = "If the log was moved or copied, bring the `sol-pi` folder that lay beside it. Otherwise "
    if _log_of(facts):
        fix += f"{_RESUME}:"
    else:
        fix += _last_resort(facts)
    return ObjectFault(
        reasons.RECALL_UNAVAILABLE,
        what,
        facts.path,
        cost=_COSTS[loss],
        fix=fix,
        actions=_resume(facts),
        about=f"missing {loss}",
    )


def _unsafe(problem: Problem, noun: str) -> ObjectFault:
    if problem.cause == "link":
        return link_fault(problem)
    if problem.cause == "too_large":
        return ObjectFault(INPUT_TOO_LARGE, f"{noun} is {problem.detail}.", problem.path)
    what = f"{noun} changed while it was being read, so there is no verdict on it."
    fix = " ".join(reasons.SOURCE_CHANGED_DURING_READ.steps)
    return ObjectFault(reasons.SOURCE_CHANGED_DURING_READ, what, problem.path, fix=fix)


def _sidecar_fault(facts: ObjectFacts, problem: Problem) -> ObjectFault:
    if problem.cause == "unrecognised":
        what = "Its sidecar has neither `contentHash` nor `sha256`, so it is no witness."
        return ObjectFault(reasons.METADATA_UNRECOGNISED, what, problem.path)
    if problem.cause not in ("invalid", "unreadable"):
        return _unsafe(problem, "Its sidecar")
    state = "is malformed" if problem.cause == "invalid" else "cannot be read"
    what = f"Its sidecar {state}: {problem.detail}. {_sides(facts)}"
    return ObjectFault(reasons.METADATA_INVALID, what, problem.path, problem.line)


def _mismatch(facts: ObjectFacts) -> ObjectFault:
    by_hash = [difference for difference in facts.differences if difference.field == "sha256"]
    first = (by_hash or facts.differences)[0]
    reason = reasons.HASH_MISMATCH if by_hash else reasons.METADATA_MISMATCH
    told = _hash_differs(facts, by_hash) if by_hash else _count_differs(facts, first)
    what = f"{told} {_sides(facts)}"
    if _is_sound(facts, by_hash):
        cost = "The object's bytes are sound, and the record is wrong."
        fix = f"Keep the object as it is. Restore {_names(facts.disagreeing)} from a backup."
        about = f"wrong {' and '.join(facts.disagreeing)}"
        return ObjectFault(reason, what, first.path, first.line, cost, fix, about=about)
    if facts.agreeing and not any(difference.witness in _BINDING for difference in by_hash):
        fix = "Keep the files as they are. Put the session's log back, which can settle it."
        return ObjectFault(reason, what, facts.path, fix=fix, about="disputed object")
    aside = InShell("move_to_new", (facts.path, f"{facts.path}.damaged"))
    then = _RESUME if _log_of(facts) else _last_resort(facts).rstrip(".")
    loss = _loss(facts)
    return ObjectFault(
        reason,
        what,
        facts.path,
        cost=_COSTS[loss],
        fix=f"Move the file aside, then {then}:",
        actions=(aside, *_resume(facts)),
        about=f"damaged {loss}",
    )


def _is_sound(facts: ObjectFacts, by_hash: Sequence[Difference]) -> bool:
    if facts.kind == "reducer":
        return "name" in facts.agreeing
    if by_hash:
        return "session" in facts.agreeing
    return facts.hash_confirmed


def _hash_differs(facts: ObjectFacts, by_hash: Sequence[Difference]) -> str:
    names = _names([difference.witness for difference in by_hash])
    sizes = (difference.claimed for difference in facts.differences if difference.field == "bytes")
    due = next(sizes, None)
    size = ""
    if isinstance(due, int) and facts.bytes is not None:
        size = f"It has {facts.bytes:,} bytes, not {due:,}. "
    return f"{size}Its SHA-256 is not the one given by {names}."


def _count_differs(facts: ObjectFacts, difference: Difference) -> str:
    claimed, name = difference.claimed, _WITNESS_NAMES[difference.witness].capitalize()
    if difference.field == "quote":
        if claimed is None:
            return "Its receipt has a quote that cannot be parsed."
        return f"Its receipt's quote of line {claimed} does not match the archive."
    if difference.field == "id":
        return f"{name} names {claimed or 'another id'}."
    if not isinstance(claimed, int):
        return f"{name}'s count of {difference.field} is not a whole number."
    measured = getattr(facts, difference.field)
    return f"{name} gives {claimed:,} {difference.field}, and the object has {measured:,}."


def _sides(facts: ObjectFacts) -> str:
    if not facts.agreeing:
        return "No witness sides with it."
    verb = "sides" if len(facts.agreeing) == 1 else "side"
    names = _names(facts.agreeing)
    return f"{names[0].upper()}{names[1:]} {verb} with it."


def _names(witnesses: Sequence[Witness]) -> str:
    *others, last = (_WITNESS_NAMES[witness] for witness in dict.fromkeys(witnesses))
    return f"{', '.join(others)} and {last}" if others else last


def _loss(facts: ObjectFacts) -> str:
    """What would be lost with this object: a key of `_COSTS`."""
    if facts.kind == "observation":
        return "logged observation" if facts.in_log else "observation"
    return "unused reducer archive" if facts.cited_by and not facts.reduced else "reducer archive"


def _last_resort(facts: ObjectFacts) -> str:
    again = ", or run its command again" if facts.kind == "reducer" else ""
    return f"restore it from a backup or a new export{again}."


def _log_of(facts: ObjectFacts) -> str | None:
    return facts.cited_by.path if facts.in_log and facts.cited_by else None


def _resume(facts: ObjectFacts) -> tuple[Action, ...]:
    log = _log_of(facts)
    if log is None:
        return ()
    # Without the folder, a newer Pi would rebuild the object in the project's default one.
    folder = facts.path.rpartition(f"{os.sep}{STORE}{os.sep}")[0] or os.path.dirname(log)
    return (RunPi(("--session-dir", folder, "--session", log)),)
