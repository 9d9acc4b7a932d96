"""Clashes between extensions, or with Pi. One finding names all the claimants of a thing."""

from collections.abc import Iterator, Sequence

from solpi_doctor.catalogue.finding import Finding, Remedy
from solpi_doctor.catalogue.reasons import clashes as reasons
from solpi_doctor.catalogue.reasons.install import TOOL_CONFLICT
from solpi_doctor.checks.common.naming import candidate_folders, name_of, why_earlier
from solpi_doctor.checks.common.needs import LOADING, START
from solpi_doctor.checks.extensions.claims import contests
from solpi_doctor.checks.extensions.duplicates import duplicate_finding, duplicates_in
from solpi_doctor.checks.extensions.load_failures import BAD_ENDS
from solpi_doctor.checks.extensions.rivals import (
    Rivals,
    all_of,
    by_rivals,
    claimants_by_name,
    clash_finding,
    is_one_package,
    keep_any_one,
    rival_name,
    rival_names,
    turn_all_off,
    without_builtins,
)
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.report.claims import BUILTIN
from solpi_doctor.system.files import is_within
from solpi_doctor.system.phrases import listed


@check("startup", observes=(LOADING,), explains=BAD_ENDS)
def check_fatal_clashes(facts: InstallFacts) -> Iterator[Finding]:
    claimants = _fatal_claimants(facts)
    for duplicate in duplicates_in(facts):
        if names := [name for name, paths in claimants.items() if duplicate.explains(paths)]:
            yield duplicate_finding(facts, duplicate, names)
    for rivals, names in by_rivals(facts, claimants.items()).items():
        are_flags = all(name.startswith("--") for name in names)
        tools = [name for name in names if not name.startswith("--")]
        yield clash_finding(
            facts,
            reasons.FLAG_CONFLICT if are_flags else TOOL_CONFLICT,
            names,
            rivals,
            f"{all_of(facts, rivals)} claim {', '.join(names)} while they load, so Pi refuses "
            "to start.",
            keep_any_one(facts, rivals, tools if tools == names else ()),
        )


@check("clashes", observes=(START,))
def check_duplicates(facts: InstallFacts) -> Iterator[Finding]:
    """Those that do not stop Pi."""
    told_elsewhere = list(_fatal_claimants(facts).values())
    for paths in _tool_claimants(facts).values():
        if _has_candidate(facts, paths):
            told_elsewhere.append(paths)
    for duplicate in duplicates_in(facts):
        if not any(map(duplicate.explains, told_elsewhere)):
            yield duplicate_finding(facts, duplicate, [])


@check("clashes", observes=(START,))
def check_tools_lost(facts: InstallFacts) -> Iterator[Finding]:
    """A candidate's contests have codes of their own."""
    contested = _tool_claimants(facts).items()
    of_the_installed = (
        (tool, paths) for tool, paths in contested if not _has_candidate(facts, paths)
    )
    for rivals, tools in by_rivals(facts, of_the_installed).items():
        winner, *losers = rivals
        why = why_earlier(facts.inventory.find(winner), facts.inventory.find(losers[0]))
        yield clash_finding(
            facts,
            reasons.TOOL_SHADOWED,
            tools,
            rivals,
            f"{all_of(facts, rivals)} register {listed(tools)}. The model gets only "
            f"that of {name_of(facts, winner)}: {why}.",
            keep_any_one(facts, rivals, tools),
        )


@check("clashes", needs=(START,))
def check_commands(facts: InstallFacts) -> Iterator[Finding]:
    claims, pis = facts.claims, facts.claims.pis_commands or ()
    claimants = claimants_by_name(
        (claimant.path, claimant.commands) for claimant in claims.claimants or ()
    )
    for name in pis:
        rivals = tuple(without_builtins(facts, claimants.pop(name)))
        if not rivals:
            continue
        verb, outcome = "registers", "hides the extension's"
        if len(rivals) > 1:
            verb, outcome = "register", f"offers theirs as {_numbered(name, rivals)}"
        yield clash_finding(
            facts,
            reasons.COMMAND_CONFLICT,
            [f"/{name}"],
            rivals,
            f"{all_of(facts, rivals)} {verb} /{name}, which is Pi's own command. The terminal UI "
            f"runs Pi's, and {outcome}.",
            [_rename("command"), turn_all_off(facts, rivals)],
        )
    for rivals, names in by_rivals(facts, claimants.items()).items():
        commands = [f"/{name}" for name in names]
        yield clash_finding(
            facts,
            reasons.COMMAND_CONFLICT,
            commands,
            rivals,
            f"{all_of(facts, rivals)} register {listed(commands)}. Pi numbers them in that order, "
            f"as {_numbered(names[0], rivals)}, and a plain {commands[0]} goes to the model.",
            keep_any_one(facts, rivals),
        )


@check("clashes", observes=(START,))
def check_flags(facts: InstallFacts) -> Iterator[Finding]:
    claims = facts.claims
    claimants = claimants_by_name(
        (claimant.path, claimant.flags) for claimant in claims.claimants or ()
    )
    for name in claims.pis_flags or ():
        if rivals := tuple(without_builtins(facts, claimants[name])):
            yield clash_finding(
                facts,
                reasons.FLAG_CONFLICT,
                [f"--{name}"],
                rivals,
                f"--{name} is Pi's own flag, so its value never reaches "
                f"{rival_names(facts, rivals)}.",
                [_rename("flag"), turn_all_off(facts, rivals)],
                severity="warning",
            )


@check("clashes", observes=(START,))
def check_providers(facts: InstallFacts) -> Iterator[Finding]:
    overrides = facts.claims.provider_overrides
    for provider in dict.fromkeys(override.provider for override in overrides):
        its = [override for override in overrides if override.provider == provider]
        rivals = tuple(dict.fromkeys(path for lost in its for path in (lost.loser, lost.winner)))
        if len(without_builtins(facts, rivals)) < 2 or is_one_package(facts, rivals):
            continue
        winner = its[-1].winner
        fields = list(dict.fromkeys(lost.field for lost in its if lost.winner == winner))
        what = "the earlier one" if "all" in fields else f"the earlier {listed(fields)}"
        yield clash_finding(
            facts,
            reasons.PROVIDER_CONFLICT,
            [provider],
            rivals,
            f"{all_of(facts, rivals)} register the provider {provider}. "
            f"{rival_name(facts, winner)} does so last, and replaces {what}.",
            keep_any_one(facts, rivals),
        )


@check("clashes", needs=(START,))
def check_all_were_asked(facts: InstallFacts) -> Iterator[Finding]:
    claims = facts.claims
    answers = {"commands": claims.pis_commands, "flags": claims.pis_flags, "keys": claims.keys}
    unknown = [kind for kind, answer in answers.items() if answer is None]
    # A bundle from before these checks has no provenances either.
    if unknown and claims.provenances is not None:
        message = f"This Pi does not tell the doctor its own {listed(unknown)}."
        yield reasons.CLASHES_UNVERIFIED.finding("pi", message)


def _fatal_claimants(facts: InstallFacts) -> dict[str, list[str]]:
    claimants: dict[str, list[str]] = {}
    for error in facts.probe.own_errors:
        if error.conflict_with and error.conflict_tool:
            paths = claimants.setdefault(error.conflict_tool, [error.conflict_with])
            paths.append(error.handler.path)
    return claimants


def _tool_claimants(facts: InstallFacts) -> dict[str, list[str]]:
    """For each tool of the started Pi, the winner first. SoL-Pi's contests have their own codes."""
    claimants: dict[str, list[str]] = {}
    if facts.probe.extensions is None:
        return claimants
    for contest in contests(facts):
        if facts.probe.tool(contest.tool) and not facts.is_solpi(contest.winner):
            losers = (
                path for path in contest.losers if path != BUILTIN and not facts.is_solpi(path)
            )
            claimants[contest.tool] = [contest.winner, *losers]
    return claimants


def _has_candidate(facts: InstallFacts, paths: Sequence[str]) -> bool:
    folders = candidate_folders(facts)
    return any(is_within(path, folder) for path in paths for folder in folders)


def _rename(thing: str) -> Remedy:
    return Remedy(text=f"Update the extension, or ask its author to rename the {thing}.")


def _numbered(command: str, rivals: Rivals) -> str:
    return listed([f"/{command}:{number}" for number in range(1, len(rivals) + 1)])
