"""The old name, until solpi/search.py imports the new one."""

from solpi_doctor.solpi.archive.listing import list_folders as list_shelves

__all__ = ["list_shelves"]
