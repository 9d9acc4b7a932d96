"""Listed packages that are not on disk. The stage is offline, so it runs without them."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Remedy, run_this
from solpi_doctor.catalogue.reasons.install import PACKAGE_MISSING
from solpi_doctor.checks.common.from_changes import package_command
from solpi_doctor.checks.common.naming import located, spelled
from solpi_doctor.checks.registry import check
from solpi_doctor.install.changes import RemovePackage
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.inventory import Package
from solpi_doctor.system.secrets import REDACTED
from solpi_doctor.system.text import counted, printable

_MOST_NAMED = 3


@check("machine")
def check_missing_packages(facts: InstallFacts) -> Iterator[Finding]:
    missing = _missing(facts)
    if not missing:
        return
    first = missing[0]
    if len(missing) == 1:
        state = "is outside the listed range" if first.state == "out-of-range" else "is not there"
        subject = first.source
        message = f"{first.path} {state}, and an offline Pi skips the package without a word."
    else:
        subject = counted(len(missing), "package")
        message = (
            f"{subject} are listed, and are not on disk as listed: {_named(missing)}. An offline "
            "Pi skips them without a word."
        )
    yield PACKAGE_MISSING.finding(
        subject,
        message,
        [*_install(facts), *_unlist(facts, missing)],
        location=located(first.listed_at),
        evidence=(package.source for package in missing),
        about="packages",
    )


def awaited_packages(facts: InstallFacts) -> list[Package]:
    """Those that Pi installs, and then loads, at its next start online."""
    return [package for package in _missing(facts) if package.kind != "local"]


def doubt_about_packages(facts: InstallFacts) -> Iterator[tuple[str, str]]:
    """Why the stage's tools may not be a real start's: a clause, and what to do about it."""
    # Without SoL-Pi there are no tools to lose, and the missing package is often SoL-Pi itself.
    if facts.solpi and (awaited := awaited_packages(facts)):
        why = f"Pi will install {counted(len(awaited), 'package')}, which may take or hide tools"
        yield why, "Install what PACKAGE_MISSING lists, and run this again."


def _missing(facts: InstallFacts) -> list[Package]:
    listed = (package for package in facts.inventory.packages if package.listed_at)
    return [package for package in listed if package.state in ("missing", "out-of-range")]


def _named(packages: list[Package]) -> str:
    names = ", ".join(package.source for package in packages[:_MOST_NAMED])
    rest = len(packages) - _MOST_NAMED
    return f"{names} and {rest:,} more" if rest > 0 else names


def _install(facts: InstallFacts) -> Iterator[Remedy]:
    awaited = awaited_packages(facts)
    if awaited and (place := facts.machine.missing_npm_command_at):
        yield Remedy(
            text=f'"npmCommand" at {spelled(place)} names a program that is not installed, so Pi '
            "can install nothing. Install that program or delete the setting, and then start Pi "
            "once while online.",
        )
        return
    # `pi install` would write a redacted source over the real one.
    if len(awaited) > _MOST_NAMED or any(REDACTED in package.source for package in awaited):
        yield Remedy(text="Start Pi once while online. It installs the npm and git packages.")
    elif awaited:
        commands = (
            package_command(facts, "install", package.source, package.scope) for package in awaited
        )
        yield run_this("Install it:" if len(awaited) == 1 else "Install them:", *commands)


def _unlist(facts: InstallFacts, missing: list[Package]) -> Iterator[Remedy]:
    local = [package for package in missing if package.kind == "local"]
    if not local:
        return
    entry = "the entry" if len(missing) == 1 else f"the entry of {printable(_named(local))}"
    base = printable(facts.locations.base(local[0].scope))
    yield Remedy(
        text=f"Correct or delete {entry}. A relative path counts from {base}.",
        changes=tuple(
            RemovePackage(file=facts.locations.settings_path(package.scope), package=package.source)
            for package in local
        ),
        # The folder may only be unmounted or misspelt.
        needs_consent=True,
    )
