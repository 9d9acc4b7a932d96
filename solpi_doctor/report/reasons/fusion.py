"""Reasons about what became of a then_run."""
