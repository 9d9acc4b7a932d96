"""Printing the reports of `status --follow` as they come."""

from solpi_doctor.cli.reporting import Output, write
from solpi_doctor.commands.status_follow import status_follow
from solpi_doctor.pi.target import Target
from solpi_doctor.render.formats import Format, render
from solpi_doctor.render.json_lines import json_line
from solpi_doctor.render.view import shown
from solpi_doctor.render.views.status import news_view, view
from solpi_doctor.report.status import StatusReport
from solpi_doctor.system.audience import Audience
from solpi_doctor.system.errors import UsageError


def print_following(target: Target, session: str | None, all_projects: bool, output: Output) -> int:
    """Returns the exit status of the last report."""
    if output.format is Format.JUNIT:
        raise UsageError("--follow prints many reports, and a JUnit file holds one.")
    introduced: set[str | None] = set()
    status = 0
    for unjudged in status_follow(target, session, all_projects, wait=Audience().stays_for):
        report = unjudged.judged(strict=output.strict, ignore=output.ignored)
        log = report.session.path if report.session else None
        if output.format is Format.JSON:
            write(json_line(report))
        elif not introduced:
            write(render(shown(report, view), output.format, verbose=output.verbose))
        elif (news := _news_alone(report)).findings or log not in introduced:
            write("\n" + render(shown(news, news_view), output.format))
        introduced.add(log)
        status = report.exit_status
    return status


def _news_alone(report: StatusReport) -> StatusReport:
    news = [found for found in report.findings if found.id in report.news and not found.ignored]
    return report.but(findings=tuple(news))
