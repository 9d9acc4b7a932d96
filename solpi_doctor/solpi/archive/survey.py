"""The old name, until commands/trace.py imports the new one."""

from solpi_doctor.solpi.archive.source_verification import verify_source as survey

__all__ = ["survey"]
