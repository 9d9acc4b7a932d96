"""Checks of Pi, the machine, and how far the stage is like it."""
