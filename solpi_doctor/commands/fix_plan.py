"""`fix-plan`: a small change that makes this install sound, tried before it is shown."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from solpi_doctor.catalogue.culprit import Culprit
from solpi_doctor.catalogue.finding import Finding, Remedy
from solpi_doctor.checks.common.needs import untried_mechanisms
from solpi_doctor.checks.common.references import references_in
from solpi_doctor.checks.diagnosis import run_checks
from solpi_doctor.checks.host.fidelity import is_verified
from solpi_doctor.examine.budget import DEFAULT_STARTS, Budget
from solpi_doctor.examine.edited_files import edited_files, holds_credentials
from solpi_doctor.examine.install_files import read_install
from solpi_doctor.examine.reading import read
from solpi_doctor.install.changes import FileEdit
from solpi_doctor.pi.actions import RunDoctor
from solpi_doctor.pi.target import HistoryScope, Target
from solpi_doctor.planning.cheapest_cure import Choice
from solpi_doctor.planning.keeping import dilemma, other_way, require_known
from solpi_doctor.planning.search import Attempt, Goal, PlanSearch
from solpi_doctor.report.fix_plan import FixPlanReport, PlannedEdit, PlanStep
from solpi_doctor.stage.compile_cache import shared_compile_cache
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.patches import Rewrite, patch_of, write_private
from solpi_doctor.system.writable import new_file

__all__ = ["fix_plan"]


def fix_plan(
    target: Target,
    out: str | None = None,
    keep: Sequence[str] = (),
    *,
    without_solpi: bool = False,
    budget: int = DEFAULT_STARTS,
    counts: Callable[[Finding], bool] = lambda finding: finding.severity == "error",
    refuse_typos: Callable[[Sequence[Culprit]], None] = lambda extensions: None,
    progress: Callable[[int, int], None] | None = None,
) -> FixPlanReport:
    """Starts Pi on a stage up to `budget` times, and writes only `out`, which must not exist."""
    if target.static:
        raise UsageError("A plan has to be tried, so it cannot be static.")
    if budget < 1:
        raise UsageError("--budget needs a number of starts above 0.")
    path = None if out is None else new_file(out)
    target = replace(target, history=HistoryScope())
    files = read_install(read(replace(target, with_solpi=False) if without_solpi else target))
    require_known(files.facts, keep)
    refuse_typos(references_in(files.facts))
    starts = Budget(budget, progress)
    goal = Goal(run_checks, counts, keep)
    search = PlanSearch(files, goal, starts)
    with shared_compile_cache(files.setup.locations):
        best = search.best()
    require_known(best.facts, keep)
    findings = [_with_dead_ends(finding, search) for finding in best.findings]
    remaining = list(filter(counts, findings))
    edited = list(edited_files(best.setup))
    patched = [file.rewrite for file in edited if not file.places]
    has_error = any(finding.severity == "error" for finding in remaining)
    untried = untried_mechanisms(best.facts)
    steps = [_step(choice, best, search) for choice in best.choices]
    has_held = is_verified(best.facts) and all(step.tried for step in steps)
    choices = [
        *(other_way(choice, search.limits) for choice in best.choices),
        *(dilemma(finding, search.limits) for finding in remaining),
    ]
    return FixPlanReport(
        findings=tuple(findings),
        proved=not has_error and has_held and not untried,
        verified=is_verified(best.facts),
        untried=untried,
        not_tried=best.diagnosis.not_tried,
        side_effects=tuple(best.side_effects),
        steps=(*steps, *_untried(remaining)),
        remaining=tuple(remaining),
        choices=tuple(filter(None, choices)),
        edits=tuple(
            PlannedEdit(
                path=file.rewrite.path,
                lines=file.shown_lines,
                places=file.places,
                writable=file.is_writable,
            )
            for file in edited
        ),
        patch=_written(path, patched) if path and patched else None,
        starts=starts.used,
        budget=budget,
        budget_spent=starts.was_exceeded,
    )


def _written(path: str, rewrites: Sequence[Rewrite]) -> str:
    try:
        write_private(path, patch_of(rewrites))
    except OSError as error:
        raise UsageError(f"No patch was written: {path}: {error.strerror}.") from None
    return path


def _step(choice: Choice, attempt: Attempt, search: PlanSearch) -> PlanStep:
    taken = choice.remedy.but(tried=True if search.has_tried(choice, attempt) else None)
    clears = []
    for finding in choice.clears:
        remedies = _with_dead_ends(finding, search).remedies
        marked = (
            old.but(tried=taken.tried) if old.changes == taken.changes else old for old in remedies
        )
        clears.append(finding.but(remedies=tuple(marked)))
    others = (remedy for finding in choice.clears for remedy in _only_commands(finding))
    return PlanStep(
        **dict(taken),
        clears=tuple(clears),
        in_patch=all(
            isinstance(change, FileEdit) and not holds_credentials(change.file)
            for change in taken.changes
        ),
        instead=tuple(dict.fromkeys(other for other in others if other.rank < taken.rank)),
    )


def _untried(remaining: Sequence[Finding]) -> Iterator[PlanStep]:
    by_commands: dict[tuple[str, ...], tuple[Remedy, list[Finding]]] = {}
    for finding in remaining:
        if remedy := next(_only_commands(finding), None):
            by_commands.setdefault(remedy.commands, (remedy, []))[1].append(finding)
    for remedy, findings in by_commands.values():
        yield PlanStep(**dict(remedy), clears=tuple(findings))


def _only_commands(finding: Finding) -> Iterator[Remedy]:
    """Those that mend something. Running the doctor again is no step."""
    for remedy in finding.remedies:
        is_command = remedy.commands and not remedy.changes and remedy.cost != "uninstall"
        if is_command and not remedy.does(RunDoctor):
            yield remedy


def _with_dead_ends(finding: Finding, search: PlanSearch) -> Finding:
    remedies = (
        remedy.but(tried=False) if (finding.id, remedy.changes) in search.dead_ends else remedy
        for remedy in finding.remedies
    )
    return finding.but(remedies=tuple(remedies))
