"""The support bundle: a versioned file with the facts behind the reports."""
