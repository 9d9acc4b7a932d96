"""What each reader of a run is given."""

from dataclasses import dataclass

from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.quoting import Quoter
from solpi_doctor.stage.record import RunRecord


@dataclass(frozen=True)
class RunReader:
    record: RunRecord
    stage: Stage
    environment: dict[str, str]
    quoter: Quoter
