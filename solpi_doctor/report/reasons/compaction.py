"""Reasons about Online Context Compact."""
