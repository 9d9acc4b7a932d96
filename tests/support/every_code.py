"""Fails a run of the whole suite when some reason code was raised by no test."""

import sys

import pytest

from solpi_doctor.catalogue.codes import CATALOGUE
from solpi_doctor.catalogue.finding import Reason
from tests.support.cli import RAISED_CODES

_seen = set()


def pytest_configure():
    """A check that a test calls counts as the command line does. A test's own finding does not."""
    make_finding = Reason.finding

    def finding(reason, *arguments, **options):
        if sys._getframe(1).f_globals["__name__"].startswith("solpi_doctor."):
            RAISED_CODES.add(reason.code)
        return make_finding(reason, *arguments, **options)

    Reason.finding = finding


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    # Reports are what travels from pytest-xdist's workers to the process that gives the verdict.
    report = yield
    report.raised_codes = sorted(RAISED_CODES)
    RAISED_CODES.clear()
    return report


def pytest_runtest_logreport(report):
    if report.passed:
        _seen.update(getattr(report, "raised_codes", ()))


def pytest_sessionfinish(session):
    config, option = session.config, session.config.option
    is_narrowed = option.file_or_dir or option.keyword or option.markexpr or option.deselect
    if (
        is_narrowed
        or option.ignore
        or option.collectonly
        or option.lf
        or hasattr(config, "workerinput")
    ):
        return
    if missing := sorted(CATALOGUE.keys() - _seen):
        print(f"\nFAILED: no test raises these codes: {', '.join(missing)}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
