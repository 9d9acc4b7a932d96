"""Starting an install on the stage, and playing its trials in that same start."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from solpi_doctor.checks.selftest import playbill_of
from solpi_doctor.examine.corrections import corrected
from solpi_doctor.examine.examine import Depth
from solpi_doctor.examine.mechanisms import config_in_effect, has_usable_config
from solpi_doctor.examine.paper import OnPaper
from solpi_doctor.examine.sources import read_sources
from solpi_doctor.examine.toolchain import pi_command
from solpi_doctor.install.changes import Change, SetFlags, SetKey
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import ChangeError, Setup, apply
from solpi_doctor.install.trial import UNPLAYED
from solpi_doctor.pi.host import read_host
from solpi_doctor.solpi.config.file import OCC
from solpi_doctor.stage.live import Plan, Run, route_of, staged_run
from solpi_doctor.trials import scenario


def on_stage(paper: OnPaper, depth: Depth) -> InstallFacts:
    staged = _for_trials(paper) if depth.is_long else paper.setup
    with ThreadPoolExecutor(1) as meanwhile:
        sources = meanwhile.submit(read_sources, paper.facts)
        facts = _play(paper, staged, depth)
        facts = facts.but(sources=sources.result())
    was_played = facts.trials and all(trial.name != UNPLAYED for trial in facts.trials)
    if depth.is_long and was_played and not facts.flags.no_session:
        degraded = _play(paper, apply(staged, [SetFlags(add=("--no-session",))]), depth)
        return facts.but(trials_without_session=degraded.trials)
    return facts


def _for_trials(paper: OnPaper) -> Setup:
    setup, facts = paper.setup, paper.facts
    changes: list[Change] = []
    for key, value in scenario.CONFIG.items() if has_usable_config(facts) else ():
        changes.append(SetKey(file=config_in_effect(facts), keys=(key,), value=value))
    for scope in paper.host.scopes(facts.trust.headless) if facts.is_on(OCC) else ():
        file = paper.host.files[scope]
        if scope == "user" or "compaction" in file.values:
            for keys, value in scenario.SETTINGS.items():
                changes.append(SetKey(file=file.path, keys=keys, value=value))
    for change in changes:
        # A broken file has a finding of its own.
        with suppress(ChangeError):
            setup = apply(setup, [change])
    return setup


def _play(paper: OnPaper, staged: Setup, depth: Depth) -> InstallFacts:
    toolchain = paper.facts.toolchain
    host = read_host(staged.target, toolchain.pi, staged.drafts)
    plan = Plan(pi_command(toolchain), staged.target, route=route_of(paper.facts.config))
    play = scenario.Scenario(has_session=not host.flags.no_session)

    def prepare(so_far: Run) -> None:
        assert so_far.stage and so_far.record
        facts = corrected(paper, so_far)
        playbill = playbill_of(facts, allow_foreign=depth.allow_foreign_tools)
        play.prepare(so_far.stage, so_far.record, playbill)

    if depth.is_long:
        plan = replace(plan, script=play, at_first_request=prepare)
    with staged_run(host, toolchain, plan) as run:
        facts = corrected(paper, run)
        return facts.but(trials=play.finish(facts.mechanisms_on) if depth.is_long else ())
