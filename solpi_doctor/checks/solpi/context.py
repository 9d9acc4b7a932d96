"""What ObservationPack, the reducer and OCC need besides tools: a session, a route, no rival."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location, Remedy, run_this
from solpi_doctor.catalogue.reasons import reducer as reasons
from solpi_doctor.catalogue.reasons.compaction import CONTEXT_MANAGER_CONFLICT
from solpi_doctor.catalogue.reasons.inputs import NO_SESSION
from solpi_doctor.checks.common.naming import name_of, source_of
from solpi_doctor.checks.common.needs import SOLPI_START, START
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import set_false, turn_off
from solpi_doctor.checks.host.model import providers_may_be_missing
from solpi_doctor.checks.host.model_files import route_fault_is_explained
from solpi_doctor.checks.registry import check
from solpi_doctor.install.changes import SetFlags
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi import versions
from solpi_doctor.pi.actions import RunPi
from solpi_doctor.solpi.config.file import OCC, PACK, REDUCER
from solpi_doctor.solpi.known_bugs import NEEDS_SESSION

WITH_A_SESSION = Remedy(
    text="Start Pi without --no-session.", changes=(SetFlags(drop=(("--no-session",),)),)
)


@check("mechanisms", needs=(SOLPI_START,), observes=(START,))
def check_context(facts: InstallFacts) -> list[Finding]:
    return [*_no_session(facts), *_reducer(facts), *_rivals(facts)]


def lacks_storage(facts: InstallFacts) -> bool:
    return facts.flags.no_session and bool(facts.solpi and facts.solpi.has(NEEDS_SESSION))


def is_reducer_hooked(facts: InstallFacts) -> bool | None:
    """The reducer has no tool. Its hook on tool results is the only sign that it is there."""
    if facts.probe.extensions is None or not facts.probe.has_started:
        return None
    ours = (loaded for loaded in facts.probe.extensions if facts.is_solpi(loaded.path))
    return any("tool_result" in loaded.hooks for loaded in ours)


def route_works(facts: InstallFacts) -> bool | None:
    """None where the stage, offline and with dummy credentials, cannot tell."""
    route = facts.probe.route
    if route is None:
        return None
    if route.model_known and route.has_credentials:
        return True
    if not route.model_known and providers_may_be_missing(facts):
        return None
    hidden = versions.CLOUD_CREDENTIALS if route.model_known else versions.ONLINE_CATALOGUES
    return None if route.from_extension or route.provider in hidden else False


def _no_session(facts: InstallFacts) -> Iterator[Finding]:
    temporary = "keeps its archive in a temp folder"
    losses = {
        PACK: "ObservationPack " + ("packs nothing" if lacks_storage(facts) else temporary),
        REDUCER: "the reducer " + ("is idle" if lacks_storage(facts) else temporary),
        OCC: "OCC's state ends with the process",
    }
    lost = [loss for key, loss in losses.items() if facts.is_on(key)]
    if facts.flags.no_session and lost:
        yield NO_SESSION.finding(
            "--no-session", f"With --no-session, {'; '.join(lost)}.", WITH_A_SESSION
        )


def _reducer(facts: InstallFacts) -> Iterator[Finding]:
    config, file, route = facts.config, facts.config_file, facts.probe.route
    if not config or not config[REDUCER]:
        return
    name = f"{config[REDUCER + 'Provider']}/{config[REDUCER + 'Model']}"
    # A gate can turn the reducer on where the user has not. Nothing is amiss then, yet.
    is_users_choice = not facts.is_assumed_on(REDUCER)
    if is_users_choice:
        yield reasons.REDUCER_SENDS_LOGS.finding(name, f"Build and test logs go to {name}.")
    if facts.solpi and is_reducer_hooked(facts) is False:
        yield reasons.REDUCER_DID_NOT_RUN.finding(
            "reducer",
            "The reducer is on, but SoL-Pi did not hook tool results at session start.",
            "If a wrapper loads SoL-Pi, make it start SoL-Pi too. Otherwise update SoL-Pi.",
            severity="error",
            location=source_of(facts, facts.solpi.extension.path),
        )
    if not route or route_works(facts) or route_fault_is_explained(facts):
        return
    key = REDUCER + ("Provider" if route.model_known else "Model")
    lines = file.lines if file else {}
    location = Location(path=file.path, line=lines.get(key, lines.get(REDUCER))) if file else None
    lack = f"no credentials for {route.provider}" if route.model_known else f"no model {name}"
    if route_works(facts) is None:
        message = f"The stage finds {lack}, but cannot see all that this provider has."
        yield reasons.REDUCER_ROUTE_UNVERIFIED.finding(name, message, location=location)
        return
    choose = f'set "{REDUCER}Provider" and "{REDUCER}Model" to a pair from:'
    login = (
        f"Run /login in Pi and choose {route.provider}, or "
        if route.model_known
        else "In sol-pi.json, "
    )
    effect = "no log is ever reduced" if is_users_choice else "the reducer would do nothing if on"
    yield reasons.REDUCER_ROUTE_UNAVAILABLE.finding(
        name,
        f"Pi has {lack}, so {effect}.",
        run_this(login + choose, RunPi(("--list-models",))),
        severity=None if is_users_choice else "info",
        location=location,
    )


def _rivals(facts: InstallFacts) -> Iterator[Finding]:
    """Only for a mechanism that no trial has settled, and a handler that may have had an effect."""
    order = [loaded.path for loaded in facts.probe.extensions or ()]
    ours = max((at for at, path in enumerate(order) if facts.is_solpi(path)), default=len(order))
    clashes = [
        (path, OCC, "handles compaction, and can replace or cancel the one that OCC starts")
        for path in _meddlers(facts, "session_before_compact")
    ] + [
        (path, PACK, "rewrites the context after SoL-Pi, and can undo or drop its placeholders")
        for path in _meddlers(facts, "context")
        if order.index(path) > ours
    ]
    tried = {trial.mechanism for trial in facts.trials if trial.result != "not-run"}
    for path, key, effect in clashes:
        if facts.is_on(key) and key not in tried:
            yield CONTEXT_MANAGER_CONFLICT.finding(
                path,
                f"{name_of(facts, path)} {effect}.",
                [turn_off(facts, path), set_false(facts, key)],
                basis="inferred",
                location=source_of(facts, path),
                culprits=[culprit_of(facts, path)],
            )


def _meddlers(facts: InstallFacts, event: str) -> list[str]:
    hooked, effects = facts.others_with_hook(event), facts.probe.effects
    if effects is None:
        return hooked
    acted = {effect.handler.path for effect in effects if effect.handler.event == event}
    return [path for path in hooked if path in acted]
