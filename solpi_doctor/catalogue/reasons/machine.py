"""Reasons about the parts of the machine that the stage replaces."""
