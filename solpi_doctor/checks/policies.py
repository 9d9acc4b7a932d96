"""For each command, the subjects that it checks and the severities that it sets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from solpi_doctor.catalogue.finding import Finding, Reason, Severity
from solpi_doctor.catalogue.reasons.config import CONFIG_NOT_FOUND
from solpi_doctor.catalogue.reasons.install import EXTENSION_RUNTIME_ERROR
from solpi_doctor.checks.registry import Subject

if TYPE_CHECKING:
    from solpi_doctor.install.facts import InstallFacts

# A finding's severity under this policy, or None if it is not what the command asks about.
Rule = Callable[[Subject, Finding], Severity | None]


@dataclass(frozen=True)
class Policy:
    subjects: tuple[Subject, ...]
    rules: tuple[Rule, ...] = ()

    def __add__(self, other: "Policy") -> "Policy":
        return Policy((*self.subjects, *other.subjects), (*self.rules, *other.rules))

    def rate(self, subject: Subject, finding: Finding) -> Finding | None:
        for rule in self.rules:
            severity = rule(subject, finding)
            if severity is None:
                return None
            if severity != finding.severity:
                finding = finding.but(severity=severity)
        return finding


def leave_out(*reasons: Reason) -> Rule:
    codes = {reason.code for reason in reasons}
    return lambda _, finding: None if finding.code in codes else finding.severity


def only_errors(*subjects: Subject, shown_as: Severity = "error") -> Rule:
    def rule(subject: Subject, finding: Finding) -> Severity | None:
        if subject not in subjects:
            return finding.severity
        return shown_as if finding.severity == "error" else None

    return rule


OF_PI: tuple[Subject, ...] = (
    *("toolchain", "startup", "confinement", "history", "settings", "machine"),
    *("packages", "clashes", "requests", "speed", "exit"),
)
OF_MECHANISMS: tuple[Subject, ...] = ("tools", "mechanisms", "trials")

CONFIG = Policy(("config-file", "config"))
LOGS = Policy(("log",))
SESSION = Policy(("log", "activity"))
OBJECTS = Policy(("archive",))
ARCHIVE = Policy(("archive", "archive-logs", "log"))
STARTUP = Policy(("startup",))
# What kept one start of Pi from its end.
STOPS = Policy(("startup",), (only_errors("startup"), leave_out(EXTENSION_RUNTIME_ERROR)))
# What is slow, and what kept the figures from being those of a real start.
PROFILE = Policy(
    ("toolchain", "settings", "startup", "confinement", "speed"), (only_errors("toolchain"),)
)


def for_doctor(facts: "InstallFacts") -> Policy:
    if not facts.expects_solpi:
        return Policy(OF_PI)
    return CONFIG + Policy((*OF_PI, "solpi", *(OF_MECHANISMS if facts.solpi else ())))


def for_status(facts: "InstallFacts") -> Policy:
    """Of the install. A log can be read on a machine that has no Pi or no SoL-Pi."""
    if facts.toolchain.pi and (facts.solpi or not facts.expects_solpi):
        return for_doctor(facts) + Policy((), (only_errors("toolchain", shown_as="warning"),))
    of_solpi: tuple[Subject, ...] = ("elsewhere", "config-file") if facts.expects_solpi else ()
    return Policy(("settings", "history", *of_solpi))


def for_graph(facts: "InstallFacts") -> Policy:
    has_all = facts.solpi or (facts.toolchain.pi and not facts.expects_solpi)
    return for_status(facts) if has_all else STARTUP


def _no_info(_: Subject, finding: Finding) -> Severity | None:
    return None if finding.severity == "info" else finding.severity


def for_glance(facts: "InstallFacts") -> Policy:
    """For the modes of `status` that are about logs alone."""
    policy = for_status(facts)
    of_the_install = (subject for subject in policy.subjects if subject != "history")
    return policy + Policy((), (only_errors(*of_the_install), _no_info))


def for_check_config(
    *, is_named: bool, require_all_enabled: bool, with_solpi: bool | None
) -> Policy:
    """To ask about the config is itself a sign of SoL-Pi."""
    policy = Policy(("config-file",)) if is_named else CONFIG + Policy(("settings",))
    rules = (leave_out(CONFIG_NOT_FOUND),) if with_solpi is False else ()
    return policy + Policy(("all-enabled",) if require_all_enabled else (), rules)
