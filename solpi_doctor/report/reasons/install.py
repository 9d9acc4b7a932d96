"""Reasons about installed extensions and Pi's start-up."""
