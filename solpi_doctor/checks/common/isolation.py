"""Running checks so that one that throws costs only its own findings."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, ParamSpec

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.doctor import DOCTOR_CHECK_FAILED
from solpi_doctor.system.errors import described

if TYPE_CHECKING:
    from solpi_doctor.install.facts import InstallFacts

Facts = ParamSpec("Facts")
InstallCheck = Callable[["InstallFacts"], Iterable[Finding]]


def is_failed_check(finding: Finding) -> bool:
    """Whatever sifts findings has to keep these, or a check that failed would pass for sound."""
    return finding.code == DOCTOR_CHECK_FAILED.code


def run_check(
    check: Callable[Facts, Iterable[Finding]], *facts: Facts.args, **named: Facts.kwargs
) -> list[Finding]:
    try:
        return list(check(*facts, **named))
    except Exception as error:
        message = f"The doctor's check {check.__name__} failed: {described(error)}"
        return [DOCTOR_CHECK_FAILED.finding(check.__name__, message)]
