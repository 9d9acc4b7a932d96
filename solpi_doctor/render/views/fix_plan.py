from collections.abc import Iterator, Sequence

from solpi_doctor.catalogue.finding import Remedy
from solpi_doctor.install.changes import FileEdit
from solpi_doctor.render.view import Case, Section, View
from solpi_doctor.render.wording import inert_command, with_tilde
from solpi_doctor.report.fix_plan import FixPlanReport, PlanStep
from solpi_doctor.system.pasting import shell_of
from solpi_doctor.system.phrases import listed
from solpi_doctor.system.text import counted


def view(report: FixPlanReport) -> View:
    changes = [step for step in report.steps if step.changes]
    commands = [step for step in report.steps if not step.changes]
    sections = [
        *_changes(changes, is_free=not report.side_effects),
        Section("With these steps, also", [(effect,) for effect in report.side_effects]),
        *_edits(report),
        *_commands(commands),
        *_cheaper(changes),
        Section("Tried, and no cure", list(_dead_ends(report))),
        Section("Not tried", [(part,) for part in report.not_tried]),
        Section("The choice", [(choice,) for choice in report.choices]),
        *_next(report),
    ]
    cases = [
        Case(f"step {number}", "passed" if step.tried else "not-run", _what(step))
        for number, step in enumerate(report.steps, 1)
    ]
    return View(_headline(report, changes), sections, listing=True, cases=cases)


def _headline(report: FixPlanReport, changes: Sequence[PlanStep]) -> str:
    steps, starts = counted(len(changes), "step"), counted(report.starts, "start")
    gap = "the stage could not verify this install"
    if report.verified and report.untried:
        gap = f"the trials of {listed(report.untried)} did not all run"
    elif report.verified:
        gap = "not everything was tried"
    if not report.steps and not report.remaining:
        is_sound = report.proved and not report.not_tried
        return "Nothing needs doing" if is_sound else f"No error was found, but {gap}"
    if report.proved and changes:
        return f"Proved in {starts} of Pi: no error is left after {steps}"
    if report.budget_spent:
        return f"Not proved: the budget of {starts} ran out. The best plan so far has {steps}"
    if not changes:
        return "No change that can be tried here clears what is left"
    if report.remaining:
        return f"Not proved: this is left after {steps}"
    return f"Not proved: no error is left after {steps}, but {gap}"


def _what(step: Remedy) -> str:
    text = "; ".join(change.words() for change in step.changes) or step.text
    return text[0].upper() + text[1:]


def _cleared(step: PlanStep) -> str:
    return ", ".join(dict.fromkeys(f"{found.code} ({found.subject})" for found in step.clears))


def _pasteable(title: str, commands: Sequence[str]) -> Section:
    return Section(title, [(inert_command(command),) for command in commands], verbatim=True)


def _changes(steps: Sequence[PlanStep], *, is_free: bool) -> Iterator[Section]:
    for number, step in enumerate(steps, 1):
        files = [change.file for change in step.changes if isinstance(change, FileEdit)]
        rows = [("In", file) for file in dict.fromkeys(files)]
        rows.append(("Clears", _cleared(step)))
        rows += [("Because", message) for message in _causes(step)]
        rows.append(("Costs", step.loses or ("nothing" if is_free and step.tried else "not known")))
        if files and not step.in_patch:
            rows.append(
                ("Note", "The file holds credentials, so no patch quotes it: edit it by hand.")
            )
        elif not step.in_patch:
            rows.append(("Note", "No patch can do this: change how you start Pi."))
        if not step.tried:
            rows.append(("Note", "Not tried: what it has to cure did not run."))
        yield Section(f"{number}. {_what(step)}", rows)


def _cheaper(steps: Sequence[PlanStep]) -> Iterator[Section]:
    for number, step in enumerate(steps, 1):
        for cheaper in step.instead[:1]:
            title = f"In place of step {number}, and not tried. {cheaper.text}"
            yield _pasteable(title, cheaper.commands)


def _causes(step: PlanStep) -> list[str]:
    """A correction explains itself. A loss has to be justified."""
    if not step.loses:
        return []
    return list(dict.fromkeys(finding.message for finding in step.clears))


def _edits(report: FixPlanReport) -> Iterator[Section]:
    for edit in report.edits:
        note = "" if edit.writable else " (you may not write there: edit its source by hand)"
        rows = [(line,) for line in (*edit.lines, *reversed(edit.places))]
        order = ", by hand and in this order" if edit.places else ""
        yield Section(edit.path + order + note, rows, verbatim=True)


def _commands(steps: Sequence[PlanStep]) -> Iterator[Section]:
    for step in steps:
        yield _pasteable(f"Not tried, for {_cleared(step)}. {step.text}", step.commands)


def _dead_ends(report: FixPlanReport) -> Iterator[tuple[str, str]]:
    cleared = (finding for step in report.steps if step.changes for finding in step.clears)
    for finding in (*cleared, *report.remaining):
        for remedy in finding.remedies:
            if remedy.tried is False:
                yield finding.code, _what(remedy)


def _next(report: FixPlanReport) -> Iterator[Section]:
    edited = [edit.path for edit in report.edits if not edit.places]
    if report.patch:
        commands = shell_of().apply_patch(with_tilde(report.patch), edited)
        yield _pasteable("To apply the edits (add -R to undo them), then restart Pi:", commands)
    elif edited:
        yield Section("", [("Nothing was changed. --out FILE writes these edits as a patch.",)])
    if report.budget_spent:
        yield Section("", [(f"To search on, give --budget more than {report.budget}.",)])
