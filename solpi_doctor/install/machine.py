"""Facts about the parts of the machine that the stage replaces."""

from solpi_doctor.system.model import Frozen


class Machine(Frozen):
    """Each default means that the fact could not be had."""
