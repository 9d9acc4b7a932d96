"""Read-only diagnosis of the Pi coding agent and its SoL-Pi extension."""

__version__ = "0.2.0"
