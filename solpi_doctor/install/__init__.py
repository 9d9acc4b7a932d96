"""An install as values: its setup, the changes that it can take, and its facts."""
