"""How every view names a mechanism and an extension."""

from collections.abc import Mapping
from pathlib import PurePath

from solpi_doctor.render.view import Section
from solpi_doctor.report.doctor import Mechanism, ProbeEntry

MECHANISM_NAMES = {
    "actionFusion": "Action Fusion",
    "observationPack": "ObservationPack",
    "evidencePreservingReducer": "Reducer",
    "onlineContextCompact": "OCC",
}
ANSWERS = {True: "yes", False: "no", None: "unknown"}


def short_name(path: str) -> str:
    file = PurePath(path)
    return f"{file.parent.name}/{file.name}" if file.stem in ("index", "main") else file.name


def mechanism_table(mechanisms: Mapping[str, Mechanism], *, with_ran: bool = False) -> Section:
    rows = []
    for key, answers in mechanisms.items():
        row = [MECHANISM_NAMES[key], ANSWERS[answers.enabled]]
        for answer in (answers.reachable, answers.works):
            row.append("-" if answers.enabled is False else ANSWERS[answer])
        rows.append([*row, ANSWERS[answers.ran]] if with_ran else row)
    headers = ["Mechanism", "Enabled", "Reachable", "Works"]
    return Section("", rows, headers=[*headers, "Ran"] if with_ran else headers)


def confinement_rows(probe: ProbeEntry | None) -> list[tuple[str, str]]:
    enforced = probe.confinement if probe else None
    if enforced is None:
        return []
    if enforced.refuses_programs:
        return [("Sandbox", "in Pi only: no write outside the stage, no connection, no program")]
    if not enforced.writes:
        return [("Sandbox", f"none, as {enforced.why_not}: extensions had your rights")]
    kinds = {"TCP": enforced.tcp, "UDP": enforced.udp, "local sockets": enforced.local_sockets}
    still_open = [kind for kind, is_stopped in kinds.items() if not is_stopped]
    if not still_open:
        survivors = ", no survivor" if enforced.processes else ""
        return [("Sandbox", f"no write outside the stage, no connection{survivors}")]
    return [("Sandbox", f"no write outside the stage; this kernel allows {', '.join(still_open)}")]
