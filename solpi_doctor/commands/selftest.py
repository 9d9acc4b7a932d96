"""`selftest`: do the mechanisms really work here?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.gates import TRIAL_NOT_RUN
from solpi_doctor.checks.common.isolation import run_check
from solpi_doctor.checks.diagnosis import check_config, diagnose
from solpi_doctor.checks.host.fidelity import is_verified
from solpi_doctor.checks.solpi.mechanisms import mechanisms_of, trials_passed
from solpi_doctor.checks.solpi.trials import check_completeness, check_untold_failures
from solpi_doctor.examine.culprit import is_unexplained, with_culprits
from solpi_doctor.examine.depth import Depth
from solpi_doctor.examine.examine import examine_files
from solpi_doctor.examine.install_files import InstallFiles, read_install
from solpi_doctor.examine.mechanisms import all_mechanisms_on, has_usable_config
from solpi_doctor.examine.reading import read
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import Setup, apply
from solpi_doctor.install.trial import unplayed
from solpi_doctor.pi.target import Target
from solpi_doctor.report.doctor import ProbeEntry
from solpi_doctor.report.selftest import SelftestReport
from solpi_doctor.solpi.config.file import OCC, REDUCER
from solpi_doctor.stage.compile_cache import shared_compile_cache
from solpi_doctor.system.errors import UsageError

__all__ = ["selftest"]


def selftest(
    target: Target, *, all_mechanisms: bool = False, allow_foreign_tools: bool = False
) -> SelftestReport:
    """Runs the user's extensions and calls SoL-Pi's tools, on a stage."""
    depth = long_form(target, allow_foreign_tools)
    files = read_install(read(replace(target, trials=True)))
    set_aside: list[Finding] = []
    if all_mechanisms:
        files, set_aside = with_all_mechanisms(files)
    facts = examine_files(files, depth)
    findings = diagnose(facts)
    if any(map(is_unexplained, findings)):

        def judge(setup: Setup) -> list[Finding]:
            one_start = replace(depth, also_without_session=False)
            return diagnose(examine_files(read_install(setup, files.facts.toolchain), one_start))

        with shared_compile_cache(facts.locations):
            findings = with_culprits(files.setup, facts, findings, judge)
    return selftest_report(facts, [*set_aside, *findings])


def long_form(target: Target, allow_foreign_tools: bool) -> Depth:
    if target.static:
        raise UsageError("A selftest has to start Pi, so it cannot be static.")
    return Depth(is_long=True, also_without_session=True, allow_foreign_tools=allow_foreign_tools)


def with_all_mechanisms(files: InstallFiles) -> tuple[InstallFiles, list[Finding]]:
    """Also the findings about a config that had to be set aside, which still count."""
    facts = files.facts
    set_aside = [] if has_usable_config(facts) else run_check(check_config, facts)
    return read_install(apply(files.setup, all_mechanisms_on(facts)), facts.toolchain), set_aside


def selftest_report(facts: InstallFacts, findings: Sequence[Finding]) -> SelftestReport:
    trials = facts.trials or tuple(
        unplayed(key, "Pi made no request") for key in facts.mechanisms_on
    )
    gaps = run_check(check_completeness, facts, trials)
    # The gate's own finding says what was not tried.
    told = [finding for finding in findings if finding.code != TRIAL_NOT_RUN.code]
    return SelftestReport(
        findings=(*told, *run_check(check_untold_failures, facts, told), *gaps),
        complete=not gaps and is_verified(facts),
        pi_version=facts.toolchain.pi_version,
        mechanisms={
            key: mechanism.but(ran=trials_passed(facts, key))
            for key, mechanism in mechanisms_of(facts).items()
        },
        probe=ProbeEntry.of(facts),
        trials=trials,
        without_session=facts.trials_without_session,
        notes=tuple(_notes(facts)),
    )


def _notes(facts: InstallFacts) -> Iterator[str]:
    if facts.is_on(REDUCER):
        yield "The scripted model stood in for the reducer. Your real route was not called."
    if facts.is_on(OCC):
        yield "OCC ran with a cacheWriteReadRatio of 1 and Pi's default compaction settings."
