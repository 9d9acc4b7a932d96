"""Extensions that Pi passes by: under a path that is a level off, or where it does not look."""

import re
from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location, Remedy
from solpi_doctor.catalogue.reasons import candidate as reasons
from solpi_doctor.checks.common.from_changes import (
    by_changing_source,
    by_installing,
    by_starting_pi,
)
from solpi_doctor.checks.common.naming import located
from solpi_doctor.checks.common.references import package_culprit
from solpi_doctor.checks.registry import check
from solpi_doctor.install.changes import SetFlags, SetSource
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.inventory import Package
from solpi_doctor.pi.misplaced import Misplaced, PackageRoot
from solpi_doctor.pi.packages import Scope
from solpi_doctor.pi.strays import Stray, StrayCause
from solpi_doctor.system.files import is_within
from solpi_doctor.system.text import printable

_MOST_OFFERED = 3
_RULES: dict[StrayCause, str] = {
    "wrong-folder": "Pi looks only in {base}/extensions",
    "hidden": "an index file or a pi.extensions list in the extensions folder hides all else",
    "suffix": "Pi picks up only .ts and .js files",
    "too-deep": "Pi looks only one folder deep",
    "no-index": "in a subfolder Pi picks up only index.ts, index.js or what pi.extensions lists",
    "ignored": "Pi obeys the .gitignore, .ignore or .fdignore of the extensions folder",
}


def wrong_path(facts: InstallFacts, wrong: Misplaced, *, has_failed: bool) -> Finding:
    package = next(found for found in facts.inventory.packages if found.path == wrong.path)
    roots = sorted(wrong.roots, key=lambda root: not _is_solpi(root))[:_MOST_OFFERED]
    stops_pi = has_failed or (wrong.is_empty and facts.inventory.find(wrong.path) is not None)
    outcome = "Pi loads other files in place of its entry point."
    if stops_pi:
        outcome = "Pi cannot load it, and refuses to start."
    elif wrong.is_empty:
        outcome = "Pi loads nothing from it."
    side = "below" if is_within(wrong.path, roots[0].path) else "above"
    return reasons.PACKAGE_PATH_WRONG.finding(
        package.source,
        f"This path is {side} the package's root, which is "
        f"{' or '.join(printable(root.path) for root in roots)}. {outcome}",
        [_correction(facts, package, root, is_sure=len(wrong.roots) == 1) for root in roots],
        severity="error" if stops_pi or _hides_solpi(facts, wrong) else "warning",
        location=located(package.listed_at),
        culprits=[package_culprit(facts, package, wrong.path)],
    )


def solpi_is_misplaced(facts: InstallFacts) -> bool:
    """Whether PACKAGE_PATH_WRONG says why no SoL-Pi loads."""
    return any(_hides_solpi(facts, wrong) for wrong in facts.sources.misplaced)


@check("packages")
def check_strays(facts: InstallFacts) -> Iterator[Finding]:
    alike: dict[tuple[Scope, StrayCause], list[Stray]] = {}
    for stray in facts.sources.strays:
        alike.setdefault((stray.scope, stray.cause), []).append(stray)
    for (scope, cause), strays in alike.items():
        paths = [stray.path for stray in strays]
        more = f" and {len(paths) - 1} more like it" if paths[1:] else ""
        rule = _RULES[cause].format(base=printable(facts.locations.base(scope)))
        listing = by_installing(facts, "To load it from where it lies, run:", paths[0], scope)
        yield reasons.EXTENSION_NOT_DISCOVERED.finding(
            paths[0],
            f"This looks like an extension{more}, and does not load: {rule}.",
            listing.but(needs_consent=True),
            location=Location(path=paths[0]),
            evidence=paths,
        )


def _is_solpi(root: PackageRoot) -> bool:
    return re.search(r"(?i)(^|/)sol-pi$", root.name or "") is not None


def _hides_solpi(facts: InstallFacts, wrong: Misplaced) -> bool:
    return facts.solpi is None and any(map(_is_solpi, wrong.roots))


def _correction(
    facts: InstallFacts, package: Package, root: PackageRoot, *, is_sure: bool
) -> Remedy:
    is_sure = is_sure or _is_solpi(root)
    if package.scope == "temporary":
        flags = SetFlags(add=("-e", root.path), drop=(("-e", package.source),))
        remedy = by_starting_pi("Give Pi this -e in its place:", flags)
    else:
        settings = facts.locations.settings_path(package.scope)
        change = SetSource(file=settings, package=package.source, source=root.path)
        remedy = by_changing_source(change, package)
    return remedy.but(needs_consent=not is_sure)
