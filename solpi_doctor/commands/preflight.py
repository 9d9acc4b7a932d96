"""`preflight`: before it is installed, will this checkout load and coexist on this Pi?"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.checks.common.references import references_in
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.extensions.claims import loaded_files, lost_by, taken_by
from solpi_doctor.checks.gates.policies import BEFORE_SOLPI, LONG_FORM, for_candidate, is_complete
from solpi_doctor.checks.solpi.mechanisms import mechanisms_of
from solpi_doctor.commands.selftest import long_form, selftest_report, with_all_mechanisms
from solpi_doctor.examine.candidate import (
    InstallScope,
    candidate_at,
    changed,
    is_solpi_checkout,
    with_candidate,
    without_solpi,
)
from solpi_doctor.examine.depth import Depth
from solpi_doctor.examine.examine import examine_files
from solpi_doctor.examine.install_files import InstallFiles, read_install
from solpi_doctor.examine.mechanisms import config_in_effect
from solpi_doctor.examine.others_settings import under_others_settings
from solpi_doctor.examine.reading import read
from solpi_doctor.examine.shipping.delivery import Delivery, deliver
from solpi_doctor.install.changes import CopyFile
from solpi_doctor.install.config_facts import ConfigFacts
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.shipment import CheckoutRoute, Shipment
from solpi_doctor.pi.source.candidate import Candidate
from solpi_doctor.pi.target import Target
from solpi_doctor.report.doctor import ProbeEntry
from solpi_doctor.report.preflight import CandidateEntry, PreflightReport
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import absolute

__all__ = ["preflight"]

_ONLY_FOR_SOLPI = "--selftest and --config are for a checkout of SoL-Pi."


@dataclass(frozen=True)
class _Wishes:
    """What the caller means to run SoL-Pi with."""

    config: str | None
    all_mechanisms: bool


def preflight(
    target: Target,
    directory: str | None = None,
    *,
    scope: InstallScope = "user",
    config: str | None = None,
    replace_installed: bool = False,
    selftest: bool = False,
    all_mechanisms: bool = False,
    allow_foreign_tools: bool = False,
    ships_by: CheckoutRoute | None = None,
    announce: Callable[[str], None] = lambda news: None,
) -> PreflightReport:
    """Runs the candidate's code unless `target.static`. With no directory, judges the host.

    `directory` may also be a tarball or npm:NAME. `announce` is told before any fetch.
    """
    wishes = _Wishes(absolute(config) if config else None, all_mechanisms)
    target = replace(target, trials=target.trials or selftest)
    files = read_install(read(target, also=[wishes.config] if wishes.config else []))
    if directory is None:
        if selftest:
            raise UsageError(_ONLY_FOR_SOLPI)
        of_host = _of_pi(files) if target.with_solpi is False else _of_host(files, wishes)
        return of_host.but(install_scope=scope)
    with ExitStack() as cleanup:
        delivery = deliver(directory, ships_by, files, cleanup, announce)
        candidate = candidate_at(delivery.folder, files)
        files = without_solpi(files) if replace_installed else files
        files = with_candidate(files, candidate, scope, delivery.checkout)
        depth = Depth(has_long_day=True, allow_foreign_tools=allow_foreign_tools)
        if is_solpi_checkout(candidate, files.facts) and files.facts.expects_solpi:
            depth = long_form(target, allow_foreign_tools) if selftest else depth
            return _of_solpi(files, delivery, candidate, wishes, depth).but(install_scope=scope)
        # A checkout with nothing to load gets its findings, whatever it was meant to be.
        if (selftest or config) and candidate.entry_points:
            raise UsageError(_ONLY_FOR_SOLPI)
        return _of_extension(files, delivery, candidate, depth).but(install_scope=scope)


def _of_pi(files: InstallFiles) -> PreflightReport:
    facts = examine_files(files)
    return _report(facts, diagnose(facts, policy=for_candidate(facts, ())))


def _of_host(files: InstallFiles, wishes: _Wishes) -> PreflightReport:
    files, config, set_aside = _as_wished(files, wishes)
    facts = examine_files(files)
    return _report(facts, diagnose(facts, set_aside, policy=BEFORE_SOLPI)).but(config=config)


def _of_solpi(
    files: InstallFiles, delivery: Delivery, candidate: Candidate, wishes: _Wishes, depth: Depth
) -> PreflightReport:
    files, config, set_aside = _as_wished(files, wishes)
    shipment = delivery.shipment_of(candidate)
    depth = replace(depth, candidate=candidate.entry_points, calls=shipment.calls)
    facts, candidate = delivery.retold((examine_files(files, depth), candidate))
    policy = BEFORE_SOLPI + LONG_FORM if depth.is_long else BEFORE_SOLPI
    findings = diagnose(facts, candidate, shipment, set_aside, policy=policy)
    report = _report(facts, findings).but(
        config=config,
        candidate=_entry(candidate, shipment, facts, is_solpi=True),
        mechanisms=mechanisms_of(facts),
    )
    if not depth.is_long:
        return report
    tested = selftest_report(facts, findings)
    return report.but(
        mechanisms=tested.mechanisms,
        trials=tested.trials,
        without_session=tested.without_session,
        notes=tested.notes,
    )


def _of_extension(
    files: InstallFiles, delivery: Delivery, candidate: Candidate, depth: Depth
) -> PreflightReport:
    shipment = delivery.shipment_of(candidate)
    depth = replace(depth, candidate=candidate.entry_points, calls=shipment.calls)
    facts = under_others_settings(files, examine_files(files, depth), depth)
    facts, candidate = delivery.retold((facts, candidate))
    policy = for_candidate(facts, loaded_files(facts, candidate))
    findings = diagnose(facts, candidate, shipment, policy=policy)
    entry = _entry(candidate, shipment, facts, is_solpi=False)
    return _report(facts, findings).but(candidate=entry)


def _as_wished(
    files: InstallFiles, wishes: _Wishes
) -> tuple[InstallFiles, str | None, ConfigFacts | None]:
    """Also the config's path, and the facts of one that was set aside."""
    if wishes.config:
        files = changed(files, CopyFile(file=config_in_effect(files.facts), source=wishes.config))
    file = files.facts.config_file
    if file and not wishes.all_mechanisms:
        return files, file.path, None
    # With no config yet, all four mechanisms are judged.
    files, set_aside = with_all_mechanisms(files)
    return files, file.path if file else None, set_aside


def _report(facts: InstallFacts, findings: Sequence[Finding]) -> PreflightReport:
    return PreflightReport(
        without_solpi=not facts.expects_solpi,
        findings=tuple(findings),
        examined=references_in(facts),
        complete=is_complete(findings),
        static=facts.probe.outcome == "static",
        pi_version=facts.toolchain.pi_version,
        install_scope="user",
        candidate=None,
        load_order=tuple(extension.path for extension in facts.inventory.loading),
        config=None,
        probe=ProbeEntry.of(facts),
    )


def _entry(
    candidate: Candidate, shipment: Shipment, facts: InstallFacts, *, is_solpi: bool
) -> CandidateEntry:
    loaded = loaded_files(facts, candidate)
    was_asked = facts.probe.outcome not in ("not-run", "static")
    started = facts.probe.has_started
    return CandidateEntry(
        path=candidate.directory,
        name=candidate.name,
        version=candidate.version,
        is_solpi=is_solpi,
        tried_as=shipment.route,
        calls=facts.calls,
        formats=facts.probe.day.formats if facts.probe.day else (),
        entry_points=candidate.entry_points,
        source_files=candidate.source_files,
        loaded=(started and bool(loaded)) if was_asked else None,
        would_lose=tuple(lost_by(facts, loaded)) if was_asked else (),
        would_take=tuple(taken_by(facts, loaded)) if was_asked else (),
    )
