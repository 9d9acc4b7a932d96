"""Reasons about any extension: what it loses to another, and what it costs."""
