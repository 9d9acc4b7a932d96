"""Whether the installed packages fit this Pi, as far as their files tell."""

from solpi_doctor.checks.isolation import InstallCheck

CHECKS: tuple[InstallCheck, ...] = ()
