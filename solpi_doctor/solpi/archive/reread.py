"""Reading an object a second time, for its content."""

import errno
import os

from solpi_doctor.solpi.archive.facts import ObjectFacts
from solpi_doctor.solpi.archive.measure import Listener, measure
from solpi_doctor.system.limits import TooLargeError
from solpi_doctor.system.nofollow import ChangedError, Folder


def reread(facts: ObjectFacts, listener: Listener) -> None:
    """Show `listener` the object's bytes. Raises OSError unless they are those that were verified.

    The hash decides, so a link put in the path since then can pass off nothing else.
    """
    changed = ChangedError(errno.EBUSY, "Changed after it was verified", facts.path)
    try:
        with Folder.trusted(os.path.dirname(facts.path)) as folder:
            measured = measure(folder, facts.id, listener)
    except TooLargeError:
        raise changed from None
    if measured.sha256 != facts.sha256:
        raise changed
