"""What the files of the installed packages say about whether they fit this Pi."""

from solpi_doctor.system.model import Frozen


class Sources(Frozen):
    """Each default means that the fact could not be had."""
