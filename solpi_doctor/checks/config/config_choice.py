"""Which sol-pi.json takes effect, and what the other one would have done."""

import json
from collections.abc import Iterator
from typing import Any

from solpi_doctor.catalogue.finding import Finding, Location, Remedy
from solpi_doctor.catalogue.reasons import config as reasons
from solpi_doctor.checks.common.from_changes import by_creating, by_members
from solpi_doctor.checks.common.trust import trust_fix, trust_reason
from solpi_doctor.checks.config.config_file import check_config_file
from solpi_doctor.checks.registry import check
from solpi_doctor.install.changes import SetKey, WriteFile
from solpi_doctor.install.config_facts import ConfigFacts
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.trust import Trust
from solpi_doctor.report.config_summary import ConfigSummary, OtherConfig
from solpi_doctor.solpi.config.choice import Configs
from solpi_doctor.solpi.config.file import (
    DEFAULTS,
    MECHANISMS,
    REDUCER,
    ConfigFile,
    effective_config,
)
from solpi_doctor.solpi.config.forks import Dialect
from solpi_doctor.system.text import printable

_STARTER = {"version": 1, "actionFusion": True, "observationPack": True}


@check("config-file")
def check_chosen_file(facts: ConfigFacts) -> list[Finding]:
    return check_config_file(facts.config_file, facts.dialect) if facts.config_file else []


@check("config-file")
def check_named_file(file: ConfigFile) -> list[Finding]:
    return check_config_file(file)


@check("config")
def check_config_choice(facts: ConfigFacts) -> list[Finding]:
    configs, trust, dialect = facts.configs, facts.trust, facts.dialect
    scope, file = configs.chosen(trust.headless)
    findings: list[Finding] = []
    if scope == "project":
        findings += _project_in_effect(configs, trust, dialect)
    elif configs.project.exists:
        findings += _project_ignored(configs, trust, facts.locations, dialect)
    elif not file and not any(dialect.defaults.get(key) for key in MECHANISMS):
        findings.append(_not_found(configs))
    if scope in ("global", "default"):
        findings += _misplaced(configs)
    return findings


@check("config")
def check_restart(facts: ConfigFacts) -> list[Finding]:
    stale, file = facts.stale_pis, facts.config_file
    if not stale or not file:
        return []
    pids = [str(pi.pid) for pi in stale]
    return [
        reasons.CONFIG_RESTART_REQUIRED.finding(
            "sol-pi.json",
            f"Pi (pid {', '.join(pids)}) started before this file last changed. Unless it has "
            "been reloaded since, it still has the old values.",
            "Run /reload in that Pi, or start it again.",
            basis="inferred",
            location=Location(path=file.path),
            evidence=pids,
        )
    ]


def summarise_config(configs: Configs, trust: Trust, dialect: Dialect) -> ConfigSummary:
    scope, file = configs.chosen(trust.headless)
    effective = effective_config(file, dialect)
    other = configs.user if scope == "project" else configs.project
    why = "the project has no sol-pi.json"
    if configs.project.exists:
        why = f"the project has its own, and {trust_reason(trust)}"
    summary = ConfigSummary.of(scope, file, effective, why)
    if not other.exists:
        return summary
    theirs = effective_config(other, dialect)
    unused = OtherConfig(
        config=other.path,
        effective_config=theirs,
        would_set=_differences(theirs, effective),
        used_if_trust_is_granted=trust.answer == "ask" and scope != "project",
    )
    return summary.but(other_config=unused)


def _differences(theirs: dict[str, Any] | None, ours: dict[str, Any] | None) -> dict[str, Any]:
    return {
        key: value for key, value in (theirs or {}).items() if value != (ours or DEFAULTS).get(key)
    }


def _as_members(values: dict[str, Any]) -> list[str]:
    return [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in values.items()]


def _project_in_effect(configs: Configs, trust: Trust, dialect: Dialect) -> Iterator[Finding]:
    project, user = configs.project, configs.user
    effective = effective_config(project, dialect)
    if effective is None:
        return
    omitted = {key: value for key, value in user.values.items() if key not in project.values}
    if lost := _differences(omitted, effective):
        where = printable(project.path)
        yield reasons.CONFIG_GLOBAL_OVERRIDDEN.finding(
            ", ".join(lost),
            f"The project's file replaces {user.path} whole; nothing is merged. It leaves out "
            f"{', '.join(_as_members(lost))}, so the defaults apply.",
            by_members(
                f"To keep them, add this after the opening brace of {where}:",
                [SetKey(file=project.path, keys=(key,), value=lost[key]) for key in lost],
                end=",",
            ).but(
                # The reducer would begin to send this project's logs away.
                needs_consent=REDUCER in lost,
            ),
            location=Location(path=project.path),
        )
    if effective[REDUCER] and trust.ground == "nothing-guarded":
        yield reasons.CONFIG_TRUSTED_IMPLICITLY.finding(
            REDUCER,
            "The project's file turns the reducer on, which sends build logs to "
            f"{effective[REDUCER + 'Provider']}. Pi never asks before it trusts a project that "
            "holds only sol-pi.json.",
            "If you agree, run /trust in Pi to record it. If not, start Pi with --no-approve or "
            "delete the file.",
            location=Location(path=project.path, line=project.lines.get(REDUCER)),
        )


def _project_ignored(
    configs: Configs, trust: Trust, locations: Locations, dialect: Dialect
) -> Iterator[Finding]:
    project = configs.project
    instead = f"uses {configs.user.path}" if configs.user.exists else "runs with everything off"
    message = f"The project's sol-pi.json is not read: {trust_reason(trust)}. SoL-Pi {instead}."
    if trust.answer == "ask":
        message = (
            f"The project is not trusted yet: {trust_reason(trust)}. An interactive Pi uses the "
            f"project's sol-pi.json if you say yes; a headless one never asks, and {instead}."
        )
    theirs = effective_config(project, dialect)
    ours = effective_config(configs.chosen(trusted=False)[1], dialect)
    if theirs is None:
        message += " The project's file is also invalid, and would turn everything off."
    elif changes := _differences(theirs, ours):
        message += f" It would set {', '.join(_as_members(changes))}."
    yield reasons.CONFIG_PROJECT_IGNORED.finding(
        "sol-pi.json", message, trust_fix(trust, locations), location=Location(path=project.path)
    )


def _misplaced(configs: Configs) -> Iterator[Finding]:
    for path in configs.misplaced:
        message = f"{path} is not read: SoL-Pi looks only at {configs.project.path}, then at "
        yield reasons.CONFIG_MISPLACED.finding(path, f"{message}{configs.user.path}.")
    for path in configs.dangling:
        message = f"{path} is a link to nothing, which counts as no file."
        yield reasons.CONFIG_MISPLACED.finding(path, message, "Point the link at the file.")


def _not_found(configs: Configs) -> Finding:
    path = configs.user.path
    starter = WriteFile(file=path, text=f"{json.dumps(_STARTER)}\n")
    # Which mechanisms to turn on is a matter of taste.
    fix = [by_creating("Create one, for example:", starter).but(needs_consent=True)]
    if configs.dangling:
        link = printable(configs.dangling[0])
        fix = [Remedy(text=f"Repair the link {link}, or put the file in its place.")]
    elif configs.misplaced:
        stray = printable(configs.misplaced[0])
        fix.append(Remedy(text=f"If {stray} is the one that you meant, move it there."))
    message = f"Neither {path} nor {configs.project.path} exists, so every mechanism is off."
    return reasons.CONFIG_NOT_FOUND.finding("sol-pi.json", message, fix)
