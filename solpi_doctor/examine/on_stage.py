"""Starting an install on the stage, and playing its trials in that same start."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.examine.calls import calls_seen
from solpi_doctor.examine.corrections import corrected, facts_of_run
from solpi_doctor.examine.depth import Depth
from solpi_doctor.examine.install_files import InstallFiles, read_more_files
from solpi_doctor.examine.mechanisms import config_in_effect
from solpi_doctor.examine.start_without_suspects import start_without_suspects
from solpi_doctor.examine.trial_plan import is_confined, plan_trials
from solpi_doctor.install.changes import Change, RemoveKey, SetFlags, SetKey
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import ChangeError, Setup, apply
from solpi_doctor.install.trial import UNPLAYED, TrialPlan
from solpi_doctor.pi.host import read_host
from solpi_doctor.solpi.config.file import OCC, REDUCER
from solpi_doctor.stage.day import DayPlan, Length
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.live import Plan, Run, route_of, staged_run
from solpi_doctor.trials import scenario
from solpi_doctor.trials.context import TrialContext
from solpi_doctor.trials.own_tools import OwnTools


def on_stage(files: InstallFiles, depth: Depth) -> InstallFacts:
    staged = _for_trials(files) if files.setup.target.trials else files.setup
    with ThreadPoolExecutor(1) as meanwhile:
        reading: list[Future[Callable[[InstallFacts], InstallFacts]]] = []

        def read_once() -> None:
            """While Pi starts, on the other core."""
            if not reading:
                reading.append(meanwhile.submit(read_more_files, files))
                # A first diagnosis is slow, since it loads the checks and all that they use.
                meanwhile.submit(lambda: diagnose(reading[0].result()(files.facts)))

        facts = start_without_suspects(
            files, staged, lambda setup: _play(files, setup, depth, read_once)
        )
        facts = (reading[0].result() if reading else read_more_files(files))(facts)
    was_played = facts.trials and all(trial.name != UNPLAYED for trial in facts.trials)
    if depth.also_without_session and was_played and not facts.flags.no_session:
        sessionless = apply(staged, [SetFlags(add=("--no-session",))])
        again = start_without_suspects(
            files, sessionless, lambda one: _play(files, one, depth, read_once)
        )
        return facts.but(trials_without_session=again.trials)
    return facts


def _for_trials(files: InstallFiles) -> Setup:
    setup, facts = files.setup, files.facts
    changes: list[Change] = []
    for mechanism in facts.mechanisms_on if facts.config_file else ():
        for key, value in scenario.CONFIG.get(mechanism, {}).items():
            changes.append(SetKey(file=config_in_effect(facts), keys=(key,), value=value))
    for scope in files.host.scopes(facts.trust.headless) if facts.is_on(OCC) else ():
        file = files.host.files[scope]
        if "compaction" in file.values:
            for keys, tokens in scenario.SETTINGS.items():
                changes.append(SetKey(file=file.path, keys=keys, value=tokens))
            changes.append(RemoveKey(file=file.path, keys=("compaction", "modelOverrides")))
    for change in changes:
        # A key may be absent, and a broken file has a finding of its own.
        with suppress(ChangeError):
            setup = apply(setup, [change])
    return setup


def _play(
    files: InstallFiles, staged: Setup, depth: Depth, once_launched: Callable[[], None]
) -> InstallFacts:
    toolchain, target = files.facts.toolchain, staged.target
    host = files.host if staged is files.setup else read_host(target, toolchain.pi, staged.drafts)
    has_session = not host.flags.no_session
    is_repeat = host.flags.no_session and not files.facts.flags.no_session
    played: list[scenario.Scenario] = []

    def day(stage: Stage, so_far: Callable[[], Run]) -> DayPlan:
        def trial_plan(run: Run) -> TrialPlan:
            return plan_trials(corrected(files, run), allow_foreign=depth.allow_foreign_tools)

        def context() -> TrialContext:
            run = so_far()
            assert run.record
            plan = trial_plan(run)
            return TrialContext(stage, run.record, plan, depth.is_long, has_session, is_repeat)

        if not target.trials:
            return DayPlan("glance")
        played.append(scenario.Scenario(context))
        length: Length = "glance" if is_repeat else "long" if depth.has_long_day else "short"
        own_tools = OwnTools(stage, lambda: trial_plan(so_far()))
        return DayPlan(
            length,
            played[0],
            own_tools,
            target.history,
            candidate=depth.candidate,
            calls=depth.calls,
            is_confined=lambda: depth.allow_foreign_tools or is_confined(so_far().probe),
        )

    plan = Plan(
        target=target,
        inventory=files.facts.inventory,
        route=route_of(files.facts.config),
        day=day,
        once_launched=once_launched,
        tries_route=target.trials and files.facts.is_on(REDUCER),
    )
    with staged_run(host, toolchain, plan) as run:
        facts = facts_of_run(files, run).but(calls=calls_seen(depth.calls, run))
        if not played or not facts.solpi:
            return facts
        return facts.but(trials=played[0].finish(facts.mechanisms_on))
