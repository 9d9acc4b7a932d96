"""Verifying, paging and exporting observations and reducer archives."""
