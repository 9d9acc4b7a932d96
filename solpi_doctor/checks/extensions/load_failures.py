"""Why an extension does not load: the cause in its files, or else the one in Pi's words."""

import os
import re
from collections.abc import Iterator
from pathlib import PurePath

from solpi_doctor.catalogue.finding import Finding, Location, Remedy, run_this
from solpi_doctor.catalogue.reasons import candidate as reasons
from solpi_doctor.catalogue.reasons.install import (
    EXTENSION_LOAD_FAILED,
    PI_START_FAILED,
    PI_START_TIMEOUT,
)
from solpi_doctor.catalogue.reasons.stage import EXTENSION_HANGS, PI_CRASHED
from solpi_doctor.checks.common.naming import located, name_of, source_of
from solpi_doctor.checks.common.needs import LOADING
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import for_the_author
from solpi_doctor.checks.extensions import package_remedies as remedies
from solpi_doctor.checks.extensions.overlooked import wrong_path
from solpi_doctor.checks.extensions.package_causes import (
    PackageFault,
    move_one_side,
    package_faults,
)
from solpi_doctor.checks.extensions.package_remedies import Installed
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import ExtensionError
from solpi_doctor.pi.actions import Run
from solpi_doctor.pi.misplaced import Misplaced
from solpi_doctor.pi.source.extension_api import ALWAYS_PROVIDED
from solpi_doctor.pi.source.facts import PackageCode
from solpi_doctor.pi.source.resolution import is_package_name, package_name_in
from solpi_doctor.system.files import is_within
from solpi_doctor.system.text import printable

_NODE_OF_ABI = {"108": 18, "115": 20, "120": 21, "127": 22, "131": 23, "137": 24, "141": 25}
_OTHER_NODE = re.compile(r"'(.+?\.node)' was compiled against a \D+(\d+)?")
_UNBUILT_ADDON = re.compile(r"Could not locate the bindings file|Cannot find module '[^']+\.node'")
# Of the files that were tried, or of those that asked for it. A path may have spaces.
_FIRST_LISTED = re.compile(r"(?:[-:\u2192] |')((?:/|[A-Za-z]:\\).*?)(?= [-\u2192] |'|$)")
_NOT_FOUND = re.compile(r"Cannot find (?:module|package) '([^']+)'")
_NO_EXPORT = re.compile(r"module '([^']+)' does not provide an export named '([^']+)'")
_USE_OF_NOTHING = re.compile(r"is not a (?:function|constructor)|undefined")
_OF_THE_MACHINE = (reasons.ADDON_UNUSABLE,)
_OF_WRONG_PI = (reasons.PI_API_MISSING, reasons.VERSION_RANGE_UNMET)
# What is said of a run that ended early when nothing tells why.
BAD_ENDS = (PI_START_FAILED, PI_START_TIMEOUT, PI_CRASHED, EXTENSION_HANGS)


@check("startup", observes=(LOADING,), explains=BAD_ENDS)
def check_load_failures(facts: InstallFacts) -> Iterator[Finding]:
    """The entry points of one package that fail for one cause make one finding."""
    misplaced = misplaced_and_failed(facts)
    for wrong in misplaced:
        yield wrong_path(facts, wrong, has_failed=True)
    alike: dict[tuple[str, str], list[ExtensionError]] = {}
    for error in _load_errors(facts):
        path = error.handler.path
        if not any(is_within(path, wrong.path) for wrong in misplaced):
            cause = cause_of(facts, error)
            package = installed_at(facts, path).code.directory
            alike.setdefault((package, cause.says if cause else error.message), []).append(error)
    for errors in alike.values():
        yield _finding(facts, errors)


def misplaced_and_failed(facts: InstallFacts) -> list[Misplaced]:
    failed = [error.handler.path for error in _load_errors(facts)]
    misplaced = facts.sources.misplaced
    return [wrong for wrong in misplaced if any(is_within(path, wrong.path) for path in failed)]


def _load_errors(facts: InstallFacts) -> list[ExtensionError]:
    errors = (error for error in facts.probe.own_errors if error.handler.event is None)
    return [error for error in errors if not error.conflict_with]


def installed_at(facts: InstallFacts, path: str) -> Installed:
    """The package that an extension belongs to. One that was not read has no faults."""
    extension = facts.inventory.find(path)
    code = facts.sources.code_of(extension) if extension else None
    for other in facts.sources.packages or ():
        if code is None and is_within(path, other.directory):
            code = other
    return Installed(facts, code or PackageCode(directory=path, is_loose_file=True))


def cause_of(facts: InstallFacts, error: ExtensionError) -> PackageFault | None:
    """For an error at load or in a handler."""
    installed, message = installed_at(facts, error.handler.path), error.message
    if cause := _addon(installed, message):
        return cause
    causes = package_faults(installed)
    for cause in causes:
        if any(re.search(_whole(clue), message) for clue in cause.clues):
            return cause
    if cause := _in_pis_words(installed, message):
        return cause
    # The loader rewrites the name of a module that it cannot find.
    if error.handler.event is None and "Cannot find module" in message:
        return next((cause for cause in causes if cause.severity == "error"), None)
    # A missing name has no name in the message once the code has renamed it or passed it on.
    if error.handler.event is None and _USE_OF_NOTHING.search(message):
        mismatches = (cause for cause in causes if cause.reason in _OF_WRONG_PI)
        return next((cause for cause in mismatches if cause.severity != "info"), None)
    return None


def _whole(clue: str) -> str:
    return rf"(?<![\w$]){re.escape(clue)}(?![\w$])" if clue.isidentifier() else re.escape(clue)


def _finding(facts: InstallFacts, errors: list[ExtensionError]) -> Finding:
    error, paths = errors[0], [error.handler.path for error in errors]
    path, cause = paths[0], cause_of(facts, error)
    installed = installed_at(facts, path)
    name = name_of(facts, path) if len(paths) == 1 else installed.name
    said = error.message.partition(" Require stack:")[0]
    message = f"Pi refuses to start, because {name} fails: {said}"
    if cause:
        message = f"Pi refuses to start, because {name} {cause.says}"
        message += f' Pi says: "{said}"' if cause.clues or cause.reason in _OF_WRONG_PI else ""
    fix = cause.remedies if cause else _without_a_cause(installed, error)
    fix = [*fix, *remedies.do_without(facts, paths)]
    if (own := for_the_author(facts, path)) and not (cause and cause.reason in _OF_THE_MACHINE):
        fix = [own]
    return EXTENSION_LOAD_FAILED.finding(
        path,
        message,
        fix,
        location=located(error.place) or (cause and cause.location) or source_of(facts, path),
        evidence=paths,
        culprits=[culprit_of(facts, path) for path in paths],
    )


def _without_a_cause(installed: Installed, error: ExtensionError) -> list[Remedy]:
    if error.place is None:
        return [remedies.update(installed)]
    if installed.package and (installed.package.commit or installed.package.kind == "npm"):
        return [remedies.restore(installed, error.place.path)]
    return [Remedy(text="Correct the syntax at the place shown.")]


def _addon(installed: Installed, message: str) -> PackageFault | None:
    node = installed.facts.toolchain.node
    here = f"Node {node.version}" if node and node.version else "another Node"
    # npm puts a package's dependencies beside it, and not in it.
    folder, name = remedies.npm_store(installed) or installed.folder, ""
    if other := _OTHER_NODE.search(message):
        folder, name = _holder_of(other[1]) or (folder, name)
        release = _NODE_OF_ABI.get(other[2])
        built_for = f"Node {release}" if release else "another Node"
        says = f"has an addon that was built for {built_for}, and Pi runs on {here}: {other[1]}."
    elif _UNBUILT_ADDON.search(message):
        named = _FIRST_LISTED.search(message)
        folder, name = (named and _holder_of(named[1])) or (folder, name)
        says = f"has an addon that was never built{f', in {name}' if name else ''}."
    else:
        return None
    words = ("npm", "rebuild", "--prefix", folder, *([name] if name else []))
    # npm builds for the first Node on PATH, which need not be Pi's.
    command = Run(words, os.path.dirname(node.path) if node and os.path.isabs(node.path) else None)
    return PackageFault(
        reason=reasons.ADDON_UNUSABLE,
        says=printable(says),
        remedies=[run_this("Build it with the Node that Pi runs on:", command)],
    )


def _holder_of(file: str) -> tuple[str, str] | None:
    """The folder whose `node_modules` holds the file, and the package in there."""
    folder, _, inside = PurePath(file).as_posix().partition("/node_modules/")
    name = package_name_in(inside.rpartition("/node_modules/")[2])
    return (folder, name) if is_package_name(name) else None


def _in_pis_words(installed: Installed, message: str) -> PackageFault | None:
    """What reading cannot find: a computed import, or a fault inside a dependency."""
    code = installed.code
    if (absent := _NOT_FOUND.search(message)) and is_package_name(
        name := package_name_in(absent[1])
    ):
        if ALWAYS_PROVIDED.fullmatch(name):
            return PackageFault(
                reason=reasons.IMPORT_UNRESOLVED,
                says=f"imports {name} from a file that Node loads by itself. Only files that go "
                "through Pi's loader are given Pi's packages.",
                remedies=[
                    remedies.update(installed),
                    remedies.pin_older(installed),
                    Remedy(text="If it is yours, import that at the top of the entry point."),
                ],
            )
        is_in_a_dependency = "node_modules" in message[absent.end() :].replace(code.directory, "")
        undeclared = [] if name in code.dependencies or is_in_a_dependency else [name]
        return PackageFault(
            reason=reasons.DEPENDENCY_MISSING,
            says=f"needs {printable(absent[1])}, which is not installed.",
            remedies=[remedies.install_dependencies(installed, undeclared)],
            location=Location(path=code.manifest_path) if code.manifest_path else None,
        )
    if export := _NO_EXPORT.search(message):
        fix = [remedies.install_dependencies(installed, [])]
        if re.match(r"@[\w-]+/pi-", export[1]):
            fix = move_one_side(installed, "either")
        says = (
            f"imports {export[2]} from {export[1]}, and the installed version has no such export."
        )
        return PackageFault(reason=reasons.EXPORT_MISSING, says=printable(says), remedies=fix)
    return None
