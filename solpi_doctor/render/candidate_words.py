"""What both gates say of a candidate."""

from collections.abc import Sequence

from solpi_doctor.install.calls import CALLS_FILE, CallOutcome
from solpi_doctor.install.scenes import FORMATS
from solpi_doctor.install.shipment import Route

TRIED_AS: dict[Route, str] = {
    "npm": "the files that npm would publish, with production dependencies",
    "git": "the files that git tracks, with production dependencies",
    "folder": "the folder as it lies",
    "tarball": "the tarball, installed with scripts off",
    "registry": "the published package, installed with scripts off",
}


def calls_made(calls: Sequence[CallOutcome]) -> str:
    if not calls:
        return f"none of its own tools or commands was called: list some in {CALLS_FILE}"
    return f"{sum(call.result == 'passed' for call in calls)} of {len(calls)} passed"


def formats_tried(formats: Sequence[str]) -> str:
    tried = f"{len(formats)} of {len(FORMATS)} tried"
    missed = [api for api in FORMATS if api not in formats]
    return f"{tried}; not {', '.join(missed)}" if formats and missed else tried
