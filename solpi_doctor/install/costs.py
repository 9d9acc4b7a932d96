"""What each extension costs in time and in size."""

from solpi_doctor.system.model import Frozen


class Costs(Frozen):
    """Each default means that the fact could not be had."""
