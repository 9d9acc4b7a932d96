"""Checks of SoL-Pi: its config, its tools and its trials."""
