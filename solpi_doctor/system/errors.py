"""The failure that is the caller's to correct."""


class UsageError(Exception):
    """The request itself is wrong. The command line prints the message and exits 2."""


def described(error: Exception) -> str:
    """Enough for a bug report. An error's own text can quote a log, so it stays out."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    detail = f" ({error.strerror})" if isinstance(error, OSError) else ""
    module = frame.filename.rpartition("solpi_doctor")[2]
    return f"{type(error).__name__}{detail} in {frame.name}, {module}:{frame.lineno}."
