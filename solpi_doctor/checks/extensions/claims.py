"""Who claims each tool, and what a candidate would lose or take."""

from collections.abc import Collection, Iterator

from solpi_doctor.catalogue.finding import Finding, Remedy
from solpi_doctor.catalogue.reasons import gates
from solpi_doctor.checks.common.naming import name_of, source_of
from solpi_doctor.checks.common.needs import START
from solpi_doctor.checks.common.remedies import for_the_author, turn_off
from solpi_doctor.checks.common.tool_surface import guessed_claims
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Loaded
from solpi_doctor.pi.source.candidate import Candidate
from solpi_doctor.pi.versions import BUILTIN_TOOLS
from solpi_doctor.report.claims import BUILTIN, Contest


def claims_of(facts: InstallFacts) -> list[Loaded]:
    """What each of the user's extensions was seen to claim, or else seems to, in load order."""
    if facts.probe.extensions is not None:
        return [loaded for loaded in facts.probe.extensions if not loaded.builtin]
    guessed = guessed_claims(facts)
    paths = (extension.path for extension in facts.inventory.loading)
    return [Loaded(path=path, tools=guessed.get(path, ())) for path in paths]


def contests(facts: InstallFacts) -> list[Contest]:
    """Each tool that one of the user's extensions claims. The first claim wins."""
    claimants: dict[str, list[str]] = {}
    for loaded in claims_of(facts):
        for name in loaded.tools:
            claimants.setdefault(name, []).append(loaded.path)
    for tool in facts.probe.tools or ():
        if tool.owner:
            others = (path for path in claimants.get(tool.name, ()) if path != tool.owner)
            claimants[tool.name] = [tool.owner, *others]
    return [_contest(facts, name, paths) for name, paths in claimants.items()]


def _contest(facts: InstallFacts, name: str, claimants: list[str]) -> Contest:
    winner, *losers = claimants
    if name in BUILTIN_TOOLS:
        losers.append(BUILTIN)
    return Contest(tool=name, winner=winner, losers=tuple(losers), sent=_is_sent(facts, name))


def _is_sent(facts: InstallFacts, name: str) -> bool | None:
    tool = facts.probe.tool(name)
    return bool(tool and tool.sent) if facts.probe.outcome == "answered" else None


def lost_by(facts: InstallFacts, files: Collection[str]) -> list[Contest]:
    lost = (contest for contest in contests(facts) if contest.winner not in files)
    return [contest for contest in lost if any(loser in files for loser in contest.losers)]


def taken_by(facts: InstallFacts, files: Collection[str]) -> list[Contest]:
    return [contest for contest in contests(facts) if contest.winner in files and contest.losers]


def loaded_files(facts: InstallFacts, candidate: Candidate) -> list[str]:
    """The candidate's entry points, as the load order spells them."""
    loading = facts.inventory.loading
    return [
        extension.path for extension in loading if extension.real_path in candidate.entry_points
    ]


def _rename(facts: InstallFacts, contest: Contest, files: Collection[str]) -> list[Remedy]:
    mend = f"choose something other than {contest.tool}"
    own = (path for path in (contest.winner, *contest.losers) if path in files)
    return list(filter(None, (for_the_author(facts, path, mend) for path in own)))


@check("candidate", observes=(START,))
def check_claims(facts: InstallFacts, candidate: Candidate) -> Iterator[Finding]:
    """Contests with SoL-Pi, and those that stop Pi, have codes of their own."""
    files = loaded_files(facts, candidate)
    fatal = {error.conflict_tool for error in facts.probe.own_errors}
    for contest in lost_by(facts, files):
        if contest.tool not in fatal and not facts.is_solpi(contest.winner):
            yield gates.CANDIDATE_LOSES_TOOL.finding(
                contest.tool,
                f"{name_of(facts, contest.winner)} loads earlier, and would keep {contest.tool}.",
                [*_rename(facts, contest, files), turn_off(facts, contest.winner)],
                location=source_of(facts, contest.winner),
            )
    for contest in taken_by(facts, files):
        if contest.tool in fatal:
            continue
        for loser in contest.losers:
            if loser != BUILTIN and loser not in files and not facts.is_solpi(loser):
                yield gates.CANDIDATE_TAKES_TOOL.finding(
                    contest.tool,
                    f"{name_of(facts, loser)} loads later, and would lose {contest.tool}.",
                    _rename(facts, contest, files),
                    location=source_of(facts, loser),
                )
