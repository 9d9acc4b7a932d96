"""Whether exactly one SoL-Pi loads, and what an untrusted project withholds."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Fix, Remedy, run_this
from solpi_doctor.catalogue.reasons import install as reasons
from solpi_doctor.checks.common.naming import is_candidates, located, name_of, spelled
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import turn_off, uninstall, update_solpi
from solpi_doctor.checks.common.trust import trust_fix
from solpi_doctor.checks.extensions.overlooked import solpi_is_misplaced
from solpi_doctor.checks.registry import check
from solpi_doctor.install.changes import SetFlags, Unfilter
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.actions import RunDoctor
from solpi_doctor.pi.inventory import Package
from solpi_doctor.solpi.known_bugs import SECOND_PACKAGE
from solpi_doctor.system.text import counted, printable


@check("solpi")
def check_installed(facts: InstallFacts) -> Iterator[Finding]:
    # Broken settings are why nothing loads; saying so twice would send the user to reinstall.
    is_explained = any(
        file.path.endswith("settings.json") and file.effect in ("empty", "crash", "misread")
        for file in facts.settings.broken
    )
    has_other_cause = is_explained or facts.inventory.unread or solpi_is_misplaced(facts)
    if not facts.solpi and not has_other_cause:
        yield _not_installed(facts)


@check("packages")
def check_withheld(facts: InstallFacts) -> Iterator[Finding]:
    others = [extension for extension in facts.withheld if not facts.is_solpi(extension.path)]
    if others and facts.trust.answer == "ask":
        yield (
            reasons.PROJECT_EXTENSIONS_SKIPPED.finding(
                "project",
                f"Pi would ask before it loads {counted(len(others), 'extension')} of this "
                "project. To check with them, add `-- --approve`.",
                evidence=(extension.path for extension in others),
            )
        )


def _not_installed(facts: InstallFacts) -> Finding:
    copy = next(iter(facts.copies), None)
    message = "None of the extensions that Pi would load is SoL-Pi."
    fix: Fix = [
        update_solpi(facts).but(text="Install it:"),
        run_this(
            "If you do not use SoL-Pi, check only Pi and your extensions:",
            RunDoctor("doctor", without_solpi=True),
        ),
    ]
    place = copy.extension.listed_at if copy else None
    missing = [
        package
        for package in facts.inventory.packages
        if package.state in ("missing", "out-of-range") and "sol-pi" in package.source.lower()
    ]
    if copy and copy.extension in facts.withheld:
        verb = "would ask about" if facts.trust.answer == "ask" else "does not trust"
        message = f"SoL-Pi is only in this project, which Pi {verb}. A headless Pi runs without it."
        fix = trust_fix(facts.trust, facts.locations)
    elif copy and "--no-extensions" in facts.flags.switches:
        message = "--no-extensions keeps SoL-Pi from loading."
        without, alone = SetFlags(drop=(("--no-extensions",),)), ("-e", copy.extension.path)
        fix = [
            Remedy(text="Start Pi without that flag.", changes=(without,)),
            Remedy(text="Or name SoL-Pi alone, with -e.", changes=(SetFlags(add=alone),)),
        ]
    elif copy:
        message = f"SoL-Pi is at {copy.root}, but a filter turns its entry point off."
        file, package = facts.locations.settings_path(copy.extension.scope), copy.extension.package
        where = spelled(place) if place else printable(file)
        fix = Remedy(
            text=f'Delete the "extensions" filter that excludes it, at {where}.',
            changes=(Unfilter(file=file, package=package),) if package else (),
        )
    elif other := next(filter(_is_second_package, facts.inventory.packages), None):
        message = (
            f"{SECOND_PACKAGE} is installed, at {other.path}. It is a separate extension from "
            "SoL-Pi's repository, and the doctor does not try its mechanisms."
        )
        lead = "To check it as any other extension, run:"
        fix = run_this(lead, RunDoctor("doctor", without_solpi=True))
        place = other.listed_at
    elif missing:
        message += f" {missing[0].source} is listed, but is not on disk."
        fix, place = "Restore that package, as PACKAGE_MISSING says.", missing[0].listed_at
    return reasons.SOLPI_NOT_INSTALLED.finding("SoL-Pi", message, fix, location=located(place))


def _is_second_package(package: Package) -> bool:
    return package.name == SECOND_PACKAGE and package.state == "installed"


@check("packages")
def check_copies(facts: InstallFacts) -> Iterator[Finding]:
    paths = [copy.extension.path for copy in facts.loading_copies]
    if len(paths) > 1:
        remedies = []
        for path in paths[1:]:
            if is_candidates(facts, path):
                remedies.append(Remedy(text="To try it in the other's place, add --replace."))
                continue
            remedies.append(turn_off(facts, path, "To keep only the first"))
            remedies += uninstall(facts, path, f"To remove {name_of(facts, path)} altogether")
        yield reasons.SOLPI_DUPLICATE_INSTALL.finding(
            "SoL-Pi",
            f"{len(paths)} copies load: {' and '.join(name_of(facts, path) for path in paths)}. "
            "The first gets the tools, and the hooks of all of them run.",
            remedies,
            evidence=paths,
            culprits=[culprit_of(facts, path) for path in paths[1:]],
        )
