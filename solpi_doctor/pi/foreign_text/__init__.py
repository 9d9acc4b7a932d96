"""Quoting another program in a report: only what is known to be harmless is shown."""
