"""Checks of session logs and the archive."""
