"""`selftest`: do the mechanisms really work here?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.checks.common.needs import trials_passed
from solpi_doctor.checks.common.references import references_in
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.gates.policies import for_selftest, is_complete
from solpi_doctor.checks.host.fidelity import is_verified
from solpi_doctor.checks.search_result import is_unexplained
from solpi_doctor.checks.solpi.mechanisms import mechanisms_of
from solpi_doctor.checks.solpi.trials import (
    trials_asked_for,
)
from solpi_doctor.examine.culprit import search_culprits
from solpi_doctor.examine.depth import Depth
from solpi_doctor.examine.examine import examine_files
from solpi_doctor.examine.install_files import InstallFiles, read_install
from solpi_doctor.examine.mechanisms import all_mechanisms_on, has_usable_config
from solpi_doctor.examine.reading import read
from solpi_doctor.install.config_facts import ConfigFacts
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import Setup, apply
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
    set_aside = None
    if all_mechanisms:
        files, set_aside = with_all_mechanisms(files)
    facts = examine_files(files, depth)
    policy = for_selftest(facts)
    findings = diagnose(facts, set_aside, policy=policy)
    if any(map(is_unexplained, findings)):

        def judge(setup: Setup) -> list[Finding]:
            one_start = replace(depth, also_without_session=False)
            fewer = examine_files(read_install(setup, files.facts.toolchain), one_start)
            return diagnose(fewer, policy=policy)

        with shared_compile_cache(facts.locations):
            searched = search_culprits(files.setup, facts, findings, judge)
        findings = diagnose(facts, set_aside, *searched, policy=policy)
    return selftest_report(facts, findings)


def long_form(target: Target, allow_foreign_tools: bool) -> Depth:
    if target.static:
        raise UsageError("A selftest has to start Pi, so it cannot be static.")
    return Depth(
        is_long=True,
        has_long_day=True,
        also_without_session=True,
        allow_foreign_tools=allow_foreign_tools,
    )


def with_all_mechanisms(files: InstallFiles) -> tuple[InstallFiles, ConfigFacts | None]:
    """Also the facts of a config that had to be set aside, whose faults still count."""
    facts = files.facts
    of_config = {name: getattr(facts, name) for name in ConfigFacts.model_fields}
    set_aside = None if has_usable_config(facts) else ConfigFacts(**of_config)
    return read_install(apply(files.setup, all_mechanisms_on(facts)), facts.toolchain), set_aside


def selftest_report(facts: InstallFacts, findings: Sequence[Finding]) -> SelftestReport:
    return SelftestReport(
        without_solpi=not facts.expects_solpi,
        findings=tuple(findings),
        examined=references_in(facts),
        complete=is_complete(findings) and is_verified(facts),
        pi_version=facts.toolchain.pi_version,
        mechanisms={
            key: mechanism.but(ran=trials_passed(facts, key))
            for key, mechanism in mechanisms_of(facts).items()
        },
        probe=ProbeEntry.of(facts),
        trials=trials_asked_for(facts) if facts.expects_solpi else (),
        without_session=facts.trials_without_session,
        notes=tuple(_notes(facts)),
    )


def _notes(facts: InstallFacts) -> Iterator[str]:
    if facts.is_on(REDUCER):
        yield "The scripted model stood in for the reducer. Your real route was not called."
    if facts.is_on(OCC):
        yield "OCC ran with a cacheWriteReadRatio of 1 and Pi's default compaction settings."
