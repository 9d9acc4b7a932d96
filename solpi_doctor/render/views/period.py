"""The totals of many sessions, and a chart by day."""

import math

from solpi_doctor.render.install_words import MECHANISM_NAMES
from solpi_doctor.render.session_words import local_time
from solpi_doctor.render.view import Section, View
from solpi_doctor.render.views.bill import bill_sections
from solpi_doctor.render.views.savings import advice_sections, savings_sections
from solpi_doctor.render.views.status import work_section
from solpi_doctor.report.period import PeriodTotals
from solpi_doctor.report.status import StatusReport
from solpi_doctor.system.text import counted

_CHARTED_DAYS = 31
_LONGEST_BAR = 16
_ENABLED = {True: "on", False: "off", None: "unknown"}


def view(report: StatusReport) -> View:
    period = report.period
    if period is None:
        return View("No session to report on")
    scope = " of all projects" if period.all_projects else ""
    of_solpi = [_use(report, period), work_section("In these sessions", report)]
    return View(
        f"{counted(period.sessions, 'session')}{scope} since {local_time(period.since)}",
        [
            *(() if report.without_solpi else of_solpi),
            _chart(period, with_mechanisms=not report.without_solpi),
            *bill_sections(report.usage, period.models),
            *savings_sections(report),
            *advice_sections(report),
        ],
    )


def _use(report: StatusReport, period: PeriodTotals) -> Section:
    rows = [
        (
            MECHANISM_NAMES[key],
            *(f"{count:,}" for count in (use.eligible, use.fired, use.fell_back)),
            _ENABLED[report.mechanisms[key].enabled],
        )
        for key, use in period.use.items()
    ]
    return Section("", rows, ("Mechanism", "Eligible", "Fired", "Fell back", "Now"))


def _chart(period: PeriodTotals, *, with_mechanisms: bool) -> Section:
    days = period.days[-_CHARTED_DAYS:]
    busiest = max((day.requests for day in days), default=0) or 1
    rows = [
        (
            day.date,
            *(
                f"{count:,}"
                for count in (
                    *(day.fired.values() if with_mechanisms else ()),
                    day.errors,
                    day.requests,
                )
            ),
            "#" * math.ceil(_LONGEST_BAR * day.requests / busiest),
        )
        for day in days
    ]
    title = "By day" if days == period.days else f"By day, the last {len(days)} (--json has all)"
    fired = ("Fused", "Pack", "Reduce", "OCC") if with_mechanisms else ()
    headers = ("Day", *fired, "Errors", "Requests", "")
    return Section(title, rows, headers, verbatim=True)
