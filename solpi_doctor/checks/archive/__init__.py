"""Checks of the objects that SoL-Pi archived."""
