"""The reason that is about the doctor itself."""

from solpi_doctor.catalogue.finding import Reason

DOCTOR_CHECK_FAILED = Reason(
    code="DOCTOR_CHECK_FAILED",
    severity="error",
    title="One of the doctor's own checks failed",
    meaning="A check threw an exception. That is a fault in solpi-doctor, not in your install.",
    impact="What that check looks for is unknown, and the exit status is 3, even with `--ignore`. "
    "The other checks ran.",
    detection="Each check runs on its own.",
    steps=("Update solpi-doctor. If that does not help, report this message with a bundle.",),
    confirm="solpi-doctor doctor",
)
