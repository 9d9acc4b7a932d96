"""Reasons about a checkout that is not installed yet."""
