"""Looking at the real things that the stage replaces."""

from typing import TYPE_CHECKING

from solpi_doctor.install.machine import Machine
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.toolchain import Toolchain

if TYPE_CHECKING:
    from solpi_doctor.stage.live import Run


def machine_from_files(host: Host, toolchain: Toolchain) -> Machine:
    return Machine()


def machine_as_seen(machine: Machine, run: "Run") -> Machine:
    return machine
