"""Pi's settings, its packages, and whether exactly one SoL-Pi loads."""

import os
from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Fix, Location, run_this
from solpi_doctor.catalogue.reasons import install as reasons
from solpi_doctor.catalogue.reasons.inputs import INPUT_TOO_LARGE
from solpi_doctor.checks.remedies import located, name_of, package_command, spelled, turn_off
from solpi_doctor.checks.trust import trust_fix
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.settings import BrokenFile
from solpi_doctor.solpi.known_bugs import UPSTREAM_REPOSITORY
from solpi_doctor.system.text import counted, printable

_EFFECTS = {
    "empty": "Pi takes the whole file as empty, so none of its packages loads.",
    "crash": "Pi crashes on it as it starts.",
    "misread": "Pi does not load what it names.",
}


def check_install(facts: InstallFacts) -> list[Finding]:
    broken = (*facts.settings.broken, *facts.inventory.unread)
    findings = [*map(broken_file, broken), *_packages(facts), *_duplicates(facts)]
    # Broken settings are why nothing loads; saying so twice would send the user to reinstall.
    is_explained = any(file.path.endswith("settings.json") for file in facts.settings.broken)
    if not facts.solpi and not (is_explained or facts.inventory.unread):
        findings.append(_not_installed(facts))
    others = [extension for extension in facts.withheld if not facts.is_solpi(extension.path)]
    if others and facts.trust.answer == "ask":
        findings.append(
            reasons.PROJECT_EXTENSIONS_SKIPPED.finding(
                "project",
                f"Pi would ask before it loads {counted(len(others), 'extension')} of this "
                "project. To check with them, add `-- --approve`.",
                evidence=(extension.path for extension in others),
            )
        )
    return findings


def broken_file(file: BrokenFile) -> Finding:
    problem = file.problem
    name = os.path.basename(file.path)
    location = Location(path=file.path, line=problem.line, column=problem.column)
    if problem.kind == "too_large":
        message = f"The doctor did not read {name}: {problem.cause}."
        return INPUT_TOO_LARGE.finding(name, message, location=location)
    effect = (
        "Pi exits whenever it consults the file." if name == "trust.json" else _EFFECTS[file.effect]
    )
    message = f"This Pi cannot read {name}: {problem.cause}. {effect}"
    return reasons.PI_SETTINGS_INVALID.finding(name, message, problem.remedy, location=location)


def _not_installed(facts: InstallFacts) -> Finding:
    copy = next(iter(facts.copies), None)
    message = "None of the extensions that Pi would load is SoL-Pi."
    fix: Fix = run_this("Install it:", f"pi install git:{UPSTREAM_REPOSITORY}")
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
        message, fix = "--no-extensions keeps SoL-Pi from loading.", "Start Pi without that flag."
    elif copy:
        message = f"SoL-Pi is at {copy.root}, but a filter turns its entry point off."
        where = spelled(place) if place else facts.locations.settings_path(copy.extension.scope)
        fix = f'Delete the "extensions" filter that excludes it, at {printable(where)}.'
    elif missing:
        message += f" {missing[0].source} is listed, but is not on disk."
        fix, place = "Restore that package, as PACKAGE_MISSING says.", missing[0].listed_at
    return reasons.SOLPI_NOT_INSTALLED.finding("SoL-Pi", message, fix, location=located(place))


def _packages(facts: InstallFacts) -> Iterator[Finding]:
    for package in facts.inventory.packages:
        if package.state not in ("missing", "out-of-range") or not package.listed_at:
            continue
        state = "is outside the listed range" if package.state == "out-of-range" else "is not there"
        fix: Fix = run_this(
            "Install it:", package_command(facts, "install", package.source, package.scope)
        )
        if package.kind == "local":
            base = printable(facts.locations.base(package.scope))
            fix = f"Correct or delete the entry. A relative path counts from {base}."
        yield reasons.PACKAGE_MISSING.finding(
            package.source,
            f"{package.path} {state}, and an offline Pi skips the package without a word.",
            fix,
            location=located(package.listed_at),
        )


def _duplicates(facts: InstallFacts) -> Iterator[Finding]:
    paths = [copy.extension.path for copy in facts.loading_copies]
    if len(paths) > 1:
        yield reasons.SOLPI_DUPLICATE_INSTALL.finding(
            "SoL-Pi",
            f"{len(paths)} copies load: {' and '.join(name_of(facts, path) for path in paths)}. "
            "The first gets the tools, and the hooks of all of them run.",
            [turn_off(facts, path, "To keep only the first") for path in paths[1:]],
            evidence=paths,
        )
