"""Failures that the stage may have caused. They are unverified, so no remedy turns anything off."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Fix, run_this
from solpi_doctor.catalogue.reasons.tools import TOOL_SURFACE_UNVERIFIED
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import ExtensionError, Handler, Suspicion, Unfinished
from solpi_doctor.install.scenes import WHEN
from solpi_doctor.pi.actions import RunPi
from solpi_doctor.system.text import printable

_VERBS = {"threw": "throws", "exited": "ends Pi", "hung": "hangs"}
_PIS_VERBS = {"exited": "exits", "hung": "hangs"}
_FOR_REAL = "with your real home, project and environment"
_USE_STATUS = TOOL_SURFACE_UNVERIFIED.steps[1]


@check("startup")
def check_suspicions(facts: InstallFacts) -> Iterator[Finding]:
    """One finding for each extension, on its first failure."""
    first: dict[str, Finding] = {}
    at_start = (_at_start(facts, suspicion) for suspicion in facts.probe.suspicions)
    for finding in (*at_start, *_later(facts)):
        first.setdefault(finding.id, finding)
    return iter(first.values())


def _at_start(facts: InstallFacts, suspicion: Suspicion) -> Finding:
    handler = suspicion.handler
    when = "" if handler and handler.event else " as it loads" if handler else " at its start"
    message = f"On the stage, {_failure(facts, handler, suspicion.how, when, suspicion.said)}. "
    message += {
        "passed": f"That is the stage's doing: it does not happen {_FOR_REAL}.",
        "lacked": f"That is unverified: it also fails {_FOR_REAL}, but lacks {suspicion.why}.",
        "not-run": f"That is unverified: it could not be tried {_FOR_REAL}, as {suspicion.why}.",
    }[suspicion.control]
    if suspicion.is_set_aside:
        message += " The rest was examined without it."
    if suspicion.control == "passed":
        return _finding(facts, handler, f"{message} What it does later is unverified.", _USE_STATUS)
    fix = run_this("To see whether it fails for real, start Pi:", RunPi((), in_project=True))
    return _finding(facts, handler, message, fix)


def _later(facts: InstallFacts) -> Iterator[Finding]:
    failures: list[tuple[Unfinished | ExtensionError, str, str]] = []
    for ended in facts.probe.unverified_ends:
        failures.append((ended, "exited" if ended.how == "exited" else "hung", ended.said))
    failures += [(error, "threw", error.message) for error in facts.probe.errors]
    for failure, how, said in failures:
        if failure.stage_lacks:
            when = f" {WHEN[failure.scene]}" if failure.scene else ""
            message = (
                f"On the stage, {_failure(facts, failure.handler, how, when, said)}. "
                f"That is unverified: it lacks {failure.stage_lacks} there."
            )
            yield _finding(facts, failure.handler, message, _USE_STATUS)


def _failure(facts: InstallFacts, handler: Handler | None, how: str, when: str, said: str) -> str:
    doer = f"{_name(facts, handler)} {_VERBS[how]}" if handler else f"Pi {_PIS_VERBS[how]}"
    event = f" in {handler.event}" if handler and handler.event else ""
    return doer + event + when + (f' ("{said}")' if said else "")


def _finding(facts: InstallFacts, handler: Handler | None, message: str, fix: Fix) -> Finding:
    if not handler:
        return TOOL_SURFACE_UNVERIFIED.finding("pi", message, fix)
    # It is no culprit, but its name is what `--ignore` is given.
    about = _name(facts, handler)
    return TOOL_SURFACE_UNVERIFIED.finding(handler.path, message, fix, about=about)


def _name(facts: InstallFacts, handler: Handler) -> str:
    named = culprit_of(facts, handler.path)
    return printable(f"{named.name}/{named.entry}" if named.entry else named.name)
