"""The experiments: from a setup to its facts."""
