"""How a check declares itself, and how the runner finds it."""

import inspect
import pkgutil
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, Literal, TypeVar, get_args

from solpi_doctor.catalogue.finding import Finding, Reason

# In the order in which findings of one severity are reported.
Subject = Literal[
    # What the command already knows, such as that the session it was given does not exist.
    "given",
    # The files of a candidate.
    "source",
    "toolchain",
    # Whether SoL-Pi is installed.
    "solpi",
    "config-file",
    "config",
    "all-enabled",
    # What stops Pi or an extension, and what the stage could not show.
    "startup",
    "confinement",
    # What Pi's own records say went wrong lately.
    "history",
    # Files of Pi's that it cannot read.
    "settings",
    "machine",
    "packages",
    "clashes",
    # Whether the provider would take the requests, and could cache them.
    "requests",
    "speed",
    "exit",
    # Whether SoL-Pi's tools reach the model, and what else its mechanisms need.
    "tools",
    "mechanisms",
    "trials",
    # That the log at hand was written by another install than this one.
    "elsewhere",
    # The tools that a candidate would lose or take.
    "candidate",
    "preflight",
    "selftest",
    "compat",
    "archive",
    # Whether the logs and ledgers that vouch for objects could be read.
    "archive-logs",
    # Whether logs and ledgers could be read.
    "log",
    # What a log shows.
    "activity",
]

# Only the folders of a policy's subjects are imported, so reading a log loads no check of Pi.
_INSTALL_FOLDERS = ("host", "extensions", "solpi", "gates")
_FOLDERS: dict[Subject, tuple[str, ...]] = {
    "given": (),
    "config-file": ("config",),
    "config": ("config",),
    "all-enabled": ("config",),
    "settings": ("host",),
    "history": ("history",),
    "archive": ("archive",),
    "archive-logs": ("archive",),
    "log": ("sessions",),
    "activity": ("sessions",),
}

# Whether the first finding, of the check that declares this, makes the second one needless.
Explains = Callable[[Finding, Finding], bool]
# The one finding that the first, of the check that declares this, makes with the second, if any.
Joins = Callable[[Finding, Finding], Finding | None]
Function = TypeVar("Function", bound=Callable[..., Iterable[Finding]])


@dataclass(frozen=True)
class Need:
    """Something that the facts may lack. It is asked of a check's first argument."""

    # It follows the words "not tried:". A function says which part these facts lack.
    what: str | Callable[[Any], str]
    is_met: Callable[[Any], bool]
    # For facts that may be there in part: whether they cover a finding of the earlier facts.
    covers: Callable[[Any, Any, Finding], bool] | None = None
    # Where that one is not met, this one goes without saying.
    rests_on: "Need | None" = None

    def lacking_in(self, facts: Any) -> str | None:
        if self.is_met(facts) or (self.rests_on and not self.rests_on.is_met(facts)):
            return None
        return self.what if isinstance(self.what, str) else self.what(facts)


@dataclass(frozen=True)
class Check:
    run: Callable[..., Iterable[Finding]]
    subject: Subject
    takes: tuple[type, ...]
    needs: tuple[Need, ...] = ()
    observes: tuple[Need, ...] = ()
    explains: tuple[Reason | Explains, ...] = ()
    last_resort: bool = False
    joins: Joins | None = None

    @property
    def name(self) -> str:
        return self.run.__name__


_CHECKS: list[Check] = []


def check(
    subject: Subject,
    *,
    needs: tuple[Need, ...] = (),
    observes: tuple[Need, ...] = (),
    explains: tuple[Reason | Explains, ...] = (),
    last_resort: bool = False,
    joins: Joins | None = None,
) -> Callable[[Function], Function]:
    """Register a check. It runs once for each given fact of its parameters' types.

    `needs`: without these it does not run, and its answer is unknown.
    `observes`: without these it runs, but cannot tell that what it once observed is gone.
    `explains`: what other checks need not report once this one has found something.
    `last_resort`: it is reported only when no other subject has an error.
    `joins`: how its finding becomes part of another check's, when both show one cause.
    """

    def register(run: Function) -> Function:
        takes = tuple(given.annotation for given in inspect.signature(run).parameters.values())
        _CHECKS.append(Check(run, subject, takes, needs, observes, explains, last_resort, joins))
        return run

    return register


def folders_of(subject: Subject) -> tuple[str, ...]:
    """Where in `checks` the checks of this subject lie."""
    return _FOLDERS.get(subject, _INSTALL_FOLDERS)


def checks_of(subjects: Collection[Subject]) -> list[Check]:
    """By subject, then by module, then as they stand in it, whatever was imported first."""
    for folder in sorted({folder for subject in subjects for folder in folders_of(subject)}):
        _import_all(f"{__package__}.{folder}")
    order = get_args(Subject)
    selected = (found for found in _CHECKS if found.subject in subjects)
    return sorted(selected, key=lambda found: (order.index(found.subject), found.run.__module__))


@cache
def _import_all(package: str) -> None:
    for module in pkgutil.iter_modules(import_module(package).__path__):
        import_module(f"{package}.{module.name}")
