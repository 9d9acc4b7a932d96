"""What each report shows besides its findings: one module per command, with a `view` function."""
