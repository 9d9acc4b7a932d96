"""What each extension claims besides tools, and what Pi warned of."""

from solpi_doctor.system.model import Frozen


class Claims(Frozen):
    """Each default means that the fact could not be had."""
