"""Checks of SoL-Pi: its install, its tools and its trials."""
