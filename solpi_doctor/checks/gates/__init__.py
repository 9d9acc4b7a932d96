"""What only the gates ask: selftest, preflight and compat."""
