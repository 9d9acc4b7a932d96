"""Findings, the reason catalogue and the report models."""
