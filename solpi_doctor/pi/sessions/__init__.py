"""Pi's session logs: finding them, and reading their entries."""
