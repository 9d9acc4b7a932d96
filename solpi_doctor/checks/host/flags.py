"""Whether Pi accepts the flags that it is given."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Remedy, run_this
from solpi_doctor.catalogue.reasons.install import PI_START_FAILED
from solpi_doctor.checks.common.needs import START
from solpi_doctor.checks.host.missing_packages import awaited_packages
from solpi_doctor.checks.host.model import explains_refusal
from solpi_doctor.checks.registry import check
from solpi_doctor.install.changes import SetFlags
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.actions import RunPi


@check("startup", observes=(START,))
def check_flags_accepted(facts: InstallFacts) -> Iterator[Finding]:
    for refusal in facts.probe.refused_flags:
        if explains_refusal(facts, refusal.flags):
            continue
        names = " and ".join(flag.removesuffix("=") for flag in refusal.flags)
        message = f'Pi exits at start because of {names}. Pi says: "{refusal.said}"'
        is_in_doubt = awaited_packages(facts) and names.startswith("--")
        if is_in_doubt:
            message += " A package that is not on disk may bring what is missing."
        lead = "Correct it."
        if any(flag.endswith("=") for flag in refusal.flags):
            lead = 'Correct it: a flag of Pi\'s takes its value after a space, never after "=".'
        without = Remedy(
            text=f"Or start Pi without {names}.",
            changes=(SetFlags(drop=tuple((flag,) for flag in refusal.flags)),),
            needs_consent=True,
        )
        yield PI_START_FAILED.finding(
            names,
            message,
            [
                run_this(f"{lead} To see this Pi's flags, run:", RunPi(("--help",))),
                without,
            ],
            severity="warning" if is_in_doubt else None,
            basis="inferred" if is_in_doubt else "observed",
        )
