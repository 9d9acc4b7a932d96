"""Checks of sol-pi.json."""
