"""Checks of session logs."""
