"""`preflight`: before it is installed, will this checkout load and coexist on this Pi?"""

import os
from dataclasses import replace
from typing import Any, Literal

from solpi_doctor.checks.claims import lost_by, taken_by
from solpi_doctor.checks.diagnosis import mechanisms_of
from solpi_doctor.checks.preflight import (
    check_for_other,
    check_for_solpi,
    check_live_part,
    check_source,
    loaded_files,
)
from solpi_doctor.commands.selftest import exercise, selftest_report
from solpi_doctor.examine.survey import Survey
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.entry_points import package_entry_points
from solpi_doctor.pi.source.candidate import Candidate, read_candidate
from solpi_doctor.pi.target import Target
from solpi_doctor.report.preflight import CandidateEntry, PreflightReport
from solpi_doctor.solpi.config.file import read_config
from solpi_doctor.solpi.copies import find_copies
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import absolute

__all__ = ["preflight"]


def preflight(
    target: Target,
    directory: str | None = None,
    *,
    scope: Literal["user", "project"] = "user",
    config: str | None = None,
    replace_installed: bool = False,
    selftest: bool = False,
    all_mechanisms: bool = False,
    allow_foreign_tools: bool = False,
) -> PreflightReport:
    """Runs the candidate's code unless `target.static`. With no directory, judges the host."""
    survey = Survey.of(target)
    candidate = None if directory is None else _read(absolute(directory), survey)
    entries = None if candidate is None else set(map(os.path.realpath, candidate.entry_points))
    if candidate:
        survey = _with_candidate(survey, candidate.directory, scope, replace_installed)
    is_solpi = entries is None or _holds_solpi(survey, entries)
    # A checkout with nothing to load gets its findings, whatever it was meant to be.
    is_other = bool(entries) and not is_solpi
    if (selftest and candidate is None) or (is_other and (selftest or config)):
        raise UsageError("--selftest and --config are for a checkout of SoL-Pi.")
    survey = _with_config(survey, config, all_mechanisms) if is_solpi else survey
    tested = exercise(survey, allow_foreign_tools) if selftest and is_solpi else None
    facts = tested.facts if tested else survey.facts()
    files = loaded_files(facts, entries or ())
    findings = check_for_solpi(facts) if is_solpi else check_for_other(facts, files)
    gaps = [] if target.static else check_live_part(facts, entries)
    outcome: dict[str, Any] = {"findings": (*findings, *gaps), "complete": not gaps}
    if tested and not gaps:
        outcome = selftest_report(tested, findings).model_dump(
            include={"findings", "complete", "mechanisms", "trials", "without_session", "notes"}
        )
    elif candidate and is_solpi:
        outcome["mechanisms"] = mechanisms_of(facts)
    static = check_source(candidate, facts, files) if candidate else []
    outcome["findings"] = (*static, *outcome["findings"])
    return PreflightReport(
        **outcome,
        static=target.static,
        pi_version=facts.toolchain.pi_version,
        install_scope=scope,
        candidate=_entry(candidate, is_solpi, facts, files) if candidate else None,
        load_order=tuple(extension.path for extension in facts.inventory.loading),
        config=facts.config_file.path if facts.config_file and is_solpi else None,
    )


def _read(directory: str, survey: Survey) -> Candidate:
    if not os.path.exists(directory):
        raise UsageError(f"There is no checkout at {directory}. Clone or unpack the package first.")
    pi = survey.host.pi
    return read_candidate(
        directory, pi.package_dir if pi else None, package_entry_points(directory)
    )


def _with_candidate(
    survey: Survey, directory: str, scope: Literal["user", "project"], replace_installed: bool
) -> Survey:
    host = survey.host
    if replace_installed:
        copies = find_copies(host.inventory(host.trust.headless).loading)
        host = host.without([copy.extension for copy in copies])
    return replace(survey, host=host.after_install(directory, scope))


def _holds_solpi(survey: Survey, entries: set[str]) -> bool:
    extensions = survey.host.inventory(trusted=True).extensions
    return bool(find_copies(one for one in extensions if one.real_path in entries))


def _with_config(survey: Survey, config: str | None, all_mechanisms: bool) -> Survey:
    """With no config yet, all four mechanisms are judged."""
    configs = survey.configs.model_copy(
        update={"explicit": read_config(config) if config else None}
    )
    has_none = configs.chosen(survey.host.trust.headless)[1] is None
    return replace(survey, configs=configs, all_mechanisms=all_mechanisms or has_none)


def _entry(
    candidate: Candidate, is_solpi: bool, facts: InstallFacts, files: list[str]
) -> CandidateEntry:
    was_asked = facts.probe.outcome not in ("not-run", "static")
    started = facts.probe.tools is not None
    return CandidateEntry(
        path=candidate.directory,
        name=candidate.name,
        version=candidate.version,
        is_solpi=is_solpi,
        entry_points=candidate.entry_points,
        source_files=candidate.source_files,
        loaded=(started and bool(files)) if was_asked else None,
        would_lose=tuple(lost_by(facts, files)) if was_asked else (),
        would_take=tuple(taken_by(facts, files)) if was_asked else (),
    )
