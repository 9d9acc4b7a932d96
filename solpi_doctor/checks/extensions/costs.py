"""Extensions that hold Pi up: at start, on a prompt, or at its exit."""

from collections import Counter
from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Remedy, run_this
from solpi_doctor.catalogue.reasons.clashes import EXTENSION_KEEPS_PI_ALIVE, EXTENSION_SLOW
from solpi_doctor.checks.common.naming import name_of, source_of
from solpi_doctor.checks.common.needs import COSTS
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import for_the_author, turn_off
from solpi_doctor.checks.registry import check
from solpi_doctor.install.costs import LOAD, ExtensionCost, Leftover, Span
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.actions import RunDoctor
from solpi_doctor.system.phrases import listed

SLOW_MS = 3000

_MAY_HAVE_WAITED = " It had no network on the stage, and may have been waiting for that."
_OCCASIONS = {"start": "each start of Pi", "prompt": "a prompt"}
_LEFTOVERS = {
    "interval": "a timer that fires every {seconds:g} s",
    "timeout": "a timer of {seconds:g} s",
    "watcher": "a file watcher",
    "server": "a server",
    "child": "a child process",
}


@check("speed", needs=(COSTS,))
def check_slowness(facts: InstallFacts) -> Iterator[Finding]:
    for cost in facts.costs.extensions or ():
        delays, computes = [], False
        for phase, occasion in _OCCASIONS.items():
            by_event = _own_time(facts, cost, phase)
            if (total := sum(by_event.values())) > SLOW_MS:
                event = by_event.most_common(1)[0][0]
                where = "while it loads" if event == LOAD else f"in its {event} handler"
                delays.append(f"{total / 1000:.1f} s to {occasion}, most of it {where}")
                work = (span.but(ms=span.cpu_ms, queued_ms=0) for span in cost.spans)
                computes |= _own_time(facts, cost.but(spans=tuple(work)), phase).total() > SLOW_MS
        # A handler may wait for what an earlier one began, such as a server that needs the network.
        offline = (one.handler.path for one in facts.probe.shortfalls if one.kind == "connection")
        doubt = _MAY_HAVE_WAITED if cost.path in offline and not computes else ""
        if delays:
            yield EXTENSION_SLOW.finding(
                cost.path,
                f"{name_of(facts, cost.path)} adds {'; and '.join(delays)}.{doubt}",
                [
                    run_this("To see where the time goes, run:", RunDoctor("profile")),
                    turn_off(facts, cost.path, mend="put slow work off until it is needed"),
                ],
                severity="info" if doubt else None,
                location=source_of(facts, cost.path),
                culprits=[culprit_of(facts, cost.path)],
            )


@check("exit", needs=(COSTS,))
def check_leftovers(facts: InstallFacts) -> Iterator[Finding]:
    for cost in facts.costs.extensions or ():
        if not cost.leftovers:
            continue
        sure = [leftover for leftover in cost.leftovers if not leftover.may_end]
        things = listed(list(dict.fromkeys(map(_described, sure or cost.leftovers))))
        outcome = "does not exit"
        if not sure:
            outcome = "may not exit"
        elif all(leftover.kind == "timeout" for leftover in sure):
            outcome = "does not exit until then"
        yield EXTENSION_KEEPS_PI_ALIVE.finding(
            cost.path,
            f"{name_of(facts, cost.path)} leaves behind {things}, so `pi -p` answers and "
            f"{outcome}.",
            for_the_author(facts, cost.path, "end that in session_shutdown")
            or [Remedy(text=EXTENSION_KEEPS_PI_ALIVE.steps[0]), turn_off(facts, cost.path)],
            basis="observed" if sure else "inferred",
            location=source_of(facts, cost.path),
            culprits=[culprit_of(facts, cost.path)],
        )


def _own_time(facts: InstallFacts, cost: ExtensionCost, phase: str) -> Counter[str]:
    """Milliseconds by event."""
    by_event = Counter[str]()
    for span in cost.spans:
        if span.phase == phase and not span.hindered:
            by_event[span.event] += round(_on_a_warm_idle_machine(span, facts.costs.load_per_core))
    return by_event


def _on_a_warm_idle_machine(span: Span, load_per_core: float | None) -> float:
    """The least that the span would take there."""
    queued = span.queued_ms
    if queued is None:
        # Under a load of 3 for each core, a second of work waits two more for its turn.
        queued = span.cpu_ms * max(0, (load_per_core or 0) - 1)
    compiling = span.cpu_ms if span.compiled else 0
    return max(0, span.ms - queued - compiling)


def _described(leftover: Leftover) -> str:
    thing = _LEFTOVERS[leftover.kind].format(seconds=(leftover.ms or 0) / 1000)
    return f"{thing} (from {leftover.event})" if leftover.event else thing
