"""Facts about SoL-Pi: its install, its config and what it stores."""
