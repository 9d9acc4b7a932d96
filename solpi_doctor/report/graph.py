"""The report of `graph`."""

from typing import Literal

from solpi_doctor.catalogue.finding import Basis
from solpi_doctor.report.base import Report
from solpi_doctor.report.claims import Contest
from solpi_doctor.system.model import Frozen


class GraphExtension(Frozen):
    path: str
    package: str | None
    scope: str
    origin: str
    is_solpi: bool
    claims: tuple[str, ...]
    hooks: tuple[str, ...]
    hooks_shared_with_solpi: tuple[str, ...]


class GraphReport(Report):
    command: Literal["graph"] = "graph"
    # Inferred: Pi was not run, claims are guessed from source text, and hooks are unknown.
    basis: Basis
    extensions: tuple[GraphExtension, ...]
    tools: tuple[Contest, ...]
