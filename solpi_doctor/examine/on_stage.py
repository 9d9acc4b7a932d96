"""Starting an install on the stage, and playing its trials in that same start."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from solpi_doctor.checks.solpi.playbill import playbill_of
from solpi_doctor.examine.corrections import corrected, facts_of_run
from solpi_doctor.examine.examine import Depth, read_more_files
from solpi_doctor.examine.mechanisms import config_in_effect
from solpi_doctor.examine.paper import OnPaper
from solpi_doctor.install.changes import Change, RemoveKey, SetFlags, SetKey
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import ChangeError, Setup, apply
from solpi_doctor.install.trial import UNPLAYED
from solpi_doctor.pi.host import read_host
from solpi_doctor.solpi.config.file import OCC
from solpi_doctor.stage.live import Plan, Run, route_of, staged_run
from solpi_doctor.trials import scenario


def on_stage(paper: OnPaper, depth: Depth) -> InstallFacts:
    staged = _for_trials(paper) if paper.setup.target.trials else paper.setup
    with ThreadPoolExecutor(1) as meanwhile:
        reading: list[Future[Callable[[InstallFacts], InstallFacts]]] = []
        facts = _play(
            paper, staged, depth, lambda: reading.append(meanwhile.submit(read_more_files, paper))
        )
        facts = (reading[0].result() if reading else read_more_files(paper))(facts)
    was_played = facts.trials and all(trial.name != UNPLAYED for trial in facts.trials)
    if depth.also_without_session and was_played and not facts.flags.no_session:
        sessionless = apply(staged, [SetFlags(add=("--no-session",))])
        return facts.but(
            trials_without_session=_play(paper, sessionless, depth, lambda: None).trials
        )
    return facts


def _for_trials(paper: OnPaper) -> Setup:
    setup, facts = paper.setup, paper.facts
    changes: list[Change] = []
    for mechanism in facts.mechanisms_on if facts.config_file else ():
        for key, value in scenario.CONFIG.get(mechanism, {}).items():
            changes.append(SetKey(file=config_in_effect(facts), keys=(key,), value=value))
    for scope in paper.host.scopes(facts.trust.headless) if facts.is_on(OCC) else ():
        file = paper.host.files[scope]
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
    paper: OnPaper, staged: Setup, depth: Depth, once_launched: Callable[[], None]
) -> InstallFacts:
    toolchain, target = paper.facts.toolchain, staged.target
    host = paper.host if staged is paper.setup else read_host(target, toolchain.pi, staged.drafts)
    script = scenario.Scenario(
        is_long=depth.is_long,
        has_session=not host.flags.no_session,
        is_repeat=host.flags.no_session and not paper.facts.flags.no_session,
    )

    def prepare(so_far: Run) -> None:
        assert so_far.stage and so_far.record
        if target.trials:
            facts = corrected(paper, so_far)
            playbill = playbill_of(facts, allow_foreign=depth.allow_foreign_tools)
            script.prepare(so_far.stage, so_far.record, playbill)

    plan = Plan(
        target=target,
        inventory=paper.facts.inventory,
        route=route_of(paper.facts.config),
        script=script,
        at_first_request=prepare,
        once_launched=once_launched,
    )
    with staged_run(host, toolchain, plan) as run:
        facts = facts_of_run(paper, run)
        if not target.trials or not facts.solpi:
            return facts
        return facts.but(trials=script.finish(facts.mechanisms_on))
