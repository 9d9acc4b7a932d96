"""Sizes and times past which the doctor refuses quickly."""

MIB = 1 << 20

SMALL_FILE_BYTES = MIB
SESSION_LINE_BYTES = 128 * MIB
OBJECT_BYTES = 1024 * MIB
BUNDLE_BYTES = 64 * MIB
JSON_DEPTH = 200
PROBE_SECONDS = 30.0


class TooLargeError(Exception):
    """Input passed a limit. The message names it."""
