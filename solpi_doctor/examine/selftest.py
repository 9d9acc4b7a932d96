"""The two runs of a selftest. The first is the live probe as well."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from solpi_doctor.examine.survey import Survey
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.trial import UNPLAYED, Trial
from solpi_doctor.solpi.config.file import MECHANISMS
from solpi_doctor.stage.live import Plan, Run, staged_run
from solpi_doctor.trials.scenario import STAGED_CONFIG, STAGED_SETTINGS, Cast, Scenario

Casting = Callable[[InstallFacts], Cast]


@dataclass(frozen=True)
class Selftest:
    facts: InstallFacts
    trials: tuple[Trial, ...]
    without_session: tuple[Trial, ...] = ()


def run_selftest(survey: Survey, casting: Casting) -> Selftest:
    from_files = survey.from_files()
    plan = survey.plan(from_files, STAGED_CONFIG)
    if plan is None:
        facts = survey.facts()
        return Selftest(facts, Scenario(has_session=True).finish(_enabled(facts)))
    plan = replace(plan, settings=STAGED_SETTINGS, no_session=survey.host.flags.no_session)
    facts, trials = _play(survey, from_files, plan, casting)
    if plan.no_session or any(trial.name == UNPLAYED for trial in trials) or not trials:
        return Selftest(facts, trials)
    _, degraded = _play(survey, from_files, replace(plan, no_session=True), casting)
    return Selftest(facts, trials, degraded)


def _play(
    survey: Survey, from_files: InstallFacts, plan: Plan, casting: Casting
) -> tuple[InstallFacts, tuple[Trial, ...]]:
    scenario = Scenario(has_session=not plan.no_session)

    def prepare(so_far: Run) -> None:
        assert so_far.stage and so_far.record
        cast = casting(survey.corrected(from_files, so_far))
        scenario.prepare(so_far.stage, so_far.record, cast)

    staged = replace(plan, script=scenario, at_first_request=prepare)
    with staged_run(survey.host, survey.toolchain, staged) as run:
        facts = survey.corrected(from_files, run)
        return facts, scenario.finish(_enabled(facts))


def _enabled(facts: InstallFacts) -> list[str]:
    return [key for key in MECHANISMS if facts.is_on(key)]
