"""How every view names a mechanism and an extension."""

from collections.abc import Mapping
from pathlib import PurePath

from solpi_doctor.render.view import Section
from solpi_doctor.report.doctor import Mechanism

MECHANISM_NAMES = {
    "actionFusion": "Action Fusion",
    "observationPack": "ObservationPack",
    "evidencePreservingReducer": "Reducer",
    "onlineContextCompact": "OCC",
}
_ANSWERS = {True: "yes", False: "no", None: "unknown"}


def short_name(path: str) -> str:
    file = PurePath(path)
    return f"{file.parent.name}/{file.name}" if file.stem in ("index", "main") else file.name


def mechanism_table(mechanisms: Mapping[str, Mechanism], *, with_ran: bool = False) -> Section:
    columns = 4 if with_ran else 3
    rows = []
    for key, one in mechanisms.items():
        reachable = "-" if one.enabled is False else _ANSWERS[one.reachable]
        rows.append((MECHANISM_NAMES[key], _ANSWERS[one.enabled], reachable, _ANSWERS[one.ran]))
    headers = ("Mechanism", "Enabled", "Reachable", "Ran")
    return Section("", [row[:columns] for row in rows], headers=headers[:columns])
