"""Checks of what Pi's own records say went wrong lately."""
