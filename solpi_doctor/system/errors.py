"""The failure that is the caller's to correct."""


class UsageError(Exception):
    """The request itself is wrong. The command line prints the message and exits 2."""
