"""Facts about the host: toolchain, locations, trust, packages and session logs."""
